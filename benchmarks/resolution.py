"""Compares definitions and uses with a language server's answers, which `resolution_truth` has saved."""

import asyncio
import json
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.common import parser_for, print_table
from fff_tui.model.history import History
from fff_tui.query.options import DefinitionOf, NameAt, Options, Request, UsesOf
from fff_tui.repo.root import find_root
from fff_tui.runtime.clock import Clock
from fff_tui.runtime.locations import history_file
from fff_tui.runtime.tasks import Tasks
from fff_tui.sources import driver
from fff_tui.sources.listing import SearchContext
from fff_tui.sources.project import Project
from fff_tui.sources.rows import Row, UseRow

FIRST_USES = 20
Case = dict[str, Any]


async def rows_for(project: Project, kind: type[DefinitionOf | UsesOf], case: Case) -> tuple[list[Row], str]:
    """Returns the list that the screen would show, and where the name is from if it is called outside."""
    line = (project.root.path / case["path"]).read_bytes().split(b"\n")[case["line"] - 1]
    question = kind(case["path"], case["line"], NameAt.lead_of(line[: case["column"] - 1].decode(errors="replace")))
    request = Request(case["name"], Options(mode=kind.mode), question=question)
    listing = await driver.run_to_end(await driver.begin_on_all_files(SearchContext(project, request)))
    return [row async for rows in listing.read(listing.keys) for row in rows], listing.outside


async def measure(root: Path, truth: Case, shows_misses: bool) -> Counter[str]:
    tasks, counts = Tasks(), Counter[str]()
    project = Project(
        find_root(str(root), any_dir=False),
        "bundled",
        tasks,
        Clock(),
        lambda: None,
        History(history_file(), recording=False),
    )
    for case in truth["names"]:
        rows, outside = await rows_for(project, DefinitionOf, case)
        is_right = bool(rows) and [rows[0].path, rows[0].line] in case["definitions"]
        if case["definitions"]:
            counts.update(names=1, top=is_right, members=case["is_member"], top_member=is_right and case["is_member"])
            counts.update(jumps=bool(rows and rows[0].is_resolved))
        if rows and rows[0].is_resolved:
            counts.update(resolved=1, right=is_right)
        if outside:
            counts.update(outside=1, right_outside=not case["definitions"])
        if shows_misses and not is_right and (case["definitions"] or (rows and rows[0].is_resolved)):
            print(case, [(row.path, row.line, row.is_resolved) for row in rows[:2]], outside)
    for case in truth["methods"]:
        real = {tuple(place) for place in case["references"]}
        uses = [row for row in (await rows_for(project, UsesOf, case))[0] if isinstance(row, UseRow)]
        wanted = min(len(real), FIRST_USES)
        found = sum((row.path, row.line) in real for row in uses[:wanted])
        counts.update(uses=wanted, real_uses=found, references=len(real))
        counts.update(listed=len(real & {(row.path, row.line) for row in uses}))
        if shows_misses and (found < wanted or not real <= {(row.path, row.line) for row in uses}):
            extra = [(row.path, row.line, row.is_resolved) for row in uses[:wanted] if (row.path, row.line) not in real]
            lost = sorted(real - {(row.path, row.line) for row in uses})
            print(f"{case['path']}:{case['line']} {case['name']}: {found} of {wanted}", extra[:2], "folded:", lost[:2])
    await project.close()
    await tasks.close()
    return counts


def shares(counts: Counter[str]) -> list[str]:
    pairs = (
        ("top", "names"), ("top_member", "members"), ("jumps", "names"), ("right", "resolved"),
        ("right_outside", "outside"), ("real_uses", "uses"), ("listed", "references"),
    )  # fmt: skip
    return [f"{counts[part] / max(1, counts[whole]):.1%}" for part, whole in pairs]


def main() -> None:
    parser = parser_for(__doc__, 0)
    parser.add_argument("truth", nargs="+", type=Path, help="files about repositories that lie in the corpus folder")
    parser.add_argument("--misses", action="store_true")
    arguments, rows, total = parser.parse_args(), [], Counter[str]()
    for file in arguments.truth:
        truth = json.loads(file.read_text())
        name = Path(truth["repository"]).name
        counts = asyncio.run(measure(arguments.corpus / name, truth, arguments.misses))
        rows.append([truth["language"], name, *shares(counts)])
        total += counts
    header = ("Top row", "Of members", "Resolved", "Resolved and right", "Outside and right", "First uses", "Unfolded")
    print_table(("Language", "Repository", *header), [*rows, ["all", "", *shares(total)]])


if __name__ == "__main__":
    main()
