"""Runs the app on a clone of this project and saves its screens: `python -m screenshots.make`."""

import os
import sys
import tempfile
from pathlib import Path

from benchmarks.stopwatch import wait_until_idle
from screenshots.render import render
from tests.support.repos import git, write
from tests.support.terminal import Terminal, key

HERE = Path(__file__).parent
APP = Path(sys.executable).with_name("fff-tui")
WIDE, SMALL = (132, 34), (80, 24)
# The file, its size, the flags, what to wait for before the keys, the keys, and what to wait for after them.
SHOTS = [
    ("files", WIDE, ["sesion"], "connected", [], "1 of"),
    ("content", WIDE, ["--mode", "text", "*.py !tests/ ChangeQueue"], "connected", [], "◆"),
    ("follow", WIDE, ["--mode", "symbols", "settle"], "connected", ["ctrl+]"], "label"),
    ("commits", WIDE, ["--mode", "commits", "fff_tui/ code:def moved_line"], "connected", [], "moved_line("),
    ("diff", WIDE, ["git:modified"], "1 of", ["ctrl+g"], "diff · "),
    ("help", (132, 50), [], "1 of", ["f1"], "Keys"),
    ("light", SMALL, ["--theme", "light", "--mode", "regex", r"def \w+_mark"], "connected", [], "1 of"),
]


def demo_repository(home: Path) -> Path:
    git(home, "clone", "--quiet", HERE.parent, root := home / "fff-tui")
    git(root, "rm", "-r", "--quiet", "screenshots")  # its own queries would be among the rows
    git(root, "commit", "--quiet", "--amend", "--no-edit")
    edited = "fff_tui/preview/document.py"
    text = (root / edited).read_text().replace("KEPT_BLOCKS = 8", "KEPT_BLOCKS = 16")
    text = text.replace('"""Lines count from 1."""', '"""Lines count from 1."""\n        assert number > 0')
    write(root, {edited: text, "docs/preview.md": "# Preview\n"})
    return root


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        os.environ["HOME"] = str(home)
        for name in [name for name in os.environ if name.startswith(("XDG_", "FFF_TUI_", "NO_COLOR"))]:
            del os.environ[name]
        root = demo_repository(home)
        for name, size, flags, ready, keys, done in SHOTS:
            with Terminal([APP, "--server", "bundled", *flags], root, size=size) as terminal:
                terminal.see(ready)
                wait_until_idle(terminal, 0.5)
                terminal.send("".join(map(key, keys)))
                terminal.see(done)
                wait_until_idle(terminal, 0.5)
                render(terminal.screen, HERE / f"{name}.png")


if __name__ == "__main__":
    main()
