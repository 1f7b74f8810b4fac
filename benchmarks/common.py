"""What the benchmarks share: arguments, a clean environment and tables."""

import argparse
import os
import statistics
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

APP = str(Path(sys.executable).with_name("fff-tui"))
_STATE = tempfile.TemporaryDirectory(prefix="fff-tui-benchmark-")


def fzf_with(flag: str) -> list[str]:
    """fzf, which runs ripgrep for each query."""
    ripgrep = f"rg --line-number --no-heading --color=always --smart-case {flag} -- {{q}} </dev/null"
    reload = f"start,change:reload:test -n {{q}} && {ripgrep} || true"
    return ["fzf", "--reverse", "--ansi", "--disabled", "--bind", reload]


FZF_WITH_RIPGREP = fzf_with("-F")


def parser_for(description: str | None, queries: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpus", type=lambda path: Path(path).resolve(), help="a Git repository")
    parser.add_argument("--official", metavar="PATH", help="also measure with this fff-mcp")
    parser.add_argument("--queries", type=int, default=queries)
    parser.add_argument("--seed", type=int, default=1)
    # Neither the user's settings nor their history may change a result.
    os.environ.update({f"XDG_{kind}_HOME": _STATE.name for kind in ("CONFIG", "STATE")})
    for name in [name for name in os.environ if name.startswith(("FFF_TUI_", "FZF_", "SKIM_", "RIPGREP_"))]:
        del os.environ[name]
    return parser


def servers_of(arguments: argparse.Namespace) -> dict[str, str]:
    return {"bundled": "bundled"} | ({"official": os.path.abspath(arguments.official)} if arguments.official else {})


def milliseconds(seconds: Sequence[float]) -> str:
    """The median, and the 90th percentile in brackets."""
    ordered = sorted(seconds)
    median, slow = statistics.median(ordered) * 1000, ordered[int(0.9 * len(ordered))] * 1000
    return f"{median:,.{int(median < 10)}f} ms ({slow:,.0f})"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for cells in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, cells)), "|", flush=True)
