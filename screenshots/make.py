"""Runs the app on a copy of this project and saves its screens: `python -m screenshots.make`."""

import os
import sys
import tempfile
from pathlib import Path

from benchmarks.stopwatch import wait_until_idle
from screenshots.render import render
from tests.support.repos import git, make_repo, write
from tests.support.terminal import Terminal, key

HERE = Path(__file__).parent
APP = Path(sys.executable).with_name("fff-tui")
WIDE, SMALL = (132, 34), (80, 24)
# The file, its size, the flags, what to wait for before the keys, the keys, and what to wait for after them.
SHOTS = [
    ("files", WIDE, ["sesion"], "connected", [], "1 of"),
    ("content", WIDE, ["--mode", "text", "*.py !tests/ CursorLost"], "connected", ["down", "tab", "tab"], "2 marked"),
    ("diff", WIDE, [], "1 of", ["down", "ctrl+g"], "diff · "),
    ("help", (132, 40), [], "1 of", ["f1"], "Keys"),
    ("light", SMALL, ["--theme", "light", "--mode", "regex", r"def \w+_mark"], "connected", [], "1 of"),
]


def demo_repository(home: Path) -> Path:
    names = [name for name in git(HERE.parent, "ls-files", "-z").split("\0")[:-1] if not name.startswith("screenshots")]
    root = make_repo(home / "fff-tui", {name: (HERE.parent / name).read_bytes() for name in names})
    edited = "fff_tui/preview/document.py"
    text = (root / edited).read_text().replace("KEPT_BLOCKS = 8", "KEPT_BLOCKS = 16")
    text = text.replace('"""Lines count from 1."""', '"""Lines count from 1."""\n        assert number > 0')
    write(root, {edited: text, "docs/preview.md": "# Preview\n"})
    os.utime(root / edited, (0, 0))  # the start screen lists the newest change first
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
