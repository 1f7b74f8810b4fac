"""The current set of files, and one queue of changes to it."""
