"""Times the first search of a run, on the screen and with --filter, beside fzf, ripgrep and fd."""

import compileall
import random
import shutil
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import fff_tui
from benchmarks import queries
from benchmarks.common import APP, milliseconds, parser_for, print_table, servers_of
from benchmarks.latency import RIPGREP
from benchmarks.queries import Timed
from benchmarks.stopwatch import SIZE, cpu_seconds, is_complete, shows_match, shows_row, time_command, time_until
from tests.support.terminal import Terminal

TYPING_STARTS_SECONDS = 0.7
KEY_INTERVAL_SECONDS = 0.09
RELOAD = f"test -n {{q}} && {RIPGREP} -F -- {{q}} </dev/null || true"
FZF_WITH_RIPGREP = ["fzf", "--reverse", "--ansi", "--disabled", "--bind", f"start,change:reload:{RELOAD}"]
MEASURES = {
    "paint": "Launch → first paint",
    "row": "Launch with a text query → its row",
    "complete": "The same → the list is complete",
    "typed": "Typed from 0.7 s after launch: last key → its row",
    "text": "`--mode text --filter`",
    "text, server": "The same, with `--server`",
    "file": "`--filter` for a file",
    "cpu": "Launch with a file query → its row, CPU",
    "copy": "The same after `cp -r`",
}


def time_launch(root: Path, command: list[str], condition: Callable[[Terminal], Callable[[], bool]]) -> float:
    with Terminal(command, root, size=SIZE) as terminal:
        return time_until(terminal, condition(terminal), since=terminal.started)


def time_typing(root: Path, command: list[str], timed: Timed) -> float:
    with Terminal(command, root, size=SIZE) as terminal:
        output, due = b"", terminal.started + TYPING_STARTS_SECONDS
        for letter in timed.query:
            while (left := due - time.perf_counter()) > 0:
                output += terminal.read(left)
            terminal.send(letter)
            sent, due = time.perf_counter(), due + KEY_INTERVAL_SECONDS
        return time_until(terminal, shows_match(terminal, timed), since=sent, earlier=output)


def cpu_until_row(root: Path, command: list[str], timed: Timed) -> float:
    with Terminal(command, root, size=SIZE) as terminal:
        terminal.until(shows_row(terminal, timed.row, 1))
        return cpu_seconds(terminal)


def measure_app(root: Path, copy: Path | None, server: str, text: Timed, file: Timed) -> dict[str, float]:
    app, as_text = [APP, "--server", server], ["--mode", "text"]
    found = {
        "paint": time_launch(root, app, lambda terminal: shows_row(terminal, "❯", -1)),
        "row": time_launch(root, [*app, *as_text, text.query], lambda terminal: shows_match(terminal, text)),
        "complete": time_launch(root, [*app, *as_text, text.query], lambda terminal: is_complete(terminal, text)),
        "typed": time_typing(root, [*app, *as_text], text),
        "text": time_command(root, ["env", f"FFF_TUI_SERVER={server}", APP, *as_text, "--filter", text.query]),
        "text, server": time_command(root, [*app, *as_text, "--filter", text.query]),
        "file": time_command(root, [*app, "--filter", file.query]),
        "cpu": cpu_until_row(root, [*app, file.query], file),
    }
    return found | {"copy": cpu_until_row(copy, [*app, file.query], file)} if copy else found


def measure_peers(root: Path, text: Timed, file: Timed) -> dict[str, float]:
    ripgrep = time_command(root, ["rg", "--line-number", "--smart-case", "-F", text.query])
    return {
        "row": time_launch(root, [*FZF_WITH_RIPGREP, "--query", text.query], lambda screen: shows_match(screen, text)),
        "complete": ripgrep,
        "typed": time_typing(root, FZF_WITH_RIPGREP, text),
        "text": ripgrep,
        "file": time_command(root, ["sh", "-c", f"fd --type f | fzf -f {file.query}"]),
    }


def main() -> None:
    parser = parser_for(__doc__, queries=15)
    parser.add_argument("--copy", action="store_true", help="also measure in a fresh copy of the corpus")
    arguments = parser.parse_args()
    root, count, chance = arguments.corpus, arguments.queries, random.Random(arguments.seed)
    compileall.compile_dir(Path(fff_tui.__file__).parent, quiet=1)
    pairs = zip(
        queries.content_queries(root, chance, count, str), queries.file_queries(root, chance, count), strict=True
    )
    seconds: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "copy") if arguments.copy else None
        if copy:
            shutil.copytree(root, copy, symlinks=True, copy_function=shutil.copy)
        for text, file in pairs:  # the programs take turns, so that a busy moment costs them all alike
            found = {
                name: measure_app(root, copy, server, text, file) for name, server in servers_of(arguments).items()
            }
            for column, measures in (found | {"fzf, rg, fd": measure_peers(root, text, file)}).items():
                for measure, value in measures.items():
                    seconds[column][measure].append(value)
    rows = (
        [title, *(milliseconds(values[measure]) if measure in values else "" for values in seconds.values())]
        for measure, title in MEASURES.items()
    )
    print_table(["Measure", *seconds], rows)


if __name__ == "__main__":
    main()
