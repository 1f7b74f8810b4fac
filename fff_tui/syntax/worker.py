"""The process that parses files. A grammar that hangs or crashes takes only this with it."""

import pickle
import zlib
from functools import partial

from fff_tui.repo import disk
from fff_tui.syntax.extraction import grammar_of, outline_of
from fff_tui.syntax.languages import Language, language_of
from fff_tui.syntax.outline import Cause, Definition, Outline, Unparsed, refuse_too_many
from fff_tui.syntax.protocol import Cache, ParseRequest
from fff_tui.syntax.serving import serve

NAME, CONTAINER = map(Definition._fields.index, ("name", "container"))
MAX_WORKER_BYTES = 160 * disk.MIB
CACHE_BYTES = 2 * disk.MIB  # compressed, which holds about a thousand files of C


def _load_grammar(file: str) -> None:
    if (language := language_of(file)) and language.grammar:
        grammar_of(language)


def _answer(request: ParseRequest, file: str, cache: Cache) -> Outline | list[Definition] | Unparsed:
    language = language_of(file)
    if not language:  # its first line has just changed
        return Unparsed("No parser for this kind of file", Cause.NO_PARSER)
    try:
        if request.query is None:
            return _outline(_read(file, language) if request.content is None else request.content, language)
        stamp = disk.stamp(file)
        if cached := cache.get(file, stamp):
            rows = pickle.loads(zlib.decompress(cached))
        else:
            outline = _outline(_read(file, language), language)
            rows = list(map(tuple, outline.definitions))  # plain tuples load several times faster
            cache.put(file, stamp, zlib.compress(pickle.dumps(rows), zlib.Z_BEST_SPEED))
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
    serve(_load_grammar, partial(_answer, cache=Cache(CACHE_BYTES)), MAX_WORKER_BYTES)
