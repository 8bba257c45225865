"""The steps that change each pixel where it is."""

from collections.abc import Sequence

from ._arguments import (
    DType,
    Pixel,
    as_array,
    channel_count,
    channel_numbers,
    checked,
    choice,
    each,
    has_pixel_for_each,
    images_of,
    integer,
    items_of,
    number,
    number_or_each,
    on_host,
    packed,
    pixel_type,
    result_type,
    whole,
)
from ._chain import step
from ._images import MOST_CHANNELS, Images, number_of
from ._libraries import Array, dtype_name, is_array
from ._source import Code, code


@step
def convert(dtype: DType = None, channels: int | None = None) -> Code:
    """The same picture at another depth, so that 255 becomes 1.0, or as grey (1), colours (3) or with alpha (2, 4)."""
    return Code(f"views::convert<{pixel_type(dtype, channels)}>()")


@step
def cast(dtype: DType, scale: float = 1, offset: float = 0) -> Code:
    """Each value · scale + offset in another dtype. Integers are rounded half to even, and clamped."""
    return code("views::cast<{}>({}, {})", pixel_type(dtype), number(scale, "scale"), number(offset, "offset"))


def _for_each_image(given: Array, name: str) -> Code:
    array = as_array(given, name)
    channels = channel_count(array.shape[-1] if array.ndim else 1, f"the last axis of {name}")
    dtype = "float32" if dtype_name(array.dtype) == "float32" else "float64"
    return each(array, name, f"pixel_for<{number_of(dtype, name)}, {channels}>", dtype)


@step
def normalize(mean: Pixel | Array, deviation: Pixel | Array) -> Code:
    """(value − mean) / deviation, on floats. Arrays of (n, channels) or (n, 1) give each image its own."""
    if has_pixel_for_each(mean, "mean") or has_pixel_for_each(deviation, "deviation"):
        return code("views::normalize({}, {})", _for_each_image(mean, "mean"), _for_each_image(deviation, "deviation"))
    return code("views::normalize({}, {})", channel_numbers(mean, "mean"), channel_numbers(deviation, "deviation"))


@step
def quantize(dtype: DType, scale: float, zero_point: int = 0) -> Code:
    """round(value / scale) + zero_point, clamped, as ONNX's `QuantizeLinear`."""
    given = number(scale, "scale"), integer(zero_point, "zero_point")
    return code("views::quantize<{}>({}, {})", pixel_type(dtype), *given)


@step
def brightness_contrast(brightness: float, contrast: float) -> Code:
    """Stretches colours about mid grey, and then adds a share of full scale. (0, 1) changes nothing."""
    return code("views::brightness_contrast({}, {})", number(brightness, "brightness"), number(contrast, "contrast"))


@step
def rgb_to_hsv() -> Code:
    """Hue runs to 180 at 8 bits, and to 360 in floats."""
    return Code("views::rgb_to_hsv()")


@step
def hsv_to_rgb() -> Code:
    """The way back from `rgb_to_hsv`."""
    return Code("views::hsv_to_rgb()")


@step
def rgb_to_ycbcr() -> Code:
    """Y, Cb and Cr at full range: OpenCV's YCrCb with the last two swapped."""
    return Code("views::rgb_to_ycbcr()")


@step
def ycbcr_to_rgb() -> Code:
    """The way back from `rgb_to_ycbcr`."""
    return Code("views::ycbcr_to_rgb()")


@step
def srgb_to_linear(dtype: DType = None) -> Code:
    """sRGB colours as linear light, for which eight bits are too few."""
    return Code(f"views::srgb_to_linear<{result_type(dtype)}>()")


@step
def linear_to_srgb(dtype: DType = None) -> Code:
    """Linear light as sRGB colours."""
    return Code(f"views::linear_to_srgb<{result_type(dtype)}>()")


@step
def gamma(exponent: float) -> Code:
    """Colours to a power from 1/64 to 64, counting full scale as 1."""
    return code("views::gamma({})", number(exponent, "exponent"))


@step
def colour_matrix(matrix: Array, *, dtype: DType = None) -> Code:
    """A row for each channel of the result and a column for each of the source, with one more for offsets."""
    rows = on_host(matrix, "matrix", "rows of numbers", 2)
    height = channel_count(len(rows), "the number of the matrix's rows")
    if not 1 <= rows.shape[1] <= MOST_CHANNELS + 1:
        raise ValueError(f"matrix has {rows.shape[1]} columns; it must have one for each channel, or one more")
    values = packed(f"number_rows<{height}, {rows.shape[1]}>", f"{rows.size}d", *rows.flat)
    return code("views::colour_matrix<{}>({}.rows)", pixel_type(dtype, height), values)


@step
def grey(weights: Sequence[float] = (0.299, 0.587, 0.114)) -> Code:
    """One channel from weights for red, green and blue. The usual ones give Pillow's mode "L"."""
    three = checked("3d", weights, "weights", "three numbers")
    return code("views::grey({}.rows[0])", packed("number_rows<1, 3>", "3d", *three))


@step
def lookup(table: Array) -> Code:
    """Whole numbers replaced by the entries of an array of (n,) or (n, channels), as `cv2.LUT` or a palette."""
    if not is_array(table) or table.ndim not in (1, 2):
        raise TypeError("table must be an array of the shape (n,) or (n, channels)")
    channels = channel_count(table.shape[1], "the last axis of table") if table.ndim == 2 else 1
    entry = f"pixel_for<{number_of(table.dtype, 'the dtype of table')}, {channels}>"
    return code('views::lookup(table<{}>(in, {}, "table"))', entry, items_of(table, "table", dtype_name(table.dtype)))


@step
def threshold(level: float | Array, rule: str = "binary", *, dtype: DType = None) -> Code:
    """`cv2.threshold`, by "binary", "binary_inverted", "truncate", "to_zero" or "to_zero_inverted"."""
    rules = ("binary", "binary_inverted", "truncate", "to_zero", "to_zero_inverted")
    given = number_or_each(level, "level"), choice("threshold_rule", rule, "rule", rules)
    return code("views::threshold<{}>({}, {})", result_type(dtype), *given)


@step
def in_range(low: Pixel, high: Pixel) -> Code:
    """255 where every channel is from `low` to `high`, both included, and else 0."""
    return code("views::in_range({}, {})", channel_numbers(low, "low"), channel_numbers(high, "high"))


@step
def pick_channels(*indices: int) -> Code:
    """Any channels in any order: (2, 1, 0) turns BGR into RGB. The indices are compiled in."""
    channel_count(len(indices), "the number of indices")
    return Code(f"views::pick_channels<{', '.join(str(whole(index, 'an index')) for index in indices)}>()")


@step
def merge(other: Images, *others: Images) -> Code:
    """The image's channels and then those of the others: colours and a mask, say."""
    template = "merged_with(" + ", ".join(["{}"] * (1 + len(others))) + ")"
    return code(template, *[images_of(images, "other") for images in (other, *others)])
