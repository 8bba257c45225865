"""Moving points and boxes, and the homography between quadrilaterals. They run on the device that holds the array."""

import math

from ._call import Call
from ._lenses import Lens, lens_of
from ._libraries import Array, dtype_name, library_of
from ._source import Code, code
from ._tracing import untraced
from ._values import as_array, converted, items_of
from ._writing import write


def moved_items(title: str, given: Array, name: str, function: Code, lengths: tuple[int, ...] = (2,)) -> Array:
    """Each item along the last axis through a C++ `function`. float32 stays so, and any other dtype gives float64."""
    array = as_array(given, name)
    if array.ndim == 0 or array.shape[-1] not in lengths:
        wanted = " or ".join(f"(..., {length})" for length in lengths)
        raise ValueError(f"{name} has the shape {tuple(array.shape)}; it must be {wanted}")
    dtype = "float32" if dtype_name(array.dtype) == "float32" else "float64"
    row = converted(array, name, dtype).reshape(1, math.prod(array.shape[:-1]), array.shape[-1])
    steps = code("(image | views::transform({}))", function)
    return write(title, steps, row, "hwc", None, None, None).reshape(array.shape)


@untraced
def distorted(lens: Lens, points: Array) -> Array:
    """Where each (x, y) of the undistorted picture lies in the camera's own. What lies behind the camera gives NaN.

    Examples:
        >>> lens = gi.Lens([[100, 0, 0], [0, 100, 0], [0, 0, 1]], [0.1])
        >>> gi.distorted(lens, [100, 0]).round(6).tolist()
        [110.0, 0.0]
    """
    return moved_items("distorted", points, "points", code("through_lens<true>({})", lens_of(lens)))


@untraced
def undistorted(lens: Lens, points: Array) -> Array:
    """Where each (x, y) of the camera's picture lies in the undistorted one.

    It is `cv2.undistortPoints` run to convergence, and gives NaN where the lens's model shows nothing.

    Examples:
        >>> lens = gi.Lens([[100, 0, 0], [0, 100, 0], [0, 0, 1]], [0.1])
        >>> gi.undistorted(lens, [110, 0]).round(6).tolist()
        [100.0, 0.0]
    """
    return moved_items("undistorted", points, "points", code("through_lens<false>({})", lens_of(lens)))


@untraced
def homography_from_points(source: Array, destination: Array) -> Array:
    """The 3×3 matrix that takes four corners to four others, as `cv2.getPerspectiveTransform`.

    Either may be (4, 2) or (n, 4, 2). With an n the result is (n, 3, 3), which `warp` takes without a trip to the host.
    If three corners lie on a line, that matrix is all NaN.

    Examples:
        >>> corners = np.float64([(0, 0), (1, 0), (1, 1), (0, 1)])
        >>> gi.homography_from_points(corners, 2 * corners + 5)[0].tolist()
        [2.0, 0.0, 5.0]
    """
    arrays = as_array(source, "source"), as_array(destination, "destination")
    corners = items_of(arrays[0], "source", "float64", 4, 2), items_of(arrays[1], "destination", "float64", 4, 2)
    leading = arrays[0] if library_of(arrays[1], "destination").is_on_host(arrays[1]) else arrays[1]
    call = Call("homography_from_points", leading.reshape(math.prod(leading.shape[:-1]), 2), name="corners")
    call.run(code("write_homographies(in, {}, {});", *corners))
    return call.results[0] if max(array.ndim for array in arrays) == 3 else call.results[0][0]
