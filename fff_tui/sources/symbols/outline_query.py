"""Reads `query.py@get` as the outline of that file. It is asked on every key, so it loads little."""

import re
from contextlib import aclosing
from dataclasses import replace

from fff_tui.query.options import Mode
from fff_tui.runtime.slicing import gather, load_module, slices
from fff_tui.sources import table
from fff_tui.sources.scope import PATHS_PER_SLICE
from fff_tui.sources.search import Inquiry, Search
from fff_tui.syntax.languages import language_of

# Unlike `icon@2x.png`, and `run@app.js:12:3` from a stack trace.
NAME = re.compile(r"(?!\d)(?:[\w$#?!. -]|::)*")


async def outline_for(inquiry: Inquiry) -> Search | None:
    """None unless the text is a file's name, `@` and perhaps a name, and no path holds it."""
    request = inquiry.request
    file_text, _, name = request.text.strip().rpartition("@")
    if not file_text or file_text.endswith((" ", "/")) or request.options.verbatim or not NAME.fullmatch(name):
        return None
    word = f"{file_text.rpartition(' ')[2]}@{name.partition(' ')[0]}".lower()
    parts = slices((await inquiry.project.workspace.snapshot()).files.paths, PATHS_PER_SLICE)
    if await gather(([path for path in part if "@" in path and word in path.lower()] for part in parts), enough=1):
        return None
    for_file = request._replace(text=file_text, options=replace(request.options, mode=Mode.FILES))
    files = await table.begin(replace(inquiry, request=for_file))
    async with aclosing(files.rows()) as batches:
        path = await anext((rows[0].path async for rows in batches if rows), "")
    if not (language_of(inquiry.project.root.path / path) or path.endswith(file_text)):
        return None
    outline: Search = await (await load_module("fff_tui.sources.symbols.outline")).begin_outline(inquiry, path, name)
    outline.filters = files.filters
    outline.chips.insert(0, f"outline of {path}")
    return outline
