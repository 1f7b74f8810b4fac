"""The process of the bundled server."""

import argparse
import os
import queue
import sys
import threading
import traceback
from collections.abc import Callable
from typing import NoReturn

from fff_tui.runtime.libc import release_memory
from fff_tui.runtime.startup import reopen_output
from fff_tui.server.engine import Engine, EngineError
from fff_tui.server.protocol import Protocol

LAST_REPLY_SECONDS = 2.0
PAUSE_SECONDS = 0.3


def main() -> NoReturn:
    parser = argparse.ArgumentParser()
    parser.add_argument("root")
    parser.add_argument("--any-dir", action="store_true", help="allow the home directory and /")
    arguments = parser.parse_args()
    try:
        engine = Engine(os.path.realpath(arguments.root, strict=True), any_dir=arguments.any_dir)
    except (OSError, EngineError) as error:
        parser.exit(2, f"{error}\n")

    reopen_output()
    protocol = Protocol(engine, sys.stdout.buffer)
    requests: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()

    def next_request() -> bytes | None:
        try:
            return requests.get(timeout=PAUSE_SECONDS)
        except queue.Empty:
            release_memory()
            return requests.get()

    def answer() -> None:
        for request in iter(next_request, None):
            protocol.handle(request)

    _start(protocol.monitor.run)
    worker = _start(answer)
    # This thread only reads, so the end of input ends the process even while the engine hangs.
    try:
        for line in sys.stdin.buffer:
            if line.strip():
                requests.put(line)
        requests.put(None)
        worker.join(LAST_REPLY_SECONDS)
    finally:
        os._exit(0)


def _start(job: Callable[[], object]) -> threading.Thread:
    """Runs a job whose failure ends the process: a client can restart a dead server, not a deaf one."""

    def guarded() -> None:
        try:
            job()
        except BaseException:
            traceback.print_exc()
            os._exit(1)

    thread = threading.Thread(target=guarded, daemon=True)
    thread.start()
    return thread


if __name__ == "__main__":
    main()
