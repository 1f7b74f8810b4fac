"""Times a review of many files, from the launch to its first diff, beside `git diff --stat`."""

import random
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.common import milliseconds, parser_for, print_table
from benchmarks.stopwatch import SIZE, time_command, time_until, wait_until_idle
from tests.support.repos import commit, git
from tests.support.terminal import Terminal, key

APP = str(Path(sys.executable).with_name("fff-tui"))
MARK = "an edit for the benchmark"


def make_branch(origin: Path, root: Path, count: int) -> None:
    git(root.parent, "clone", "--quiet", "--shared", origin, root)
    git(root, "switch", "--quiet", "--force-create", "main")
    git(root, "switch", "--quiet", "--create", "topic")
    chance = random.Random(1)
    sources = git(root, "ls-files", "-z", "*.c", "*.py").split("\0")[:-1]
    for path in chance.sample([path for path in sources if not (root / path).is_symlink()], count):
        lines = (root / path).read_bytes().split(b"\n")
        for _ in range(3):
            lines.insert(chance.randrange(len(lines)), MARK.encode())
        (root / path).write_bytes(b"\n".join(lines))
    commit(root)


def launch(root: Path, query: str, text: str) -> tuple[float, float]:
    """Returns when the text was on screen, and how long Alt+V then took to show the next file."""
    with tempfile.TemporaryDirectory() as state, Terminal([APP, query], root, {"XDG_STATE_HOME": state}, SIZE) as app:
        shown = time_until(app, lambda: text in app.text, since=app.started)
        if text != MARK:
            return shown, 0
        wait_until_idle(app)
        title = app.lines[2].partition("╮╭")[2].partition(" ›")[0]
        return shown, time_until(app, lambda: title not in app.lines[2] and MARK in app.text, key("alt+v"))


def main() -> None:
    parser = parser_for(__doc__, queries=7)
    parser.add_argument("--files", type=int, default=2000)
    arguments, rows = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as folder:
        make_branch(arguments.corpus, root := Path(folder, "clone"), arguments.files)
        for branch, query, sides in (("main", "rev:main...topic", "main...topic"), ("topic", "git:branch", "main")):
            git(root, "switch", "--quiet", branch)
            git(root, "status")
            stat, plain, first, tick = [], [], [], []
            for _ in range(arguments.queries):
                stat.append(time_command(root, ["git", "diff", "--stat", sides]))
                plain.append(launch(root, "readme", "1 of ")[0])
                shown, next_file = launch(root, query, MARK)
                first.append(shown)
                tick.append(next_file)
            ratio = (statistics.median(first) - statistics.median(plain)) / statistics.median(stat)
            rows.append([query, *map(milliseconds, (first, plain, stat)), f"{ratio:.1f}×", milliseconds(tick)])
    print_table(["Query", "First diff", "A launch", "git diff --stat", "Beyond a launch", "Alt+V"], rows)


if __name__ == "__main__":
    main()
