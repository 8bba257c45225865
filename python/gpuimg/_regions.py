"""Choosing among a mask's regions, and measuring labelled ones. None waits for a GPU."""

from typing import NamedTuple

from ._arguments import images_of, neighbours_of
from ._call import Call
from ._images import Images, Layout, form_of
from ._libraries import Array
from ._numbers import integer
from ._source import code, literal
from ._tracing import untraced


class RegionShapes(NamedTuple):
    """Label n has entry n − 1, in float64. A batch adds a first axis to each.

    Examples:
        >>> gi.region_shapes(np.int32([[1, 1, 1]])).covariances[0].round(2).tolist()
        [0.67, 0.0, 0.0]
    """

    areas: Array
    centroids: Array
    """Each (x, y)."""
    covariances: Array
    """The central second moments over the area: xx, xy and yy."""
    degrees: Array
    """Of the longest axis, counter-clockwise on screen from the x axis: over −90, and up to 90."""


class RegionValues(NamedTuple):
    """Label n has entry n − 1, in float64. A batch adds a first axis to each, and channels a last.

    Examples:
        >>> gi.region_values(np.int32([[1, 1, 2]]), np.uint8([[3, 4, 9]])).max[:2].tolist()
        [4.0, 9.0]
    """

    mean: Array
    min: Array
    max: Array


def _picked(name: str, mask: Images, neighbours: int, layout: str, out: Images | None) -> Array:
    call = Call(name, mask, layout, "mask")
    destination = (
        literal(f"new_images<std::uint8_t, {str(call.is_planar(None)).lower()}>(in, image)")
        if out is None
        else images_of(out, "out", is_written=True)
    )
    is_list = call.run(
        code("gpuimg::{}(image, {}, {}, in.work()).check();", name, destination, neighbours_of(neighbours))
    )
    return call.images(is_list) if out is None else out


@untraced
def fill_holes(mask: Images, neighbours: int = 4, *, layout: Layout = "hwc", out: Images | None = None) -> Array:
    """255 where the mask is not zero or has a hole, as `scipy.ndimage.binary_fill_holes`. Zeros have 4 or 8 neighbours.

    Examples:
        >>> gi.fill_holes(np.uint8([[1, 1, 1, 0], [1, 0, 1, 0], [1, 1, 1, 0]]))[1].tolist()
        [255, 255, 255, 0]
    """
    return _picked("fill_holes", mask, neighbours, layout, out)


@untraced
def largest_region(mask: Images, neighbours: int = 8, *, layout: Layout = "hwc", out: Images | None = None) -> Array:
    """255 on the region that has the most pixels, or on the first such, and else 0.

    Examples:
        >>> gi.largest_region(np.uint8([[1, 0, 1, 1]])).tolist()
        [[0, 0, 255, 255]]
    """
    return _picked("largest_region", mask, neighbours, layout, out)


@untraced
def region_shapes(labels: Images, *, capacity: int = 4096, layout: Layout = "hwc") -> RegionShapes:
    """The area, centroid, second moments and orientation of each label from 1 to `capacity`.

    Examples:
        >>> gi.region_shapes(np.eye(5, dtype=np.int32)).degrees[0].item()
        -45.0
    """
    call, count = Call("region_shapes", labels, layout, "labels"), integer(capacity, "capacity", (0, 2**30))
    entries = code("new_region_entries<region_shape>(in, image, {})", count)
    call.run(code("gpuimg::region_shapes(as_numbers(image), {}, {}, in.work()).check();", entries, count))
    (own,) = call.results
    return RegionShapes(own[..., 0], own[..., 1:3], own[..., 3:6], own[..., 6])


@untraced
def region_values(labels: Images, images: Images, *, capacity: int = 4096, layout: Layout = "hwc") -> RegionValues:
    """What `images` hold at each label from 1 to `capacity`. NaN is left out, and a label with no value gets zeros.

    Examples:
        >>> gi.region_values(np.int32([[1, 1, 2]]), np.uint8([[3, 4, 9]])).mean[:3].tolist()
        [3.5, 9.0, 0.0]
    """
    call, count = Call("region_values", labels, layout, "labels"), integer(capacity, "capacity", (0, 2**30))
    template = (
        "const auto values = as_numbers({});\n"
        "using entry = per_channel<region_value, pixel_of<decltype(values)>>;\n"
        "const auto both = as_numbers(image) | combined_with(values, pair_up<region_names>{{}});\n"
        "entry* const entries = new_region_entries<entry>(in, both, {});\n"
        "gpuimg::region_values(as_numbers(image), values, entries, {}, in.work()).check();"
    )
    call.run(code(template, images_of(images, "images"), count, count))
    (own,) = call.results
    is_flat = form_of(images, "images", call.channels_first, False).is_flat
    return RegionValues(*[own[..., field] if is_flat else own[..., field::3] for field in range(3)])
