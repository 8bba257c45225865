"""Python's arguments as C++'s. These refuse a wrong type, shape or name; the library itself refuses wrong values."""

import struct
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from ._call import Call
from ._images import MOST_CHANNELS, NUMBERS, Frame, Images, exported, form_of, has_channels_first, number_of
from ._libraries import Array, dtype_name, is_array, library_of
from ._source import Code, code

Size: TypeAlias = Sequence[int]
"""(width, height)"""
Pixel: TypeAlias = float | Sequence[float]
"""One number for all channels, or one for each."""
Filter: TypeAlias = str | tuple[str, float]
"""A filter's name, or ("cubic", a)."""
Border: TypeAlias = str | Pixel
"""A border's name, or the value of a constant one."""
DType: TypeAlias = Any
"""A dtype of any library, or its name."""

FILTERS = (
    *("nearest", "opencv_nearest", "linear", "area", "cubic", "lanczos4"),
    *("pillow_nearest", "pillow_box", "pillow_bilinear", "pillow_bicubic", "pillow_lanczos"),
)
WARP_FILTERS = ("nearest", "linear", "cubic")
BORDERS = ("constant", "replicate", "reflect", "reflect_101", "wrap")


def _shown(given: object) -> str:
    shape = getattr(given, "shape", ())
    return f"an array of the shape {tuple(shape)}" if is_array(given) and shape else repr(given)[:80]


def packed(kind: str, layout: str, *fields: object) -> Code:
    """A C++ value of `kind`, whose members `struct` lays out."""
    return Code(f"in.value<{kind}>($)", (struct.pack(layout, *fields),))


def checked(layout: str, given: Any, name: str, meaning: str) -> tuple[Any, ...]:
    """`given` as the fields of `layout`: one by itself, or a sequence of several."""
    try:
        fields = (given,) if len(layout) == 1 else tuple(given)
        struct.pack(layout, *fields)
    except (TypeError, ValueError, OverflowError, struct.error):
        raise TypeError(f"{name} is {_shown(given)}; it must be {meaning}") from None
    return fields


def whole(given: int, name: str) -> int:
    return int(checked("i", given, name, "a whole number of 32 bits")[0])


def real(given: float, name: str) -> float:
    return float(checked("d", given, name, "a number")[0])


def integer(given: int, name: str) -> Code:
    return packed("int", "i", whole(given, name))


def number(given: float, name: str) -> Code:
    return packed("double", "d", real(given, name))


def sides(given: Size, name: str = "size") -> tuple[int, ...]:
    return checked("2i", given, name, "(width, height) in whole pixels")


def extent(given: Size, name: str = "size") -> Code:
    return packed("extent", "2i", *sides(given, name))


def point(given: Sequence[int], name: str) -> Code:
    return packed("point", "2i", *checked("2i", given, name, "(x, y) in whole pixels"))


def edges(given: Sequence[int], name: str) -> tuple[int, ...]:
    return checked("4i", given, name, "(x, y, width, height) in whole pixels")


def rect(given: Sequence[int], name: str) -> Code:
    return packed("rect", "4i", *edges(given, name))


def index_of(given: object, name: str, names: Sequence[str]) -> int:
    if not isinstance(given, str) or given not in names:
        raise ValueError(f"{name} is {_shown(given)}; it must be one of {', '.join(map(repr, names))}")
    return names.index(given)


def named(given: object, name: str, names: Sequence[str]) -> str:
    """This package's own string for a choice that is compiled in."""
    return names[index_of(given, name, names)]


def choice(kind: str, given: object, name: str, names: Sequence[str], first: int = 0) -> Code:
    """A value of a C++ enumeration, whose `names` count from `first`."""
    return packed(kind, "i", first + index_of(given, name, names))


def axis_of(given: str) -> Code:
    return choice("axis", given, "axis", ("x", "y", "both"), 1)


def neighbours_of(given: int) -> Code:
    return packed("neighbours", "i", whole(given, "neighbours"))


def on_host(given: Any, name: str, meaning: str, *ranks: int) -> np.ndarray[Any, Any]:
    """Numbers that the host must be able to read."""
    if is_array(given) and not library_of(given, name).is_on_host(given):
        raise TypeError(f"{name} is on a GPU, or traced; it must be {meaning}, on the host")
    try:
        array = np.asarray(given)
    except ValueError:
        array = np.empty((), object)
    if array.dtype.kind not in "biuf" or array.ndim not in ranks:
        raise TypeError(f"{name} is {_shown(given)}; it must be {meaning}")
    return array.astype(np.float64)


def channel_numbers(given: Pixel, name: str, reader: str = "channel_numbers") -> Code:
    numbers = on_host(given, name, "a number, or one for each channel", 0, 1)
    return Code(f'{reader}(in, $, "{name}", @)', (numbers.tobytes(),))


def pixel(given: Pixel, name: str) -> Code:
    return channel_numbers(given, name, "pixel_value")


def filter_of(given: Filter, names: Sequence[str] = FILTERS) -> Code:
    if isinstance(given, tuple) and len(given) == 2 and given[0] == "cubic":
        return code("filter::cubic({})", number(given[1], "the parameter of cubic"))
    return Code(f"filter::{named(given, 'filter', names)}")


