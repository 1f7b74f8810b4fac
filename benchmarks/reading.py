"""Times the reader's moves in a long file, and the opening of the tree, through a pseudo-terminal."""

import random
import re
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.common import APP, milliseconds, parser_for, print_table
from benchmarks.stopwatch import time_until, wait_until_idle
from tests.support.repos import git
from tests.support.terminal import Terminal, key

SIZE = (200, 50)
LEAST_LINES = 20_000
LAUNCHES = 7
HOVER_SECONDS = 0.2  # with the stopwatch's own wait, the search for a definition has then just begun
MOVES = {
    "Down a line": ["j"] * 4,
    "Along the line, by name": ["w"] * 4,
    "Down a line, scrolling": ["j"] * 4,
    "A page down": [key("pagedown")] * 2,
    "To the next definition": ["}"] * 2,
}


def long_file(root: Path) -> tuple[str, int]:
    """Returns the shortest C file that is long enough, and its number of lines."""
    counts = (row.rpartition(":") for row in git(root, "grep", "--count", "", "--", "*.c").splitlines())
    lines, path = min((int(count), path) for path, _, count in counts if int(count) >= LEAST_LINES)
    return path, lines


def time_move(terminal: Terminal, keys: str) -> float:
    def position() -> str:
        return "".join(re.findall(r"\d+:\d+  \d+% ─╯", terminal.lines[-3]))

    before = position()
    return time_until(terminal, lambda: position() not in ("", before), keys)


def time_reader(root: Path, generator: random.Random, places: int, times: dict[str, list[float]]) -> None:
    path, lines = long_file(root)
    print(f"{path}: {lines:,} lines, at {SIZE[0]}×{SIZE[1]}\n")
    with Terminal([APP, "--no-history", "--server", "bundled", path], root, size=SIZE) as terminal:
        terminal.see("connected", "1 of")
        wait_until_idle(terminal, 0.5)
        times["→ to the reader, the first time"].append(time_move(terminal, key("right")))
        for line in generator.sample(range(100, lines - 1000), places):
            terminal.send(str(line))
            wait_until_idle(terminal)
            times["To a line far off"].append(time_move(terminal, "G"))
            for name, moves in MOVES.items():
                if "scrolling" in name:
                    time_move(terminal, f"{SIZE[1] // 2}j")
                times[name] += [time_move(terminal, keys) for keys in moves]
            time_move(terminal, "jjw")
            time.sleep(HOVER_SECONDS)
            times["Down a line, while a definition is looked for"].append(time_move(terminal, "j"))


def time_tree(root: Path, times: dict[str, list[float]]) -> None:
    with Terminal([APP, "--no-history", "--server", "bundled"], root, size=SIZE) as terminal:
        terminal.see("page 1/")
        wait_until_idle(terminal, 0.5)
        times["Alt+E → the tree"].append(time_until(terminal, lambda: "tree of" in terminal.lines[2], key("alt+e")))
        terminal.press("ctrl+home")
        wait_until_idle(terminal)
        times["→ opens a folder"].append(time_until(terminal, lambda: "▾" in terminal.lines[3], key("right")))


def main() -> None:
    arguments = parser_for(__doc__, queries=12).parse_args()
    root = arguments.corpus
    times: dict[str, list[float]] = defaultdict(list)
    time_reader(root, random.Random(arguments.seed), arguments.queries, times)
    for _ in range(LAUNCHES):
        time_tree(root, times)
    print_table(["", "Median (90th percentile)"], [[name, milliseconds(each)] for name, each in times.items()])


if __name__ == "__main__":
    main()
