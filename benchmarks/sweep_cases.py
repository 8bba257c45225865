"""What the sweep times: each operation, the pixel types that it is timed on, and the peers' calls for it."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import gpuimg as gi
import numpy as np
import torch
from torch.nn import functional
from torchvision.transforms.v2 import functional as vision

Size = tuple[int, int]

SIZES = {
    "vga": (1, 480, 640),
    "fhd": (1, 1080, 1920),
    "20mp": (1, 3648, 5472),
    "128x224": (128, 224, 224),
    "2048x32": (2048, 32, 32),
}
"""Images, rows and columns."""


class Operation(NamedTuple):
    ours: Callable[[Size], Any]
    """The step, or the measure, for images of a size."""
    pixels: str
    """Such as u8x3 for three interleaved bytes, and f32x3p for three planes of floats."""
    cvcuda: Callable[[Any, Any, Any], object] | None = None
    """It takes the module, the destination and the source."""
    pytorch: Callable[[torch.Tensor], object] | None = None
    """It takes NCHW."""


def _scaled(size: Size, by: float) -> Size:
    return max(1, round(size[0] * by)), max(1, round(size[1] * by))


def _taps(side: int) -> Any:
    return np.random.default_rng(side).random((side, side), np.float32) / side**2 * 2


def _grade(_: Size) -> Any:
    return np.random.default_rng(0).random((33, 33, 33, 3), np.float32)


def _keystone(size: Size) -> Any:
    return np.array([[1, 0.1, 0], [0.02, 1.15, 0], [0, 0.15 / size[1], 1]])


def _ripples(size: Size) -> Any:
    y, x = np.mgrid[: size[1], : size[0]]
    return np.stack([x + 5 * np.sin(y / 40), y + 5 * np.cos(x / 40)], -1).astype(np.float32)


def _always(work: Any) -> Callable[[Size], Any]:
    return lambda _: work


def _into(name: str, *arguments: Any) -> Callable[[Any, Any, Any], object]:
    """An argument such as "Border.REFLECT101" names one of CV-CUDA's constants."""

    def call(cv: Any, destination: Any, source: Any) -> object:
        def value(given: Any) -> Any:
            return getattr(getattr(cv, given.split(".")[0]), given.split(".")[1]) if isinstance(given, str) else given

        return getattr(cv, f"{name}_into")(destination, source, *map(value, arguments))

    return call


def _cvcuda_bicubic(cv: Any, destination: Any, source: Any) -> object:
    return cv.hq_resize_into(destination, source, antialias=True, interpolation=cv.Interp.CUBIC)


def _cvcuda_rotation(cv: Any, destination: Any, source: Any) -> object:
    rows, columns = source.shape[1:3] if str(source.layout) == "NHWC" else source.shape[2:]
    cosine, sine, x, y = np.cos(np.radians(17)), np.sin(np.radians(17)), (columns - 1) / 2, (rows - 1) / 2
    turn = np.array([[cosine, sine, x - cosine * x - sine * y], [-sine, cosine, y + sine * x - cosine * y]], np.float32)
    return cv.warp_affine_into(
        destination, source, turn, cv.Interp.LINEAR, border_mode=cv.Border.CONSTANT, border_value=[0]
    )


def _resize(by: float, ours: Any, pixels: str, cvcuda: Any, **pytorch: Any) -> Operation:
    def interpolate(x: torch.Tensor) -> object:
        return functional.interpolate(x, _scaled((x.shape[2], x.shape[3]), by), **pytorch)

    return Operation(lambda size: gi.resize(_scaled(size, by), ours), pixels, cvcuda, interpolate)


def _fixed(work: Any, pixels: str, cvcuda: Any = None, pytorch: Any = None) -> Operation:
    return Operation(_always(work), pixels, cvcuda, pytorch)


def _median(side: int, pixels: str) -> Operation:
    return _fixed(gi.median_blur(side), pixels, _into("median_blur", (side, side)))


_LINEAR, _MIRROR = _into("resize", "Interp.LINEAR"), "Border.REFLECT101"
_TURN = partial(vision.rotate, angle=17, interpolation=vision.InterpolationMode.BILINEAR)

