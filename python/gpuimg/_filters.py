"""The steps that read the pixels round each pixel."""

import sys
from collections.abc import Sequence
from typing import Literal, TypeAlias, get_args

from ._arguments import (
    Border,
    DType,
    Size,
    axis_of,
    border_of,
    choice,
    finite_on_host,
    named,
    neighbours_of,
    on_host,
    pixel_type,
    result_type,
)
from ._chain import step
from ._libraries import Array, is_array
from ._meaning import counting, moving
from ._numbers import (
    MAX_NEIGHBOURHOOD,
    extent,
    made,
    number,
    odd_side,
    require,
    require_within,
    sides,
    whole,
)
from ._source import Code, argument, code, literal
from ._values import number_or_each

Shape: TypeAlias = Literal["rectangle", "cross", "ellipse"]

_LOWER_BOUNDS, _UPPER_BOUNDS = (32, 16, 10, 9, 7, 5, 3, 1), (3, 5, 7, 9, 15, 31, 63, MAX_NEIGHBOURHOOD)


def _within(view: Code, shortest: int, longest: int, is_rectangle: bool = True) -> Code:
    """A step whose neighbourhoods have such sides, with only the kernels that serve those.

    The bounds are rounded outwards, so that similar sides share one library.
    """
    least = next(bound for bound in _LOWER_BOUNDS if bound <= shortest)
    most = next(bound for bound in _UPPER_BOUNDS if bound >= longest)
    return code("within<{}>({})", f"{least}, {most}, {str(is_rectangle).lower()}", view)


