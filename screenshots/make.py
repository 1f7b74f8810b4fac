"""Runs the app on a clone of this project and saves its screens: `python -m screenshots.make [NAME...]`."""

import os
import re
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
    (
        "reader",
        WIDE,
        ["--mode", "symbols", "run_to_end"],
        "connected",
        "<right>/listings<enter>gd/final_l<enter>",
        "def final",
    ),
    ("tree", WIDE, [], "1 of", "<alt+e><ctrl+home><right><down><down><down><down><down><down><down>", "tree of"),
    ("about", WIDE, ["decode escape sequences"], "Smart's answer", "", "about "),
    ("files", WIDE, ["sesion"], "connected", "", "1 of"),
    ("content", WIDE, ["--mode", "text", "*.py !tests/ ChangeQueue"], "connected", "", "◆"),
    ("follow", WIDE, ["--mode", "symbols", "settled_rows"], "connected", "<ctrl+]>", "label"),
    ("uses", WIDE, ["--mode", "symbols", "Marks.add"], "connected", "<alt+u>", "Comments and strings"),
    ("commits", WIDE, ["--mode", "commits", "fff_tui/ code:def moved_line"], "connected", "", "moved_line("),
    ("review", (150, 34), ["rev:44f0160..5ae3a68 preview/diff.py"], "1 of", "<right>s" + "<alt+n>" * 3, "one column"),
    ("diff", WIDE, ["git:modified"], "1 of", "<ctrl+g>", "diff · "),
    ("help", (132, 56), [], "1 of", "<f1>", "Keys"),
    ("light", SMALL, ["--theme", "light", "--mode", "regex", r"def \w+_marks"], "connected", "", "1 of"),
]
TOUR_SIZE = (108, 26)
TOUR_COLOURS = 96
FRAME_MILLISECONDS = 1700
# The keys, the two halves of the caption, and what to wait for.
TOUR = [
    ("", "fff-tui", "opens on the README", "1 of"),
    ("<alt+e>" + "<up>" * 5, "Alt+E", "shows the repository's shape", "tree of"),
    ("<right><down><down><down><down><down>", "→", "opens a folder", "▾ fff_tui/"),
    ("driver", "driver", "narrows the tree", "sources/driver.py"),
    ("<right>G4{", "→", "reads the file", "› settled_rows"),
    ("j2w", "w", "a pause shows the definition", "async def settled_entries"),
    ("gd", "gd", "goes there", "from settled_rows"),
    ("/listings<enter>", "/", "finds a word", "async def listings"),
    ("gd", "gd", "follows the next call", "from settled_entries"),
    ("/final_l<enter>gd", "gd", "and the next; the trail grows", "from listings"),
    ("v3j", "v", "selects lines", "4 lines selected"),
    ("Y", "Y", "copies a permalink", "Copied"),
    ("<esc>", "Esc", "returns to the list as it was", "tree of"),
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


def picture_of(screen: pyte.Screen) -> Image.Image:
    """Draws an emulated terminal's screen."""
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
    return image


def press(terminal: Terminal, keys: str) -> None:
    """Sends typed text, in which `<name>` is a key, and waits for all that it leads to."""
    terminal.send(re.sub("<(.+?)>", lambda found: key(found[1]), keys))
    wait_until_idle(terminal, 0.5)


def with_caption(picture: Image.Image, keys: str, effect: str) -> Image.Image:
    framed = Image.new("RGB", (picture.width, picture.height + 2 * CELL[1]), "#000000")
    framed.paste(picture)
    draw, middle = ImageDraw.Draw(framed), (picture.width // 2, picture.height + CELL[1])
    draw.text(middle, f"{keys} ", "#ffc66d", font(True, False), anchor="rm")
    draw.text(middle, f" {effect}", "#d5dae5", font(False, False), anchor="lm")
    return framed


def strip_of(frames: list[Image.Image]) -> Image.Image:
    strip = Image.new("RGB", (frames[0].width, sum(frame.height for frame in frames)))
    for number, frame in enumerate(frames):
        strip.paste(frame, (0, number * frame.height))
    return strip


def record_tour(root: Path) -> None:
    frames = []
    with Terminal([APP, "--server", "bundled", "--no-history"], root, size=TOUR_SIZE) as terminal:
        terminal.see("1 of")
        for keys, caption, effect, awaited in TOUR:
            terminal.lose("Copied")
            press(terminal, keys)
            terminal.see(awaited)
            frames.append(with_caption(picture_of(terminal.screen), caption, effect))
    palette = strip_of(frames).quantize(TOUR_COLOURS, Image.Quantize.FASTOCTREE)  # one for all keeps it small
    frames = [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]
    frames[0].save(HERE / "tour.gif", save_all=True, append_images=frames[1:], duration=FRAME_MILLISECONDS, loop=0)


def demo_repository(home: Path) -> Path:
    git(home, "clone", "--quiet", HERE.parent, root := home / "fff-tui")
    git(root, "remote", "set-url", "origin", "https://github.com/example/fff-tui.git")
    return root


def edit(root: Path) -> None:
    git(root, "rm", "-r", "--quiet", "screenshots")  # its own queries would be among the rows
    git(root, "commit", "--quiet", "--amend", "--no-edit")
    edited = "fff_tui/repo/disk.py"
    text = (root / edited).read_text().replace("KEPT_BLOCKS = 8", "KEPT_BLOCKS = 16")
    text = text.replace('which counts from 1."""', 'which counts from 1."""\n        assert number > 0')
    write(root, {edited: text, "docs/preview.md": "# Preview\n"})


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        os.environ["HOME"] = str(home)
        for name in [name for name in os.environ if name.startswith(("XDG_", "FFF_TUI_", "NO_COLOR"))]:
            del os.environ[name]
        root, wanted = demo_repository(home), sys.argv[1:]
        if "tour" in wanted or not wanted:
            record_tour(root)
        edit(root)
        for name, size, flags, ready, keys, done in (shot for shot in SHOTS if shot[0] in wanted or not wanted):
            with Terminal([APP, "--server", "bundled", *flags], root, size=size) as terminal:
                terminal.see(ready)
                wait_until_idle(terminal, 0.5)
                press(terminal, keys)
                terminal.see(done)
                picture_of(terminal.screen).quantize(255).save(HERE / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
