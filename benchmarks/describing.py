"""Times descriptions on the screen, from the last key. Each is the words of a seeded function's name."""

import random
import re
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.common import APP, milliseconds, parser_for, print_table
from benchmarks.queries import tracked_files
from benchmarks.stopwatch import SIZE, cpu_seconds, megabytes, pasted, processes, wait_until_idle
from fff_tui.match.file_roles import Role, role_of
from fff_tui.sources.table import TABS
from fff_tui.syntax.languages import is_code
from tests.support.terminal import Terminal, key

KEY_SECONDS = 0.1
QUIET_SECONDS = 0.5
REST_SECONDS = 6  # garbage is collected in a rest
FUNCTION = re.compile(r"(?m)^(?: *def |static \w+ )([a-z]{3,}(?:_[a-z]{3,}){2,4})\(")
FIRST_ROW = 3


def descriptions(root: Path, generator: random.Random, count: int) -> list[str]:
    paths = [path for path in tracked_files(root) if is_code(path) and role_of(path) is Role.SOURCE]
    found: dict[str, None] = {}
    while len(found) < count:
        if names := FUNCTION.findall((root / generator.choice(paths)).read_text(errors="replace")):
            found[generator.choice(names).replace("_", " ")] = None
    return list(found)


def time_rows(terminal: Terminal, text: str, *, is_typed: bool) -> tuple[float, float]:
    """Returns when the top row was the one that stayed, and when all rows were. Emulation waits until the end."""
    terminal.send(key("ctrl+u"))
    wait_until_idle(terminal)
    earlier = b""
    for letter in text[:-1] if is_typed else "":
        terminal.send(letter)
        until = time.perf_counter() + KEY_SECONDS
        while (left := until - time.perf_counter()) > 0:
            earlier += terminal.read(left) or b""
    started, chunks, used = time.perf_counter(), [], -1.0
    terminal.send(text[-1] if is_typed else pasted(text))
    while True:
        while data := terminal.read(QUIET_SECONDS):
            chunks.append((time.perf_counter() - started, data))
        if (now := cpu_seconds(terminal)) - used < QUIET_SECONDS / 10:
            break
        used = now
    terminal.feed(earlier)
    frames = []
    for seconds, data in chunks:
        terminal.feed(data)
        if text in terminal.lines[1]:
            frames.append((seconds, [line.split("│")[1].split() for line in terminal.lines[FIRST_ROW:] if "│" in line]))

    def stays_from(count: int) -> float:
        """A row's first two words tell it from others, whatever the width of the list."""
        shown = [[[word for word in row if word not in "▌≈"][:2] for row in rows[:count]] for _, rows in frames]
        return frames[max((at + 1 for at, rows in enumerate(shown) if rows != shown[-1]), default=0)][0]

    return stays_from(1), stays_from(SIZE[1])


def main() -> None:
    parser = parser_for(__doc__, 20)
    parser.add_argument("--modes", nargs="+", default=["about", "files"])
    arguments = parser.parse_args()
    root, count, times = arguments.corpus, arguments.queries, defaultdict(list)
    texts = iter(descriptions(root, random.Random(arguments.seed), 3 * (count + 1) * len(arguments.modes)))
    for mode in arguments.modes:
        command = [APP, "--no-history", "--server", "bundled", "--mode"]
        with Terminal([*command, mode], root, size=SIZE) as terminal:
            terminal.see("help")
            times[f"{mode}: the first of a run, typed"].append(time_rows(terminal, next(texts), is_typed=True))
        with Terminal([*command, "symbols", "get_size"], root, size=SIZE) as terminal:
            terminal.see("connected")
            for _ in range(count):  # previews and their colours take memory in every tab
                time_rows(terminal, next(texts).replace(" ", "_"), is_typed=True)
            wait_until_idle(terminal, REST_SECONDS)
            before = megabytes(processes(terminal))
            terminal.press("ctrl+u", f"alt+{list(TABS).index(mode.title()) + 1}")
            for how in ("typed", "pasted"):
                for _ in range(count):
                    times[f"{mode}: {how}"].append(time_rows(terminal, next(texts), is_typed=how == "typed"))
            wait_until_idle(terminal, REST_SECONDS)
            print(f"{mode}: {megabytes(processes(terminal)) - before:.0f} MB more than after searches for names")
    rows = [(name, *map(milliseconds, zip(*each, strict=True))) for name, each in times.items()]
    print_table(("", "Top row", "All rows"), rows)


if __name__ == "__main__":
    main()
