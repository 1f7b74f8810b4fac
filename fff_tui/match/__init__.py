"""Matches queries against lines, paths, definitions and commits, and scores the matches."""
