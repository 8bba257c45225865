"""The steps that change each pixel where it is."""

import math
from collections.abc import Sequence

from ._arguments import (
    DType,
    Pixel,
    channel_count,
    channel_numbers,
    choice,
    finite_on_host,
    holds_bool,
    images_of,
    pixel_type,
    result_type,
)
from ._chain import step
from ._images import MOST_CHANNELS, Images, number_of
from ._libraries import Array, dtype_name, is_array
from ._meaning import counting, moving, scaled, with_alpha
from ._numbers import (
    integer,
    made,
    number,
    real,
    reals,
    require,
    whole,
)
from ._source import Code, code, literal
from ._values import as_array, checked_by, each, has_pixel_for_each, items_of, number_or_each, rank_of


@step
def convert(dtype: DType = None, channels: int | None = None) -> Code:
    """The same picture at another depth, so that 255 becomes 1.0, or as grey (1), colours (3) or with alpha (2, 4).

    Examples:
        >>> gi.convert("uint16")(np.uint8([[0, 100, 200]])).tolist()
        [[0, 25700, 51400]]
    """
    return literal(f"convert_to<{pixel_type(dtype, channels)}>()")


@step
def cast(dtype: DType, scale: float = 1, offset: float = 0) -> Code:
    """Each value · scale + offset in another dtype. Integers are rounded half to even, and clamped.

    Examples:
        >>> gi.cast("int16", scale=2, offset=-1)(np.uint8([[0, 100, 200]])).tolist()
        [[-1, 199, 399]]
    """
    return counting(
        code("views::cast<{}>({}, {})", pixel_type(dtype), number(scale, "scale"), number(offset, "offset"))
    )


def _for_each_image(given: Array, name: str, view: str) -> Code:
    """Rows of (n, channels) are for the images. With more axes, the channels are the one that is longer than 1."""
    array = as_array(given, name)
    is_shared = array.ndim in (0, 1, 3) or (array.ndim == 4 and array.shape[0] == 1)
    pixel = tuple(array.shape[1:] if array.ndim in (2, 4) else array.shape)
    if array.ndim > 4 or (len(pixel) == 3 and (pixel[1] != 1 or 1 not in pixel[::2])):
        raise ValueError(f"{name} has the shape {tuple(array.shape)}; it must be (channels,) or (n, channels)")
    channels = channel_count(math.prod(pixel), f"the number of channels of {name}")
    dtype = "float32" if dtype_name(array.dtype) == "float32" else "float64"
    kind = f"pixel_for<{number_of(dtype, name)}, {channels}>"
    return each(items_of(array, name, dtype), name, kind, checked_by(view), is_shared)


@step
def normalize(mean: Pixel | Array, deviation: Pixel | Array) -> Code:
    """(value − mean) / deviation, on floats.

    Arrays of (n, channels) or (n, 1) give each image its own, and a deviation of 0 among those counts as 1. An array of
    (channels, 1, 1) is for the channels.

    Examples:
        >>> gi.normalize(0.5, 0.25)(np.float32([[0, 1]])).tolist()
        [[-2.0, 2.0]]
    """
    if has_pixel_for_each(mean, "mean") or has_pixel_for_each(deviation, "deviation"):
        means = _for_each_image(mean, "mean", "normalize(value, 1.0)")
        own = "unless_zero(value)" if getattr(deviation, "ndim", 0) == 2 else "value"
        return code(
            "views::normalize({}, {})", means, _for_each_image(deviation, "deviation", f"normalize(0.0, {own})")
        )
    finite_on_host(mean, "mean", "a number, or one for each channel", 0, 1)
    divisors = finite_on_host(deviation, "deviation", "a number, or one for each channel", 0, 1)
    require(bool(divisors.all()), "deviation", divisors.tolist(), "other than 0")
    return code("views::normalize({}, {})", channel_numbers(mean, "mean"), channel_numbers(deviation, "deviation"))


@step
def quantize(dtype: DType, scale: float, zero_point: int = 0) -> Code:
    """round(value / scale) + zero_point, clamped, as ONNX's `QuantizeLinear`.

    Examples:
        >>> gi.quantize("int8", 0.5, zero_point=1)(np.float32([[-2, 100]])).tolist()
        [[-3, 127]]
    """
    require(real(scale, "scale") > 0, "scale", scale, "above 0")
    given = number(scale, "scale"), integer(zero_point, "zero_point")
    return code("views::quantize<{}>({}, {})", pixel_type(dtype), *given)


