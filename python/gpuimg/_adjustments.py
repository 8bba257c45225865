"""Contrast, and torchvision's augmentations. An array in the place of a number or a flag has one for each image.

A step that takes `alpha` leaves the last of two or four channels alone if that is True. By default the call decides.
One that takes `rounding` gives Pillow 13.1's bytes, or with "pillow_13_0" those of the releases before it.
"""

from collections.abc import Sequence
from typing import Literal, TypeAlias, get_args

from ._arguments import DType, Pixel, Size, choice, holds_bool, images_of, is_image, pixel, result_type
from ._chain import step
from ._images import Images
from ._libraries import Array, is_array
from ._meaning import moving, scaled, with_alpha
from ._numbers import (
    FINITE,
    extent,
    made,
    number,
    reals,
    rect,
    require,
    require_within,
    seed_of,
    wholes,
)
from ._source import Code, code
from ._values import (
    as_array,
    checked_by,
    each,
    each_number,
    flag_or_each,
    has_pixel_for_each,
    integer_or_each,
    items_of,
    number_or_each,
)

Rounding: TypeAlias = Literal["pillow_13_1", "pillow_13_0"]

_FACTORS = (0, 1e6)


def _by_number(name: str, given: float | Array, called: str, limits: tuple[float, float]) -> Code:
    return code("views::{}({})", name, number_or_each(given, called, f"{name}(value)", limits))


def _rounding(given: Rounding) -> Code:
    return choice("rounding", given, "rounding", get_args(Rounding))


def _enhancing(name: str, factor: float | Array, rounding: Rounding) -> Code:
    factors = number_or_each(factor, "factor", f"{name}(value)", _FACTORS)
    return code("views::{}({}, {})", name, factors, _rounding(rounding))


@step
def adjust_brightness(factor: float | Array, *, alpha: bool | None = None, rounding: Rounding = "pillow_13_1") -> Code:
    """Scales each colour.

    Examples:
        >>> gi.adjust_brightness(1.5)(np.uint8([[0, 100, 200]])).tolist()
        [[0, 150, 255]]
        >>> for rounding in ("pillow_13_1", "pillow_13_0"):
        ...     print(gi.adjust_brightness(0.7, rounding=rounding)(np.uint8([[1, 2, 4]])))
        [[1 1 3]]
        [[0 1 2]]
    """
    return with_alpha(_enhancing("adjust_brightness", factor, rounding), alpha)


@step
def adjust_contrast(factor: float | Array, *, alpha: bool | None = None, rounding: Rounding = "pillow_13_1") -> Code:
    """Scales each colour's distance from the image's mean grey.

    Examples:
        >>> gi.adjust_contrast(0.5)(np.uint8([[0, 100, 200]])).tolist()
        [[50, 100, 150]]
    """
    return with_alpha(_enhancing("adjust_contrast", factor, rounding), alpha)


@step
def adjust_saturation(factor: float | Array, *, rounding: Rounding = "pillow_13_1") -> Code:
    """Scales each colour's distance from the pixel's grey.

    Examples:
        >>> gi.adjust_saturation(0)(np.uint8([[[255, 0, 0]]])).tolist()
        [[[76, 76, 76]]]
    """
    return _enhancing("adjust_saturation", factor, rounding)


@step
def adjust_sharpness(factor: float | Array, *, alpha: bool | None = None, rounding: Rounding = "pillow_13_1") -> Code:
    """Scales each colour's distance from a 3×3 blur.

    Examples:
        >>> dot = np.uint8([[0, 0, 0], [0, 130, 0], [0, 0, 0]])
        >>> gi.adjust_sharpness(0)(dot)[1].tolist()
        [0, 50, 0]
    """
    return with_alpha(_enhancing("adjust_sharpness", factor, rounding), alpha)


@step
def adjust_hue(turn: float | Array) -> Code:
    """Turns the hue by a share of the wheel, from −0.5 to 0.5.

    Examples:
        >>> gi.adjust_hue(1 / 3)(np.uint8([[[255, 0, 0]]])).tolist()
        [[[0, 255, 0]]]
    """
    return _by_number("adjust_hue", turn, "turn", (-0.5, 0.5))


