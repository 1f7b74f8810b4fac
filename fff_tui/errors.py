"""The error that users see, and the exit codes, which are fzf's."""

PICKED, NO_MATCH, ERROR, CANCELLED = 0, 1, 2, 130


class UserError(Exception):
    """A failure whose message names the cause and, where there is one, the remedy."""