@step
def brightness_contrast(brightness: float, contrast: float, *, alpha: bool | None = None) -> Code:
    """Stretches colours about mid grey, and then adds a share of full scale. (0, 1) changes nothing.

    Examples:
        >>> gi.brightness_contrast(0.2, 1)(np.uint8([[0, 100, 200]])).tolist()
        [[51, 151, 251]]
    """
    view = code("views::brightness_contrast({}, {})", number(brightness, "brightness"), number(contrast, "contrast"))
    return with_alpha(scaled(view), alpha)


@step
def rgb_to_hsv() -> Code:
    """Hue runs to 180 at 8 bits, and to 360 in floats.

    Examples:
        >>> gi.rgb_to_hsv()(np.uint8([[[0, 0, 200]]])).tolist()
        [[[120, 255, 200]]]
    """
    return literal("views::rgb_to_hsv()")


@step
def hsv_to_rgb() -> Code:
    """The way back from `rgb_to_hsv`.

    Examples:
        >>> gi.hsv_to_rgb()(np.uint8([[[120, 255, 200]]])).tolist()
        [[[0, 0, 200]]]
    """
    return literal("views::hsv_to_rgb()")


@step
def rgb_to_ycbcr() -> Code:
    """Y, Cb and Cr at full range: OpenCV's YCrCb with the last two swapped.

    Examples:
        >>> gi.rgb_to_ycbcr()(np.uint8([[[255, 0, 0]]])).tolist()
        [[[76, 85, 255]]]
    """
    return literal("views::rgb_to_ycbcr()")


@step
def ycbcr_to_rgb() -> Code:
    """The way back from `rgb_to_ycbcr`.

    Examples:
        >>> gi.ycbcr_to_rgb()(np.uint8([[[50, 128, 128]]])).tolist()
        [[[50, 50, 50]]]
    """
    return literal("views::ycbcr_to_rgb()")


@step
def srgb_to_linear(dtype: DType = None, *, alpha: bool | None = None) -> Code:
    """sRGB colours as linear light, for which eight bits are too few.

    Examples:
        >>> round(gi.srgb_to_linear("float32")(np.uint8([[188]])).item(), 2)
        0.5
    """
    return with_alpha(scaled(literal(f"views::srgb_to_linear<{result_type(dtype)}>()")), alpha)


@step
def linear_to_srgb(dtype: DType = None, *, alpha: bool | None = None) -> Code:
    """Linear light as sRGB colours.

    Examples:
        >>> gi.linear_to_srgb("uint8")(np.float32([[0.5]])).tolist()
        [[188]]
    """
    return with_alpha(scaled(literal(f"views::linear_to_srgb<{result_type(dtype)}>()")), alpha)


@step
def gamma(exponent: float | Array, *, alpha: bool | None = None) -> Code:
    """Colours to a power from 1/64 to 64, counting full scale as 1. An array has one for each image.

    Examples:
        >>> gi.gamma(2)(np.uint8([[0, 100, 200]])).tolist()
        [[0, 39, 157]]
    """
    given = number_or_each(exponent, "exponent", "gamma(double(value))", (1 / 64, 64))
    return with_alpha(scaled(code("views::gamma({})", given)), alpha)


@step
def colour_matrix(matrix: Array, *, dtype: DType = None) -> Code:
    """A row for each channel of the result and a column for each of the source, with one more for offsets.

    An array of (n, rows, columns) has a matrix for each image.

    Examples:
        >>> gi.colour_matrix([[0.2, 0, 0], [0, 0, 1]])(np.uint8([[[255, 0, 0]]])).tolist()
        [[[51, 0]]]
    """
    is_each = rank_of(matrix) == 3
    rows = as_array(matrix, "matrix") if is_each else finite_on_host(matrix, "matrix", "rows of numbers", 2)
    height, width = channel_count(rows.shape[-2], "the number of the matrix's rows"), int(rows.shape[-1])
    if not 1 <= width <= MOST_CHANNELS + 1:
        raise ValueError(f"matrix has {width} columns; it must have one for each channel, or one more")
    kind, view = f"number_rows<{height}, {width}>", f"colour_matrix<{pixel_type(dtype, height)}>"
    if is_each:
        items = items_of(rows, "matrix", "float64", height, width)
        given = code("as_matrices({})", each(items, "matrix", kind, checked_by(f"{view}(value.rows)")))
    else:
        given = code("{}.rows", made(kind, *rows.flat))
    return counting(code("views::{}({})", view, given))


