"""The error that users see."""


class UserError(Exception):
    """A failure whose message names the cause and, where there is one, the remedy."""