@step
def gaussian_blur(size: Size = (0, 0), sigma: float | Array = 0, border: Border = "reflect_101") -> Code:
    """`cv2.GaussianBlur`. A sigma of 0 follows from the size, and a side of 0 from sigma, which may so stand alone.

    Examples:
        >>> gi.gaussian_blur((3, 3))(np.uint8([[0, 0, 8, 0, 0]])).tolist()
        [[0, 2, 4, 2, 0]]
        >>> gi.gaussian_blur(sigma=2.5)(photo).shape
        (48, 64, 3)
    """
    deviation = number_or_each(sigma, "sigma", "gaussian_blur({1, 1}, double(value))", (0, sys.float_info.max))
    own = sides(size, most=63 if is_array(sigma) else MAX_NEIGHBOURHOOD)
    has_sigma = not is_array(sigma) and sigma > 0
    require(all(side % 2 == 1 or (side == 0 and has_sigma) for side in own), "size", own, "odd, or 0 with a sigma")
    view = code("views::gaussian_blur({}, {}, {})", extent(size), deviation, border_of(border))
    if is_array(sigma) or 0 in own:
        return view
    # A narrow Gaussian drops the taps whose weights round to zero, so its sides may be shorter than the size. Up to 9
    # taps, one that is at most 2.7 sigmas out weighs over a 256th.
    keeps_all = max(own) <= 9 and (sigma == 0 or max(own) // 2 <= 2.7 * sigma)
    return _within(view, min(own) if keeps_all else 1, max(own))


@step
def box_blur(size: Size, border: Border = "reflect_101") -> Code:
    """The mean of a rectangle.

    Examples:
        >>> gi.box_blur((3, 1))(np.uint8([[0, 0, 9, 0, 0]])).tolist()
        [[0, 3, 3, 3, 0]]
    """
    own = sides(size, "size", 1, MAX_NEIGHBOURHOOD)
    return _within(code("views::box_blur({}, {})", extent(own), border_of(border)), min(own), max(own))


def _taps(given: Sequence[float], name: str) -> Code:
    weights = finite_on_host(given, name, "a row of numbers", 1)
    require_within(len(weights), f"the length of {name}", (1, 63))
    return code("taps(in, {})", argument(weights.tobytes()))


@step
def separable_filter(across: Sequence[float], down: Sequence[float], border: Border = "reflect_101") -> Code:
    """`cv2.sepFilter2D`. The taps are neither mirrored nor normalised.

    Examples:
        >>> gi.separable_filter([2, 0, 1], [1])(np.uint8([[0, 0, 9, 0, 0]])).tolist()
        [[0, 9, 0, 18, 0]]
    """
    given = _taps(across, "across"), _taps(down, "down"), border_of(border)
    return counting(
        _within(
            code("views::separable_filter({}, {}, {})", *given),
            min(len(across), len(down)),
            max(len(across), len(down)),
        )
    )


@step
def filter_2d(taps: Array, border: Border = "reflect_101", *, dtype: DType = None) -> Code:
    """`cv2.filter2D`, up to 15×15.

    Examples:
        >>> gi.filter_2d([[1, 0, -1]], dtype="int16")(np.uint8([[0, 0, 9, 0, 0]])).tolist()
        [[0, -9, 0, 9, 0]]
    """
    rows = finite_on_host(taps, "taps", "rows of numbers", 2)
    size = extent(rows.shape[::-1], "the size of taps", 1, 15)
    grid = code("filter_grid(numbers(in, {}).data(), {})", argument(rows.tobytes()), size)
    view = code("views::filter_2d<{}>({}, {})", result_type(dtype), grid, border_of(border))
    return counting(_within(view, min(rows.shape), max(rows.shape)))


@step
def median_blur(side: int, no_data: float | None = None) -> Code:
    """`cv2.medianBlur`. Values that equal `no_data` are left out, which fills gaps.

    Examples:
        >>> gi.median_blur(3)(np.uint8([[0, 0, 9, 0, 0]])).tolist()
        [[0, 0, 0, 0, 0]]
    """
    own = odd_side(side, "side", 1, 63)
    gap = "" if no_data is None else code(", no_data{{in_numbers_of(image, {})}}", number(no_data, "no_data", None))
    return moving(_within(code("views::median_blur({}{})", made("int", own), gap), own, own))


@step
def bilateral_blur(diameter: int, sigma_colour: float, sigma_space: float, border: Border = "reflect_101") -> Code:
    """`cv2.bilateralFilter`, within 1.

    Examples:
        >>> gi.bilateral_blur(3, 10, 2)(np.uint8([[0, 0, 200, 200]])).tolist()
        [[0, 0, 200, 200]]
    """
    own = whole(diameter, "diameter", (0, 31))
    sigmas = number(sigma_colour, "sigma_colour", (0, 1e15)), number(sigma_space, "sigma_space", (0, 1e15))
    view = code("views::bilateral_blur({}, {}, {}, {})", made("int", own), *sigmas, border_of(border))
    return view if own == 0 else _within(view, max(own | 1, 3), max(own | 1, 3))


@step
def unsharp_mask(sigma: float, amount: float = 1, threshold: float = 0) -> Code:
    """Adds `amount` times the difference from a blur, where that is at least `threshold`.

    Examples:
        >>> gi.unsharp_mask(1.5, amount=0.8)(photo).shape
        (48, 64, 3)
    """
    given = number(sigma, "sigma", (0.001, 500)), number(amount, "amount"), number(threshold, "threshold")
    # Its Gaussian reaches at most four sigmas either way.
    return _within(code("views::unsharp_mask({}, {}, {})", *given), 1, int(8 * float(sigma)) + 3)


def _morphology(name: str, size: Size, shape: str, footprint: Array | None) -> Code:
    if footprint is not None:
        require(tuple(size) == (3, 3) and shape == "rectangle", "footprint", footprint, "given with no size or shape")
        rows = on_host(footprint, "footprint", "rows of numbers", 2)
        require(bool(rows.any()), "footprint", footprint, "other than all zeros")
        given = argument(rows.tobytes()), extent(rows.shape[::-1], "the size of footprint", 1, 31)
        view = code("views::{}(footprint(numbers(in, {}).data(), {}))", name, *given)
        return moving(_within(view, min(rows.shape) | 1, max(rows.shape) | 1))
    outline = choice("shape", shape, "shape", get_args(Shape))
    own = sides(size, "size", 1, MAX_NEIGHBOURHOOD)
    return moving(
        _within(code("views::{}({}, {})", name, extent(own), outline), min(own), max(own), shape == "rectangle")
    )


@step
def erode(size: Size = (3, 3), shape: Shape = "rectangle", *, footprint: Array | None = None) -> Code:
    """The least value under a "rectangle", a "cross" or an "ellipse", as `cv2.erode`.

    Here and in the other steps of morphology, a `footprint` of up to 31×31 may stand for the size and the shape.

    Examples:
        >>> gi.erode()(np.uint8([[0, 9, 9, 9, 0]])).tolist()
        [[0, 0, 9, 0, 0]]
    """
    return _morphology("erode", size, shape, footprint)


@step
def dilate(size: Size = (3, 3), shape: Shape = "rectangle", *, footprint: Array | None = None) -> Code:
    """The largest value under a shape, as `cv2.dilate`.

    Examples:
        >>> gi.dilate()(np.uint8([[0, 0, 9, 0, 0]])).tolist()
        [[0, 9, 9, 9, 0]]
    """
    return _morphology("dilate", size, shape, footprint)


@step
def opening(size: Size = (3, 3), shape: Shape = "rectangle", *, footprint: Array | None = None) -> Code:
    """Erodes and then dilates, which removes bright specks.

    Examples:
        >>> gi.opening()(np.uint8([[0, 9, 0, 9, 9, 9]])).tolist()
        [[0, 0, 0, 9, 9, 9]]
    """
    return _morphology("opening", size, shape, footprint)


@step
def closing(size: Size = (3, 3), shape: Shape = "rectangle", *, footprint: Array | None = None) -> Code:
    """Dilates and then erodes, which fills dark holes.

    Examples:
        >>> gi.closing()(np.uint8([[9, 0, 9, 0, 0, 0]])).tolist()
        [[9, 9, 9, 0, 0, 0]]
    """
    return _morphology("closing", size, shape, footprint)


@step
def morphological_gradient(size: Size = (3, 3), shape: Shape = "rectangle", *, footprint: Array | None = None) -> Code:
    """The dilation less the erosion.

    Examples:
        >>> gi.morphological_gradient()(np.uint8([[0, 0, 9, 9]])).tolist()
        [[0, 9, 9, 0]]
    """
    return _morphology("morphological_gradient", size, shape, footprint)


@step
def top_hat(size: Size = (3, 3), shape: Shape = "rectangle", *, footprint: Array | None = None) -> Code:
    """The image less its opening.

    Examples:
        >>> gi.top_hat()(np.uint8([[5, 5, 9, 5, 5]])).tolist()
        [[0, 0, 4, 0, 0]]
    """
    return _morphology("top_hat", size, shape, footprint)


@step
def black_hat(size: Size = (3, 3), shape: Shape = "rectangle", *, footprint: Array | None = None) -> Code:
    """The closing less the image.

    Examples:
        >>> gi.black_hat()(np.uint8([[5, 5, 1, 5, 5]])).tolist()
        [[0, 0, 4, 0, 0]]
    """
    return _morphology("black_hat", size, shape, footprint)


@step
def boundary(neighbours: int = 8) -> Code:
    """255 where a pixel is not zero and touches one that is, among its 4 or 8 neighbours.

    Examples:
        >>> square = np.pad(np.ones((3, 3), np.uint8), 1)
        >>> gi.boundary()(square)[2].tolist()
        [0, 255, 0, 255, 0]
    """
    return code("views::boundary({})", neighbours_of(neighbours))


def _derivative(name: str, arguments: Code, side: int, border: Border, dtype: DType) -> Code:
    # With a side of 7, the derivative of bytes overflows int16.
    result = "wide_slope<decltype(image)>" if dtype is None and side == 7 else result_type(dtype)
    view = code("views::{}<{}>({}, {})", name, result, arguments, border_of(border))
    return counting(_within(view, max(side, 3), max(side, 3)))


def _direction(axis: str) -> Code:
    return axis_of(named(axis, "axis", ("x", "y")))


@step
def sobel(axis: Literal["x", "y"], side: int = 3, border: Border = "reflect_101", *, dtype: DType = None) -> Code:
    """`cv2.Sobel` along "x" or "y". Bytes give int16, or int32 with a side of 7. Other dtypes give floats.

    Examples:
        >>> gi.sobel("x")(np.uint8([[0, 10, 20]])).tolist()
        [[0, 80, 0]]
    """
    own = odd_side(side, "side", 1, 7)
    return _derivative("sobel", code("{}, {}", _direction(axis), made("int", own)), own, border, dtype)


@step
def scharr(axis: Literal["x", "y"], border: Border = "reflect_101", *, dtype: DType = None) -> Code:
    """`cv2.Scharr` along "x" or "y".

    Examples:
        >>> gi.scharr("x")(np.uint8([[0, 10, 20]])).tolist()
        [[0, 320, 0]]
    """
    return _derivative("scharr", _direction(axis), 3, border, dtype)


@step
def laplacian(side: int = 1, border: Border = "reflect_101", *, dtype: DType = None) -> Code:
    """`cv2.Laplacian`.

    Examples:
        >>> gi.laplacian()(np.uint8([[0, 0, 9, 0, 0]])).tolist()
        [[0, 9, -18, 9, 0]]
    """
    own = odd_side(side, "side", 1, 7)
    return _derivative("laplacian", made("int", own), own, border, dtype)


@step
def gradients(border: Border = "reflect_101", *, dtype: DType = None) -> Code:
    """Both 3×3 Sobel derivatives of a grey image, as two channels.

    Examples:
        >>> gi.gradients()(np.uint8([[0, 10, 20]])).tolist()
        [[[0, 0], [80, 0], [0, 0]]]
    """
    result = "void" if dtype is None else pixel_type(dtype, 2)
    return counting(code("views::gradients<{}>({})", result, border_of(border)))


@step
def gradient_magnitude() -> Code:
    """The length of each vector of two channels.

    Examples:
        >>> gi.gradient_magnitude()(np.float32([[[3, 4]]])).tolist()
        [[5.0]]
    """
    return literal("views::gradient_magnitude()")


@step
def gradient_angle() -> Code:
    """Its direction, in degrees from 0 up to 360.

    Examples:
        >>> round(gi.gradient_angle()(np.float32([[[0, 4]]])).item())
        90
    """
    return literal("views::gradient_angle()")


@step
def adaptive_threshold(side: int, offset: float, weights: Literal["mean", "gaussian"] = "mean") -> Code:
    """`cv2.adaptiveThreshold`, with "mean" or "gaussian" weights.

    Examples:
        >>> gi.adaptive_threshold(3, 1)(np.uint8([[0, 0, 9, 0, 0]])).tolist()
        [[255, 0, 255, 0, 255]]
    """
    own = odd_side(side, "side", 3, MAX_NEIGHBOURHOOD)
    given = made("int", own), number(offset, "offset"), named(weights, "weights", ("mean", "gaussian"))
    return _within(code("views::adaptive_threshold({}, {}, weights::{})", *given), own if weights == "mean" else 1, own)
