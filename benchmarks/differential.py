"""Counts the queries, cut from a repository's own text, on which fff-tui and ripgrep disagree."""

import os
import random
import re
import sys
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.common import parser_for, print_table, servers_of
from fff_tui.query.options import Case
from tests.support.agent import Agent, disagreements
from tests.support.driving import Driver
from tests.support.oracle import Hit, git_files, ripgrep, text_files

# A query that is frequent in a sample of the files would have millions of lines.
SAMPLE_FILES = 600
MOST_IN_SAMPLE = 40
COLUMNS = ("bundled", "official", "no-server", "mcp")
MCP_PAGE_SIZE = 500
VARIANTS: list[tuple[list[str], dict[str, Any]]] = [
    *[([], {})] * 5,
    (["--ignore-case"], {"case": Case.IGNORE}),
    (["--case-sensitive"], {"case": Case.SENSITIVE}),
    (["--word-regexp"], {"word": True}),
]


class Query(NamedTuple):
    mode: str
    patterns: list[str]
    flags: list[str]
    options: dict[str, Any]

    @property
    def typed(self) -> str:
        return " ".join(f'"{pattern}"' for pattern in self.patterns) if self.mode == "any" else self.patterns[0]


def cut_text(root: Path, files: list[str], chance: random.Random) -> str:
    """A stretch of a line. One in ten has a letter beyond ASCII."""
    wants_unicode = chance.random() < 0.1
    while True:
        lines = re.split(r"\r?\n|\r", (root / chance.choice(files)).read_bytes()[:200_000].decode(errors="replace"))
        line = chance.choice([line for line in lines if line.isascii() != wants_unicode] or [""])
        start = chance.randrange(len(line) + 1)
        text = line[start : start + chance.randint(6, 32)]
        if len(text.strip()) >= 5 and text.isascii() != wants_unicode and "\ufffd" not in text:
            return text


def as_regex(text: str, chance: random.Random) -> str:
    parts = []
    for token in re.findall(r"\s+|\d+|[a-zA-Z]+|.", text):
        literal = re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", token)
        loose = (
            [r"\s+", r"[ \t]*"] if token.isspace() else [r"\d+", "[0-9a-f]+"] if token.isdecimal() else [r"\w+", ".*?"]
        )
        loose += [f"(?:{literal}|zq)", f"({literal})?", f"[^~]{{{len(token)}}}"]
        parts.append(chance.choice(loose) if chance.random() < 0.3 else literal)
    return (
        chance.choice(["", "", "", "", r"\b", r"^\s*"]) + "".join(parts) + chance.choice(["", "", "", ".*$", r"\S*;$"])
    )


def make_query(root: Path, files: list[str], chance: random.Random) -> Query:
    mode = chance.choice(["text", "text", "regex", "any"])
    patterns = [cut_text(root, files, chance) for _ in range(chance.randint(2, 3) if mode == "any" else 1)]
    patterns = [pattern.lower() if chance.random() < 0.2 else pattern for pattern in patterns]
    if mode == "regex":
        patterns = [as_regex(patterns[0], chance)]
    elif mode == "any":
        patterns = [pattern.replace('"', "'") for pattern in patterns]
    flags, options = chance.choice(VARIANTS)
    return Query(mode, patterns, flags + ["--fixed-strings"] * (mode != "regex"), options)


def differences(column: Driver | Agent, query: Query, expected: list[Hit]) -> list[object]:
    if isinstance(column, Agent):
        case, word = query.options.get("case", Case.SMART), query.options.get("word", False)
        return disagreements(
            column.lines(query.mode, query.patterns, case, word=word, page_size=MCP_PAGE_SIZE), expected
        )
    found = column.lines(query.typed, query.mode, verbatim=True, **query.options)
    column.search("")  # or the next turn would begin with suggestions for this query
    return [] if found == expected else [*sorted(set(found) ^ set(expected))] or ["a row is listed twice"]


def open_column(name: str, root: Path, servers: dict[str, str]) -> Driver | Agent:
    if name == "mcp":
        return Agent(root, os.environ | {"FFF_TUI_SERVER": "bundled"})
    if name == "no-server":  # Git proposes the files until the server is warm; with one that cannot start, always
        return Driver(root, "/nonexistent/fff-mcp")
    return Driver(root, servers[name], server_only=True)


def main() -> None:
    parser = parser_for(__doc__, queries=1000)
    parser.add_argument("--skip", type=int, default=0, help="pass over the first queries, to resume a run")
    parser.add_argument("--columns", nargs="+", choices=COLUMNS, help="what to compare; mcp is fff-tui-server")
    arguments = parser.parse_args()
    servers = servers_of(arguments)
    names = arguments.columns or [*servers, "no-server", "mcp"]
    if "official" in names and not arguments.official:
        parser.error("the column official needs --official")
    root, chance = arguments.corpus, random.Random(arguments.seed)
    files = text_files(root, git_files(root))
    sample = chance.sample(files, min(SAMPLE_FILES, len(files)))
    asked, lines, wrong = Counter[str](), Counter[str](), Counter[tuple[str, str]]()
    with ExitStack() as stack:
        columns = {name: stack.enter_context(open_column(name, root, servers)) for name in names}
        while asked.total() < arguments.queries:
            query = make_query(root, files, chance)
            if len(ripgrep(root, query.patterns, *query.flags, files=sample)) > MOST_IN_SAMPLE:
                continue
            asked[query.mode] += 1
            if asked.total() <= arguments.skip:
                continue
            print(asked.total(), query, file=sys.stderr, flush=True)
            expected = ripgrep(root, query.patterns, *query.flags, files=files)
            lines[query.mode] += len(expected)
            for name, column in columns.items():
                if different := differences(column, query, expected):
                    wrong[name, query.mode] += 1
                    print("DISAGREES:", name, different[:3], file=sys.stderr, flush=True)
    rows = ([mode, asked[mode], f"{lines[mode]:,}", *(wrong[name, mode] for name in names)] for mode in sorted(asked))
    print_table(["Mode", "Queries", "Lines", *(f"Disagreements, {name}" for name in names)], rows)


if __name__ == "__main__":
    main()