def _jitter(factors: Sequence[float] | Array, order: Sequence[int] | Array) -> Code:
    if is_array(factors) or is_array(order):
        both = items_of(factors, "factors", "float32", 4), items_of(order, "order", "int32", 4)
        return code("each_jitter(in, {}, {}, image)", *both)
    four = reals(4, factors, "factors", "(brightness, contrast, saturation, hue), or an array of (n, 4)")
    for factor, name in zip(four, ("brightness", "contrast", "saturation", "hue"), strict=True):
        require_within(factor, name, (-0.5, 0.5) if name == "hue" else _FACTORS)
    numbers = wholes(4, order, "order", "four numbers from 0 to 3, or an array of (n, 4)")
    is_order = min(numbers) >= 0 and max(numbers) <= 4 and numbers.count(1) <= 1
    require(is_order, "order", numbers, "four numbers from 0 to 3, with contrast (1) at most once")
    return made("jitter", *four, *numbers)


@step
def colour_jitter(
    factors: Sequence[float] | Array,
    order: Sequence[int] | Array = (0, 1, 2, 3),
    *,
    alpha: bool | None = None,
    rounding: Rounding = "pillow_13_1",
) -> Code:
    """torchvision's `ColorJitter` for the draws of its `get_params`.

    Args:
        factors: (brightness, contrast, saturation, hue), or an array of (n, 4).
        order: The numbers of those four in the order to apply them, or an array of (n, 4).
        alpha: Whether the last of two or four channels is alpha. By default the call decides.
        rounding: "pillow_13_0" gives the bytes of Pillow's releases before 13.1.

    Examples:
        >>> gi.colour_jitter((0.5, 1, 0, 0))(np.uint8([[[255, 0, 0]]])).tolist()
        [[[38, 38, 38]]]
    """
    return with_alpha(code("views::colour_jitter({}, {})", _jitter(factors, order), _rounding(rounding)), alpha)


@step
def greyscale(flags: bool | Array = True) -> Code:
    """Puts Pillow's grey in each colour, as `RandomGrayscale`.

    Examples:
        >>> gi.greyscale()(np.uint8([[[255, 0, 0]]])).tolist()
        [[[76, 76, 76]]]
    """
    return code("views::greyscale({})", flag_or_each(flags))


@step
def invert(flags: bool | Array = True, *, alpha: bool | None = None) -> Code:
    """Full scale less each colour.

    Examples:
        >>> gi.invert()(np.uint8([[0, 100, 200]])).tolist()
        [[255, 155, 55]]
    """
    return with_alpha(scaled(moving(code("views::invert({})", flag_or_each(flags)))), alpha)


@step
def solarize(level: float | Array, *, alpha: bool | None = None) -> Code:
    """Inverts the colours from `level` up.

    Examples:
        >>> gi.solarize(128)(np.uint8([[0, 100, 200]])).tolist()
        [[0, 100, 55]]
    """
    return with_alpha(scaled(_by_number("solarize", level, "level", FINITE)), alpha)


@step
def posterize(bits: int | Array, *, alpha: bool | None = None) -> Code:
    """Keeps the highest bits of each colour.

    Examples:
        >>> gi.posterize(2)(np.uint8([[0, 100, 200]])).tolist()
        [[0, 64, 192]]
    """
    return with_alpha(code("views::posterize({})", integer_or_each(bits, "bits", "posterize(value)", (0, 64))), alpha)


@step
def autocontrast(flags: bool | Array = True, *, alpha: bool | None = None, rounding: Rounding = "pillow_13_1") -> Code:
    """Brings each colour's range to full scale, as Pillow does.

    Examples:
        >>> gi.autocontrast()(np.uint8([[10, 20, 61]])).tolist()
        [[0, 50, 255]]
    """
    return with_alpha(code("views::autocontrast({}, {})", flag_or_each(flags), _rounding(rounding)), alpha)


