"""The outlines of a mask's regions, and what follows from them. Only `Contours.to_list` waits for a GPU."""

import itertools
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ._arguments import Size
from ._call import Call
from ._images import Images, Layout
from ._libraries import Array, library_of
from ._numbers import extent, integer, made, number
from ._source import Code, Late, argument, code
from ._tracing import untraced
from ._values import converted


@dataclass(frozen=True, eq=False)
class Contours:
    """Closed outlines, in arrays of int32 with a fixed capacity. A batch or a list adds a first axis to each.

    Where there is no room for all, the first contours that fit whole are there, and the others are empty.

    Examples:
        >>> found = gi.contours(np.uint8([[1, 1, 0, 1]]))
        >>> found.count.item(), found.starts[:3].tolist()
        (2, [0, 2, 3])
    """

    count: Array
    """How many there are, even if that is more than the capacity."""
    point_count: Array
    """The same for their points."""
    starts: Array
    """Contour i is `points[starts[i] : starts[i + 1]]`."""
    points: Array
    """(point_capacity, 2), each (x, y). Those past the last contour are not set."""
    parents: Array
    """For each, the number of the contour round it, or −1."""

    def to_list(self) -> list[Any]:
        """Waits, and gives NumPy's array of (n, 2) for each contour. A batch gives such a list for each image.

        Raises:
            ValueError: There was no room for all. It says what capacities they need.

        Examples:
            >>> [own.tolist() for own in gi.contours(np.uint8([[1, 1, 0, 1]])).to_list()]
            [[[0, 0], [1, 0]], [[3, 0]]]
        """
        fetch = library_of(self.points, "points").fetched
        counts, totals = fetch(self.count).reshape(-1), fetch(self.point_count).reshape(-1)
        most, most_points = int(counts.max(initial=0)), int(totals.max(initial=0))
        if most > self.parents.shape[-1] or most_points > self.points.shape[-2]:
            raise ValueError(
                f"the contours did not all fit; give contours a capacity of {most} and a point_capacity of at least "
                f"{most_points}"
            )
        starts = fetch(self.starts[..., : most + 1]).reshape(len(counts), most + 1)
        points = np.array(fetch(self.points[..., :most_points, :])).reshape(len(counts), most_points, 2)
        lists = [
            [own[first:end] for first, end in itertools.pairwise(ends[: count + 1].tolist())]
            for own, ends, count in zip(points, starts, counts, strict=True)
        ]
        return lists if self.count.ndim else lists[0]


class ContourMeasures(NamedTuple):
    """An entry of float64 for each contour. Those past the count are zero.

    Examples:
        >>> gi.measure_contours(gi.contours(np.ones((3, 5), bool))).centroids[0].tolist()
        [2.0, 1.0]
    """

    areas: Array
    lengths: Array
    centroids: Array
    moments: Array
    """m00, m10, m01, m20, m11, m02, m30, m21, m12 and m03, as `cv2.moments` has them."""


def table_of(found: Contours) -> Code:
    """Declares the C++ `table`."""
    if not isinstance(found, Contours):
        raise TypeError(f"contours is a {type(found).__name__}; it must be what gpuimg.contours returns")
    arrays = found.count, found.point_count, found.starts, found.points, found.parents
    batch, capacity = tuple(found.count.shape[:1]), found.parents.shape[-1]
    shapes = batch, batch, (*batch, capacity + 1), (*batch, *found.points.shape[-2:-1], 2), (*batch, capacity)
    if tuple(tuple(own.shape) for own in arrays) != shapes or found.points.ndim < 2:
        raise ValueError(
            f"the arrays of contours have the shapes {[tuple(own.shape) for own in arrays]}, which do not agree"
        )

    def given(array: Array) -> Code:
        return argument(Late(lambda call: ("{}", call.export(converted(array, "contours", "int32"), "contours"))))

    return code("const given_contours table(in, {{{}, {}, {}, {}, {}}});\n", *map(given, arrays))


def _from_contours(name: str, found: Contours, arguments: Code | str) -> list[Array]:
    statements = code("{}gpuimg::{}<space>(table, {}, in.work()).check();", table_of(found), name, arguments)
    call = Call(name, found.count.reshape(1, -1), name="contours")
    call.run(statements)
    return call.results


