"""Makes the standard streams write whole, and in UTF-8."""

import sys


def reopen_output() -> None:
    """Under `PYTHONUNBUFFERED`, Python drops the rest of a write that a signal cuts short. A buffer finishes it."""
    for name in ("stdout", "stderr"):
        if stream := getattr(sys, name):
            buffered = open(stream.fileno(), "w", 1, "utf-8", stream.errors, closefd=False)  # noqa: SIM115
            setattr(sys, name, buffered)
            setattr(sys, f"__{name}__", buffered)  # Textual draws on this one
