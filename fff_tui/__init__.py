"""A terminal picker for Git repositories."""

__version__ = "0.3.0"
