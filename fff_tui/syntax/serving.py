"""The loop of a worker process: it answers requests file by file, under a watchdog and a limit on memory."""

import faulthandler
import pickle
import sys
import time
from collections.abc import Callable

from fff_tui.runtime.libc import release_memory, return_large_blocks
from fff_tui.syntax.protocol import LENGTH, ParseRequest, framed

LARGE_FILE_SECONDS = 0.03  # a file that takes this long leaves megabytes of freed memory behind
TURN_SECONDS = 0.02  # how long a request that was cancelled can hold up the next


def serve(prepare: Callable[[str], object], answer: Callable[[ParseRequest, str], object], max_bytes: int) -> None:
    """`prepare` does the work that is not a file's fault, outside its time limit."""
    _limit_resources(max_bytes)
    return_large_blocks()
    requests, answers = sys.stdin.buffer, open(sys.stdout.fileno(), "wb", closefd=False)  # noqa: SIM115
    while header := requests.read(LENGTH.size):
        request: ParseRequest = pickle.loads(requests.read(*LENGTH.unpack(header)))
        turn_end = time.monotonic() + TURN_SECONDS
        for file in request.files:
            prepare(file)
            started = time.monotonic()
            # This watchdog needs no GIL, and still works when the app is gone.
            faulthandler.dump_traceback_later(request.seconds, exit=True)
            message = pickle.dumps(answer(request, file))
            faulthandler.cancel_dump_traceback_later()
            answers.write(framed(message))
            answers.flush()  # so that the app knows which file a crash is due to
            if time.monotonic() - started > LARGE_FILE_SECONDS:
                release_memory()
            if time.monotonic() > turn_end:
                break
        answers.write(framed(b""))
        answers.flush()


def _limit_resources(max_bytes: int) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if sys.platform == "linux":  # others do not enforce it
            inherited = [limit for limit in resource.getrlimit(resource.RLIMIT_DATA) if limit != resource.RLIM_INFINITY]
            resource.setrlimit(resource.RLIMIT_DATA, (min([max_bytes, *inherited]),) * 2)
