"""Prints results for scripts."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import BinaryIO

from fff_tui.runtime.locations import from_working_directory
from fff_tui.sources.listing import Ranking
from fff_tui.sources.rows import Row
from fff_tui.text import visible


class Printer:
    def __init__(self, output: BinaryIO, *, as_json: bool, print0: bool) -> None:
        self._output = output
        self._as_json = as_json
        self._end = "\0" if print0 else "\n"
        self._is_terminal = output.isatty()
        self._last: Row | None = None
        self._shown_path = ""

    def write(
        self,
        root: Path,
        rows: Iterable[Row],
        *,
        separate_groups: bool = False,
        ranking: Callable[[Row], Ranking] | None = None,
    ) -> None:
        lines = []
        for row in rows:
            last, self._last = self._last, row
            why = ranking(row) if ranking and row.is_pickable else None
            if self._as_json:
                lines.append(_as_json(root, row, why))
                continue
            if not last or last.path != row.path:
                self._shown_path = row.path and from_working_directory(root, row.path)
            if separate_groups and row.is_under_header and last and (last.path, last.line + 1) != (row.path, row.line):
                lines.append("--")
            lines.append(row.as_text(self._shown_path))
            lines += [f"    {_in_words(why)}"] if why else []
        text = "".join((visible(line) if self._is_terminal else line) + self._end for line in lines)
        self._output.write(text.encode(errors="surrogateescape"))
        self._output.flush()


def _shares(ranking: Ranking) -> dict[str, float]:
    """Returns the signals that count, the largest first."""
    shares = {name: round(share, 3) for name, share in ranking.signals.items()}
    return {name: shares[name] for name in sorted(shares, key=lambda name: -abs(shares[name])) if shares[name]}


def _in_words(ranking: Ranking) -> str:
    shares = ", ".join(f"{name} {share:+g}" for name, share in _shares(ranking).items())
    score = f"score {round(sum(ranking.signals.values()), 3):g}" if ranking.signals else ""
    return (
        "; ".join(filter(None, (ranking.step, f"{score} = {shares}" if shares else score))) or "in the list's own order"
    )


def _as_json(root: Path, row: Row, ranking: Ranking | None) -> str:
    where = {name: value for name, value in (("root", str(root)), ("path", row.path), ("hash", row.revision)) if value}
    fields = where | row.as_json() | ({"approximate": True} if row.is_approximate else {})
    return json.dumps(fields | ({"step": ranking.step, "signals": _shares(ranking)} if ranking else {}))
