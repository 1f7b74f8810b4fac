"""Tunes the interpreter for a quick start, then for a live screen."""

import gc
import sys

THREAD_SWITCH_SECONDS = 0.001
# A thread that starts Git makes many system calls, and waits this long for the imports after each.
STARTING_SWITCH_SECONDS = 0.0001
# A full collection takes two frames, so it waits for a pause. Both count the partial ones since the last.
COLLECTION_DUE = 10
COLLECTION_OVERDUE = 1000


def begin_startup() -> None:
    gc.disable()  # importing makes little garbage, and looking for it takes a fifth of the time
    sys.setswitchinterval(STARTING_SWITCH_SECONDS)


def end_startup() -> None:
    gc.freeze()  # so that no collection walks the modules again
    gc.set_threshold(*gc.get_threshold()[:2], COLLECTION_OVERDUE)
    gc.enable()
    sys.setswitchinterval(THREAD_SWITCH_SECONDS)


def use_pause() -> None:
    if gc.get_count()[2] >= COLLECTION_DUE:
        gc.collect()
