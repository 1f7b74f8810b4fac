"""Prints results for scripts."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from fff_tui.runtime.locations import from_working_directory
from fff_tui.sources.rows import Kind, Row
from fff_tui.text import visible


class Printer:
    def __init__(self, output: BinaryIO, *, as_json: bool, print0: bool) -> None:
        self._output = output
        self._as_json = as_json
        self._end = "\0" if print0 else "\n"
        self._is_terminal = output.isatty()
        self._last: Row | None = None
        self._shown_path = ""

    def write(self, root: Path, rows: Iterable[Row], *, separate_groups: bool = False) -> None:
        lines = []
        for row in rows:
            last, self._last = self._last, row
            if self._as_json:
                lines.append(_as_json(root, row))
                continue
            if not last or last.path != row.path:
                self._shown_path = from_working_directory(root, row.path)
            is_apart = last and (last.path, last.line + 1) != (row.path, row.line)
            if separate_groups and is_apart and row.kind in (Kind.MATCH, Kind.CONTEXT):
                lines.append("--")
            lines.append(self._as_text(row))
        text = "".join((visible(line) if self._is_terminal else line) + self._end for line in lines)
        self._output.write(text.encode(errors="surrogateescape"))
        self._output.flush()

    def _as_text(self, row: Row) -> str:
        if row.commit and row.kind is Kind.COMMIT:
            return f"{row.commit.short_hash} {row.commit.subject}"
        if row.kind in (Kind.MATCH, Kind.SYMBOL):
            return f"{self._shown_path}:{row.line}:{row.column}:{row.text}"
        if row.kind is Kind.CONTEXT:
            return f"{self._shown_path}-{row.line}-{row.text}"
        return f"{self._shown_path}:{row.matches}" if row.matches else self._shown_path


def _as_json(root: Path, row: Row) -> str:
    fields: dict[str, object] = {"root": str(root)}
    if row.path:
        fields["path"] = row.path
    if row.revision:
        fields["hash"] = row.revision
    if commit := row.commit:
        fields |= {
            "short_hash": commit.short_hash,
            "subject": commit.subject,
            "author": commit.author,
            "date": commit.date,
        }
    elif row.kind in (Kind.MATCH, Kind.SYMBOL):
        fields |= {"line": row.line, "column": row.column, "text": row.text}
    elif row.kind is Kind.PLACE:
        fields |= {"line": row.line, "column": row.column}
    elif row.kind is Kind.CONTEXT:
        fields |= {"line": row.line, "text": row.text, "context": True}
    if row.matches and row.kind in (Kind.FILE, Kind.PLACE):
        fields["count"] = row.matches
    if row.definition and row.kind is Kind.SYMBOL:
        fields |= {"name": row.definition.name, "kind": row.definition.kind, "container": row.definition.container}
    if row.is_approximate:
        fields["approximate"] = True
    return json.dumps(fields)
