"""Makes writes to the standard streams whole."""

import io
import sys


def buffer_output() -> None:
    """Under `PYTHONUNBUFFERED`, Python drops the rest of a write that a signal cuts short. A buffer finishes it."""
    for name in ("stdout", "stderr"):
        if stream := getattr(sys, name):
            buffered = io.BufferedWriter(io.FileIO(stream.fileno(), "w", closefd=False))
            whole = io.TextIOWrapper(buffered, stream.encoding, stream.errors, line_buffering=True)
            setattr(sys, name, whole)
            setattr(sys, f"__{name}__", whole)  # Textual draws on this one
