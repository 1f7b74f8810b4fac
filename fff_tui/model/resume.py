"""The last list of a run, with the trail and the reader's page, as the JSON in which the history keeps it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

from fff_tui.model.jump_list import Bookmark, JumpList, Page, Step
from fff_tui.model.marks import Marks, Surroundings
from fff_tui.model.results import Anchor
from fff_tui.preview.cursor import Cursor
from fff_tui.preview.loading import Subject
from fff_tui.query.options import (
    Case,
    DefinitionOf,
    FilesOf,
    ImplementationsOf,
    LogOf,
    Mode,
    Options,
    OutlineOf,
    Output,
    Question,
    Request,
    UsesOf,
    about_file,
)
from fff_tui.repo.git import Commit, FileChange
from fff_tui.sources.rows import CommitRow, FileRow, FolderRow, GroupRow, MatchRow, PlaceRow, Row, RowKey, SymbolRow
from fff_tui.sources.table import SOURCES

MAX_SAVED_MARKS = 10_000
MAX_SAVED_STEPS = 50  # each way
# Each with the function that reads it. The other options are settings, which may have changed since.
SAVED_OPTIONS: dict[str, Any] = {
    "mode": str, "case": Case, "word": bool, "verbatim": bool, "globs": tuple, "folder": str,
    "no_ignore": bool, "context": int, "output": Output,
}  # fmt: skip
SAVED_OF_ROW: dict[str, Any] = {
    "path": str, "line": int, "text": str, "start": int, "end": int, "revision": str,
    "commit": lambda fields: fields and Commit(*fields), "change": lambda fields: fields and FileChange(*fields),
}  # fmt: skip
SAVED_OF_SUBJECT: dict[str, Any] = {
    "root": Path, "path": str, "state": str, "as_diff": bool, "revision": str, "base": str, "old_path": str,
    "sought": str, "line": int,
}  # fmt: skip
KINDS = {row.kind: row for row in (Row, FileRow, FolderRow, GroupRow, PlaceRow, MatchRow, SymbolRow, CommitRow)}


class Resumable(NamedTuple):
    bookmark: Bookmark
    marks: list[Row]
    surroundings: dict[RowKey, Surroundings]
    unsaved_marks: int = 0
    earlier: Sequence[Step] = ()
    later: Sequence[Step] = ()
    page: Page | None = None
    open_folders: Sequence[str] = ()


def encode(bookmark: Bookmark, marks: Marks, trail: JumpList, page: Page | None, folds: Mapping[str, bool]) -> str:
    around = marks.surroundings(MAX_SAVED_MARKS)
    scopes = [_scope_of(bookmark.request.options)]  # each only once, since one can name every file

    def from_step(step: Step) -> dict[str, object]:
        if isinstance(step, Page):
            return _from_page(step)
        if (scope := _scope_of(step.request.options)) not in scopes:
            scopes.append(scope)
        return _from_bookmark(step) | {"scope": scopes.index(scope)}

    earlier, later = (list(map(from_step, steps[-MAX_SAVED_STEPS:])) for steps in (trail.earlier, trail.later))
    return json.dumps(
        _from_bookmark(bookmark)
        | {
            "scope": scopes[0],
            "unsaved_marks": max(0, len(marks) - MAX_SAVED_MARKS),
            "marks": [_from_row(row) | {"around": around.get(row.key)} for row in marks.rows[:MAX_SAVED_MARKS]],
            "trail": {"earlier": earlier, "later": later, "scopes": scopes[1:]},
            "page": page and _from_page(page),
            "open_folders": [folder for folder, is_open in folds.items() if is_open],
        }
    )


def decode(saved: str, options: Options, *, base: str = "") -> Resumable | None:
    """Returns None for what this release cannot read, such as a mode that it lacks. `base` replaces the saved one."""
    try:
        fields = json.loads(saved)
        trail = fields.get("trail") or {"earlier": [], "later": [], "scopes": []}
        scopes = [_with_scope(options, scope) for scope in (fields.get("scope") or {}, *trail["scopes"])]
        scopes = [replace(scoped, base=base or scoped.base) for scoped in scopes]

        def to_step(step: dict[str, Any]) -> Step:
            return _to_page(step) if "subject" in step else _to_bookmark(step, scopes[step["scope"]])

        marks = [(_to_row(mark), mark.get("around")) for mark in fields["marks"]]
        return Resumable(
            _to_bookmark(fields, scopes[0]),
            [row for row, _ in marks],
            {row.key: Surroundings(*around) for row, around in marks if around},
            int(fields.get("unsaved_marks", 0)),
            list(map(to_step, trail["earlier"])),
            list(map(to_step, trail["later"])),
            _to_page(fields["page"]) if fields.get("page") else None,
            list(map(str, fields.get("open_folders", ()))),
        )
    except (ValueError, TypeError, LookupError):
        return None


def _from_bookmark(bookmark: Bookmark) -> dict[str, object]:
    request, anchor = bookmark.request, bookmark.anchor
    if anchor and anchor.is_of_any_kind:  # it is a row of another list, and its number says nothing here
        anchor = None
    options = {name: getattr(request.options, name) for name in SAVED_OPTIONS}
    if isinstance(request.question, ImplementationsOf):
        options["implementations"] = True
    return {
        "text": request.text,
        "narrow": request.narrow,
        "is_tree": request.is_tree,
        "options": options | (asdict(request.question) if request.question else {}),
        "selected": anchor and {"number": anchor.number, "row": _from_row(anchor.row)},
    }


def _to_bookmark(fields: dict[str, Any], options: Options) -> Bookmark:
    saved, selected = fields["options"], fields["selected"]
    options = replace(options, **_read(saved, SAVED_OPTIONS))
    if options.mode not in SOURCES:
        raise LookupError(options.mode)
    if saved.get("origin") and saved.get("file") == "":  # the user did not set these two
        options = replace(options, word=False, case=Case.SMART)
    question, is_tree = question_in(options.mode, saved), bool(fields.get("is_tree"))
    request = Request(str(fields["text"]), options, str(fields["narrow"]), question, is_tree=is_tree)
    return Bookmark(request, Anchor(_to_row(selected["row"]), int(selected["number"])) if selected else None)


def _from_page(page: Page) -> dict[str, object]:
    subject, toggled = (each._asdict() | {"root": str(each.root)} for each in (page.subject, page.toggled))
    return {
        "row": _from_row(page.row),
        "subject": subject,
        "toggled": toggled,
        "cursor": page.cursor,
        "scope": page.scope,
    }


def _to_page(fields: dict[str, Any]) -> Page:
    subject, toggled = (Subject(**_read(fields[name], SAVED_OF_SUBJECT)) for name in ("subject", "toggled"))
    cursor = None
    if fields["cursor"]:
        line, column, rows_above, around = fields["cursor"]
        cursor = Cursor(line, column, rows_above, tuple(around))
    return Page(_to_row(fields["row"]), subject, toggled, cursor, str(fields["scope"]))


def question_in(mode: str, fields: Mapping[str, Any]) -> Question | None:
    """Reads a question, whose fields stand among the options. Which of them are set tells its type."""
    file, commit, sought, origin = (str(fields.get(name, "")) for name in ("file", "commit", "sought", "origin"))
    line = int(fields.get("line", 0))
    if commit:
        return FilesOf(commit, file, line, sought)
    revision, against = str(fields.get("revision", "")), str(fields.get("against", ""))
    if origin and not file:
        of_symbols = ImplementationsOf if fields.get("implementations") else DefinitionOf
        return (of_symbols if mode == Mode.SYMBOLS else UsesOf)(
            origin, line, str(fields.get("lead", "")), list(map(str, fields.get("subject", ()))), revision, against
        )
    if file and mode == Mode.COMMITS:
        return LogOf(file, line, int(fields.get("last_line", 0)), revision)
    return OutlineOf(file, line, revision, against) if revision else about_file(mode, file, line)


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
