"""Sets up the interpreter: its output streams, and its tuning for a quick start and then for a live screen."""

import gc
import sys
from importlib import import_module
from types import ModuleType

THREAD_SWITCH_SECONDS = 0.001
# A full garbage collection takes two frames, so it waits for a pause. These count partial ones since the last full one.
COLLECTION_DUE = 1
COLLECTION_OVERDUE = 1000


def begin_startup() -> None:
    gc.disable()  # importing makes little garbage, and looking for it takes a fifth of the time
    sys.setswitchinterval(THREAD_SWITCH_SECONDS)


def import_asyncio() -> None:
    """Imports it without its TLS, for which OpenSSL would take 5 ms and 4 MB. httpx brings its own."""
    if "ssl" not in sys.modules:
        sys.modules["ssl"] = None  # type: ignore[assignment]
        import asyncio  # noqa: F401

        del sys.modules["ssl"]


def import_textual() -> None:
    """Imports it without its command palette, which we do not use, and whose widgets take a sixth of the time."""
    if "textual.command" not in sys.modules:
        palette = sys.modules["textual.command"] = ModuleType("textual.command")
        vars(palette)["__getattr__"] = lambda name: object  # for whatever is imported from it
        import_module("textual.app")
        del sys.modules["textual.command"]


def end_startup() -> None:
    gc.freeze()  # so that no collection walks the modules again
    gc.set_threshold(*gc.get_threshold()[:2], COLLECTION_OVERDUE)
    gc.enable()


def free_memory(*, is_idle: bool) -> None:
    """Gives back what was freed, which is quick enough between keys. A full collection is not."""
    from fff_tui.runtime.libc import release_memory  # ctypes would delay the launch

    if gc.get_count()[2] >= COLLECTION_DUE:
        if is_idle:
            gc.collect()
        release_memory()


def reopen_output() -> None:
    """Makes the output UTF-8, and buffers it: unbuffered, Python drops the rest of a write that a signal cuts short."""
    for name in ("stdout", "stderr"):
        if stream := getattr(sys, name):
            buffered = open(stream.fileno(), "w", 1, "utf-8", stream.errors, closefd=False)  # noqa: SIM115
            setattr(sys, name, buffered)
            setattr(sys, f"__{name}__", buffered)  # Textual draws on this one
