"""Fitting an image to a network's input, and the way back from its output."""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ._arguments import (
    DType,
    Filter,
    Pixel,
    Size,
    filter_of,
    named,
    picks_pixels,
    pixel,
    pixel_type,
    weighs_by_alpha,
)
from ._call import Call
from ._chain import step
from ._libraries import Array
from ._meaning import moving, with_alpha
from ._numbers import (
    edges,
    extent,
    integer,
    made,
    sides,
    whole,
)
from ._points import moved_items
from ._source import Code, code
from ._tracing import untraced


class Placement(NamedTuple):
    """Where an image of the size `source` lands in another, as (x, y, width, height).

    Examples:
        >>> where = gi.letterbox_placement((4, 2), (4, 4))
        >>> where.to_source([3, 1]).tolist()
        [3.0, 0.0]
    """

    source: tuple[int, ...]
    area: tuple[int, ...]

    @untraced
    def to_source(self, given: Array, *, clipped: bool = False) -> Array:
        """Where points of (..., 2) or boxes of (..., 4) lie in the source. `clipped` keeps them inside it."""
        function = code("back_to_source{{{}, {}}}", _where(self), made("bool", bool(clipped)))
        return moved_items("to_source", given, "the array", function, (2, 4))


Placement.__module__ = "gpuimg"


def resizing(view: Code, filter: Filter, alpha: bool | None) -> Code:
    """A step that resizes by `filter`."""
    return with_alpha(moving(view, picks_pixels(filter)), alpha, weighs_by_alpha(filter))


Rule: TypeAlias = tuple[Any, ...]
"""The name of a struct in bridge/size_rules.cuh, and its numbers."""
_RULES = (
    *("fixed", "short_side", "long_side", "keep_ratio", "least_change", "padded_to_multiple"),
    *("pixel_budget", "patch_budget", "best_canvas", "nearest_grid"),
)


def by_rule(rule: Rule, filter: Filter, across_first: bool) -> Code:
    """A resize to a size that follows from each image's own."""
    given = made(f"rules::{named(rule[0], 'the rule', _RULES)}", *rule[1:])
    return code("resize_by_rule(in, {}, {})", given, filter_of(filter, across_first=across_first))


def _letterbox_options(grows: bool, centred: bool, stride: int) -> Code:
    return made("letterbox_options", bool(grows), bool(centred), whole(stride, "stride", (0, math.inf)))


def centre_crop_options(longest: int, rounds_down: bool, centred: bool) -> Code:
    return made("centre_crop_options", whole(longest, "longest", (0, math.inf)), bool(rounds_down), bool(centred))


def cropping_middle(size: Size, fill: Pixel, rounds_down: bool) -> Code:
    return moving(
        code("centre_crop({}, {}, {})", extent(size), centre_crop_options(0, rounds_down, True), pixel(fill, "fill"))
    )


@step
def letterbox(
    size: Size,
    fill: Pixel = 0,
    filter: Filter = "linear",
    *,
    grows: bool = True,
    centred: bool = True,
    stride: int = 0,
    alpha: bool | None = None,
    across_first: bool = False,
) -> Code:
    """The image as large as fits, on a canvas of `fill`. Ultralytics calls the options scaleup, center and auto.

    Examples:
        >>> gi.letterbox((2, 3), fill=7)(np.uint8([[1, 2]])).tolist()
        [[7, 7], [1, 2], [7, 7]]
    """
    options = _letterbox_options(grows, centred, stride)
    view = code(
        "views::letterbox({}, {}, {}, {})",
        extent(size),
        pixel(fill, "fill"),
        filter_of(filter, across_first=across_first),
        options,
    )
    return resizing(view, filter, alpha)


@step
def centre_crop(size: Size, fill: Pixel = 0) -> Code:
    """The middle of the image, as torchvision's `CenterCrop`. What the image does not cover is `fill`.

    Examples:
        >>> gi.centre_crop((3, 1))(np.uint8([[0, 0, 9, 0, 0]])).tolist()
        [[0, 9, 0]]
    """
    return cropping_middle(size, fill, False)


