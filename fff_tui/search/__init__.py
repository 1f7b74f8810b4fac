"""Queries, matching, ranking and paging, for the screen and for scripts alike."""
