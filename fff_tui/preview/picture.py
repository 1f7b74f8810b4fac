"""Draws an image with half blocks, two pixels to a cell."""

import warnings
from pathlib import Path

from PIL import Image, ImageOps
from rich.color import Color
from rich.segment import Segment
from rich.style import Style

# Pillow picks a decoder by content, and some of the others start programs.
FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "ICO", "TIFF", "AVIF")
KEPT_PIXELS = (400, 400)


class Picture:
    def __init__(self, image: Image.Image, dimensions: tuple[int, int]) -> None:
        self.dimensions = dimensions
        self._image = image

    @classmethod
    def load(cls, file: Path) -> "Picture | None":
        Image.init()
        try:
            with (
                warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning),
                Image.open(file, formats=[name for name in FORMATS if name in Image.OPEN]) as image,
            ):
                dimensions = image.size
                image.thumbnail(KEPT_PIXELS)
                return cls(ImageOps.exif_transpose(image).convert("RGBA"), dimensions)
        except Exception:  # a damaged image can raise nearly anything, and is then shown by type and size
            return None

    def rows(self, width: int, height: int, background: tuple[int, int, int]) -> list[list[Segment]]:
        scale = min(width / self._image.width, 2 * height / self._image.height)
        columns, lines = max(1, int(self._image.width * scale)), max(1, int(self._image.height * scale / 2))
        fitted = self._image.resize((columns, 2 * lines))
        pixels = Image.alpha_composite(Image.new("RGBA", fitted.size, background), fitted).tobytes()

        def colour(x: int, y: int) -> Color:
            at = 4 * (y * columns + x)
            return Color.from_rgb(*pixels[at : at + 3])

        margin = Segment(" " * ((width - columns) // 2))
        return [
            [margin, *(Segment("▀", Style.from_color(colour(x, 2 * y), colour(x, 2 * y + 1))) for x in range(columns))]
            for y in range(lines)
        ]
