"""The steps that move pixels: crops, resizes, turns and warps."""

import math
import numbers
from collections.abc import Sequence

import numpy as np

from ._arguments import (
    WARP_FILTERS,
    Axis,
    Border,
    Filter,
    Pixel,
    Size,
    WarpFilter,
    axis_of,
    border_of,
    choice,
    filter_of,
    finite_on_host,
    holds_bool,
    images_of,
    is_image,
    picks_pixels,
    pixel,
)
from ._call import Call
from ._chain import size_may_lead, step
from ._fitting import by_rule, resizing
from ._lenses import Lens, lens_of
from ._libraries import Array, is_array, library_of
from ._meaning import moving
from ._numbers import (
    MAX_SIDE,
    extent,
    made,
    real,
    reals,
    rect,
    require,
    whole,
)
from ._source import Code, Late, argument, code, literal
from ._values import (
    as_array,
    boxes_of,
    column_of,
    converted,
    each,
    each_flag,
    items_of,
    numbers_of,
    point_or_each,
    rank_of,
    slots_of,
)

_ORIENTATIONS = ("identity", "flip_x", "rotate_180", "flip_y", "transpose", "rotate_270", "transverse", "rotate_90")


@step
def crop(area: Sequence[int] | Array, size: Size | None = None) -> Code:
    """The pixels of (x, y, width, height), which must lie inside the image.

    With a `size`, `area` is an array of (n, 2) with each image's own corner. One that would take the rectangle out of
    its image is moved back.

    Examples:
        >>> gi.crop((1, 0, 2, 1))(np.uint8([[0, 100, 200]])).tolist()
        [[100, 200]]
    """
    if size is None and rank_of(area) < 2:
        return moving(code("views::crop({})", rect(area, "area")))
    if size is None or rank_of(area) != 2:
        raise TypeError("crop takes (x, y, width, height), or else an array of (n, 2) with corners and then one size")
    return moving(code("views::crop({}, {})", extent(size), point_or_each(area, "area")))


@step
def resize(
    size: Size | int,
    filter: Filter = "linear",
    box: Sequence[float] | None = None,
    *,
    alpha: bool | None = None,
    across_first: bool = False,
) -> Code:
    """The image stretched to (width, height).

    Args:
        size: Of the result. One number is its shorter side, as in torchvision, and the other keeps its proportion.
        filter: "linear", "area", "cubic", "lanczos4" and "opencv_nearest" are OpenCV's. "pillow_nearest",
            "pillow_box", "pillow_bilinear", "pillow_bicubic" and "pillow_lanczos" are Pillow's. There are also
            "nearest" and ("cubic", a).
        box: The part to resize, as (left, top, right, bottom). Its edges may be fractional.
        alpha: Whether the last of two or four channels is straight alpha, by which Pillow's filters weigh the others.
            By default the call decides.
        across_first: Makes Pillow's filters give the pixels of Pillow 12, and not those of Pillow 13.

    Examples:
        >>> gi.resize((4, 1))(np.uint8([[0, 100]])).tolist()
        [[0, 25, 75, 100]]
        >>> gi.resize(24, "pillow_bicubic")(photo).shape
        (24, 32, 3)
    """
    if isinstance(size, numbers.Integral):
        require(box is None, "box", box, "left out where size is only the shorter side")
        rule = "short_side", whole(int(size), "size", (1, MAX_SIDE)), 0
        return resizing(by_rule(rule, filter, across_first), filter, alpha)
    assert not isinstance(size, int)
    if box is None:
        return resizing(
            code("views::resize({}, {})", extent(size), filter_of(filter, across_first=across_first)), filter, alpha
        )
    part = made("box", *reals(4, box, "box", "(left, top, right, bottom)"))
    return resizing(
        code("views::resize({}, {}, {})", extent(size), filter_of(filter, across_first=across_first), part),
        filter,
        alpha,
    )


@step
def flip(axis: Axis, flags: Array | None = None) -> Code:
    """Reverses "x", "y" or "both": in every image, or in those whose flag is not zero.

    Examples:
        >>> gi.flip("x")(np.uint8([[1, 2], [3, 4]])).tolist()
        [[2, 1], [4, 3]]
    """
    if flags is None:
        return moving(code("views::flip({})", axis_of(axis)))
    return moving(code("views::flip({}, {})", axis_of(axis), each_flag(flags, "flags")))


@step
def transpose() -> Code:
    """Swaps x and y.

    Examples:
        >>> gi.transpose()(np.uint8([[1, 2], [3, 4]])).tolist()
        [[1, 3], [2, 4]]
    """
    return moving(literal("views::transpose()"))


