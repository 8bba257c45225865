"""Calls that take whole images, and return what they find. None waits for a GPU.

A measure has the shape () for an HW image, (channels,) for one with channels, and (n, channels) for a batch or a list.
With a `mask`, only the pixels where that is not zero count. True counts as 1.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias, get_args

from ._arguments import DType, choice, images_of, neighbours_of, pixel_type
from ._call import Call
from ._chain import Chain
from ._frames import SITINGS, Siting
from ._images import Frame, Images, Layout, first_array
from ._libraries import Array, dtype_name, library_of
from ._numbers import (
    MAX_SIDE,
    integer,
    made,
    number,
    reals,
    require,
    whole,
)
from ._source import Code, code, literal, with_image
from ._tracing import untraced


class Extremes(NamedTuple):
    """The places have one more axis, of (x, y).

    Examples:
        >>> gi.min_max(np.uint8([[0, 100, 200]])).max_at.tolist()
        [2, 0]
    """

    min: Array
    max: Array
    min_at: Array
    max_at: Array


class Moments(NamedTuple):
    """Those of each channel.

    Examples:
        >>> standardize = gi.normalize(*gi.mean_deviation(np.float32([[1, 5]])))
        >>> standardize(np.float32([[1, 5]])).tolist()
        [[-1.0, 1.0]]
    """

    mean: Array
    deviation: Array


@dataclass(frozen=True, eq=False)
class Regions:
    """Label n has entry n − 1, and entries past the count are zero. A batch adds a first axis to each.

    Examples:
        >>> labels, regions = gi.label(np.uint8([[1, 1, 0, 1]]))
        >>> regions.areas[: regions.count].tolist()
        [2, 1]
    """

    count: Array
    """How many there are, even if that is more than the capacity."""
    boxes: Array
    """(capacity, 4), each (left, top, right, bottom)."""
    areas: Array
    centroids: Array
    """(capacity, 2), each (x, y)."""


def _measure(name: str, images: Images, layout: str, mask: Images | None, results: Code) -> tuple[Call, Array]:
    call = Call(name, images, layout)
    image = (
        "as_numbers(image)" if mask is None else code("as_numbers(image) | views::masked({})", images_of(mask, "mask"))
    )
    body = code("gpuimg::{}(image, {}, in.work()).check();\nin.give(batch_length(image) >= 0);", name, results)
    is_batch = call.run(code("{};", with_image(image, body)))
    (found,) = call.results
    return call, found.reshape(found.shape[1:]) if call.form.is_flat and not is_batch else found


def _dtype_of(images: Images) -> str:
    first = first_array(images, "images")
    library_of(first, "images")
    return dtype_name(first.dtype)


def _each_channel(result: str, number: str | None = None) -> Code:
    return literal(f"new_measures<{result}, {number or result}>(in, image)")


@untraced
def min_max(images: Images, *, mask: Images | None = None, layout: Layout = "hwc") -> Extremes:
    """Each channel's least and largest value, and the first place of each in row order.

    Examples:
        >>> gi.min_max(np.uint8([[0, 100, 200]])).max.item()
        200
    """
    value = "number_in<decltype(image)>"
    call, found = _measure("min_max", images, layout, mask, _each_channel(f"extremes<{value}>", value))
    places = call.library.viewed(found, "int32")
    found = call.library.viewed(found, "bool") if call.form.is_mask else found
    return Extremes(found[..., 0], found[..., 1], places[..., -4:-2], places[..., -2:])


@untraced
def sum(images: Images, *, mask: Images | None = None, layout: Layout = "hwc") -> Array:
    """Each channel's sum: an exact int64 for integers of up to 32 bits, and else a float64.

    Examples:
        >>> gi.sum(np.uint8([[0, 100, 200]])).item()
        300
    """
    return _measure("sum", images, layout, mask, _each_channel("sum_measure<number_in<decltype(image)>>::result"))[1]


@untraced
def mean_deviation(images: Images, *, mask: Images | None = None, layout: Layout = "hwc") -> Moments:
    """Each channel's mean and deviation, as `cv2.meanStdDev`.

    Examples:
        >>> gi.mean_deviation(np.float32([[1, 5]])).deviation.item()
        2.0
    """
    _, found = _measure("mean_deviation", images, layout, mask, _each_channel("moments", "double"))
    return Moments(found[..., 0], found[..., 1])


@untraced
def count_nonzero(images: Images, *, mask: Images | None = None, layout: Layout = "hwc") -> Array:
    """How many of each channel's values are not zero.

    Examples:
        >>> gi.count_nonzero(np.uint8([[0, 100, 200]])).item()
        2
    """
    return _measure("count_nonzero", images, layout, mask, _each_channel("int"))[1]


@untraced
def otsu_level(images: Images, *, mask: Images | None = None, layout: Layout = "hwc") -> Array:
    """The level that `cv2.THRESH_OTSU` finds for each channel, which `threshold` takes as it is.

    Examples:
        >>> gi.otsu_level(np.uint8([[9, 10, 200, 201]])).item()
        10
    """
    if (dtype := _dtype_of(images)) not in ("uint8", "uint16", "bool"):
        raise TypeError(
            f"images has dtype {dtype}, but otsu_level takes uint8 or uint16; take the level of "
            "stretch('uint16')(images), and threshold that"
        )
    return _measure("otsu_level", images, layout, mask, _each_channel("number_in<decltype(image)>"))[1]


@untraced
def histogram(
    images: Images,
    bins: int | None = None,
    range: Sequence[float] | None = None,
    *,
    mask: Images | None = None,
    layout: Layout = "hwc",
) -> Array:
    """How many values fall in each bin, along a last axis.

    Without `bins` and a `range` of (low, high), each value of uint8 or uint16 has one. For integers `high` lies
    outside the range, and for floats the last bin holds it.

    Examples:
        >>> gi.histogram(np.uint8([[0, 100, 200]]), 2, (0, 256)).tolist()
        [2, 1]
    """
    if bins is None and range is None:
        counts = literal("new_counts(in, image, each_level<number_in<decltype(image)>>::count())")
    elif bins is None or range is None:
        raise TypeError("histogram takes bins and range together")
    else:
        low, high = reals(2, range, "range", "(low, high)")
        require(-math.inf < low < high < math.inf, "range", (low, high), "finite, with low below high")
        even = made("bins", whole(bins, "bins", (1, MAX_SIDE)), low, high)
        counts = code("new_counts(in, image, {}), {}", even, even)
    return _measure("histogram", images, layout, mask, counts)[1]


def _destination(call: Call, out: Images | None, pixel: str, margin: int = 0) -> Code:
    if out is not None:
        return images_of(out, "out", is_written=True)
    return literal(f"new_images<{pixel}, {str(call.is_planar(None)).lower()}>(in, image, {margin})")


@untraced
def label(
    mask: Images,
    neighbours: int = 8,
    least_area: int = 1,
    *,
    capacity: int = 4096,
    layout: Layout = "hwc",
    out: Images | None = None,
) -> tuple[Array, Regions]:
    """Numbers the regions that are not zero from 1, as `scipy.ndimage.label`.

    Args:
        mask: One channel of any dtype.
        neighbours: 4 or 8.
        least_area: Smaller regions become 0.
        capacity: How many regions of each image are measured. It is fixed so that nothing waits for their count.
        layout: "chw" if the channel comes first.
        out: Where to write the labels, which are int32.

    Examples:
        >>> gi.label(np.uint8([[1, 1, 0, 1]]))[0].tolist()
        [[1, 1, 0, 2]]
    """
    call = Call("label", mask, layout, "mask")
    template = (
        "const auto labels = {};\n"
        "gpuimg::label(image, labels, new_region_table(in, image, {}), {}, {}, in.work()).check();"
    )
    given = integer(capacity, "capacity", (0, 2**30)), neighbours_of(neighbours), integer(least_area, "least_area")
    is_list = call.run(code(template, _destination(call, out, "int"), *given))
    call.results, regions = call.results[:-4], Regions(*call.results[-4:])
    return call.images(is_list) if out is None else out, regions


@untraced
def canny(
    images: Images, low: float, high: float, norm: str = "l1", *, layout: Layout = "hwc", out: Images | None = None
) -> Array:
    """`cv2.Canny` with an aperture of 3. The norm of the gradients is "l1" or "l2".

    Examples:
        >>> gi.canny(np.uint8([[0, 0, 50, 100, 100]] * 3), 100, 200)[1].tolist()
        [0, 0, 255, 0, 0]
    """
    call = Call("canny", images, layout)
    given = number(low, "low"), number(high, "high"), choice("gradient_norm", norm, "norm", ("l1", "l2"))
    edges = _destination(call, out, "std::uint8_t")
    is_list = call.run(code("gpuimg::canny(image, {}, {}, {}, {}, in.work()).check();", edges, *given))
    return call.images(is_list) if out is None else out


@untraced
def distance_transform(mask: Images, *, layout: Layout = "hwc", out: Images | None = None) -> Array:
    """The exact Euclidean distance to the nearest zero, as float32.

    Examples:
        >>> gi.distance_transform(np.uint8([[1, 1, 0, 1]])).tolist()
        [[2.0, 1.0, 0.0, 1.0]]
    """
    call = Call("distance_transform", mask, layout, "mask")
    is_list = call.run(
        code("gpuimg::distance_transform(image, {}, in.work()).check();", _destination(call, out, "float"))
    )
    return call.images(is_list) if out is None else out


@untraced
def integral(images: Images, dtype: DType = None, *, layout: Layout = "hwc", out: Images | None = None) -> Array:
    """`cv2.integral`, which is a pixel wider and taller.

    Bytes give int32, which is refused past 8.4 million pixels; other integers give int64, and floats float64.

    Examples:
        >>> gi.integral(np.uint8([[1, 2], [3, 4]])).tolist()
        [[0, 0, 0], [0, 1, 3], [0, 4, 10]]
    """
    call = Call("integral", images, layout)
    own = _dtype_of(images)
    usual = "float64" if "float" in own else "int32" if own in ("uint8", "int8", "bool") else "int64"
    sums = _destination(call, out, pixel_type(usual if dtype is None else dtype), 1)
    is_list = call.run(code("gpuimg::integral(as_numbers(image), {}, in.work()).check();", sums))
    return call.images(is_list) if out is None else out


MatchMethod: TypeAlias = Literal["sqdiff", "sqdiff_normed", "ccorr", "ccorr_normed", "ccoeff", "ccoeff_normed"]


@untraced
def match_template(
    images: Images,
    template: Images,
    method: MatchMethod = "ccoeff_normed",
    *,
    layout: Layout = "hwc",
    out: Images | None = None,
) -> Array:
    """`cv2.matchTemplate`: a score in float32 for each place at which a template of up to 256×256 fits.

    It takes an image or a batch, with one template or one for each image. A flat window has a "ccoeff_normed" of 0.

    Examples:
        >>> scores = gi.match_template(photo, photo[10:30, 20:50])
        >>> gi.min_max(scores).max_at.tolist()
        [20, 10]
    """
    call = Call("match_template", images, layout)
    scores = literal(f"new_images<float, {str(call.is_planar(None)).lower()}>(in, both)")
    statements = (
        "const auto pattern = as_numbers({});\n"
        "const auto both = matched_with(as_numbers(image), pattern);\n"
        "gpuimg::match_template(as_numbers(image), {}, pattern, {}, in.work()).check();"
    )
    destination = scores if out is None else images_of(out, "out", is_written=True)
    given = (
        images_of(template, "template"),
        destination,
        choice("match_method", method, "method", get_args(MatchMethod)),
    )
    call.run(code(statements, *given))
    return call.images(False) if out is None else out


@untraced
def copy_planes(frame: Frame, steps: Chain, out: Frame, siting: Siting) -> Frame:
    """Runs crops, resizes, flips, turns, affine warps and pads on a video frame's planes, with no trip through RGB.

    `siting` is "jpeg", "mpeg" or "top_left", and says where the chroma of both frames lies. Their depths may differ,
    as those of "p010" and "nv12" do.

    Examples:
        >>> source, mirrored = np.uint8([[1, 2], [3, 4], [5, 6]]), np.zeros((3, 2), np.uint8)
        >>> frames = [gi.yuv_view(data, "nv12", "bt709_full") for data in (source, mirrored)]
        >>> _ = gi.copy_planes(frames[0], gi.flip("x"), frames[1], "jpeg")
        >>> mirrored.tolist()
        [[2, 1], [4, 3], [5, 6]]
    """
    if not (isinstance(frame, Frame) and isinstance(steps, Chain) and isinstance(out, Frame)):
        raise TypeError("copy_planes takes a yuv_view, a chain and another yuv_view")
    given = images_of(out, "out", is_written=True), choice("chroma_siting", siting, "siting", SITINGS)
    template = "gpuimg::copy_planes({}, {}, {}, in.work()).check();"
    Call("copy_planes", frame, name="frame").run(code(template, steps._result, *given))
    return out
