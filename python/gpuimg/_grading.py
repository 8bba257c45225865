"""The steps for HDR, wide gamuts, Lab, grades and colour maps."""

import math
from collections.abc import Sequence
from typing import Literal, TypeAlias, get_args

from ._arguments import DType, choice, result_type
from ._chain import step
from ._images import number_of
from ._libraries import Array, dtype_name, is_array, library_of
from ._meaning import counting, scaled, with_alpha
from ._numbers import made, number, real, reals, require, wholes
from ._source import Code, code, literal
from ._values import checked_by, each, items_of, rank_of

Transfer: TypeAlias = Literal["srgb", "bt709", "pq", "hlg"]
Primaries: TypeAlias = Literal["bt709", "bt2020", "display_p3"]
ColourMap: TypeAlias = Literal["turbo", "viridis", "inferno", "magma", "plasma", "cividis"]


def _by_curve(name: str, transfer: Transfer, dtype: DType, alpha: bool | None) -> Code:
    curve = choice("transfer", transfer, "transfer", get_args(Transfer))
    return with_alpha(scaled(code("views::{}<{}>({})", name, result_type(dtype), curve)), alpha)


@step
def to_linear(transfer: Transfer, dtype: DType = None, *, alpha: bool | None = None) -> Code:
    """Colours that have the curve "srgb", "bt709", "pq" or "hlg" as linear light. For "pq", 1.0 is 10,000 cd/m².

    Examples:
        >>> round(gi.to_linear("pq")(np.float32([[0.5081]])).item() * 10000)
        100
    """
    return _by_curve("to_linear", transfer, dtype, alpha)


@step
def from_linear(transfer: Transfer, dtype: DType = None, *, alpha: bool | None = None) -> Code:
    """The way back from `to_linear`.

    Examples:
        >>> gi.from_linear("hlg", "uint8")(np.float32([[1 / 48, 1]])).tolist()
        [[64, 255]]
    """
    return _by_curve("from_linear", transfer, dtype, alpha)


@step
def change_primaries(source: Primaries, result: Primaries) -> Code:
    """The same linear light in other primaries: "bt709", which are sRGB's too, "bt2020" or "display_p3".

    Examples:
        >>> gi.change_primaries("bt709", "bt2020")(np.float64([[[1, 0, 0]]])).round(4).tolist()
        [[[0.6274, 0.0691, 0.0164]]]
    """
    both = [
        choice("primaries", own, name, get_args(Primaries)) for name, own in (("source", source), ("result", result))
    ]
    return scaled(code("views::change_primaries({}, {})", *both))


@step
def hdr_to_sdr(
    transfer: Literal["pq", "hlg"], peak_nits: float = 1000, dtype: DType = None, *, white_nits: float = 100
) -> Code:
    """From BT.2020 to BT.709, with light up to `peak_nits` tone mapped as in ITU-R BT.2390.

    `white_nits` is the light of the result's white. Hues are kept, and colours outside the gamut are eased in.

    Examples:
        >>> gi.hdr_to_sdr("pq", 1000, "uint8")(np.float32([[[0.25] * 3, [0.75] * 3]]))[0, :, 0].tolist()
        [74, 255]
    """
    curve = choice("transfer", transfer, "transfer", ("pq", "hlg"), 2)
    nits = number(peak_nits, "peak_nits", (100, 10000)), number(white_nits, "white_nits", (80, 1000))
    return scaled(code("views::hdr_to_sdr<{}>({}, {}, {})", result_type(dtype), curve, *nits))


@step
def rgb_to_lab() -> Code:
    """`cv2.COLOR_RGB2Lab`. In floats L runs to 100. In bytes it runs to 255, and a and b have 128 added.

    Examples:
        >>> gi.rgb_to_lab()(np.uint8([[[255, 0, 0]]])).tolist()
        [[[136, 208, 195]]]
    """
    return literal("views::rgb_to_lab()")


@step
def lab_to_rgb() -> Code:
    """The way back from `rgb_to_lab`.

    Examples:
        >>> gi.lab_to_rgb()(np.uint8([[[255, 128, 128]]])).tolist()
        [[[255, 255, 255]]]
    """
    return literal("views::lab_to_rgb()")


@step
def lookup_3d(cube: Array) -> Code:
    """A colour grade, interpolated tetrahedrally in an array of (n, n, n, 3), with n from 2 to 65.

    Its axes are blue, green and red, so the rows of a .cube file only need reshaping. Values count as an image's do.
    A fourth channel is ignored, and makes the cube faster to read.

    Examples:
        >>> swaps_red_and_blue = np.float32(np.stack(np.indices((2, 2, 2)), -1))
        >>> gi.lookup_3d(swaps_red_and_blue)(np.uint8([[[200, 9, 0]]])).tolist()
        [[[0, 9, 200]]]
    """
    shape = tuple(cube.shape) if is_array(cube) else (0,)
    is_cube = shape[:-1] == shape[:1] * 3 and 2 <= shape[0] <= 65 and shape[-1] in (3, 4)
    require(is_cube, "cube", cube, "(n, n, n, 3 or 4), with n from 2 to 65")
    dtype = dtype_name(cube.dtype)
    entry = f"pixel_for<{number_of(cube.dtype, 'the dtype of cube')}, {shape[-1]}>"
    return scaled(code("views::lookup_3d(with_full_scale(cube_at<{}>(in, {})))", entry, items_of(cube, "cube", dtype)))


@step
def colour_map(
    name: ColourMap = "turbo",
    range: Sequence[float] | Array | None = None,
    *,
    no_data: float | None = None,
    no_data_colour: Sequence[int] = (0, 0, 0),
) -> Code:
    """One channel as RGB bytes, by Matplotlib's map of that name.

    Args:
        name: "turbo", "viridis", "inferno", "magma", "plasma" or "cividis".
        range: The values (low, high) of the first colour and the last, or an array of (n, 2) with a range for each
            image. By default it runs from 0 to full scale.
        no_data: A value that marks a gap, as NaN always does.
        no_data_colour: That of gaps.

    Examples:
        >>> gi.colour_map("viridis", (1, 5), no_data=0)(np.float32([[0, 1, 5]])).tolist()
        [[[0, 0, 0], [68, 1, 84], [253, 231, 37]]]
    """
    colour = wholes(3, no_data_colour, "no_data_colour", "(red, green, blue), each from 0 to 255")
    require(min(colour) >= 0 and max(colour) <= 255, "no_data_colour", colour, "from 0 to 255")
    gaps = made("gap_colour", *colour, math.nan if no_data is None else real(no_data, "no_data", None))
    if range is None:
        limits = literal("(with_full_scale(image), value_range{0, full_scale<number_in<decltype(image)>>()})")
    elif is_array(range) and (rank_of(range) == 2 or not library_of(range, "range").is_on_host(range)):
        check = checked_by("colour_map(colour_scale::turbo, value)")
        limits = each(items_of(range, "range", "float64", 2), "range", "value_range", check, rank_of(range) == 1)
    else:
        limits = made("value_range", *reals(2, range, "range", "(low, high)"))
    view = code(
        "views::colour_map({}, {}, {})", choice("colour_scale", name, "name", get_args(ColourMap)), limits, gaps
    )
    return view if range is None else counting(view)