OPERATIONS = {
    "linear_0.69": _resize(0.69, "linear", "u8x3 u16x3 f16x3p f32x3p u16x8 f32x16", _LINEAR, mode="bilinear"),
    "linear_1.37": _resize(1.37, "linear", "u8x3 u16x3 f16x3p f32x3p", _LINEAR, mode="bilinear"),
    "cubic_0.69": _resize(0.69, "cubic", "u8x3 u8x4 f32x3p", _into("resize", "Interp.CUBIC"), mode="bicubic"),
    "area_0.3": _resize(0.3, "area", "u8x3 u16x1 f32x3", _into("resize", "Interp.AREA"), mode="area"),
    "bicubic_0.3": _resize(
        0.3, "pillow_bicubic", "u8x3 u8x3p u16x3 f16x3p f32x3p", _cvcuda_bicubic, mode="bicubic", antialias=True
    ),
    "rotate17": _fixed(gi.rotate(17), "u8x1 u8x3 u8x3p u16x1 f16x3p f32x1 f32x3p u16x8", _cvcuda_rotation, _TURN),
    "rotate17_nearest": _fixed(gi.rotate(17, "nearest"), "u8x1", None, partial(vision.rotate, angle=17)),
    "rotate17_cubic": _fixed(gi.rotate(17, "cubic"), "f32x3p"),
    "perspective": Operation(lambda size: gi.warp(size, _keystone(size)), "u8x1 f32x3p"),
    "remap": Operation(gi.remap, "u8x1 u8x3"),
    "transpose": _fixed(gi.transpose(), "u8x3p f32x3 u16x3", None, lambda x: x.transpose(2, 3).contiguous()),
    "flip": _fixed(gi.flip("x"), "u8x3 f16x3p", _into("flip", 1), vision.horizontal_flip),
    "pad16": Operation(
        lambda size: gi.pad((size[0] + 32, size[1] + 32), (16, 16), "reflect"),
        "f32x3p",
        pytorch=lambda x: functional.pad(x, [16] * 4, "reflect"),
    ),
    "gauss7": _fixed(
        gi.gaussian_blur((7, 7), 1.5),
        "u8x1 u8x3 u8x3p u16x1 f16x3p f32x1 f32x3p",
        _into("gaussian", (7, 7), (1.5, 1.5), _MIRROR),
        lambda x: vision.gaussian_blur(x, [7, 7], [1.5, 1.5]),
    ),
    "gauss31": _fixed(gi.gaussian_blur((31, 31), 5), "u8x1 u8x3 u16x1 f32x1 f32x3p"),
    "box9": _fixed(gi.box_blur((9, 9)), "u8x3 f32x1", None, lambda x: functional.avg_pool2d(x, 9, 1, 4)),
    "erode5": _fixed(gi.erode((5, 5)), "u8x1 u16x1 f32x1", None, lambda x: functional.max_pool2d(x, 5, 1, 2)),
    "erode_ellipse7": _fixed(gi.erode((7, 7), "ellipse"), "u8x1 f32x1"),
    "median3": _median(3, "u8x4 f32x1"),
    "median5": _median(5, "u8x3 f32x1"),
    "median7": _median(7, "u16x1 f32x1"),
    "median11": _median(11, "u8x1 u16x1"),
    "filter3": _fixed(gi.filter_2d(_taps(3)), "u8x3 f32x3p"),
    "filter9": _fixed(gi.filter_2d(_taps(9)), "u8x1 f32x1"),
    "sobel": _fixed(gi.sobel("x"), "u8x3 f32x1"),
    "bilateral9": _fixed(gi.bilateral_blur(9, 50, 3), "u8x1 u8x3 f32x1", _into("bilateral_filter", 9, 50, 3, _MIRROR)),
    "unsharp": _fixed(gi.unsharp_mask(2.0), "u8x3"),
    "pyramid_down": _fixed(gi.pyramid_down(), "u8x1 f32x1"),
    "pyramid_up": _fixed(gi.pyramid_up(), "u8x1"),
    "adaptive_gauss": _fixed(gi.adaptive_threshold(21, 5, "gaussian"), "u8x1"),
    "clahe": _fixed(gi.clahe(2.0), "u8x1", _into("clahe", 2.0, (8, 8))),
    "equalize": _fixed(gi.equalize(), "u8x3 u16x1", _into("histogrameq"), vision.equalize),
    "stretch": _fixed(gi.stretch(), "f32x1", None, vision.autocontrast),
    "to_hsv": _fixed(gi.rgb_to_hsv(), "f32x3p"),
    "to_lab": _fixed(gi.rgb_to_lab(), "u8x3 f16x3p f32x3", _into("cvtcolor", "ColorConversion.RGB2Lab")),
    "cube": Operation(gi.lookup_3d, "u8x3 u16x3 f16x3p"),
    "gamma": _fixed(gi.gamma(2.2), "u16x3 f32x3p", None, lambda x: vision.adjust_gamma(x, 2.2)),
    "hue": _fixed(gi.adjust_hue(0.1), "u8x3p f32x3p", _into("adjust_hue", 0.1), lambda x: vision.adjust_hue(x, 0.1)),
    "contrast": _fixed(gi.adjust_contrast(1.3), "u8x3p", None, lambda x: vision.adjust_contrast(x, 1.3)),
    "clahe16": _fixed(gi.clahe(2.0), "u16x1"),
    "normalize": _fixed(gi.convert("float16") | gi.normalize(0.5, 0.25), "u8x3p"),
    "histogram": _fixed(gi.histogram, "u8x3 u16x1"),
    "mean_deviation": _fixed(gi.mean_deviation, "u8x3 f32x3p", None, lambda x: torch.std_mean(x, (2, 3))),
    "canny": _fixed(lambda x, **more: gi.canny(x, 50, 150, **more), "u8x1"),
    "label": _fixed(gi.label, "u8x1"),
    "distance": _fixed(gi.distance_transform, "u8x1"),
    "integral": _fixed(lambda x, **more: gi.integral(x, "float64", **more), "f32x1"),
}
TAKE_MASKS = ("label", "distance")
TAKE_TABLES: dict[str, Callable[[Size], Any]] = {"remap": _ripples, "cube": _grade}
"""These are given an array on the images' device, and not the size."""
