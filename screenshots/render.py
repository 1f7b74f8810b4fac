"""Draws an emulated terminal screen as a PNG. Needs the DejaVu fonts."""

from functools import cache
from pathlib import Path

import pyte
from PIL import Image, ImageDraw, ImageFont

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
    return (
        f"#{name}"
        if all(digit in "0123456789abcdef" for digit in name)
        else PALETTE.get(name, name.removeprefix("bright"))
    )


def render(screen: pyte.Screen, file: Path) -> None:
    width, height = CELL
    size = (screen.columns * width + 2 * MARGIN, screen.lines * height + 2 * MARGIN)
    image = Image.new("RGB", size, colour(screen.buffer[0][0].bg, "#000000"))
    draw = ImageDraw.Draw(image)
    for y in range(screen.lines):
        for x in range(screen.columns):
            cell, left, top = screen.buffer[y][x], MARGIN + x * width, MARGIN + y * height
            ink, ground = colour(cell.fg, "#d0d0d0"), colour(cell.bg, "#000000")
            if cell.reverse:
                ink, ground = ground, ink
            draw.rectangle((left, top, left + width - 1, top + height - 1), ground)
            draw.text((left, top - 1), cell.data, ink, font(cell.bold, cell.italics))
            if cell.underscore:
                draw.line((left, top + height - 3, left + width, top + height - 3), ink)
    image.quantize(255).save(file, optimize=True)
