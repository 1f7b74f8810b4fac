"""Parses files in worker processes, so that no file can stall or crash the screen."""

import asyncio
import os
import pickle
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import cast

from fff_tui.repo import disk
from fff_tui.runtime.processes import behind_screen, end_service, start_service
from fff_tui.runtime.tasks import Tasks
from fff_tui.syntax.languages import language_of
from fff_tui.syntax.outline import Cause, Definition, Outline, Unparsed
from fff_tui.syntax.protocol import LENGTH, Cache, NameFilter, ParseRequest, framed

CACHE_BYTES = 4 * disk.MIB
FAILURES_BYTES = disk.MIB
FILES_PER_REQUEST = 64
TIMEOUT_SECONDS = 5.0  # for one file
SHORT_TIMEOUT_SECONDS = 0.5  # a search leaves a slower file until it has shown what the others hold
IDLE_SECONDS = 60.0  # the worker for searches then ends, which gives its memory back
STUCK_SECONDS = 1.0  # a worker that has been at one request for so long is passed over for a spare
SPARES = 2
NICENESS = 3  # keys and paints go first
LATE_START_ALLOWANCE = 0.8  # our clock for a file starts when we have read the last answer, a little after the worker's
# With -P, and away from the repository, not even a relative PYTHONPATH makes the worker import from it.
COMMAND = (sys.executable, "-P", "-m", "fff_tui.syntax.worker")
WORKING_DIRECTORY = Path(__file__).parents[2]
NO_PARSER = pickle.dumps(Unparsed("No parser for this kind of file", Cause.NO_PARSER))


class Parsers:
    """Parses files on request. Outlines have a worker to themselves, so that the screen never waits for a search."""

    def __init__(self, tasks: Tasks, seconds: float = TIMEOUT_SECONDS, idle_seconds: float = IDLE_SECONDS) -> None:
        self._cache = Cache(CACHE_BYTES)
        failures = Cache(FAILURES_BYTES)
        self._for_screen = Worker(tasks, seconds, failures)
        self._for_searches = Worker(tasks, seconds, failures, idle_seconds)

    async def outline(self, file: Path) -> Outline:
        """Lists a file's definitions and imports. Raises `Unparsed`."""
        stamp = disk.stamp(file)
        cached = self._cache.get(file, stamp)
        answer = cached or (await self._for_screen.ask([file]))[0]
        outline = await _unpickled(answer)
        if not cached and (isinstance(outline, Outline) or outline.cause is Cause.TOO_LARGE):
            self._cache.put(file, stamp, answer)
        if isinstance(outline, Unparsed):
            raise outline
        return outline

    async def outline_of_text(self, path: str, content: bytes) -> Outline:
        """Outlines content that is not on disk, in the language that the path's name gives. Raises `Unparsed`."""
        name = os.path.basename(path)
        if not (language := language_of(name)):
            raise pickle.loads(NO_PARSER)
        if len(content) > language.max_bytes:
            size, limit = disk.human_size(len(content)), disk.human_size(language.max_bytes)
            raise Unparsed(f"Too large: {size}, over the limit of {limit}", Cause.TOO_LARGE)
        try:
            text = disk.as_text(content)
        except disk.NoText as error:
            raise Unparsed(str(error), Cause.NO_TEXT) from error
        # Failures are cached too, so that text which ends the worker does so only once.
        key = language.name, len(text), hash(text)
        if not (answer := self._cache.get(key, None)):
            (answer,) = await self._for_screen.ask([Path(name)], content=text)
            self._cache.put(key, None, answer)
        if isinstance(outline := await _unpickled(answer), Unparsed):
            raise outline
        return outline

    async def definitions(
        self, files: Sequence[Path], query: NameFilter, *, has_short_timeout: bool = False
    ) -> list[list[Definition] | Unparsed]:
        """Lists, for each file, the definitions that the query matches.

        `has_short_timeout` sets a short timeout. A file that exceeds only that can be asked for again.
        """
        found: list[list[Definition] | Unparsed] = []
        while waiting := files[len(found) : len(found) + FILES_PER_REQUEST]:
            found += map(
                pickle.loads,
                await self._for_searches.ask(waiting, query, has_short_timeout=has_short_timeout),
            )
        return found

    async def close(self) -> None:
        """Ends the workers, and cancels the calls that still need one."""
        await asyncio.gather(self._for_screen.close(), self._for_searches.close())


async def _unpickled(answer: bytes) -> Outline | Unparsed:
    """Takes a thread, since keys would wait several frames for the thousands of macros in a header."""
    return cast(Outline | Unparsed, await asyncio.to_thread(pickle.loads, answer))


