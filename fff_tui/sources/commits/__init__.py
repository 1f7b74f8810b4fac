"""Commits, and the files of one."""
