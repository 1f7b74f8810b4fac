"""The last list of a run, as the JSON in which the history keeps it."""

import json
from dataclasses import replace
from typing import Any, NamedTuple

from fff_tui.model.line_tracking import Surroundings
from fff_tui.model.marks import Marks
from fff_tui.model.selection import Anchor
from fff_tui.model.trail import Place
from fff_tui.query.options import Case, Mode, Options, Output, Request
from fff_tui.repo.records import Commit, FileChange
from fff_tui.sources.rows import Key, Kind, Row

MAX_SAVED_MARKS = 10_000
# Each with the function that reads it. The other options are settings, which may have changed since.
SAVED_OPTIONS: dict[str, Any] = {
    "mode": Mode, "case": Case, "word": bool, "verbatim": bool, "globs": tuple, "folder": str, "file": str,
    "line": int, "commit": str, "sought": str, "origin": str,
    "no_ignore": bool, "context": int, "output": Output,
}  # fmt: skip
SAVED_OF_ROW: dict[str, Any] = {
    "path": str, "line": int, "text": str, "start": int, "end": int, "revision": str,
    "commit": lambda fields: fields and Commit(*fields), "change": lambda fields: fields and FileChange(*fields),
}  # fmt: skip


class Resumable(NamedTuple):
    place: Place
    marks: list[Row]
    surroundings: dict[Key, Surroundings]
    unsaved_marks: int = 0


def encode(place: Place, marks: Marks) -> str:
    request, anchor, around = place.request, place.anchor, marks.surroundings(MAX_SAVED_MARKS)
    return json.dumps(
        {
            "text": request.text,
            "narrow": request.narrow,
            "options": {name: getattr(request.options, name) for name in SAVED_OPTIONS},
            "scope": _scope_of(request.options),
            "selected": anchor and {"number": anchor.number, "row": _from_row(anchor.row)},
            "unsaved_marks": max(0, len(marks) - MAX_SAVED_MARKS),
            "marks": [_from_row(row) | {"around": around.get(row.key)} for row in marks.rows[:MAX_SAVED_MARKS]],
        }
    )


def decode(saved: str, options: Options, *, base: str = "") -> Resumable | None:
    """None for what this release cannot read, such as a mode that it does not have. `base` replaces the saved one."""
    try:
        fields = json.loads(saved)
        options = _with_scope(replace(options, **_read(fields["options"], SAVED_OPTIONS)), fields.get("scope") or {})
        options = replace(options, base=base or options.base)
        request, selected = Request(str(fields["text"]), options, str(fields["narrow"])), fields["selected"]
        anchor = Anchor(_to_row(selected["row"]), int(selected["number"])) if selected else None
        marks = [(_to_row(mark), mark.get("around")) for mark in fields["marks"]]
        surroundings = {row.key: Surroundings(*around) for row, around in marks if around}
        return Resumable(
            Place(request, anchor), [row for row, _ in marks], surroundings, int(fields.get("unsaved_marks", 0))
        )
    except (ValueError, TypeError, LookupError):
        return None


def _scope_of(options: Options) -> dict[str, object]:
    only = None if options.only is None else sorted(options.only)
    return {"base": options.base, "excludes": options.excludes, "only": only}


def _with_scope(options: Options, saved: dict[str, Any]) -> Options:
    """What this run was given counts too, since it may come from settings that have changed."""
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
    return {"kind": row.kind.name.lower()} | {name: getattr(row, name) for name in SAVED_OF_ROW}


def _to_row(fields: dict[str, Any]) -> Row:
    return Row(kind=Kind[str(fields["kind"]).upper()], **_read(fields, SAVED_OF_ROW))
