"""Times `gd` and `gr` in the reader, from the key to the answer on screen, on names at seeded places."""

import random
import re
from collections import defaultdict
from pathlib import Path

from benchmarks.common import APP, milliseconds, parser_for, print_table
from benchmarks.stopwatch import SIZE, megabytes, pasted, processes, time_until, wait_until_idle
from fff_tui.syntax.languages import is_code
from tests.support.repos import git
from tests.support.terminal import Terminal, key

CALL = re.compile(r"^\s+[^#/*\"']*?\b(?!if|for|while|switch|return|sizeof|def|function)([A-Za-z_]\w{2,})\(")


def calls(root: Path, generator: random.Random, count: int) -> list[str]:
    """Returns the places of called names, each in another file."""
    paths = [path for path in git(root, "ls-files").splitlines() if is_code(path) and ".min." not in path]
    places: list[str] = []
    while len(places) < count:
        lines = (root / (path := generator.choice(paths))).read_text(errors="replace").split("\n")
        found = [
            (number, call) for number, line in enumerate(lines, 1) if line.isascii() and (call := CALL.match(line))
        ]
        if found:
            number, call = generator.choice(found)
            places.append(f"{path}:{number}:{call.start(1) + 1}")
    return places


def read_at(terminal: Terminal, place: str) -> None:
    """Returns before the pause on the name has begun to look it up."""
    terminal.send(key("alt+1") + key("ctrl+u") + pasted(place))
    terminal.see("1 of")
    wait_until_idle(terminal)
    time_until(terminal, lambda: "gd definition" in terminal.text and "% ─╯" in terminal.text, key("alt+enter"))


def leave(terminal: Terminal) -> None:
    while terminal.lines[0].lstrip().startswith("╭") or "Esc back" in terminal.lines[-1]:
        terminal.press("esc")
        wait_until_idle(terminal, 0.3)


def time_definition(terminal: Terminal) -> float:
    title = terminal.lines[0]

    def is_answered() -> bool:
        if "❯" in terminal.lines[1]:
            return bool(re.search(r"by name|one of these|no definition", terminal.text)) and bool(
                re.search(
                    r" (func|macro|method|field|var|const|member|struct|type|class|ctor) .*:\d+ │|whole-word",
                    terminal.text,
                )
            )
        is_said = re.search(r"outside this|is the definition", terminal.text)
        return bool(is_said) or (
            terminal.lines[0] != title and terminal.lines[0].count("‹") > title.count("‹") and "% ─╯" in terminal.text
        )

    return time_until(terminal, is_answered, "gd")


def main() -> None:
    arguments = parser_for(__doc__, 40).parse_args()
    generator, times = random.Random(arguments.seed), defaultdict(list)
    with Terminal(
        [APP, "--no-history", "--server", "bundled", "--mode", "text", "warm"], arguments.corpus, size=SIZE
    ) as terminal:
        terminal.see("connected")
        wait_until_idle(terminal, 2)
        for index, place in enumerate(calls(arguments.corpus, generator, arguments.queries + 1)):
            read_at(terminal, place)
            times["Key → definition" if index else "The first of a run"].append(time_definition(terminal))
            leave(terminal)
        for place in calls(arguments.corpus, generator, arguments.queries // 2):
            read_at(terminal, place)
            seconds = time_until(
                terminal, lambda: re.search(r"Uses \d|(?s:by name .*)(?:Possible|no uses)", terminal.text), "gr"
            )
            if re.search(r"Uses [1-9]", terminal.text):
                times["Key → first resolved uses"].append(seconds)
            leave(terminal)
        print(f"Memory: {megabytes(processes(terminal)):.0f} MB\n")
    rows = [(name, len(seconds), milliseconds(seconds)) for name, seconds in times.items()]
    print_table(("", "Names", "Median (90th percentile)"), rows)


if __name__ == "__main__":
    main()