@step
def grey(weights: Sequence[float] = (0.299, 0.587, 0.114)) -> Code:
    """One channel from weights for red, green and blue. The usual ones give Pillow's mode "L".

    Examples:
        >>> gi.grey()(np.uint8([[[255, 0, 0]]])).tolist()
        [[76]]
    """
    three = reals(3, weights, "weights", "three numbers")
    require(all(abs(weight) <= 32 for weight in three), "weights", three, "from -32 to 32")
    return code("views::grey({}.rows[0])", made("number_rows<1, 3>", *three))


@step
def lookup(table: Array) -> Code:
    """Whole numbers replaced by the entries of an array of (n,) or (n, channels), as `cv2.LUT` or a palette.

    An array of (images, n, channels) has a table for each image.

    Examples:
        >>> gi.lookup(np.uint8([9, 8, 7]))(np.uint8([[2, 0]])).tolist()
        [[7, 9]]
    """
    if not is_array(table) or table.ndim not in (1, 2, 3):
        raise TypeError("table must be an array of the shape (n,), (n, channels) or (images, n, channels)")
    channels = channel_count(table.shape[-1], "the last axis of table") if table.ndim > 1 else 1
    entry = f"pixel_for<{number_of(table.dtype, 'the dtype of table')}, {channels}>"
    reader = 'table_for_each<{}>(in, {}, "table", image)' if table.ndim == 3 else 'table<{}>(in, {}, "table")'
    view = code(f"views::lookup({reader})", entry, items_of(table, "table", dtype_name(table.dtype)))
    return counting(code("{} | each_pixel(truth_pixel<255>{{}})", view) if holds_bool(table) else view)


@step
def threshold(level: float | Array, rule: str = "binary", *, dtype: DType = None) -> Code:
    """`cv2.threshold`, by "binary", "binary_inverted", "truncate", "to_zero" or "to_zero_inverted".

    Examples:
        >>> gi.threshold(100)(np.uint8([[0, 100, 200]])).tolist()
        [[0, 0, 255]]
    """
    rules = ("binary", "binary_inverted", "truncate", "to_zero", "to_zero_inverted")
    given = number_or_each(level, "level", "threshold(value)"), choice("threshold_rule", rule, "rule", rules)
    return counting(code("views::threshold<{}>({}, {})", result_type(dtype), *given))


@step
def in_range(low: Pixel, high: Pixel) -> Code:
    """255 where every channel is from `low` to `high`, both included, and else 0.

    Examples:
        >>> gi.in_range(50, 150)(np.uint8([[0, 100, 200]])).tolist()
        [[0, 255, 0]]
    """
    return counting(code("views::in_range({}, {})", channel_numbers(low, "low"), channel_numbers(high, "high")))


@step
def pick_channels(*indices: int) -> Code:
    """Any channels in any order: (2, 1, 0) turns BGR into RGB. The indices are compiled in.

    Examples:
        >>> gi.pick_channels(2, 1, 0)(np.uint8([[[255, 0, 0]]])).tolist()
        [[[0, 0, 255]]]
    """
    channel_count(len(indices), "the number of indices")
    return moving(literal(f"views::pick_channels<{', '.join(str(whole(index, 'an index')) for index in indices)}>()"))


@step
def merge(other: Images, *others: Images) -> Code:
    """The image's channels and then those of the others: colours and a mask, say.

    Examples:
        >>> gi.merge(np.uint8([[9]]))(np.uint8([[[255, 0, 0]]])).tolist()
        [[[255, 0, 0, 9]]]
    """
    template = "merged_with(" + ", ".join(["{}"] * (1 + len(others))) + ")"
    view = code(template, *[images_of(images, "other") for images in (other, *others)])
    return moving(view, all(map(holds_bool, (other, *others))))
