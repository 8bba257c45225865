"""Labels, which Pillow lays out and draws a whole line at a time."""

import functools
import math
import os
import unicodedata
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from ._libraries import Array
from ._numbers import (
    whole,
)
from ._source import Code, Late, argument, code

FontFile: TypeAlias = str | os.PathLike[str] | None

_SCORE_CHARACTERS = " .0123456789"  # As in draw/labels.cuh.
_WIDER_FONT = "DejaVuSans.ttf"  # Pillow's own has little but ASCII. It finds this one among the system's.
_LONGEST = 1024


@functools.lru_cache(maxsize=16)
def _face(file: str | None, size: int) -> Any:
    from PIL import ImageFont

    try:
        return ImageFont.load_default(size) if file is None else ImageFont.truetype(file, size)
    except OSError as error:
        raise ValueError(f"font is {file!r}, which Pillow cannot read: {error}") from None


@functools.lru_cache(maxsize=4096)
def _has_letter(face: Any, letter: str) -> bool:
    """Pillow does not say, but it draws one picture for all that a font lacks."""
    if letter == " " or unicodedata.category(letter) == "Cf":
        return True
    own, missing = (face.getmask(one) for one in (letter, "\U0010ffff"))
    return (own.size, bytes(own)) != (missing.size, bytes(missing))


def _one_line(text: str) -> str:
    """With accents joined to their letters, as more fonts have them, and any kind of space or line end as a space."""
    joined = unicodedata.normalize("NFC", text).replace("\ufeff", "").rstrip("\r\n")
    return "".join(" " if unicodedata.category(letter) in ("Zs", "Zl", "Zp", "Cc") else letter for letter in joined)


def _face_for(texts: Sequence[str], file: str | None, size: int) -> Any:
    from PIL import ImageFont

    letters = sorted(set("".join(texts)))
    face = _face(file, size)
    if file is None and not all(_has_letter(face, letter) for letter in letters):
        try:
            face = _face(_WIDER_FONT, size)
        except ValueError:
            face = _face(None, size)
    for letter in letters:
        if not _has_letter(face, letter):
            owner = "the default font" if file is None else f"the font {file!r}"
            raise ValueError(f"{owner} lacks {letter!r} (U+{ord(letter):04X}); give as font a file that has it")
        needs_shaping = unicodedata.bidirectional(letter) in ("R", "AL") or unicodedata.category(letter)[0] == "M"
        if needs_shaping and face.layout_engine != ImageFont.Layout.RAQM:
            raise RuntimeError(f"{letter!r} needs shaping, for which Pillow needs FriBiDi: 'apt install libfribidi0'")
    return face


@functools.lru_cache(maxsize=2048)
def _picture(face: Any, text: str) -> tuple[Array, int]:
    """The coverage of a line, and how many of its rows lie above the font's own top."""
    from PIL import Image, ImageDraw

    left, top, right, bottom = (int(edge) for edge in face.getbbox(text))
    before, above = max(-left, 0), max(-top, 0)
    width = before + max(right, math.ceil(face.getlength(text)))
    picture = Image.new("L", (width, above + max(bottom, sum(face.getmetrics()))))
    ImageDraw.Draw(picture).text((before, above), text, 255, face)
    return np.asarray(picture).reshape(picture.height, width), above


@functools.lru_cache(maxsize=8)
def _strip(texts: tuple[str, ...], file: str | None, size: int) -> tuple[Array, Array]:
    """The pictures of a score's characters and of `texts`, side by side on one baseline, and their widths."""
    lines = [*_SCORE_CHARACTERS, *map(_one_line, texts)]
    face = _face_for(lines, file, size)
    pictures = [_picture(face, line) for line in lines]
    top = max(above for _, above in pictures)
    widths = np.array([picture.shape[1] for picture, _ in pictures], np.int32)
    strip = np.zeros((max(top - above + len(picture) for picture, above in pictures), widths.sum()), np.uint8)
    for (picture, above), end in zip(pictures, widths.cumsum(), strict=True):
        strip[top - above :][: len(picture), end - picture.shape[1] : end] = picture
    return strip, widths


def labels_of(texts: Sequence[str] | None, file: FontFile, size: int) -> Code:
    """The C++ `lettered` for `texts`, or for no text at all."""
    if texts is None:
        return code("laid_out(in, {}, {})", argument(None), argument(None))
    if isinstance(texts, str) or not all(isinstance(text, str) for text in texts):
        raise TypeError("labels must be a list of strings")
    if (longest := max(map(len, texts), default=0)) > _LONGEST:
        raise ValueError(f"a label has {longest} characters; the limit is {_LONGEST}")
    if not isinstance(file, str | os.PathLike | None):
        raise TypeError(f"font is {file!r}; it must be the path of a TrueType file")
    if not 1 <= whole(size, "font_size") <= 512:
        raise ValueError(f"font_size is {size}; it must be from 1 to 512")
    strip, widths = _strip(tuple(texts), None if file is None else os.fspath(file), whole(size, "font_size"))
    return code("laid_out(in, {}, {})", _exported(strip), _exported(widths))


def _exported(array: Array) -> Code:
    return argument(Late(lambda call: ("{}", call.export(array, "labels"))))
