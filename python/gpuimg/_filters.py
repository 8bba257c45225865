"""The steps that read the pixels round each pixel."""

from collections.abc import Sequence

from ._arguments import (
    Border,
    DType,
    Size,
    axis_of,
    border_of,
    choice,
    extent,
    integer,
    named,
    neighbours_of,
    number,
    on_host,
    pixel_type,
    result_type,
    whole,
)
from ._chain import step
from ._libraries import Array
from ._meaning import counting, moving
from ._source import Code, code
from ._values import number_or_each


@step
def gaussian_blur(size: Size, sigma: float | Array = 0, border: Border = "reflect_101") -> Code:
    """`cv2.GaussianBlur`. A sigma of 0 follows from the size, and a side of 0 from sigma."""
    deviation = number_or_each(sigma, "sigma", "gaussian_blur({1, 1}, double(value))")
    return code("views::gaussian_blur({}, {}, {})", extent(size), deviation, border_of(border))


@step
def box_blur(size: Size, border: Border = "reflect_101") -> Code:
    """The mean of a rectangle."""
    return code("views::box_blur({}, {})", extent(size), border_of(border))


def _taps(given: Sequence[float], name: str) -> Code:
    return Code("taps(in, $)", (on_host(given, name, "a row of numbers", 1).tobytes(),))


@step
def separable_filter(across: Sequence[float], down: Sequence[float], border: Border = "reflect_101") -> Code:
    """`cv2.sepFilter2D`. The taps are neither mirrored nor normalised."""
    given = _taps(across, "across"), _taps(down, "down"), border_of(border)
    return counting(code("views::separable_filter({}, {}, {})", *given))


@step
def filter_2d(taps: Array, border: Border = "reflect_101", *, dtype: DType = None) -> Code:
    """`cv2.filter2D`, up to 15×15."""
    rows = on_host(taps, "taps", "rows of numbers", 2)
    grid = code("filter_grid({}, {})", Code("numbers(in, $).data()", (rows.tobytes(),)), extent(rows.shape[::-1]))
    return counting(code("views::filter_2d<{}>({}, {})", result_type(dtype), grid, border_of(border)))


@step
def median_blur(side: int, no_data: float | None = None) -> Code:
    """`cv2.medianBlur`. Values that equal `no_data` are left out, which fills gaps."""
    if no_data is None:
        return moving(code("views::median_blur({})", integer(side, "side")))
    gap = number(no_data, "no_data")
    return moving(code("views::median_blur({}, no_data{{in_numbers_of(@, {})}})", integer(side, "side"), gap))


@step
def bilateral_blur(diameter: int, sigma_colour: float, sigma_space: float, border: Border = "reflect_101") -> Code:
    """`cv2.bilateralFilter`, within 1."""
    sigmas = number(sigma_colour, "sigma_colour"), number(sigma_space, "sigma_space")
    return code("views::bilateral_blur({}, {}, {}, {})", integer(diameter, "diameter"), *sigmas, border_of(border))


@step
def unsharp_mask(sigma: float, amount: float = 1, threshold: float = 0) -> Code:
    """Adds `amount` times the difference from a blur, where that is at least `threshold`."""
    given = number(sigma, "sigma"), number(amount, "amount"), number(threshold, "threshold")
    return code("views::unsharp_mask({}, {}, {})", *given)


def _morphology(name: str, size: Size, shape: str) -> Code:
    outline = choice("shape", shape, "shape", ("rectangle", "cross", "ellipse"))
    return moving(code("views::{}({}, {})", name, extent(size), outline))


@step
def erode(size: Size = (3, 3), shape: str = "rectangle") -> Code:
    """The least value under a "rectangle", a "cross" or an "ellipse", as `cv2.erode`."""
    return _morphology("erode", size, shape)


@step
def dilate(size: Size = (3, 3), shape: str = "rectangle") -> Code:
    """The largest value under a shape, as `cv2.dilate`."""
    return _morphology("dilate", size, shape)


@step
def opening(size: Size = (3, 3), shape: str = "rectangle") -> Code:
    """Erodes and then dilates, which removes bright specks."""
    return _morphology("opening", size, shape)


@step
def closing(size: Size = (3, 3), shape: str = "rectangle") -> Code:
    """Dilates and then erodes, which fills dark holes."""
    return _morphology("closing", size, shape)


@step
def morphological_gradient(size: Size = (3, 3), shape: str = "rectangle") -> Code:
    """The dilation less the erosion."""
    return _morphology("morphological_gradient", size, shape)


@step
def top_hat(size: Size = (3, 3), shape: str = "rectangle") -> Code:
    """The image less its opening."""
    return _morphology("top_hat", size, shape)


@step
def black_hat(size: Size = (3, 3), shape: str = "rectangle") -> Code:
    """The closing less the image."""
    return _morphology("black_hat", size, shape)


@step
def boundary(neighbours: int = 8) -> Code:
    """255 where a pixel is not zero and touches one that is, among its 4 or 8 neighbours."""
    return code("views::boundary({})", neighbours_of(neighbours))


def _slope_type(dtype: DType, side: int) -> str:
    """With a side of 7, the derivative of bytes overflows int16."""
    return "wide_slope<decltype(@)>" if dtype is None and whole(side, "side") == 7 else result_type(dtype)


@step
def sobel(axis: str, side: int = 3, border: Border = "reflect_101", *, dtype: DType = None) -> Code:
    """`cv2.Sobel` along "x" or "y". Bytes give int16, or int32 with a side of 7. Other dtypes give floats."""
    given = axis_of(axis), integer(side, "side"), border_of(border)
    return counting(code("views::sobel<{}>({}, {}, {})", _slope_type(dtype, side), *given))


@step
def scharr(axis: str, border: Border = "reflect_101", *, dtype: DType = None) -> Code:
    """`cv2.Scharr` along "x" or "y"."""
    return counting(code("views::scharr<{}>({}, {})", result_type(dtype), axis_of(axis), border_of(border)))


@step
def laplacian(side: int = 1, border: Border = "reflect_101", *, dtype: DType = None) -> Code:
    """`cv2.Laplacian`."""
    given = integer(side, "side"), border_of(border)
    return counting(code("views::laplacian<{}>({}, {})", _slope_type(dtype, side), *given))


@step
def gradients(border: Border = "reflect_101", *, dtype: DType = None) -> Code:
    """Both 3×3 Sobel derivatives of a grey image, as two channels."""
    result = "void" if dtype is None else pixel_type(dtype, 2)
    return counting(code("views::gradients<{}>({})", result, border_of(border)))


@step
def gradient_magnitude() -> Code:
    """The length of each vector of two channels."""
    return Code("views::gradient_magnitude()")


@step
def gradient_angle() -> Code:
    """Its direction, in degrees from 0 up to 360."""
    return Code("views::gradient_angle()")


@step
def adaptive_threshold(side: int, offset: float, weights: str = "mean") -> Code:
    """`cv2.adaptiveThreshold`, with "mean" or "gaussian" weights."""
    given = integer(side, "side"), number(offset, "offset"), named(weights, "weights", ("mean", "gaussian"))
    return code("views::adaptive_threshold({}, {}, weights::{})", *given)
