"""How launch, keystroke time and memory grow with the number of files.

The trees repeat the corpus's paths with a few lines in each file, so only the count varies.
"""

import random
import tempfile
from itertools import count, islice
from pathlib import Path

from benchmarks.common import APP, milliseconds, parser_for, print_table, servers_of
from benchmarks.latency import to_row
from benchmarks.queries import Timed, tracked_files
from benchmarks.stopwatch import SIZE, megabytes, processes, shows_row, time_until, wait_until_idle
from tests.support.repos import make_repo
from tests.support.terminal import Terminal

LAUNCHES = 5


def build_tree(folder: Path, paths: list[str], size: int, words: list[str]) -> Path:
    if not (folder / ".git").exists():
        names = islice((f"copy{copy}/{path}" for copy in count() for path in paths), size - len(words))
        files = {name: f"static int common_{number % 1000}(void);\n" * 4 for number, name in enumerate(names)}
        make_repo(folder, files | {f"rare/{word}.c": f"int {word}_probe;\n" for word in words})
    return folder


def measure(root: Path, server: str, words: list[str]) -> list[str]:
    paints, launches, peers = [], [], []
    for word in words[:LAUNCHES]:
        with Terminal([APP, "--server", server], root, size=SIZE) as terminal:
            paints.append(time_until(terminal, shows_row(terminal, "❯", -1), since=terminal.started))
        with Terminal([APP, "--server", server, word], root, size=SIZE) as terminal:
            launches.append(time_until(terminal, shows_row(terminal, f"{word}.c", 1), since=terminal.started))
        with Terminal(["sh", "-c", f"fd --type f | fzf --reverse --query {word}"], root, size=SIZE) as terminal:
            peers.append(time_until(terminal, shows_row(terminal, f"{word}.c", 0), since=terminal.started))
    with Terminal([APP, "--server", server, "--mode", "text", "warm_up"], root, size=SIZE) as terminal:
        terminal.see("connected")
        wait_until_idle(terminal, 3)
        text = [to_row(terminal, Timed(f"{word}_probe", f"{word}.c")) for word in words]
        terminal.press("ctrl+u", "ctrl+t")
        files = [to_row(terminal, Timed(word, f"{word}.c")) for word in words]
        wait_until_idle(terminal, 1)
        memory = megabytes(processes(terminal))
    return [*map(milliseconds, (paints, launches, peers, files, text)), f"{memory:,.0f} MB"]


def main() -> None:
    parser = parser_for(__doc__, queries=11)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 78_000, 780_000])
    parser.add_argument("--keep", type=Path, metavar="DIR", help="build the trees here, and use them again")
    arguments = parser.parse_args()
    chance = random.Random(arguments.seed)
    words = ["".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=10)) for _ in range(arguments.queries)]
    paths = [path for path in tracked_files(arguments.corpus) if not path.endswith(".gitignore")]
    with tempfile.TemporaryDirectory() as scratch:
        trees = {
            size: build_tree(Path(arguments.keep or scratch, str(size)), paths, size, words) for size in arguments.sizes
        }
        print_table(
            ["Server", "Files", "First paint", "Launch → row", "fd and fzf", "File query", "Text query", "Memory"],
            (
                [name, f"{size:,}", *measure(root, server, words)]
                for name, server in servers_of(arguments).items()
                for size, root in trees.items()
            ),
        )


if __name__ == "__main__":
    main()
