"""Times later searches, keys, memory and rest, beside fzf and ripgrep. The programs take turns at each query."""

import compileall
import random
import re
import sys
import time
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

import fff_tui
from benchmarks import queries
from benchmarks.common import APP, FZF_WITH_RIPGREP, fzf_with, milliseconds, parser_for, print_table, servers_of
from benchmarks.queries import Timed
from benchmarks.stopwatch import (
    SIZE,
    cpu_seconds,
    is_complete,
    megabytes,
    pasted,
    processes,
    shows_match,
    shows_row,
    stay,
    time_command,
    time_until,
    wait_until_idle,
)
from tests.support.terminal import Terminal, key

PEER, FLOOR = "fzf, rg, fd", "floor"
AFTER_MISS_SECONDS = 0.6  # long enough for the search for suggestions to have begun
COMMON_NAMES = {
    "kmalloc": "slab.h",
    "inode": "fs.h",
    "list_head": "types.h",
    "page": "mm_types.h",
    "GFP_KERNEL": "gfp_types.h",
}
REST_SECONDS = 9
KEY_INTERVAL_SECONDS = 0.08
TABS = ("Files", "Symbols", "Text", "Commits", "Smart", "About")
IDLE_SECONDS = {"CPU in the first minute after a key, of one core": 60, "In the next four minutes": 240}
MORE_KEYS = (5_000, 10_000, 20_000)
QUICK_KEY_SECONDS = 0.015

Timer = Callable[[Terminal, Timed], float]


def clear(terminal: Terminal) -> None:
    terminal.press("ctrl+u")
    wait_until_idle(terminal)


def prompt_line(terminal: Terminal) -> int:
    return 1 if "❯" in terminal.lines[1] else 0


def to_row(terminal: Terminal, timed: Timed) -> float:
    clear(terminal)
    return time_until(terminal, shows_row(terminal, timed.row, prompt_line(terminal)), pasted(timed.query))


def to_preview(terminal: Terminal, timed: Timed) -> float:
    clear(terminal)
    return time_until(terminal, lambda: timed.row in terminal.text and timed.name in terminal.text, pasted(timed.query))


def to_definition(terminal: Terminal, timed: Timed) -> float:
    if not prompt_line(terminal):  # fzf need only show a row of that file
        return to_row(terminal, timed)
    clear(terminal)
    return time_until(terminal, lambda: f"{timed.row}:" in terminal.lines[3], pasted(timed.query))


def after_miss(terminal: Terminal, timed: Timed) -> float:
    terminal.send(key("ctrl+u") + pasted(f"zq{timed.query}zq"))
    stay(terminal, AFTER_MISS_SECONDS)
    return time_until(terminal, shows_match(terminal, timed), key("ctrl+u") + pasted(timed.query))


def to_whole_list(terminal: Terminal, timed: Timed) -> float:
    clear(terminal)
    return time_until(terminal, is_complete(terminal, timed), pasted(timed.query))


def to_next_preview(terminal: Terminal, _: Timed) -> float:
    title = terminal.lines[2].partition("╮")[2]
    return time_until(terminal, lambda: terminal.lines[2].partition("╮")[2] != title, key("down"))


def time_echoes(terminal: Terminal, timed: Sequence[Timed]) -> list[float]:
    """Types at a steady pace, whatever the program is doing."""
    delays = []
    for query, *_ in timed:
        clear(terminal)
        sent, chunks = [], []
        for letter in [*query, "", "", "", ""]:
            sent.append(time.perf_counter())
            terminal.send(letter)
            while (left := sent[-1] + KEY_INTERVAL_SECONDS - time.perf_counter()) > 0:
                data = terminal.read(left)
                chunks.append((time.perf_counter(), data))
        echoed = 0
        for arrived, data in chunks:
            terminal.feed(data)
            while echoed < len(query) and f" {query[: echoed + 1]}" in terminal.lines[prompt_line(terminal)]:
                delays.append(arrived - sent[echoed])
                echoed += 1
        assert echoed == len(query), terminal.text
    return delays


