"""Ultralytics' mosaic, affine warp and HSV table, for a whole batch in one chain.

python mosaic.py RESULT.png PHOTOGRAPH...
"""

import sys
from typing import Any, NamedTuple

import gpuimg as gi
import numpy as np
from PIL import Image

GREY = 114


class Draws(NamedTuple):
    """A row for each mosaic."""

    photos: Any
    """Which four it is made of."""
    centres: Any
    """Where they meet, on a canvas of twice the side."""
    matrices: Any
    gains: Any
    """Of hue, saturation and value."""


def draw(random: np.random.Generator, count: int, side: int) -> Draws:
    """With Ultralytics' default ranges."""
    scales, shifts = random.uniform(0.5, 1.5, (count, 1, 1)), random.uniform(0.4, 0.6, (count, 2, 1)) * side
    return Draws(
        np.column_stack([np.arange(count), random.integers(count, size=(count, 3))]),
        random.uniform(side / 2, side * 3 / 2, (count, 2)).astype(np.int32),
        np.concatenate([scales * np.eye(2), shifts - scales * side], 2),
        random.uniform(-1, 1, (count, 3)) * (0.015, 0.7, 0.4),
    )


def hsv_tables(gains: Any) -> Any:
    levels, (hue, saturation, value) = np.arange(256), gains.T[..., None]
    return (
        np.dstack([(levels + hue * 180) % 180, levels * (1 + saturation), levels * (1 + value)])
        .clip(0, 255)
        .astype(np.uint8)
    )


def mosaics(photos: list[Any], draws: Draws, side: int) -> Any:
    """A box of photograph k moves by its corner below, and then by its mosaic's matrix."""
    tiles = [[photos[index] for index in column] for column in draws.photos.T]
    sizes = np.array([photo.shape[1::-1] for photo in photos])[draws.photos.T]
    corners = draws.centres - sizes * np.array([(1, 1), (0, 1), (1, 0), (0, 0)])[:, None]
    chain = gi.pad((2 * side, 2 * side), corners[0], GREY)
    for others, at in zip(tiles[1:], corners[1:], strict=True):
        chain |= gi.over(others, at)
    chain |= gi.warp((side, side), draws.matrices, border=GREY)
    return (chain | gi.rgb_to_hsv() | gi.lookup(hsv_tables(draws.gains)) | gi.hsv_to_rgb())(tiles[0])


if __name__ == "__main__":
    given = [np.asarray(Image.open(file).convert("RGB")) for file in sys.argv[2:]]
    Image.fromarray(np.hstack(mosaics(given, draw(np.random.default_rng(), len(given), 640), 640))).save(sys.argv[1])
