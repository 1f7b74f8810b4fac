"""Runs the app on a clone of this project and saves its screens: `python -m screenshots.make`. Needs DejaVu."""

import os
import sys
import tempfile
from functools import cache
from pathlib import Path

import pyte
from PIL import Image, ImageDraw, ImageFont

from benchmarks.stopwatch import wait_until_idle
from tests.support.repos import git, write
from tests.support.terminal import Terminal, key

HERE = Path(__file__).parent
APP = Path(sys.executable).with_name("fff-tui")
WIDE, SMALL = (132, 34), (80, 24)
# The file, its size, the flags, what to wait for before the keys, the keys, and what to wait for after them.
SHOTS = [
    ("files", WIDE, ["sesion"], "connected", [], "1 of"),
    ("content", WIDE, ["--mode", "text", "*.py !tests/ ChangeQueue"], "connected", [], "◆"),
    ("follow", WIDE, ["--mode", "symbols", "settled_rows"], "connected", ["ctrl+]"], "label"),
    ("commits", WIDE, ["--mode", "commits", "fff_tui/ code:def moved_line"], "connected", [], "moved_line("),
    ("diff", WIDE, ["git:modified"], "1 of", ["ctrl+g"], "diff · "),
    ("help", (132, 50), [], "1 of", ["f1"], "Keys"),
    ("light", SMALL, ["--theme", "light", "--mode", "regex", r"def \w+_marks"], "connected", [], "1 of"),
]
CELL = (12, 23)
FONT_SIZE = 20
MARGIN = 14
PALETTE = {"brown": "#d7af5f", "blue": "#6c9ef0", "green": "#87c787", "red": "#f07178", "brightblack": "#666666"}


@cache
def font(bold: bool, italic: bool) -> ImageFont.FreeTypeFont:
    style = "Bold" * bold + "Oblique" * italic
    try:
        return ImageFont.truetype(f"DejaVuSansMono{'-' * bool(style)}{style}.ttf", FONT_SIZE)
    except OSError:
        return font(bold, False) if italic else ImageFont.truetype("DejaVuSansMono.ttf", FONT_SIZE)


def colour(name: str, default: str) -> str:
    if name == "default":
        return default
    if all(digit in "0123456789abcdef" for digit in name):
        return f"#{name}"
    return PALETTE.get(name, name.removeprefix("bright"))


def render(screen: pyte.Screen, file: Path) -> None:
    """Draws an emulated terminal's screen as a PNG."""
    width, height = CELL
    size = (screen.columns * width + 2 * MARGIN, screen.lines * height + 2 * MARGIN)
    image = Image.new("RGB", size, colour(screen.buffer[0][0].bg, "#000000"))
    draw = ImageDraw.Draw(image)
    for y in range(screen.lines):
        for x in range(screen.columns):
            cell, left, top = screen.buffer[y][x], MARGIN + x * width, MARGIN + y * height
            foreground, background = colour(cell.fg, "#d0d0d0"), colour(cell.bg, "#000000")
            if cell.reverse:
                foreground, background = background, foreground
            draw.rectangle((left, top, left + width - 1, top + height - 1), background)
            draw.text((left, top - 1), cell.data, foreground, font(cell.bold, cell.italics))
            if cell.underscore:
                draw.line((left, top + height - 3, left + width, top + height - 3), foreground)
    image.quantize(255).save(file, optimize=True)


def demo_repository(home: Path) -> Path:
    git(home, "clone", "--quiet", HERE.parent, root := home / "fff-tui")
    git(root, "rm", "-r", "--quiet", "screenshots")  # its own queries would be among the rows
    git(root, "commit", "--quiet", "--amend", "--no-edit")
    edited = "fff_tui/repo/disk.py"
    text = (root / edited).read_text().replace("KEPT_BLOCKS = 8", "KEPT_BLOCKS = 16")
    text = text.replace('which counts from 1."""', 'which counts from 1."""\n        assert number > 0')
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