@step
def resize_centre_crop(
    size: Size,
    side: int,
    filter: Filter = "pillow_bilinear",
    *,
    longest: int = 0,
    rounds_down: bool = False,
    centred: bool = True,
    alpha: bool | None = None,
    across_first: bool = False,
) -> Code:
    """torchvision's `Resize(side)` and `CenterCrop`. Hugging Face's processors need `rounds_down`.

    Examples:
        >>> gi.resize_centre_crop((224, 224), 256)(photo).shape
        (224, 224, 3)
    """
    options = centre_crop_options(longest, rounds_down, centred)
    template = "views::resize_centre_crop({}, {}, {}, {})"
    return resizing(
        code(
            template,
            extent(size),
            integer(side, "side", (1, math.inf)),
            filter_of(filter, across_first=across_first),
            options,
        ),
        filter,
        alpha,
    )


def _placement(title: str, worked_out: Code) -> Placement:
    six = np.zeros((1, 6), np.int32)
    statement = code("const placement found = {};\nmemcpy(image.data(), &found, sizeof found);", worked_out)
    Call(title, six, draws=True).run(statement)
    numbers = tuple(six[0].tolist())
    return Placement(numbers[:2], numbers[2:])


@untraced
def letterbox_placement(
    source: Size, size: Size, *, grows: bool = True, centred: bool = True, stride: int = 0
) -> Placement:
    """Where `letterbox` puts an image of the size `source`.

    Examples:
        >>> gi.letterbox_placement((1280, 720), (640, 640)).area
        (0, 140, 640, 360)
    """
    given = extent(source, "source"), extent(size), _letterbox_options(grows, centred, stride)
    return _placement("letterbox_placement", code("letterbox_placement({}, {}, {})", *given))


@untraced
def centre_crop_placement(
    source: Size, size: Size, side: int, *, longest: int = 0, rounds_down: bool = False, centred: bool = True
) -> Placement:
    """Where `resize_centre_crop` puts an image of the size `source`.

    Examples:
        >>> gi.centre_crop_placement((1024, 512), (224, 224), 256).area
        (-144, -16, 512, 256)
    """
    options = centre_crop_options(longest, rounds_down, centred)
    given = extent(source, "source"), extent(size), integer(side, "side", (1, math.inf)), options
    return _placement("centre_crop_placement", code("centre_crop_placement({}, {}, {}, {})", *given))


def placement_numbers(where: Placement, name: str) -> tuple[int, ...]:
    if not isinstance(where, Placement):
        raise TypeError(f"{name} is a {type(where).__name__}; it must be a Placement, as letterbox_placement gives")
    return *sides(where.source, "source"), *edges(where.area, "area")


def _where(where: Placement) -> Code:
    return made("placement", *placement_numbers(where, "where"))


@step
def unletterbox(
    where: Placement, canvas: Size, filter: Filter = "linear", *, alpha: bool | None = None, across_first: bool = False
) -> Code:
    """A map over a network's whole input `canvas`, at any resolution, brought to the frame that lay there.

    Examples:
        >>> where = gi.letterbox_placement((4, 2), (4, 4))
        >>> gi.unletterbox(where, (4, 4))(np.uint8([[0], [5], [6], [0]])).tolist()
        [[5, 5, 5, 5], [6, 6, 6, 6]]
    """
    view = code(
        "views::unletterbox({}, {}, {})",
        _where(where),
        extent(canvas, "canvas"),
        filter_of(filter, across_first=across_first),
    )
    return resizing(view, filter, alpha)


@step
def best_class(classes: int, where: Placement, canvas: Size, *, dtype: DType = "uint8") -> Code:
    """The class with the highest score after `unletterbox`. The source is `scores.reshape(classes * height, width)`.

    Examples:
        >>> where = gi.letterbox_placement((4, 2), (4, 4))
        >>> scores = np.float32([[[0.2]], [[0.7]]])
        >>> gi.best_class(2, where, (4, 4))(scores.reshape(2, 1)).tolist()
        [[1, 1, 1, 1], [1, 1, 1, 1]]
    """
    given = integer(classes, "classes", (1, math.inf)), _where(where), extent(canvas, "canvas")
    return code("views::best_class<{}>({}, {}, {})", pixel_type(dtype, 1), *given)
