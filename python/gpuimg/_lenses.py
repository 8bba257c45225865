"""A calibrated camera."""

from dataclasses import dataclass

import numpy as np

from ._arguments import choice, finite_on_host
from ._libraries import Array
from ._numbers import made, reals
from ._source import Code, code


@dataclass(frozen=True, eq=False)
class Lens:
    """The arguments of OpenCV's `initUndistortRectifyMap`. The `model` is "pinhole" or "fisheye".

    Examples:
        >>> lens = gi.Lens([[100, 0, 0], [0, 100, 0], [0, 0, 1]], [0.1])
        >>> straighten = gi.undistort(lens)
    """

    __module__ = "gpuimg"

    camera: Array
    coefficients: Array = ()
    model: str = "pinhole"
    rotation: Array | None = None
    new_camera: Array | None = None


def _nine(given: Array, name: str) -> Code:
    return made("homography", *reals(9, finite_on_host(given, name, "3×3 numbers", 1, 2).ravel(), name, "3×3 numbers"))


def lens_of(lens: Lens) -> Code:
    if not isinstance(lens, Lens):
        raise TypeError(f"lens is a {type(lens).__name__}; it must be a gpuimg.Lens")
    coefficients = finite_on_host(lens.coefficients, "coefficients", "up to 14 numbers", 1, 2).ravel()
    if len(coefficients) > 14:
        raise ValueError(f"coefficients has {len(coefficients)} numbers; a lens has at most 14")
    return code(
        "lens_of({}, {}, {}, {}, {})",
        _nine(lens.camera, "camera"),
        made("number_rows<1, 14>", *np.pad(coefficients, (0, 14 - len(coefficients)))),
        choice("lens_model", lens.model, "model", ("pinhole", "fisheye")),
        _nine(np.eye(3) if lens.rotation is None else lens.rotation, "rotation"),
        _nine(np.zeros(9) if lens.new_camera is None else lens.new_camera, "new_camera"),
    )
