"""The process that parses files. A grammar that hangs or crashes takes only this with it."""

import faulthandler
import pickle
import sys
import time

from fff_tui.repo import disk
from fff_tui.runtime.libc import release_memory
from fff_tui.syntax.extraction import code_spans_of, grammar_of, outline_of
from fff_tui.syntax.languages import Language, language_of
from fff_tui.syntax.outline import Cause, CodeSpans, Definition, Outline, Unparsed, refuse_too_many
from fff_tui.syntax.protocol import LENGTH, Cache, Job, ParseRequest, framed

NAME, CONTAINER = map(Definition._fields.index, ("name", "container"))
MAX_WORKER_BYTES = 160 * disk.MIB
CACHE_BYTES = 12 * disk.MIB
LARGE_FILE_SECONDS = 0.03  # a file that takes this long leaves megabytes of freed memory behind
TURN_SECONDS = 0.02  # how long a request that was cancelled can hold up the next


def serve() -> None:
    _limit_resources()
    cache = Cache(CACHE_BYTES)
    requests, answers = sys.stdin.buffer, open(sys.stdout.fileno(), "wb", closefd=False)  # noqa: SIM115
    while header := requests.read(LENGTH.size):
        request: ParseRequest = pickle.loads(requests.read(*LENGTH.unpack(header)))
        turn_end = time.monotonic() + TURN_SECONDS
        for file in request.files:
            if (language := language_of(file)) and language.grammar:
                grammar_of(language)  # loading it is not the file's fault
            started = time.monotonic()
            # This watchdog needs no GIL, and still works when the app is gone.
            faulthandler.dump_traceback_later(request.seconds, exit=True)
            answer = pickle.dumps(_answer(request, file, cache))
            faulthandler.cancel_dump_traceback_later()
            answers.write(framed(answer))
            answers.flush()  # so that the app knows which file a crash is due to
            if time.monotonic() - started > LARGE_FILE_SECONDS:
                release_memory()
            if time.monotonic() > turn_end:
                break
        answers.write(framed(b""))
        answers.flush()


def _limit_resources() -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if sys.platform == "linux":  # others do not enforce it
            inherited = [limit for limit in resource.getrlimit(resource.RLIMIT_DATA) if limit != resource.RLIM_INFINITY]
            resource.setrlimit(resource.RLIMIT_DATA, (min([MAX_WORKER_BYTES, *inherited]),) * 2)


def _answer(request: ParseRequest, file: str, cache: Cache) -> Outline | CodeSpans | list[Definition] | Unparsed:
    language = language_of(file)
    if not language:  # its first line has just changed
        return Unparsed("No parser for this kind of file", Cause.NO_PARSER)
    try:
        if request.job is Job.CODE_SPANS:
            return code_spans_of(_read(file, language), language)
        if request.query is None:
            return _outline(_read(file, language) if request.content is None else request.content, language)
        stamp = disk.stamp(file)
        if cached := cache.get(file, stamp):
            rows = pickle.loads(cached)
        else:
            outline = _outline(_read(file, language), language)
            rows = list(map(tuple, outline.definitions))  # plain tuples load several times faster
            cache.put(file, stamp, pickle.dumps(rows))
    except Unparsed as refusal:
        return refusal
    score = request.query.score
    return [Definition(*row) for row in rows if score(row[NAME], row[CONTAINER], file) is not None]


def _outline(content: bytes, language: Language) -> Outline:
    outline = outline_of(content, language)
    refuse_too_many(len(outline.definitions) + len(outline.imports))
    return outline


def _read(file: str, language: Language) -> bytes:
    try:
        return disk.read_text(file, language.max_bytes)
    except disk.Skipped as error:
        is_large = (stamp := disk.stamp(file)) and stamp.size > language.max_bytes
        raise Unparsed(str(error), Cause.TOO_LARGE if is_large else Cause.UNREADABLE) from error
    except disk.NoText as error:
        raise Unparsed(str(error), Cause.NO_TEXT) from error


if __name__ == "__main__":
    serve()
