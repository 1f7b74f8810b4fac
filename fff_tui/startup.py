"""Tunes the interpreter for a quick start, then for a live screen."""

import gc
import sys

THREAD_SWITCH_SECONDS = 0.001


def begin_startup() -> None:
    gc.disable()  # importing makes little garbage, and looking for it takes a fifth of the time
    sys.setswitchinterval(THREAD_SWITCH_SECONDS)


def end_startup() -> None:
    gc.freeze()  # so that no collection walks the modules again
    gc.enable()
