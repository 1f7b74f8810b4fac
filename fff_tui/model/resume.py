"""The last list of a run, as the JSON in which the history keeps it."""

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from fff_tui.model.jump_list import Bookmark
from fff_tui.model.marks import Marks, Surroundings
from fff_tui.model.results import Anchor
from fff_tui.query.options import (
    Case,
    DefinitionOf,
    FilesOf,
    Mode,
    Options,
    Output,
    Question,
    Request,
    UsesOf,
    about_file,
)
from fff_tui.repo.git import Commit, FileChange
from fff_tui.sources.rows import CommitRow, FileRow, MatchRow, PlaceRow, Row, RowKey, SymbolRow
from fff_tui.sources.table import SOURCES

MAX_SAVED_MARKS = 10_000
# Each with the function that reads it. The other options are settings, which may have changed since.
SAVED_OPTIONS: dict[str, Any] = {
    "mode": str, "case": Case, "word": bool, "verbatim": bool, "globs": tuple, "folder": str,
    "no_ignore": bool, "context": int, "output": Output,
}  # fmt: skip
SAVED_OF_ROW: dict[str, Any] = {
    "path": str, "line": int, "text": str, "start": int, "end": int, "revision": str,
    "commit": lambda fields: fields and Commit(*fields), "change": lambda fields: fields and FileChange(*fields),
}  # fmt: skip
KINDS = {row.kind: row for row in (Row, FileRow, PlaceRow, MatchRow, SymbolRow, CommitRow)}


class Resumable(NamedTuple):
    bookmark: Bookmark
    marks: list[Row]
    surroundings: dict[RowKey, Surroundings]
    unsaved_marks: int = 0


def encode(bookmark: Bookmark, marks: Marks) -> str:
    request, anchor, around = bookmark.request, bookmark.anchor, marks.surroundings(MAX_SAVED_MARKS)
    options = {name: getattr(request.options, name) for name in SAVED_OPTIONS}
    return json.dumps(
        {
            "text": request.text,
            "narrow": request.narrow,
            "options": options | (asdict(request.question) if request.question else {}),
            "scope": _scope_of(request.options),
            "selected": anchor and {"number": anchor.number, "row": _from_row(anchor.row)},
            "unsaved_marks": max(0, len(marks) - MAX_SAVED_MARKS),
            "marks": [_from_row(row) | {"around": around.get(row.key)} for row in marks.rows[:MAX_SAVED_MARKS]],
        }
    )


def decode(saved: str, options: Options, *, base: str = "") -> Resumable | None:
    """Returns None for what this release cannot read, such as a mode that it lacks. `base` replaces the saved one."""
    try:
        fields = json.loads(saved)
        options = _with_scope(replace(options, **_read(fields["options"], SAVED_OPTIONS)), fields.get("scope") or {})
        options = replace(options, base=base or options.base)
        if options.mode not in SOURCES:
            return None
        saved_options = fields["options"]
        if saved_options.get("origin") and saved_options.get("file") == "":  # the user did not set these two
            options = replace(options, word=False, case=Case.SMART)
        request = Request(str(fields["text"]), options, str(fields["narrow"]), question_in(options.mode, saved_options))
        selected = fields["selected"]
        anchor = Anchor(_to_row(selected["row"]), int(selected["number"])) if selected else None
        marks = [(_to_row(mark), mark.get("around")) for mark in fields["marks"]]
        surroundings = {row.key: Surroundings(*around) for row, around in marks if around}
        return Resumable(
            Bookmark(request, anchor), [row for row, _ in marks], surroundings, int(fields.get("unsaved_marks", 0))
        )
    except (ValueError, TypeError, LookupError):
        return None


def question_in(mode: str, fields: Mapping[str, Any]) -> Question | None:
    """Reads a question, whose fields stand among the options. Which of them are set tells its type."""
    file, commit, sought, origin = (str(fields.get(name, "")) for name in ("file", "commit", "sought", "origin"))
    line = int(fields.get("line", 0))
    if commit:
        return FilesOf(commit, file, line, sought)
    if origin and not file:
        return DefinitionOf(origin, line) if mode == Mode.SYMBOLS else UsesOf(origin)
    return about_file(mode, file, line)


def _scope_of(options: Options) -> dict[str, object]:
    only = None if options.only is None else sorted(options.only)
    return {"base": options.base, "excludes": options.excludes, "only": only}


def _with_scope(options: Options, saved: dict[str, Any]) -> Options:
    """Adds the saved scope to what this run was given, which may come from settings that have changed."""
    only = saved.get("only") if options.only is None else options.only
    return replace(
        options,
        base=str(saved.get("base") or options.base),
        excludes=tuple(dict.fromkeys((*options.excludes, *saved.get("excludes", ())))),
        only=None if only is None else frozenset(only),
    )


def _read(fields: dict[str, Any], readers: dict[str, Any]) -> dict[str, Any]:
    return {name: read(fields[name]) for name, read in readers.items() if name in fields}


def _from_row(row: Row) -> dict[str, object]:
    return {"kind": row.kind} | {name: getattr(row, name) for name in SAVED_OF_ROW}


def _to_row(fields: dict[str, Any]) -> Row:
    return KINDS[fields["kind"]](**_read(fields, SAVED_OF_ROW))
