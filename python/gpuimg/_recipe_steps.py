"""What other libraries' recipes are made of. Pickles name these steps, so they keep their names and arguments."""

import importlib.metadata
import itertools
import numbers

from ._arguments import Size, filter_of
from ._chain import step
from ._fitting import centre_crop_options
from ._numbers import (
    extent,
    integer,
)
from ._source import Code, code, literal

PILLOW_FILTERS = {
    "nearest": "pillow_nearest",
    "lanczos": "pillow_lanczos",
    "bilinear": "pillow_bilinear",
    "bicubic": "pillow_bicubic",
    "box": "pillow_box",
}
"""In the order of Pillow's numbers."""


def has_pillow_12() -> bool:
    """Whether the Pillow that is installed filters across first, as those before 13 do."""
    installed = importlib.metadata.distributions(name="pillow")
    return any(int(pillow.version.split(".")[0]) < 13 for pillow in itertools.islice(installed, 1))


def length_of(given: object, name: str) -> int:
    """A file that another program has saved may hold 224.0."""
    if not isinstance(given, numbers.Real) or isinstance(given, bool) or not float(given).is_integer():
        raise ValueError(f"{name} has {given!r}; it must be a whole number of pixels")
    return int(float(given))


@step
def _photo(as_colours: bool = False) -> Code:
    return literal("as_photo<3>()" if as_colours else "as_photo<1>()")


@step
def _resize_short_side(side: int, longest: int, filter: str, across_first: bool = False) -> Code:
    return code(
        "resize_short_side({}, {}, {})",
        integer(side, "size"),
        integer(longest, "longest"),
        filter_of(filter, across_first=across_first),
    )


@step
def _centre_crop(size: Size, rounds_down: bool) -> Code:
    return code("centre_crop({}, {})", extent(size), centre_crop_options(0, rounds_down, True))


@step
def _pad_at_ends(size: Size) -> Code:
    return code("pad_at_ends(image, {})", extent(size, "pad_size"))
