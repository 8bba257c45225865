"""Python's arguments as C++'s. These refuse a wrong type, shape or name."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from ._call import Call
from ._images import LISTS, MOST_CHANNELS, NUMBERS, Frame, Images, arrays_in, form_of, has_channels_first
from ._libraries import admit, dtype_name, is_array, library_of
from ._numbers import (
    made,
    number,
    require,
    shown,
    whole,
)
from ._source import Code, Late, argument, code, literal

Size: TypeAlias = Sequence[int]
"""(width, height)"""
Pixel: TypeAlias = float | Sequence[float]
"""One number for all channels, or one for each."""
FilterName: TypeAlias = Literal[
    "nearest", "opencv_nearest", "linear", "area", "cubic", "lanczos4",
    "pillow_nearest", "pillow_box", "pillow_bilinear", "pillow_bicubic", "pillow_lanczos",
]  # fmt: skip
WarpFilterName: TypeAlias = Literal["nearest", "linear", "cubic"]
BorderName: TypeAlias = Literal["constant", "replicate", "reflect", "reflect_101", "wrap"]
Filter: TypeAlias = FilterName | tuple[Literal["cubic"], float]
"""A filter's name, or ("cubic", a)."""
WarpFilter: TypeAlias = WarpFilterName | tuple[Literal["cubic"], float]
Border: TypeAlias = BorderName | Pixel
"""A border's name, or the value of a constant one."""
Axis: TypeAlias = Literal["x", "y", "both"]
DType: TypeAlias = Any
"""A dtype of any library, or its name."""

FILTERS, WARP_FILTERS, BORDERS = get_args(FilterName), get_args(WarpFilterName), get_args(BorderName)


def index_of(given: object, name: str, names: Sequence[str]) -> int:
    if not isinstance(given, str) or given not in names:
        raise ValueError(f"{name} is {shown(given)}; it must be one of {', '.join(map(repr, names))}")
    return names.index(given)


def named(given: object, name: str, names: Sequence[str]) -> str:
    """This package's own string for a choice that is compiled in."""
    return names[index_of(given, name, names)]


def choice(kind: str, given: object, name: str, names: Sequence[str], first: int = 0) -> Code:
    """A value of a C++ enumeration, whose `names` count from `first`."""
    return made(kind, first + index_of(given, name, names))


def axis_of(given: str) -> Code:
    return choice("axis", given, "axis", ("x", "y", "both"), 1)


def neighbours_of(given: int) -> Code:
    require(whole(given, "neighbours") in (4, 8), "neighbours", given, "4 or 8")
    return made("neighbours", given)


def on_host(given: Any, name: str, meaning: str, *ranks: int) -> np.ndarray[Any, Any]:
    """Numbers that the host must be able to read."""
    admit(given, name)
    if is_array(given) and not library_of(given, name).is_on_host(given):
        raise TypeError(f"{name} is on a GPU, or traced; it must be {meaning}, on the host")
    try:
        # NumPy cannot read a tensor that needs a gradient, even where none is taken, nor one that is negated lazily.
        array = np.asarray(given.detach().resolve_neg() if hasattr(given, "resolve_neg") else given)
    except ValueError:
        array = np.empty((), object)
    if array.dtype.kind not in "biuf" or array.ndim not in ranks:
        raise TypeError(f"{name} is {shown(given)}; it must be {meaning}")
    return array.astype(np.float64)


def finite_on_host(given: Any, name: str, meaning: str, *ranks: int) -> np.ndarray[Any, Any]:
    array = on_host(given, name, meaning, *ranks)
    require(bool(np.isfinite(array).all()), name, array.tolist(), "finite")
    return array


def channel_numbers(given: Pixel, name: str, reader: str = "channel_numbers") -> Code:
    numbers = on_host(given, name, "a number, or one for each channel", 0, 1)
    return code('{}(in, {}, "{}", image)', reader, argument(numbers.tobytes()), name)


def pixel(given: Pixel, name: str) -> Code:
    return channel_numbers(given, name, "pixel_value")


def filter_of(given: Filter, names: Sequence[str] = FILTERS, across_first: bool = False) -> Code:
    if isinstance(given, tuple) and len(given) == 2 and given[0] == "cubic":
        return code("filter::cubic({})", number(given[1], "the parameter of cubic", (-1, 0)))
    order = ".across_first()" if across_first and weighs_by_alpha(given) else ""
    return literal(f"filter::{named(given, 'filter', names)}{order}")


def picks_pixels(filter: Filter) -> bool:
    return isinstance(filter, str) and filter.endswith("nearest")


def weighs_by_alpha(filter: Filter) -> bool:
    return isinstance(filter, str) and filter.startswith("pillow") and not picks_pixels(filter)


def border_of(given: Border) -> Code:
    if not isinstance(given, str):
        return code("border::constant({})", pixel(given, "border"))
    own = named(given, "border", BORDERS)
    return border_of(0) if own == "constant" else literal(f"border::{own}")


def channel_count(given: int, name: str = "channels") -> int:
    if not 1 <= whole(given, name) <= MOST_CHANNELS:
        raise ValueError(f"{name} is {given}; it must be from 1 to {MOST_CHANNELS}")
    return whole(given, name)


def pixel_type(dtype: DType, channels: int | None = None) -> str:
    """What is None is as the image so far has it."""
    number = "number_in<decltype(image)>" if dtype is None else NUMBERS[dtype_of(dtype)]
    return f"pixel_for<{number}, {'channels_in<decltype(image)>' if channels is None else channel_count(channels)}>"


def dtype_of(given: DType) -> str:
    own = dtype_name(given) if getattr(given, "__hash__", None) else ""
    if own not in NUMBERS:
        raise TypeError(f"dtype is {shown(given)}; it must be one of {', '.join(NUMBERS)}")
    return own


def result_type(dtype: DType) -> str:
    """For a step that has a type of its own unless it is given one."""
    return "void" if dtype is None else pixel_type(dtype)


def is_image(given: object) -> bool:
    """For an argument that may also be a number, a pixel or one value for each image."""
    if isinstance(given, list | tuple) and given:
        given = given[0]
    return isinstance(given, Frame) or (is_array(given) and getattr(given, "ndim", 0) >= 2)


def holds_bool(images: Images) -> bool:
    first = images[0] if isinstance(images, LISTS) and images else images
    return is_array(first) and dtype_name(getattr(first, "dtype", None)) == "bool"


def images_of(
    given: Images, name: str, layout: str | None = None, is_written: bool = False, may_be_bool: bool = False
) -> Code:
    """Further images, in the layout of the call unless they have their own."""
    images = list(given) if isinstance(given, LISTS) else given
    if is_written and holds_bool(images) and not may_be_bool:
        raise TypeError(f"{name} has dtype bool, which cannot hold this result")

    def bind(call: Call) -> tuple[str, object]:
        channels_first = call.channels_first if layout is None else has_channels_first(layout, "out_layout")
        form = form_of(images, name, channels_first, is_written)
        return form.reader, call.export(images, name, is_written)

    return argument(Late(bind, arrays_in(images)))
