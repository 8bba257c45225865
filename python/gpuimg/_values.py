"""Arguments that are arrays of values, which are read when the work runs. Those on the host are checked then."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ._arguments import on_host
from ._call import Call
from ._images import LISTS, NUMBERS, number_of
from ._libraries import Array, dtype_name, is_array, library_of
from ._numbers import (
    FINITE,
    integer,
    made,
    number,
    point,
)
from ._source import Code, Late, argument, code, literal

_NO_CHECK = "status()"


def as_array(given: Any, name: str) -> Array:
    return given if is_array(given) else on_host(given, name, "an array, or lists of numbers", 0, 1, 2, 3)


def converted(array: Array, name: str, dtype: str) -> Array:
    """Contiguous, and in `dtype`. Values on the host must not change on the way to whole numbers."""
    if type(array) is np.ndarray and dtype_name(array.dtype) == dtype and array.flags.carray:
        return array  # A recipe has dozens of these at each call.
    library = library_of(array, name)
    library.admit(array, name)
    made = library.contiguous(array, dtype)
    may_change = "float" not in dtype and dtype_name(array.dtype) not in (dtype, "bool")
    if may_change and library.is_on_host(array):
        wrong = np.flatnonzero(np.asarray(made) != np.asarray(library.contiguous(array, "float64")))
        if len(wrong):
            kept = "True or False" if dtype == "bool" else f"a whole number that {dtype} holds"
            raise ValueError(f"{name} holds {array.reshape(-1)[wrong[0]].item():g}; each value must be {kept}")
    return made


def items_of(given: Any, name: str, dtype: str, *shape: int, check: Callable[[Array], object] = lambda _: None) -> Code:
    """The number of an argument that is an array, whose last axes are `shape`. `check` sees it at each call."""
    if given is None:
        return argument(None)
    array = as_array(given, name)
    is_empty = tuple(array.shape) == (0,)
    if shape and not is_empty and (tuple(array.shape[-len(shape) :]) != shape or array.ndim > len(shape) + 1):
        raise ValueError(f"{name} has the shape {tuple(array.shape)}; it must be (n, {', '.join(map(str, shape))})")
    number_of(array.dtype, f"the dtype of {name}")

    def over(own: Array) -> Late:
        def bind(call: Call) -> tuple[str, object]:
            check(own)
            return "{}", call.export(converted(own, name, dtype), name)

        return Late(bind, (own,), over)

    return argument(over(array))


def each(items: Code, name: str, kind: str, check: str, is_shared: bool = False) -> Code:
    """One `kind` for each image. `check` is the C++ status of a plain `value`."""
    reader = "for_all" if is_shared else "each"
    template = '{}<{}>(in, {}, "{}", image, [&]([[maybe_unused]] {} value) {{ return {}; }})'
    return code(template, reader, kind, items, name, kind, check)


def checked_by(view: str) -> str:
    """The `check` of the step that the C++ `view` makes of a `value`."""
    return f"(image | views::{view}).check()"


def numbers_of(given: Array, name: str, otherwise: str, kinds: str) -> tuple[Code, str]:
    """One number for each image, and its C++ type.

    They keep their dtype if it is of those `kinds` and plain C++ has it, which spares the GPU a conversion.
    """
    own = dtype_name(given.dtype)
    dtype = own if own in NUMBERS and own[0] in kinds and own != "float16" else otherwise

    def check(array: Array) -> None:
        # Other shapes broadcast over channels or rows in NumPy, or may.
        if array.ndim == 3 or math.prod(array.shape[1:]) != 1:
            raise ValueError(f"{name} has the shape {tuple(array.shape)}; it must be (n,), with one for each image")

    return items_of(given, name, dtype, check=check), number_of(dtype, name)


def each_number(given: Array, name: str, otherwise: str, kinds: str, check: str = _NO_CHECK) -> Code:
    items, kind = numbers_of(given, name, otherwise, kinds)
    return each(items, name, kind, check, given.ndim == 0)


def _refuse_list(given: object, name: str) -> None:
    if isinstance(given, LISTS):
        raise TypeError(
            f"{name} is a {type(given).__name__}, which could be meant for the channels; give one number, or an array "
            "with one for each image"
        )


def number_or_each(given: float | Array, name: str, view: str, limits: tuple[float, float] = FINITE) -> Code:
    """`view` is the C++ step for a plain `value`."""
    _refuse_list(given, name)
    return (
        each_number(given, name, "float32", "uif", checked_by(view)) if is_array(given) else number(given, name, limits)
    )


def integer_or_each(given: int | Array, name: str, view: str, limits: tuple[float, float]) -> Code:
    _refuse_list(given, name)
    return (
        each_number(given, name, "int32", "ui", checked_by(view)) if is_array(given) else integer(given, name, limits)
    )


def rank_of(given: Any) -> int:
    """Of an array, or of lists of numbers."""
    return 1 + rank_of(given[0]) if isinstance(given, LISTS) and given else int(getattr(given, "ndim", 0))


def point_or_each(given: Any, name: str) -> Code:
    return (
        each(items_of(given, name, "int32", 2), name, "point", _NO_CHECK) if rank_of(given) > 1 else point(given, name)
    )


def column_of(given: Any, name: str, check: str = _NO_CHECK) -> Code:
    """For the bridge's `numbers_by_columns`. It is null where `given` is a plain number."""
    _refuse_list(given, name)
    return each_number(given, name, "float64", "", check) if rank_of(given) else literal("per_image<double>{}")


def each_flag(given: Array, name: str) -> Code:
    return each_number(as_array(given, name), name, "bool", "ui")


def flag_or_each(given: bool | Array, name: str = "flags") -> Code:
    return made("bool", bool(given)) if isinstance(given, int | np.bool_) else each_flag(given, name)


def has_pixel_for_each(given: Any, name: str) -> bool:
    """One row of numbers on the host is a plain pixel."""
    return is_array(given) and (given.ndim > 1 or not library_of(given, name).is_on_host(given))


def palette_of(given: Array | None, channels: int) -> Code:
    """Colours from 0 to 255."""

    def check(array: Array) -> None:
        own = dtype_name(array.dtype)
        if not library_of(array, "palette").is_on_host(array):
            if own != "uint8":
                raise TypeError(f"palette has dtype {own}; on a GPU it must be uint8")
        elif "float" in own and math.prod(array.shape) and 0 < array.max() <= 1:
            raise ValueError("palette lies within 0 to 1; its colours must be whole numbers from 0 to 255")

    return items_of(given, "palette", "uint8", channels, check=check)


def slots_of(kind: str, items: Code, count: Array | None, frames: Array | None, name: str, check: str) -> Code:
    more = items_of(count, "count", "int32"), items_of(frames, "frames", "int32")
    return code('slots_at<{}>(in, {{{}, {}, {}}}, "{}", image, {})', kind, items, *more, name, check)


def boxes_of(boxes: Array, count: Array | None, frames: Array | None, are_hidden: bool = False) -> Code:
    array = as_array(boxes, "boxes")
    if array.ndim == 3 and array.shape[-1] == 4 and frames is None and not are_hidden:
        given = items_of(array, "boxes", "float32"), items_of(count, "count", "int32")
        return code("boxes_by_frame(in, {}, {}, image)", *given)
    items = items_of(array, "boxes", "float32", 4)
    return slots_of("box", items, count, frames, "boxes", f"check_boxes<{str(are_hidden).lower()}>")
