"""Pillow's images as arrays. Pillow is not imported for that."""

import sys
from typing import Any

import numpy as np

_AS_THEY_ARE = ("L", "RGB", "RGBA")
_NUMBERS = {"1": "bool", "I": "int32", "F": "float32"} | dict.fromkeys(("I;16", "I;16L", "I;16B", "I;16N"), "uint16")


def _mode_for(picture: Any, is_photo: bool) -> str:
    """A recipe's original makes bytes of any mode, and heeds a transparent colour."""
    is_plain = picture.mode in (*_AS_THEY_ARE, *_NUMBERS)
    if is_plain and not is_photo:
        return str(picture.mode)
    has_alpha = picture.mode in ("RGBA", "RGBa", "LA", "PA") or picture.info.get("transparency") is not None
    return "RGBA" if has_alpha else "L" if picture.mode in ("L", *_NUMBERS) else "RGB"


def as_array(given: Any, layout: str, is_photo: bool) -> Any:
    """What is no image of Pillow's stays as it is."""
    pillow: Any = sys.modules.get("PIL.Image")
    if pillow is None or not isinstance(given, pillow.Image):
        return given
    picture = given.convert("LA") if given.mode == "La" else given  # It converts to nothing else.
    mode = _mode_for(picture, is_photo)
    array = np.asarray(picture if mode == picture.mode else picture.convert(mode), _NUMBERS.get(mode))
    return array.transpose(2, 0, 1) if layout == "chw" and array.ndim == 3 else array