class Run:
    """The programs that are open, and the table so far."""

    def __init__(self, root: Path, servers: dict[str, str], count: int, seed: int, stack: ExitStack) -> None:
        self.table: dict[str, dict[str, str]] = defaultdict(dict)
        self._root, self._count, self._chance, self._stack = root, count, random.Random(seed), stack
        self._apps = {
            name: self._open([APP, "--server", server, "--mode", "text", "warm_up"], "connected")
            for name, server in servers.items()
        }
        self._fzf = self._open(FZF_WITH_RIPGREP, ">")
        self._bare = self._open([sys.executable, str(Path(__file__).with_name("bare_app.py"))], "ready")

    def text(self) -> None:
        self._press("alt+3")
        self._time("Rare identifier in Text → its row", to_row, self._names(), self._fzf, "row")
        self._time("The same, straight after a query that found nothing", after_miss, self._names(), self._fzf, "row")
        self._time(
            measure := "Rare identifier → the list is complete", to_whole_list, names := self._names(), None, "all"
        )
        self.table[measure][PEER] = milliseconds([self._ripgrep(each) for each in names])

    def rested(self) -> None:
        self._press("alt+3")
        seconds: dict[str, list[float]] = defaultdict(list)
        for each in self._names():
            self._press("ctrl+u")
            time.sleep(REST_SECONDS)
            for column, app in self._apps.items():
                app.pump(0)
                seconds[column].append(time_until(app, is_complete(app, each), pasted(each.query)))
                wait_until_idle(app)
            seconds[PEER].append(self._ripgrep(each))
        self._note(f"The same after {REST_SECONDS} s of rest", seconds)

    def regex(self) -> None:
        self._press("alt+3", "alt+r")
        fzf = self._open(fzf_with(""), ">")
        self._time("Regex with a literal part → its row", to_row, self._names(queries.with_literal_part), fzf)
        self._time("Regex with none → its row", to_row, self._names(queries.with_no_literal), fzf)
        self._press("alt+r", "alt+r", "alt+r")

    def symbols(self) -> None:
        self._press("alt+2")
        self._time("Rare name in Symbols → its definition", to_definition, self._names(only_one_file=True), self._fzf)
        common = [Timed(*pair) for pair in COMMON_NAMES.items()]
        self._time(f"The same for {', '.join(f'`{name}`' for name in COMMON_NAMES)}", to_definition, common)

    def files(self) -> None:
        self._press("alt+1")
        fzf = self._open(["sh", "-c", "fd --type f | fzf --reverse --preview 'cat {}'"], ">")
        stems = queries.file_queries(self._root, self._chance, self._count)
        self._time("File query → its row", to_row, stems, fzf, "file")
        names = [_with_telling_line(self._root, path) for path in self._file_paths()]
        self._time("A whole path → its row and its preview", to_preview, names, fzf, "preview")
        self.table["Memory, every process"][PEER] = f"{megabytes(fzf.descendants()):.0f} MB"
        for app in self._apps.values():
            app.send(key("ctrl+u") + pasted("*.c kernel/"))
            wait_until_idle(app)
        self._time("Down → preview of the next file", to_next_preview, names)

    def keys(self) -> None:
        share = -(-self._count // len(TABS))
        names, files = self._names(), queries.file_queries(self._root, self._chance, share)
        for column, app in (self._apps | {FLOOR: self._bare}).items():
            echoes = {}
            for number, tab in enumerate(TABS):
                typed = files if tab == "Files" else names[number * share :][:share] or names[:share]
                typed = [Timed(each.query.replace("_", " "), "") if tab == "About" else each for each in typed]
                app.press("ctrl+u", f"alt+{number + 1}")
                echoes[tab] = time_echoes(app, typed)
            clear(app)
            every = [delay for delays in echoes.values() for delay in delays]
            slowest = max(echoes, key=lambda tab: max(echoes[tab]))
            self.table["Echo of a typed key, in all six tabs"][column] = milliseconds(every)
            self.table["The slowest"][column] = f"{max(every) * 1000:.0f} ms of {len(every)}, in {slowest}"

    def memory(self) -> None:
        for column, app in self._apps.items():
            self.table["Memory, every process"][column] = _memory(app)

    def idle(self) -> None:
        self._press()
        for measure, seconds in IDLE_SECONDS.items():
            before = {column: cpu_seconds(app) for column, app in self._apps.items()}
            time.sleep(seconds)
            for column, app in self._apps.items():
                self.table[measure][column] = f"{(cpu_seconds(app) - before[column]) / seconds:.2%}"

    def more_keys(self) -> None:
        """Types in each tab in turn, faster than anyone does, and moves through the rows."""
        (column, app), *_ = self._apps.items()
        words = [path.rpartition("/")[2].partition(".")[0] for path in queries.tracked_files(self._root)]
        sent, readings = 0, []
        while len(readings) < len(MORE_KEYS):
            tab = key(f"alt+{self._chance.randrange(len(TABS)) + 1}")
            for stroke in [key("ctrl+u"), tab, *self._chance.choice(words), *[key("down")] * 5]:
                app.send(stroke)
                stay(app, QUICK_KEY_SECONDS)
                sent += 1
            if sent >= MORE_KEYS[len(readings)]:
                app.press("ctrl+u", "alt+1")
                stay(app, REST_SECONDS)
                readings.append(_memory(app))
        counts = "; ".join(f"{count:,}" for count in MORE_KEYS)
        self.table[f"The same after {counts} more keys"][column] = "; ".join(readings)

    def _open(self, command: list[str], ready: str) -> Terminal:
        terminal = self._stack.enter_context(Terminal(command, self._root, {"FZF_DEFAULT_COMMAND": "true"}, SIZE))
        terminal.see(ready)
        wait_until_idle(terminal, 2)
        return terminal

    def _press(self, *keys: str) -> None:
        for app in self._apps.values():
            app.press("ctrl+u", *keys)
            wait_until_idle(app)

    def _names(self, as_query: Callable[[str], str] = str, *, only_one_file: bool = False) -> list[Timed]:
        return queries.content_queries(self._root, self._chance, self._count, as_query, only_one_file=only_one_file)

    def _file_paths(self) -> list[str]:
        wanted = {each.row for each in queries.file_queries(self._root, self._chance, self._count)}
        return [path for path in queries.tracked_files(self._root) if path.rpartition("/")[2] in wanted]

    def _ripgrep(self, timed: Timed) -> float:
        return time_command(self._root, ["rg", "--line-number", "--smart-case", "-F", timed.query])

    def _time(
        self, measure: str, timer: Timer, timed: Sequence[Timed], peer: Terminal | None = None, floor: str = ""
    ) -> None:
        """`floor` is the kind of query for the bare app. Each program is first as often as the others."""
        seconds: dict[str, list[float]] = defaultdict(list)
        floor_timer = to_preview if floor == "preview" else to_row
        turns = deque((self._apps | ({PEER: peer} if peer else {}) | ({FLOOR: self._bare} if floor else {})).items())
        for each in timed:
            for column, terminal in turns:
                if column == FLOOR:
                    seconds[column].append(floor_timer(terminal, each._replace(query=f"{floor} {each.query}")))
                else:
                    seconds[column].append(timer(terminal, each))
                wait_until_idle(terminal)
            turns.rotate()
        self._note(measure, seconds)

    def _note(self, measure: str, seconds: dict[str, list[float]]) -> None:
        self.table[measure] = {column: milliseconds(values) for column, values in seconds.items()}


def _with_telling_line(root: Path, path: str) -> Timed:
    """Returns the path as a query, with some text from the top of the file by which its preview is known."""
    top = "\n".join((root / path).read_text(errors="replace").split("\n")[1:25])
    name, stretches = path.rpartition("/")[2], re.findall(r"(?m)^.{0,8}?([A-Za-z][ -~]{10,40})", top)
    return Timed(path, name, max(stretches, key=len).strip())


def _memory(app: Terminal) -> str:
    sizes = [megabytes([process]) for process in processes(app)]
    return f"{sum(sizes):.0f} MB ({' + '.join(f'{size:.0f}' for size in sizes)})"


def main() -> None:
    stages = ("text", "rested", "regex", "symbols", "keys", "files", "memory", "idle", "more_keys")
    parser = parser_for(__doc__, queries=30)
    parser.add_argument("--only", nargs="+", choices=stages, default=stages)
    arguments = parser.parse_args()
    compileall.compile_dir(Path(fff_tui.__file__).parent, quiet=1)
    with ExitStack() as stack:
        run = Run(arguments.corpus, servers := servers_of(arguments), arguments.queries, arguments.seed, stack)
        columns = [*servers, PEER, FLOOR]
        try:
            for stage in arguments.only:
                getattr(run, stage)()
        finally:
            rows = ([measure, *(cells.get(column, "") for column in columns)] for measure, cells in run.table.items())
            print_table(["Measure", *columns], rows)


if __name__ == "__main__":
    main()
