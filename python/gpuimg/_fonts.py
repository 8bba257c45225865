"""Glyph atlases, which Pillow draws, and labels."""

import functools
import os
import struct
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from ._arguments import integer, items_of, whole
from ._call import Call
from ._libraries import Array
from ._source import Code, code

FontFile: TypeAlias = str | os.PathLike[str] | None

_ASCII = frozenset(map(chr, range(32, 127)))
_made: dict[tuple[object, ...], int] = {}


@functools.lru_cache(maxsize=16)
def _atlas(file: str | None, size: int, letters: frozenset[str]) -> tuple[Array, Array, int]:
    """The glyphs side by side, their table as C++ lays it out, and the height of a line."""
    from PIL import Image, ImageDraw, ImageFont

    if not 1 <= size <= 512:
        raise ValueError(f"font_size is {size}; it must be from 1 to 512")
    try:
        face = ImageFont.load_default(size) if file is None else ImageFont.truetype(file, size)
    except OSError as error:
        raise ValueError(f"font is {file!r}, which Pillow cannot read: {error}") from None
    boxes = {letter: [int(edge) for edge in face.getbbox(letter)] for letter in sorted(letters)}
    width = sum(right - left for left, _, right, _ in boxes.values())
    atlas = Image.new("L", (width, max(bottom - top for _, top, _, bottom in boxes.values())))
    pen, table, x = ImageDraw.Draw(atlas), bytearray(), 0
    for letter, (left, top, right, bottom) in boxes.items():
        pen.text((x - left, -top), letter, 255, face)
        table += struct.pack("If6i", ord(letter), face.getlength(letter), left, top, x, 0, right - left, bottom - top)
        x += right - left
    return np.asarray(atlas), np.frombuffer(table, np.uint8), sum(face.getmetrics())  # type: ignore[union-attr]


def font_for(texts: Sequence[str], file: FontFile, size: int) -> Code:
    """A pointer to a font that has ASCII and the letters of `texts`, on the device of the call. It is made once."""
    letters = _ASCII | {letter for letter in set("".join(texts)) if letter.isprintable()}
    if not isinstance(file, str | os.PathLike | None):
        raise TypeError(f"font is {file!r}; it must be the path of a TrueType file")
    wanted = None if file is None else os.fspath(file), whole(size, "font_size"), letters

    def bind(call: Call) -> tuple[str, object]:
        if (call.device, wanted) not in _made:
            atlas, glyphs, line_height = _atlas(*wanted)
            given = items_of(atlas, "atlas", "uint8"), items_of(glyphs, "glyphs", "uint8"), integer(line_height, "")
            _made[call.device, wanted] = call.beside("a font").run(code("make_font(in, {}, {}, {});", *given)) or 0
        return "font_at(in, $)", _made[call.device, wanted]

    return Code("`", (bind,))


def labels_of(texts: Sequence[str]) -> Code:
    """A row of UTF-8 for each."""
    if isinstance(texts, str) or not all(isinstance(text, str) for text in texts):
        raise TypeError("labels must be a list of strings")
    rows = np.array([text.encode() for text in texts], "S")
    return code("labels(in, {})", items_of(rows[:, None].view(np.uint8) if len(rows) else None, "labels", "uint8"))