def border_of(given: Border) -> Code:
    if not isinstance(given, str):
        return code("border::constant({})", pixel(given, "border"))
    own = named(given, "border", BORDERS)
    return border_of(0) if own == "constant" else Code(f"border::{own}")


def channel_count(given: int, name: str = "channels") -> int:
    if not 1 <= whole(given, name) <= MOST_CHANNELS:
        raise ValueError(f"{name} is {given}; it must be from 1 to {MOST_CHANNELS}")
    return whole(given, name)


def pixel_type(dtype: DType, channels: int | None = None) -> str:
    """What is None is as the image so far has it."""
    number = "number_in<decltype(@)>" if dtype is None else NUMBERS[dtype_of(dtype)]
    return f"pixel_for<{number}, {'channels_in<decltype(@)>' if channels is None else channel_count(channels)}>"


def dtype_of(given: DType) -> str:
    own = dtype_name(given) if getattr(given, "__hash__", None) else ""
    if own not in NUMBERS:
        raise TypeError(f"dtype is {_shown(given)}; it must be one of {', '.join(NUMBERS)}")
    return own


def result_type(dtype: DType) -> str:
    """For a step that has a type of its own unless it is given one."""
    return "void" if dtype is None else pixel_type(dtype)


def is_image(given: object) -> bool:
    """For an argument that may also be a number, a pixel or one value for each image."""
    if isinstance(given, list | tuple) and given:
        given = given[0]
    return isinstance(given, Frame) or (is_array(given) and getattr(given, "ndim", 0) >= 2)


def images_of(given: Images, name: str, layout: str | None = None, is_written: bool = False) -> Code:
    """Further images, in the layout of the call unless they have their own."""

    def bind(call: Call) -> tuple[str, object]:
        channels_first = call.channels_first if layout is None else has_channels_first(layout, "out_layout")
        form = form_of(given, name, channels_first, is_written, call.strides_differ)
        return form.text, exported(given, name, is_written)

    return Code("`", (bind,))


def as_array(given: Any, name: str) -> Array:
    return given if is_array(given) else on_host(given, name, "an array, or lists of numbers", 0, 1, 2, 3)


def items_of(given: Any, name: str, dtype: str, *shape: int) -> Code:
    """The number of an argument that is an array, whose last axes are `shape`. It is read when the work runs."""
    if given is None:
        return Code("$", (None,))
    array = as_array(given, name)
    is_empty = tuple(array.shape) == (0,)
    if shape and not is_empty and (tuple(array.shape[-len(shape) :]) != shape or array.ndim > len(shape) + 1):
        raise ValueError(f"{name} has the shape {tuple(array.shape)}; it must be (n, {', '.join(map(str, shape))})")
    number_of(array.dtype, f"the dtype of {name}")
    library = library_of(array, name)
    return Code("`", (lambda _: ("$", library.export(library.contiguous(array, dtype))),))


def each(given: Array, name: str, kind: str, dtype: str, *shape: int) -> Code:
    """One `kind` for each image."""
    return code(f'each<{kind}>(in, {{}}, "{name}", @)', items_of(given, name, dtype, *shape))


def each_number(given: Array, name: str, otherwise: str, kinds: str = "uif") -> Code:
    """They keep their dtype if it is of those `kinds` and plain C++ has it, which spares the GPU a conversion."""
    own = dtype_name(given.dtype)
    if own == "bool":
        return each(given, name, "std::uint8_t", own)
    dtype = own if own in NUMBERS and own[0] in kinds and own != "float16" else otherwise
    return each(given, name, NUMBERS[dtype], dtype)


def _is_several(given: object) -> bool:
    return is_array(given) or isinstance(given, list | tuple)


def number_or_each(given: float | Array, name: str) -> Code:
    return each_number(as_array(given, name), name, "float32") if _is_several(given) else number(given, name)


def integer_or_each(given: int | Array, name: str) -> Code:
    return each_number(as_array(given, name), name, "int32", "ui") if _is_several(given) else integer(given, name)


def each_flag(given: Array, name: str) -> Code:
    return each_number(given if is_array(given) else as_array(given, name).astype(bool), name, "bool", "ui")


def flag_or_each(given: bool | Array, name: str = "flags") -> Code:
    return packed("bool", "?", given) if isinstance(given, int | np.bool_) else each_flag(given, name)


def has_pixel_for_each(given: Pixel | Array, name: str) -> bool:
    """One row of numbers on the host is a single pixel. On a GPU it is that of a single image."""
    return is_array(given) and (getattr(given, "ndim", 0) > 1 or not library_of(given, name).is_on_host(given))


def slots_of(kind: str, items: Code, count: Array | None, frames: Array | None, name: str) -> Code:
    more = items_of(count, "count", "int32"), items_of(frames, "frames", "int32")
    return code(f'slots_at<{kind}>(in, {{}}, {{}}, {{}}, "{name}")', items, *more)


def boxes_of(boxes: Array, count: Array | None, frames: Array | None) -> Code:
    return slots_of("box", items_of(as_array(boxes, "boxes"), "boxes", "float32", 4), count, frames, "boxes")
