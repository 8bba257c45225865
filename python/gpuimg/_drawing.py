"""Drawing in place, on images, batches and video frames. Colours are 8-bit RGB whatever the canvas is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._arguments import choice, images_of, on_host
from ._call import Call
from ._contours import Contours, table_of
from ._fonts import FontFile, labels_of
from ._images import Images, Layout, first_array, number_of
from ._libraries import Array, dtype_name, library_of
from ._numbers import (
    MAX_SIDE,
    as_doubles,
    integer,
    made,
    number,
    real,
    reals,
    require,
    wholes,
)
from ._source import Code, argument, code, literal
from ._tracing import untraced
from ._values import as_array, boxes_of, items_of, palette_of

_GREEN = (0, 255, 0)


def _pen(colour: Sequence[int], thickness: float, opacity: float, filled: bool) -> tuple[Any, ...]:
    rgb = wholes(3, colour, "colour", "(red, green, blue), each from 0 to 255")
    require(min(rgb) >= 0 and max(rgb) <= 255, "colour", rgb, "from 0 to 255")
    return *rgb, real(thickness, "thickness", (0, MAX_SIDE)), real(opacity, "opacity", (0, 1)), bool(filled)


def _draw(title: str, canvas: Images, layout: str, statements: Code) -> None:
    call = Call(title, canvas, layout, "canvas", draws=True)
    if (dtype := dtype_name(first_array(canvas, "canvas").dtype)) in ("bool", "int32", "uint32", "int64", "uint64"):
        raise TypeError(f"canvas has dtype {dtype}, which has no shades from black to white; draw on uint8")
    call.run(statements)


def _detections(boxes: Code, pen: tuple[Any, ...], classes: Array, scores: Array, palette: Array, text: Code) -> Code:
    """Declares `boxes` and `style`."""
    template = (
        "const auto boxes = {};\nconst lettered text = {};\nconst basic_detection_style<space> style{{{}, "
        'exactly<int>(boxes.capacity, "boxes", in, {}, "classes"), scores(in, {}, boxes.capacity), '
        'table<uchar3>(in, {}, "palette"), text.font, text.labels}};\n'
    )
    arrays = items_of(classes, "classes", "int32"), items_of(scores, "scores", "float32"), palette_of(palette, 3)
    return code(template, boxes, text, made("pen", *pen), *arrays)


@untraced
def draw_boxes(
    canvas: Images,
    boxes: Array,
    *,
    classes: Array | None = None,
    scores: Array | None = None,
    labels: Sequence[str] | None = None,
    palette: Array | None = None,
    colour: Sequence[int] = _GREEN,
    thickness: float = 2,
    opacity: float = 1,
    filled: bool = False,
    font: FontFile = None,
    font_size: int = 16,
    count: Array | None = None,
    frames: Array | None = None,
    layout: Layout = "hwc",
) -> None:
    """Draws each box, and on it the label of its class and its score.

    Args:
        canvas: What to draw on.
        boxes: (n, 4), each (left, top, right, bottom). A batch also takes (images, n, 4), with a count for each.
        classes: One for each box. By default a box's class is its number.
        scores: One for each box.
        labels: A string for each class. Text needs Pillow.
        palette: (k, 3), with a colour for each class. It repeats.
        colour: That of all boxes, if there is no palette.
        thickness: Of an outline, which lies inside its box.
        opacity: From 0 to 1.
        filled: Whether the whole box is painted.
        font: A TrueType file. By default it is Pillow's own or, for letters which that lacks, DejaVu Sans.
        font_size: In pixels.
        count: How many boxes are in use, if not all.
        frames: Which image of a batch each box is for.
        layout: "chw" if the canvas has its channels first.

    Examples:
        >>> canvas = np.zeros((4, 4, 3), np.uint8)
        >>> gi.draw_boxes(canvas, [(0, 0, 4, 4)], thickness=1)
        >>> canvas[1, :, 1].tolist()
        [255, 0, 0, 255]
    """
    text = labels_of(() if labels is None and scores is not None else labels, font, font_size)
    pen = _pen(colour, thickness, opacity, filled)
    given = _detections(boxes_of(boxes, count, frames), pen, classes, scores, palette, text)
    statements = code("{}gpuimg::draw_boxes(image, boxes, style, in.stream()).check();", given)
    _draw("draw_boxes", canvas, layout, statements)


@untraced
def draw_masks(
    canvas: Images,
    boxes: Array,
    masks: Array,
    level: float,
    *,
    classes: Array | None = None,
    palette: Array | None = None,
    colour: Sequence[int] = _GREEN,
    opacity: float = 0.5,
    count: Array | None = None,
    frames: Array | None = None,
    layout: Layout = "hwc",
) -> None:
    """Tints where each of the (n, height, width) `masks`, stretched over its box, is above `level`.

    The other arguments are those of `draw_boxes`.

    Examples:
        >>> canvas = np.zeros((4, 4, 3), np.uint8)
        >>> gi.draw_masks(canvas, [(0, 0, 4, 4)], np.float32([[[1, -1]]]), 0, opacity=1)
        >>> canvas[1, :, 1].tolist()
        [255, 255, 0, 0]
    """
    library_of(masks, "masks")
    if masks.ndim == 4 == as_array(boxes, "boxes").ndim + 1:
        masks = masks.reshape(masks.shape[0] * masks.shape[1], *masks.shape[2:])
    if masks.ndim != 3:
        raise ValueError(f"masks has the shape {tuple(masks.shape)}; it must be (n, height, width)")
    pen = _pen(colour, 1, opacity, True)
    given = _detections(boxes_of(boxes, count, frames), pen, classes, None, palette, literal("{}"))
    dtype = "uint8" if dtype_name(masks.dtype) == "bool" else dtype_name(masks.dtype)
    batch = code("masks<{}>(in, {})", number_of(masks.dtype, "the dtype of masks"), items_of(masks, "masks", dtype))
    template = "{}gpuimg::draw_masks(image, boxes, {}, {}, style, in.stream()).check();"
    _draw("draw_masks", canvas, layout, code(template, given, batch, number(level, "level")))


@untraced
def draw_classes(canvas: Images, classes: Images, palette: Array, *, layout: Layout = "hwc") -> None:
    """Stretches a map of class numbers over the canvas, and lays on it their colours from (k, 4) RGBA values.

    Examples:
        >>> canvas = np.zeros((4, 4, 3), np.uint8)
        >>> gi.draw_classes(canvas, np.uint8([[0, 1]]), [(0, 0, 0, 0), (9, 0, 0, 255)])
        >>> canvas[1, :, 0].tolist()
        [0, 0, 9, 9]
    """
    template = "gpuimg::draw_classes(image, as_numbers({}), {}, in.work()).check();"
    colours = code('table<pixel_for<std::uint8_t, 4>>(in, {}, "palette")', palette_of(as_array(palette, "palette"), 4))
    _draw("draw_classes", canvas, layout, code(template, images_of(classes, "classes"), colours))


@untraced
def redact(
    canvas: Images,
    boxes: Array,
    how: str = "blur",
    blocks: int = 5,
    *,
    count: Array | None = None,
    frames: Array | None = None,
    layout: Layout = "hwc",
) -> None:
    """Leaves of each box only the mean colours of `blocks` × `blocks` parts, which "blur" or "pixelate" shows.

    A batch needs `frames`. An edge that is NaN, or a `count` over the number of boxes, hides the whole image.

    Examples:
        >>> canvas = np.uint8([[10, 30, 50]])
        >>> gi.redact(canvas, [(0, 0, 2, 1)], "pixelate", blocks=1)
        >>> canvas.tolist()
        [[20, 20, 50]]
    """
    given = choice("redaction", how, "how", ("pixelate", "blur")), integer(blocks, "blocks", (1, 32))
    template = (
        "const auto boxes = {};\nrequire_frames(boxes, image);\n"
        "gpuimg::redact(image, boxes, {}, {}, in.work()).check();"
    )
    _draw("redact", canvas, layout, code(template, boxes_of(boxes, count, frames, are_hidden=True), *given))


@dataclass(frozen=True)
class Pen:
    """How a figure looks. With `filled`, a text is black or white on a plate of the colour.

    Examples:
        >>> gi.draw_figures(photo, gi.Figure.line((0, 0), (9, 9), gi.Pen(thickness=3)))
    """

    colour: Sequence[int] = _GREEN
    thickness: float = 1
    opacity: float = 1
    filled: bool = False


@dataclass(frozen=True, eq=False)
class Figure:
    """A shape or a text for `draw_figures`. A box counts from the canvas's edge, and a point from pixel centres.

    Examples:
        >>> gi.draw_figures(photo, gi.Figure.circle((20, 20), 9, gi.Pen(filled=True)))
    """

    _kind: int
    _pen: Pen
    _numbers: tuple[float, ...] = ()
    _points: Array | None = None
    _text: str | None = None

    @staticmethod
    def rectangle(box: Sequence[float], pen: Pen, degrees: float = 0) -> "Figure":
        """(left, top, right, bottom), turned counter-clockwise about its centre."""
        return Figure(0, pen, (*reals(4, box, "box", "(left, top, right, bottom)"), real(degrees, "degrees")))

    @staticmethod
    def line(start: Sequence[float], end: Sequence[float], pen: Pen) -> "Figure":
        """A stroke with round ends."""
        return Figure(1, pen, (*reals(2, start, "start", "(x, y)"), *reals(2, end, "end", "(x, y)")))

    @staticmethod
    def circle(centre: Sequence[float], radius: float, pen: Pen) -> "Figure":
        """A disc, or a ring inside the radius."""
        return Figure(2, pen, (*reals(2, centre, "centre", "(x, y)"), real(radius, "radius")))

    @staticmethod
    def polygon(points: Array, pen: Pen) -> "Figure":
        """Through (n, 2) points and back. It is filled by the even-odd rule."""
        return Figure(3, pen, _points=_points(points))

    @staticmethod
    def polyline(points: Array, pen: Pen) -> "Figure":
        """The same, but open and never filled."""
        return Figure(4, pen, _points=_points(points))

    @staticmethod
    def text(corner: Sequence[int], text: str, pen: Pen) -> "Figure":
        """One line, with its top left at `corner`."""
        return Figure(5, pen, wholes(2, corner, "corner", "(x, y) in whole pixels"), _text=text)


def _points(given: Array) -> Array:
    points = on_host(given, "points", "pairs of (x, y)", 2)
    if points.shape[1] != 2:
        raise ValueError(f"points has the shape {points.shape}; it must be (n, 2)")
    if not (abs(points) <= 2**25).all():
        raise ValueError("points has a number that is not finite, or is over 2^25 pixels away")
    return points


@untraced
def draw_figures(
    canvas: Images,
    figures: Figure | Sequence[Figure] | Contours,
    pen: Pen | None = None,
    *,
    font: FontFile = None,
    font_size: int = 16,
    frames: Array | None = None,
    layout: Layout = "hwc",
) -> None:
    """Draws shapes and text, the later ones on top. The other arguments are those of `draw_boxes`.

    `Contours` are drawn with the `pen`, straight from their device.

    Examples:
        >>> canvas = np.zeros((4, 4, 3), np.uint8)
        >>> pen = gi.Pen((255, 0, 0), filled=True)
        >>> gi.draw_figures(canvas, [gi.Figure.rectangle((1, 1, 3, 3), pen)])
        >>> canvas[1, :, 0].tolist()
        [0, 255, 255, 0]
    """
    if isinstance(figures, Contours):
        own = pen or Pen()
        style = made("pen", *_pen(own.colour, own.thickness, own.opacity, own.filled))
        drawing = code("{}gpuimg::draw_figures(image, table, {}, in.stream()).check();", table_of(figures), style)
        return _draw("draw_figures", canvas, layout, drawing)
    if pen is not None:
        raise TypeError("a pen goes with contours; each figure has its own")
    orders, points, point_count = [], [np.empty((0, 2))], 0
    texts: list[str] = []
    for figure in [figures] if isinstance(figures, Figure) else figures:
        if not isinstance(figure, Figure) or not isinstance(figure._pen, Pen):
            raise TypeError("figures must be made by the functions of gpuimg.Figure, each with a gpuimg.Pen")
        numbers = figure._numbers
        if figure._points is not None:
            numbers = (point_count, len(figure._points))
            points.append(figure._points)
            point_count += len(figure._points)
        elif figure._text is not None:
            numbers = (*numbers, len(texts))
            texts.append(figure._text)
        drawn_with = _pen(figure._pen.colour, figure._pen.thickness, figure._pen.opacity, figure._pen.filled)
        orders.append(as_doubles(figure._kind, *drawn_with, *numbers, *[0] * (5 - len(numbers))))
    template = (
        'const auto points = items<float2>(in, {}, "points");\n'
        "const lettered text = {};\n"
        "const basic_figure_data<space> data{{text.font, text.labels, points.data(), int(points.size())}};\n"
        "gpuimg::draw_figures(image, figures(in, {}, {}, data.point_count), data, in.stream()).check();"
    )
    data = items_of(np.concatenate(points), "points", "float32"), labels_of(texts or None, font, font_size)
    listed = argument(b"".join(orders)), items_of(frames, "frames", "int32")
    _draw("draw_figures", canvas, layout, code(template, *data, *listed))