def _each_turn(turns: Array) -> Code:
    (items, kind), library = numbers_of(turns, "turn", "int32", "ui"), library_of(turns, "turn")
    (on_device,) = items.values
    assert isinstance(on_device, Late)

    def bind(call: Call) -> tuple[str, object]:
        _, exported = on_device.bind(call)
        if call.is_list and library.is_on_host(turns):
            return "orient_list(in, {}, image)", np.asarray(converted(turns, "turn", "int32")).tobytes()
        return f"orient_each<{kind}>(in, {{}}, image)", exported

    return argument(Late(bind, (turns,)))


@step
def orient(turn: int | str | Array) -> Code:
    """Puts an image with that EXIF tag upright. The tag may be a name, such as "rotate_90", or one for each image.

    Tags for each image may swap its sides. Where that changes its size, the images must be a list and the tags on the
    host, or else the next step must be `resize`, `letterbox`, `resize_centre_crop` or `crop_resize`.

    Examples:
        >>> gi.orient(6)(np.uint8([[1, 2], [3, 4]])).tolist()
        [[3, 1], [4, 2]]
    """
    if is_array(turn) or isinstance(turn, list):
        return moving(_each_turn(as_array(turn, "turn")))
    if isinstance(turn, str):
        return moving(code("views::orient({})", choice("orientation", turn, "turn", _ORIENTATIONS, 1)))
    return moving(code("views::orient({})", made("orientation", whole(turn, "turn", (1, 8)))))


@step
def pad(size: Size, corner: Sequence[int] | Array, border: Border = "constant") -> Code:
    """The image with its top left at `corner` of a canvas of `size`, and the border all round.

    An array of (n, 2) has a corner for each image.

    Examples:
        >>> gi.pad((5, 1), (1, 0), "replicate")(np.uint8([[0, 100, 200]])).tolist()
        [[0, 0, 100, 200, 200]]
    """
    return moving(code("views::pad({}, {}, {})", extent(size), point_or_each(corner, "corner"), border_of(border)))


def _sampling(filter: Filter, border: Border | Array) -> Code:
    """How a warp reads. A border that is an image shows through."""
    outside = code("border::transparent({})", images_of(border, "border")) if is_image(border) else border_of(border)
    return code("{}, {}", filter_of(filter, WARP_FILTERS), outside)


def _warping(view: Code, filter: Filter, border: Border | Array) -> Code:
    return moving(view, picks_pixels(filter) and (not is_image(border) or holds_bool(border)))


def _canvas(size: Size | None) -> Code:
    return literal("") if size is None else code("{}, ", extent(size))


def _slot_fill(fill: Pixel | None) -> Code:
    return literal("") if fill is None else code(", {}", pixel(fill, "fill"))


@size_may_lead
@step
def rotate(
    degrees: float | Array,
    filter: WarpFilter = "linear",
    border: Border | Array = "constant",
    *,
    scale: float | Array = 1,
    centre: Sequence[float] | None = None,
    size: Size | None = None,
) -> Code:
    """Turns counter-clockwise, on a canvas of the image's own size or of `size`, which may also come first.

    Arrays give each image its own `degrees` and `scale`.

    Examples:
        >>> gi.rotate(90)(np.uint8([[1, 2], [3, 4]])).tolist()
        [[2, 4], [1, 3]]
    """
    at = (0, 0) if centre is None else reals(2, centre, "centre", "(x, y)")
    angle, factor = 0 if rank_of(degrees) else degrees, 1 if rank_of(scale) else scale
    require(0 < real(factor, "scale", None) < math.inf, "scale", scale, "finite and above 0")
    require(math.isfinite(real(angle, "degrees", None)), "degrees", degrees, "finite")
    require(all(map(math.isfinite, at)), "centre", centre, "finite")
    shared = made("rotation_numbers", float(angle), float(factor), *at, centre is not None)
    turn = code("{}.turn()", shared)
    if rank_of(degrees) or rank_of(scale):
        angles = column_of(degrees, "degrees", "check_rotation(gpuimg::degrees(value))")
        scales = column_of(scale, "scale", "check_rotation({gpuimg::degrees(0), value})")
        turn = code("each_rotation(in, image, {}, {}, {})", shared, angles, scales)
    return _warping(code("views::rotate({}{}, {})", _canvas(size), turn, _sampling(filter, border)), filter, border)


