"""A 3×3 matrix for each image. Places count from an image's outer edge, as in Pillow."""

from typing import Any

import numpy as np

from .transform import Numbers, Sizes


def affines(count: int, *six: Any) -> Numbers:
    """From the first two rows, where each entry is a number or has one for each image."""
    matrices = np.empty((9, count))
    for entries, given in zip(matrices, (*six, 0, 0, 1), strict=True):
        entries[:] = given
    return matrices.T.reshape(count, 3, 3)


def onto(corners: Numbers, sides: Sizes, wanted: Sizes) -> Numbers:
    """Takes rectangles to ones of other sizes at the origin."""
    (x, y), (across, down) = corners.T, (wanted / sides).T
    return affines(len(sides), across, 0, -x * across, 0, down, -y * down)


def about(centre: Any, degrees: Any, shift: Any, scale: Any, shear: Any) -> Numbers:
    """Shears, turns clockwise and scales about `centre`, and then shifts. The pairs are (x, y), and shears tangents."""
    (x, y), (shear_x, shear_y), turn = centre, shear, np.radians(degrees)
    cosine, sine = scale * np.cos(turn), scale * np.sin(turn)
    a, c = cosine + sine * shear_y, sine - cosine * shear_y
    b, d = -sine - a * shear_x, cosine - c * shear_x
    return affines(len(turn), a, b, x + shift[0] - a * x - b * y, c, d, y + shift[1] - c * x - d * y)


def onto_quadrilaterals(corners: Numbers, sides: Sizes) -> Numbers:
    """Takes rectangles at the origin to `corners`, which run clockwise from the top left (Heckbert, 1989)."""
    origin, right, far, below = corners.astype(np.float64).transpose(1, 2, 0)
    (x1, y1), (x2, y2), (x3, y3) = right - far, below - far, origin - right + far - below
    with np.errstate(divide="ignore", invalid="ignore"):
        g, h = (x3 * y2 - x2 * y3) / (x1 * y2 - x2 * y1), (x1 * y3 - x3 * y1) / (x1 * y2 - x2 * y1)
        across, down = [*(right * (1 + g) - origin), g] / sides[:, 0], [*(below * (1 + h) - origin), h] / sides[:, 1]
        matrices = np.array([across, down, [*origin, np.ones_like(g)]]).T
        # Three corners can fall on one line.
        is_sound = np.abs(np.linalg.det(np.nan_to_num(matrices, posinf=0, neginf=0))) > 1e-9
    return np.where((is_sound & np.isfinite(matrices).all((1, 2)))[:, None, None], matrices, np.eye(3))


def _inverses(a: Any, b: Any, c: Any, d: Any, e: Any, f: Any) -> Numbers:
    inverse = np.array([e, -b, b * f - c * e, -d, a, c * d - a * f])
    return np.asarray(inverse / (a * e - b * d))


def between_centres(matrices: Numbers) -> Numbers:
    """For `warp`, whose whole numbers are the centres of pixels."""
    return np.asarray([[1, 0, -0.5], [0, 1, -0.5], [0, 0, 1]] @ matrices @ [[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])


def for_affine_warp(matrices: Numbers, is_nearest: bool) -> Numbers:
    """The same with two rows. Pillow finds the nearest pixel with 16 bits after the point, unless it only scales."""
    back = _inverses(*matrices.reshape(-1, 9).T[:6])
    back[2::3] += (back[0::3] + back[1::3] - 1) / 2
    if is_nearest:
        back = np.where((back[1] != 0) | (back[3] != 0), np.floor(back * 65536 + 0.5) / 65536, back)
    return _inverses(*back).T.reshape(-1, 2, 3)