class Worker:
    """One process, which serves its callers in turns and is replaced when it ends."""

    def __init__(
        self,
        tasks: Tasks,
        seconds: float,
        failures: Cache,
        idle_seconds: float | None = None,
        spares: int = SPARES,
        command: Sequence[str] | None = None,
    ) -> None:
        self._tasks = Tasks(tasks)
        self._idle_seconds = idle_seconds
        self._idling: asyncio.Task[None] | None = None
        self._seconds = seconds
        self._command = command
        self._failures = failures  # files that ended a worker, and are refused until they change
        self._turn = asyncio.Lock()
        self._stuck_at = 0.0  # on the loop's clock
        self._spare = Worker(tasks, seconds, failures, IDLE_SECONDS, spares - 1, command) if spares else None
        self._process: asyncio.subprocess.Process | None = None
        self._is_closed = False

    async def ask(
        self,
        files: Sequence[Path],
        query: object = None,
        *,
        has_short_timeout: bool = False,
        content: bytes | None = None,
    ) -> list[bytes]:
        """Returns the pickled answers for the first few files, at least one."""
        try:
            async with asyncio.timeout_at(self._stuck_at if self._spare else None):
                await self._turn.acquire()
        except TimeoutError:
            assert self._spare
            return await self._spare.ask(files, query, has_short_timeout=has_short_timeout, content=content)
        self._stuck_at = asyncio.get_running_loop().time() + STUCK_SECONDS
        if self._is_closed:
            self._turn.release()
            raise asyncio.CancelledError
        if self._idling:
            self._idling.cancel()
        # The exchange outlives a caller that is cancelled, or its answers would be taken for the next one's.
        seconds = min(self._seconds, SHORT_TIMEOUT_SECONDS) if has_short_timeout else self._seconds
        request = ParseRequest(list(map(os.path.abspath, files)), seconds, query, content)
        exchange = self._tasks.spawn(self._answers(request) if content is None else self._send(request))
        exchange.add_done_callback(self._end_turn)
        return await asyncio.shield(exchange)

    async def close(self) -> None:
        self._is_closed = True
        await self._tasks.close()
        await self._stop()
        if self._spare:
            await self._spare.close()

    def _end_turn(self, exchange: asyncio.Task[list[bytes]]) -> None:
        self._is_closed |= exchange.cancelled()  # its answers are still on their way
        self._turn.release()
        if self._idle_seconds is not None and not self._is_closed:
            self._idling = self._tasks.spawn(self._stop_after(self._idle_seconds))

    async def _stop_after(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
        async with self._turn:
            await self._stop()

    async def _answers(self, request: ParseRequest) -> list[bytes]:
        refusals = [self._refusal(file) for file in request.files]
        wanted = [file for file, refusal in zip(request.files, refusals, strict=True) if not refusal]
        parsed = iter(await self._send(request._replace(files=wanted)) if wanted else [])
        answers = []
        for refusal in refusals:
            if not (answer := refusal or next(parsed, None)):
                break
            answers.append(answer)
        return answers

    def _refusal(self, file: str) -> bytes | None:
        if not language_of(file):
            return NO_PARSER
        return self._failures.get(file, disk.stamp(file)) if file in self._failures else None

    async def _send(self, request: ParseRequest) -> list[bytes]:
        is_new = self._process is None
        if is_new:
            try:
                self._process = await start_service(
                    self._command or COMMAND, niceness=behind_screen(NICENESS), cwd=WORKING_DIRECTORY
                )
            except OSError as error:
                return [pickle.dumps(Unparsed(f"The parser could not be started: {error.strerror}", Cause.CRASHED))]
        process = self._process
        assert process
        assert process.stdin
        assert process.stdout
        answers: list[bytes] = []
        waiting_since = time.monotonic()
        process.stdin.write(framed(pickle.dumps(request)))
        try:
            while length := LENGTH.unpack(await process.stdout.readexactly(LENGTH.size))[0]:
                answers.append(await process.stdout.readexactly(length))
                waiting_since = time.monotonic()
        except asyncio.IncompleteReadError:
            failure = _failure_after(time.monotonic() - waiting_since, request.seconds)
            await self._stop()
            if failure.cause is Cause.CRASHED and not is_new:  # it may have been killed, or worn out by other files
                return answers or await self._send(request)
            if unanswered := request.files[len(answers) :]:
                answers.append(pickle.dumps(failure))
                if request.content is None and (failure.cause is Cause.CRASHED or request.seconds == self._seconds):
                    file = unanswered[0]
                    self._failures.put(file, disk.stamp(file), answers[-1])
        return answers

    async def _stop(self) -> None:
        if process := self._process:
            self._process = None
            await end_service(process)


def _failure_after(seconds: float, limit: float) -> Unparsed:
    if seconds >= limit * LATE_START_ALLOWANCE:
        return Unparsed(f"Too slow to parse: over the limit of {limit:g} s", Cause.TOO_SLOW)
    return Unparsed("The parser crashed or ran out of memory", Cause.CRASHED)
