"""Moving boxes and points with their images, on the host."""

from typing import Any

import numpy as np

from .._arguments import on_host
from .._libraries import Array, find_library, is_array
from .transform import Move, Numbers

_ROUNDING = 1e-9
"""In pixels. A smaller difference in a box's size comes from rounding in the matrices."""


def _through(matrices: Numbers, places: Numbers) -> Numbers:
    """(m, k, 2) by (m, 3, 3). What passes the horizon becomes NaN."""
    moved = places @ matrices[:, :, :2].transpose(0, 2, 1) + matrices[:, None, :, 2]
    return np.asarray(moved[..., :2] / np.where(moved[..., 2:] > 0, moved[..., 2:], np.nan))


def _boxes(boxes: Numbers, owners: Numbers, moves: list[Move]) -> tuple[Numbers, Numbers]:
    if (boxes[:, 2:] < boxes[:, :2]).any() or not np.isfinite(boxes).all():
        raise ValueError("boxes has one that is reversed or not finite; give (left, top, right, bottom) in pixels")
    kept = np.asarray((boxes[:, 2:] > boxes[:, :2]).all(1))
    for matrices, sizes, least_side, least_area in moves:
        corners = _through(matrices[owners], boxes[:, [[0, 1], [2, 1], [2, 3], [0, 3]]])
        boxes = np.clip(np.hstack([corners.min(1), corners.max(1)]), 0, np.tile(sizes[owners], 2))
        sides = boxes[:, 2:] - boxes[:, :2]
        kept &= (sides > _ROUNDING).all(1)
        if least_side or least_area:
            is_large = (sides.min(1) >= least_side - _ROUNDING) & (sides.prod(1) >= least_area - _ROUNDING)
            skips_step = np.isinf(sizes[owners, 0])
            kept &= is_large | skips_step
    return np.where(kept[:, None], boxes, 0), kept


def _points(points: Numbers, owners: Numbers, moves: list[Move]) -> tuple[Numbers, Numbers]:
    points, kept = points + 0.5, np.asarray(np.isfinite(points).all(1))
    for matrices, sizes, *_ in moves:
        points = _through(matrices[owners], points[:, None])[:, 0]
        # A step that an image does not take has no edges.
        kept &= (((points >= 0) & (points <= sizes[owners])) | np.isinf(sizes[owners])).all(1)
    return points - 0.5, kept


def moved(given: Any, name: str, count: int, moves: list[Move]) -> tuple[Any, Any]:
    """The "boxes" or the "points" of `count` images, and whether each is kept. Both have the form of what is given."""
    width, move = (4, _boxes) if name == "boxes" else (2, _points)
    if len(given) != count:
        raise ValueError(f"{name} has {len(given)} arrays, but there are {count} images; give one for each")
    parts = [given] if is_array(given) else given
    arrays = [on_host(own, name, f"an array of (..., {width})", 1, 2, 3, 4) for own in parts]
    arrays = [own.reshape(0, width) if own.shape == (0,) else own for own in arrays]
    if wrong := [own.shape for own in arrays if own.shape[-1] != width]:
        raise ValueError(f"{name} has an array of the shape {wrong[0]}; its last axis must be {width}")
    lengths = [own.size // width for own in arrays]
    owners = np.repeat(np.arange(count), lengths[0] // count if is_array(given) else lengths)
    places, kept = move(np.concatenate([own.reshape(-1, width) for own in arrays]), owners, moves)

    def as_given(flat: Numbers) -> Any:
        def like(own: Numbers, array: Numbers, original: Array) -> Array:
            own, library = own.reshape(array.shape[:-1] + flat.shape[1:]), find_library(original)
            return library.placed(own, original) if library else own

        made = list(map(like, np.split(flat, np.cumsum(lengths)[:-1]), arrays, parts))
        return made[0] if is_array(given) else made

    return as_given(places.astype(np.float32)), as_given(kept)
