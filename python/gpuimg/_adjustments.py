"""Contrast, and torchvision's augmentations. An array in the place of a number or a flag has one for each image."""

from collections.abc import Sequence

from ._arguments import (
    DType,
    Pixel,
    Size,
    as_array,
    checked,
    each,
    each_number,
    extent,
    flag_or_each,
    has_pixel_for_each,
    images_of,
    integer_or_each,
    is_image,
    items_of,
    number,
    number_or_each,
    packed,
    pixel,
    rect,
    result_type,
)
from ._chain import step
from ._images import Images
from ._libraries import Array, is_array
from ._source import Code, code


@step
def adjust_brightness(factor: float | Array) -> Code:
    """Scales each colour."""
    return code("views::adjust_brightness({})", number_or_each(factor, "factor"))


@step
def adjust_contrast(factor: float | Array) -> Code:
    """Scales each colour's distance from the image's mean grey."""
    return code("views::adjust_contrast({})", number_or_each(factor, "factor"))


@step
def adjust_saturation(factor: float | Array) -> Code:
    """Scales each colour's distance from the pixel's grey."""
    return code("views::adjust_saturation({})", number_or_each(factor, "factor"))


@step
def adjust_sharpness(factor: float | Array) -> Code:
    """Scales each colour's distance from a 3×3 blur."""
    return code("views::adjust_sharpness({})", number_or_each(factor, "factor"))


@step
def adjust_hue(turn: float | Array) -> Code:
    """Turns the hue by a share of the wheel, from −0.5 to 0.5."""
    return code("views::adjust_hue({})", number_or_each(turn, "turn"))


@step
def colour_jitter(factors: Sequence[float] | Array, order: Sequence[int] | Array = (0, 1, 2, 3)) -> Code:
    """torchvision's `ColorJitter` for the draws of its `get_params`.

    Args:
        factors: (brightness, contrast, saturation, hue), or an array of (n, 4).
        order: The numbers of those four in the order to apply them, or an array of (n, 4).
    """
    if is_array(factors) or is_array(order):
        both = items_of(factors, "factors", "float32", 4), items_of(order, "order", "int32", 4)
        return code("views::colour_jitter(each_jitter(in, {}, {}, @))", *both)
    four = checked("4f", factors, "factors", "(brightness, contrast, saturation, hue), or an array of (n, 4)")
    numbers = checked("4B", order, "order", "four numbers from 0 to 3, or an array of (n, 4)")
    return code("views::colour_jitter({})", packed("jitter", "4f4B", *four, *numbers))


@step
def greyscale(flags: bool | Array = True) -> Code:
    """Puts Pillow's grey in each colour, as `RandomGrayscale`."""
    return code("views::greyscale({})", flag_or_each(flags))


@step
def invert(flags: bool | Array = True) -> Code:
    """Full scale less each colour."""
    return code("views::invert({})", flag_or_each(flags))


@step
def solarize(level: float | Array) -> Code:
    """Inverts the colours from `level` up."""
    return code("views::solarize({})", number_or_each(level, "level"))


@step
def posterize(bits: int | Array) -> Code:
    """Keeps the highest bits of each colour."""
    return code("views::posterize({})", integer_or_each(bits, "bits"))


@step
def autocontrast(flags: bool | Array = True) -> Code:
    """Brings each colour's range to full scale, as Pillow does."""
    return code("views::autocontrast({})", flag_or_each(flags))


@step
def equalize(flags: bool | Array = True) -> Code:
    """`cv2.equalizeHist` for each colour."""
    return code("views::equalize({})", flag_or_each(flags))


@step
def pillow_equalize(flags: bool | Array = True) -> Code:
    """Pillow's and torchvision's `equalize`."""
    return code("views::pillow_equalize({})", flag_or_each(flags))


@step
def clahe(clip_limit: float = 40, tiles: Size = (8, 8)) -> Code:
    """`cv2.createCLAHE` for each colour."""
    return code("views::clahe({}, {})", number(clip_limit, "clip_limit"), extent(tiles, "tiles"))


@step
def stretch(dtype: DType = None) -> Code:
    """Brings the least value of all colours to 0, and the largest to full scale."""
    return Code(f"views::stretch<{result_type(dtype)}>()")


@step
def gaussian_noise(sigma: float | Array, seed: int | Array) -> Code:
    """Adds noise whose deviation is `sigma` times full scale. It is the same on the host and on every GPU."""
    if is_array(seed):
        key = each_number(seed, "seed", "int64", "ui")
    else:
        key = packed("std::uint64_t", "Q", *checked("Q", seed, "seed", "a whole number from 0 to 2^64 − 1"))
    return code("views::gaussian_noise({}, {})", number_or_each(sigma, "sigma"), key)


@step
def erase(area: Sequence[int] | Array, value: Pixel | Array = 0, *, other: Images | None = None) -> Code:
    """Sets (x, y, width, height) to a value or, as CutMix does, to the pixels that `other` has there.

    Arrays of (n, 4) and of (n, channels) give each image its own area and value. `other` may stand in the place of
    the value, unless it has only two axes.
    """
    where = each(area, "area", "rect", "int32", 4) if is_array(area) else rect(area, "area")
    if other is None and is_image(value) and getattr(value, "ndim", 3) > 2:
        other = value
    if other is not None:
        what = images_of(other, "other")
    elif has_pixel_for_each(value, "value"):
        what = code('each_pixel_value(in, {}, "value", @)', items_of(as_array(value, "value"), "value", "float64"))
    else:
        what = pixel(value, "value")
    return code("views::erase({}, {})", where, what)