@untraced
def contours(
    mask: Images,
    only_corners: bool = False,
    *,
    capacity: int | None = None,
    point_capacity: int | None = None,
    layout: Layout = "hwc",
) -> Contours:
    """The borders of the regions that are not zero and of their holes, with the points of `cv2.findContours`.

    They are ordered by where they start, in row order.

    Args:
        mask: One channel of any dtype.
        only_corners: Keeps only the points at which a contour turns, as `CHAIN_APPROX_SIMPLE`.
        capacity: How many contours each image has room for. By default 16,384, or one for 64 pixels if that is more.
        point_capacity: The same for their points. By default 262,144, or one for 4 pixels.
        layout: "chw" if the channel comes first.

    Examples:
        >>> gi.contours(np.ones((3, 5), bool), only_corners=True).to_list()[0].tolist()
        [[0, 0], [0, 2], [4, 2], [4, 0]]
    """
    call = Call("contours", mask, layout, "mask")
    capacities = [
        made("int", -1) if own is None else integer(own, name, (0, 2**30))
        for name, own in (("capacity", capacity), ("point_capacity", point_capacity))
    ]
    template = "gpuimg::contours(image, contours_for(in, image, {}, {}), {}, in.work()).check();"
    call.run(code(template, *capacities, made("contour_points", bool(only_corners))))
    return Contours(*call.results)


@untraced
def simplify(found: Contours, epsilon: float, *, relative: bool = False) -> Contours:
    """Each contour with only the points that keep it within about `epsilon`, as `cv2.approxPolyDP` of a closed curve.

    `epsilon` is in pixels or, if it is `relative`, a share of each contour's own length.

    Examples:
        >>> gi.simplify(gi.contours(np.tri(9, dtype=bool)), 1).to_list()[0].tolist()
        [[0, 0], [0, 8], [8, 8]]
    """
    given = number(epsilon, "epsilon", (0, 1e30))
    template = "table.new_like(in), share_of_length{{{}}}" if relative else "table.new_like(in), {}"
    return Contours(*_from_contours("simplify", found, code(template, given)))


@untraced
def convex_hulls(found: Contours) -> Contours:
    """The corners of each contour's convex hull: clockwise on screen, from the first in row order.

    Examples:
        >>> gi.convex_hulls(gi.contours(np.uint8([[1, 0], [1, 0], [1, 1]]))).to_list()[0].tolist()
        [[0, 0], [1, 2], [0, 2]]
    """
    return Contours(*_from_contours("convex_hulls", found, "table.new_like(in)"))


@untraced
def min_area_boxes(found: Contours) -> Array:
    """The least rectangle round each contour, as `cv2.minAreaRect`: (x, y, width, height, degrees) in float32.

    The width runs along the angle, which is from −90 up to 0 and counts clockwise. Rows past the count are zero.

    Examples:
        >>> gi.min_area_boxes(gi.contours(np.ones((3, 5), bool)))[0].tolist()
        [2.0, 1.0, 2.0, 4.0, -90.0]
    """
    return _from_contours("min_area_boxes", found, "table.new_entries<turned_box, float>(in)")[0]


@untraced
def measure_contours(found: Contours) -> ContourMeasures:
    """Each contour's `cv2.contourArea`, `cv2.arcLength` and `cv2.moments`.

    Examples:
        >>> gi.measure_contours(gi.contours(np.ones((3, 5), bool))).areas[0].item()
        8.0
    """
    (own,) = _from_contours("measure_contours", found, "table.new_entries<contour_measures, double>(in)")
    return ContourMeasures(own[..., 0], own[..., 1], own[..., 2:4], own[..., 4:])


@untraced
def rectifying_homographies(found: Contours, size: Size) -> Array:
    """For each contour of four points, the 3×3 matrix by which `warp` makes it fill an image of `size`.

    The point with the least x + y becomes the top left. Any other contour gets NaN.

    Examples:
        >>> page = gi.contours(np.ones((3, 5), bool), only_corners=True)
        >>> gi.rectifying_homographies(page, (9, 9))[0].diagonal().tolist()
        [2.0, 4.0, 1.0]
    """
    given = code("{}, table.new_entries<homography, double>(in)", extent(size, least=2))
    (own,) = _from_contours("rectifying_homographies", found, given)
    return own.reshape(*own.shape[:-1], 3, 3)
