"""What other libraries' recipes are made of. Pickles name these steps, so they keep their names and arguments."""

import importlib.metadata
import itertools
import numbers
import re

from ._arguments import Filter, Size
from ._chain import step
from ._fitting import Rule, by_rule, cropping_middle, resizing
from ._numbers import extent
from ._source import Code, code, literal

PILLOW_FILTERS: dict[str, Filter] = {
    "nearest": "pillow_nearest",
    "lanczos": "pillow_lanczos",
    "bilinear": "pillow_bilinear",
    "bicubic": "pillow_bicubic",
    "box": "pillow_box",
}
"""In the order of Pillow's numbers."""


def is_installed_before(package: str, *version: int) -> bool:
    installed = itertools.islice(importlib.metadata.distributions(name=package), 1)
    return any(tuple(map(int, re.findall(r"\d+", own.version)[: len(version)])) < version for own in installed)


def has_pillow_12() -> bool:
    """Whether the Pillow that is installed filters across first, as those before 13 do."""
    return is_installed_before("pillow", 13)


def length_of(given: object, name: str) -> int:
    """A file that another program has saved may hold 224.0."""
    if not isinstance(given, numbers.Real) or isinstance(given, bool) or not float(given).is_integer():
        raise ValueError(f"{name} has {given!r}; it must be a whole number of pixels")
    return int(float(given))


@step
def _photo(as_colours: bool = False, on_white: bool = False) -> Code:
    return literal(f"as_photo<{str(bool(as_colours)).lower()}, {str(bool(on_white)).lower()}>()")


@step
def _resize_by(rule: Rule, filter: Filter, across_first: bool, alpha: bool = True) -> Code:
    return resizing(by_rule(rule, filter, across_first), filter, alpha)


@step
def _resize_short_side(side: int, longest: int, filter: Filter, across_first: bool = False) -> Code:
    return resizing(by_rule(("short_side", side, longest), filter, across_first), filter, True)


@step
def _centre_crop(size: Size, rounds_down: bool) -> Code:
    return cropping_middle(size, 0, rounds_down)


@step
def _pad_at_ends(size: Size) -> Code:
    return code("pad_at_ends(image, {})", extent(size, "pad_size"))