@step
def warp(
    size: Size | None,
    matrix: Array,
    filter: WarpFilter = "linear",
    border: Border | Array = "constant",
    fill: Pixel | None = None,
    *,
    count: Array | None = None,
    frames: Array | None = None,
) -> Code:
    """Moves the image by a 2×3 or 3×3 matrix from source to destination, as OpenCV does.

    An array of (n, 2, 3) or (n, 3, 3) gives a batch of n, with `fill`, `count` and `frames` as in `crop_resize`. It may
    lie on the GPU. With a `size` of None it has one matrix for each image, and each keeps its own size.

    Examples:
        >>> gi.warp((3, 1), [[1, 0, 0.5], [0, 1, 0]])(np.uint8([[0, 100, 200]])).tolist()
        [[0, 50, 150]]
    """
    if len(shape := as_array(matrix, "matrix").shape) == 3:
        kind, height = ("homography", 3) if shape[1] == 3 else ("affine", 2)
        items = items_of(matrix, "matrix", "float64", height, 3)
        if size is None:
            if fill is not None or count is not None or frames is not None:
                raise TypeError("fill, count and frames go with a size")
            own = each(items, "matrix", kind, "has_inverse(value)")
            return _warping(code("views::warp({}, {})", own, _sampling(filter, border)), filter, border)
        matrices = slots_of(kind, items, count, frames, "matrices", f"check_matrices<{kind}>")
        view = code("views::warp({}, {}, {}{})", extent(size), matrices, _sampling(filter, border), _slot_fill(fill))
        return _warping(view, filter, border)
    rows = finite_on_host(matrix, "matrix", "2×3 or 3×3 numbers", 2)
    if rows.shape not in ((2, 3), (3, 3)):
        raise ValueError(f"matrix has the shape {rows.shape}; it must be (2, 3) or (3, 3), or n of those")
    if fill is not None or count is not None or frames is not None:
        raise TypeError("fill, count and frames go with an array of (n, 2, 3) or (n, 3, 3)")
    if size is None:
        raise TypeError("size is None, which goes with an array of (n, 2, 3) or (n, 3, 3)")
    one = made("affine" if len(rows) == 2 else "homography", *rows.flat)
    return _warping(code("views::warp({}, {}, {})", extent(size), one, _sampling(filter, border)), filter, border)


@step
def remap(table: Array, filter: WarpFilter = "linear", border: Border | Array = "constant") -> Code:
    """Takes each pixel from the x and y that `table` holds for it. That is (height, width, 2) in any layout.

    Examples:
        >>> gi.remap(np.float32([[[2, 0], [0.5, 0]]]))(np.uint8([[0, 100, 200]])).tolist()
        [[200, 50]]
    """
    view = code("views::remap({}, {})", images_of(table, "table", "hwc"), _sampling(filter, border))
    return _warping(view, filter, border)


@step
def crop_resize(
    size: Size,
    boxes: Array,
    filter: Filter = "linear",
    border: Border = "constant",
    fill: Pixel | None = None,
    *,
    count: Array | None = None,
    frames: Array | None = None,
    fractional: bool = False,
    alpha: bool | None = None,
    across_first: bool = False,
) -> Code:
    """A batch of each box, cut out and resized.

    Args:
        size: Of each result.
        boxes: (n, 4), each (left, top, right, bottom). A batch also takes (images, n, 4), with a count for each.
        filter: As for `resize`.
        border: What lies outside the image.
        fill: The value of a result whose box is empty or not in use, or is on a GPU and senseless.
        count: How many boxes are in use, if not all.
        frames: Which image each box is for. By default box i is for image i, or for the only one.
        fractional: Keeps the edges, which are otherwise rounded. The image's own edge then stands for the border.
        alpha: As for `resize`.
        across_first: As for `resize`.

    Examples:
        >>> gi.crop_resize((8, 8), [(0, 0, 20, 30), (5, 5, 60, 40)])(photo).shape
        (2, 8, 8, 3)
    """
    slots = boxes_of(boxes, count, frames)
    if fractional:
        template = "views::crop_resize({}, fractional{{{}}}, {}{})"
        return resizing(
            code(template, extent(size), slots, filter_of(filter, across_first=across_first), _slot_fill(fill)),
            filter,
            alpha,
        )
    template = "views::crop_resize({}, {}, {}, {}{})"
    view = code(
        template, extent(size), slots, filter_of(filter, across_first=across_first), border_of(border), _slot_fill(fill)
    )
    return resizing(view, filter, alpha)


@size_may_lead
@step
def undistort(
    lens: Lens, filter: WarpFilter = "linear", border: Border | Array = "constant", *, size: Size | None = None
) -> Code:
    """What a camera with no distortion would have seen, at the image's size or at `size`, which may also come first.

    Examples:
        >>> lens = gi.Lens([[100, 0, 0], [0, 100, 0], [0, 0, 1]], [0.1])
        >>> gi.undistort(lens)(photo).shape
        (48, 64, 3)
    """
    return _warping(
        code("views::undistort({}{}, {})", _canvas(size), lens_of(lens), _sampling(filter, border)), filter, border
    )


@step
def pyramid_down() -> Code:
    """Blurs and halves, as `cv2.pyrDown`.

    Examples:
        >>> gi.pyramid_down()(photo).shape
        (24, 32, 3)
    """
    return literal("views::pyramid_down()")


@step
def pyramid_up(size: Size = (0, 0)) -> Code:
    """Doubles and blurs, as `cv2.pyrUp`. Give a size only to return to a level with an odd side.

    Examples:
        >>> gi.pyramid_up()(photo).shape
        (96, 128, 3)
    """
    return code("views::pyramid_up({})", extent(size))