@step
def equalize(flags: bool | Array = True, *, alpha: bool | None = None) -> Code:
    """`cv2.equalizeHist` for each colour.

    Examples:
        >>> gi.equalize()(np.uint8([[1, 2, 3, 200]])).tolist()
        [[0, 85, 170, 255]]
    """
    return with_alpha(code("views::equalize({})", flag_or_each(flags)), alpha)


@step
def pillow_equalize(flags: bool | Array = True, *, alpha: bool | None = None) -> Code:
    """Pillow's and torchvision's `equalize`.

    Examples:
        >>> gi.pillow_equalize()(photo).shape
        (48, 64, 3)
    """
    return with_alpha(code("views::pillow_equalize({})", flag_or_each(flags)), alpha)


@step
def clahe(clip_limit: float = 40, tiles: Size = (8, 8), *, alpha: bool | None = None) -> Code:
    """`cv2.createCLAHE` for each colour.

    Examples:
        >>> gi.clahe(2, tiles=(4, 4))(photo).shape
        (48, 64, 3)
    """
    given = number(clip_limit, "clip_limit", (0, 1e300)), extent(tiles, "tiles", 1, 64)
    return with_alpha(code("views::clahe({}, {})", *given), alpha)


@step
def stretch(dtype: DType = None, *, alpha: bool | None = None, no_data: float | None = None) -> Code:
    """Brings the least value of all colours to 0, and the largest to full scale.

    Values that equal `no_data` take no part, and become 0.

    Examples:
        >>> gi.stretch("uint8")(np.float32([[-1, 0, 4]])).tolist()
        [[0, 51, 255]]
    """
    gap = "" if no_data is None else code("no_data{{in_numbers_of(image, {})}}", number(no_data, "no_data", None))
    return with_alpha(code("views::stretch<{}>({})", result_type(dtype), gap), alpha)


def _seed_or_each(seed: int | Array) -> Code:
    return each_number(seed, "seed", "int64", "ui") if is_array(seed) else seed_of(seed)


@step
def gaussian_noise(sigma: float | Array, seed: int | Array, *, alpha: bool | None = None) -> Code:
    """Adds noise whose deviation is `sigma` times full scale. It is the same on the host and on every GPU.

    Examples:
        >>> noisy = gi.gaussian_noise(0.1, seed=7)(np.zeros((200, 200), np.float32))
        >>> round(float(noisy.std()), 2)
        0.1
    """
    deviation = number_or_each(sigma, "sigma", "gaussian_noise(value, 0U)", _FACTORS)
    return with_alpha(scaled(code("views::gaussian_noise({}, {})", deviation, _seed_or_each(seed))), alpha)


@step
def erase(
    area: Sequence[int] | Array,
    value: Pixel | Array = 0,
    *,
    other: Images | None = None,
    seed: int | Array | None = None,
) -> Code:
    """Sets (x, y, width, height) to a value or, as CutMix does, to the pixels that `other` has there.

    Arrays of (n, 4) and of (n, channels) give each image its own area and value. `other` may stand in the place of
    the value, unless it has only two axes. With a `seed`, floats are set to standard normal noise.

    Examples:
        >>> gi.erase((1, 0, 1, 1), 7)(np.uint8([[0, 100, 200]])).tolist()
        [[0, 7, 200]]
    """
    if is_array(area):
        areas = items_of(area, "area", "int32", 4)
        where = each(areas, "area", "rect", checked_by("erase(value)"), getattr(area, "ndim", 2) == 1)
    else:
        where = rect(area, "area")
    if other is None and is_image(value) and getattr(value, "ndim", 3) > 2:
        other = value
    if seed is not None:
        require(other is None and isinstance(value, int) and value == 0, "seed", seed, "left out beside a value")
        what = code("random_fill{{{}}}", _seed_or_each(seed))
    elif other is not None:
        what = images_of(other, "other")
    elif has_pixel_for_each(value, "value"):
        what = code('each_pixel_value(in, {}, "value", image)', items_of(as_array(value, "value"), "value", "float64"))
    else:
        what = pixel(value, "value")
    return moving(code("views::erase({}, {})", where, what), other is None or holds_bool(other))
