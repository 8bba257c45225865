"""Video frames and raw ones as sources."""

from collections.abc import Sequence
from typing import Literal, TypeAlias, get_args

from ._arguments import index_of, named
from ._images import Frame
from ._libraries import Array, dtype_name, library_of
from ._numbers import (
    as_doubles,
    reals,
    whole,
)

YuvLayout: TypeAlias = Literal["nv12", "nv21", "i420", "yv12", "nv16", "i422", "yuyv", "uyvy", "i444", "p010", "i010"]
YuvSpace: TypeAlias = Literal[
    "bt601_limited", "bt601_full", "bt709_limited", "bt709_full", "bt2020_limited", "bt2020_full"
]
Siting: TypeAlias = Literal["jpeg", "mpeg", "top_left"]
_LAYOUTS, _SPACES, SITINGS = get_args(YuvLayout), get_args(YuvSpace), get_args(Siting)


def _is_batch(array: Array, rank: int) -> bool:
    library_of(array, "data")
    if array.ndim not in (rank, rank + 1):
        raise ValueError(f"data has the shape {tuple(array.shape)}; it must have {rank} axes, or one more for a batch")
    if rank == 3 and array.shape[-1] != 2:
        raise ValueError(f"data has the shape {tuple(array.shape)}; in this layout it must be (height, width, 2)")
    if rank == 2 and array.ndim == 3 and array.shape[-1] <= 4:
        raise ValueError(
            f"data has the shape {tuple(array.shape)}, so it seems to be an image with channels. "
            + ("Give data[..., 0]" if array.shape[-1] == 1 else "A frame's samples are (rows, columns)")
            + "; an image that is already decoded needs no view"
        )
    return bool(array.ndim > rank)


def yuv_view(
    data: Array | Sequence[Array], layout: YuvLayout, space: YuvSpace, *, siting: Siting | None = None
) -> Frame:
    """A video frame, which is an RGB image to every step. It can also be written, and drawn on.

    Args:
        data: One array whose planes follow each other, such as (height · 3/2, width) for "nv12", or a tuple of the
            planes. "yuyv" and "uyvy" are (height, width, 2). A first axis more makes a batch.
        layout: "nv12", "nv21", "i420", "yv12", "nv16", "i422", "yuyv", "uyvy", "i444", "p010" or "i010".
        space: "bt601", "bt709" or "bt2020", and then "_limited" or "_full".
        siting: With "jpeg", "mpeg" or "top_left", chroma is interpolated as it is read.

    Examples:
        >>> frame = gi.yuv_view(np.uint8([[16, 235], [16, 235], [128, 128]]), "nv12", "bt709_limited")
        >>> gi.Chain()(frame)[0].tolist()
        [[0, 0, 0], [255, 255, 255]]
    """
    own = named(layout, "layout", _LAYOUTS)
    arrays = tuple(data) if isinstance(data, list | tuple) and data else (data,)
    settings = as_doubles(
        index_of(space, "space", _SPACES), 0 if siting is None else index_of(siting, "siting", SITINGS)
    )
    source = f"{'yuv_form' if siting is None else 'interpolated_form'}<const {own}>"
    return Frame(
        arrays, settings, source, f"yuv_form<{own}>", _is_batch(arrays[0], 3 if own in ("yuyv", "uyvy") else 2)
    )


def bayer_view(
    data: Array,
    pattern: str,
    *,
    format: str | None = None,
    demosaic: str = "bilinear",
    black: int = 0,
    white: int = 0,
    gains: Sequence[float] = (1, 1, 1),
) -> Frame:
    """A raw camera frame, which is an RGB image to every step.

    Args:
        data: (height, width), or rows of packed bytes. A first axis more makes a batch.
        pattern: The top left 2×2 samples: "rggb", "grbg", "gbrg" or "bggr". OpenCV's short names differ.
        format: "mipi10" or "mipi12" for packed rows. Otherwise "raw8" or "raw16" follows from the dtype.
        demosaic: "bilinear", as in OpenCV, or "malvar".
        black: The sample that becomes 0.
        white: The one that becomes full scale, if not the format's largest.
        gains: Of red, green and blue.

    Examples:
        >>> frame = gi.bayer_view(np.tile(np.uint8([[9, 5], [5, 1]]), (2, 2)), "rggb")
        >>> gi.Chain()(frame)[1, 1].tolist()
        [9, 5, 1]
    """
    is_batch = _is_batch(data, 2)
    usual = "raw16" if dtype_name(data.dtype) == "uint16" else "raw8"
    samples = named(format or usual, "format", ("raw8", "raw16", "mipi10", "mipi12"))
    method = named(demosaic, "demosaic", ("bilinear", "malvar"))
    settings = as_doubles(
        index_of(pattern, "pattern", ("rggb", "grbg", "gbrg", "bggr")),
        whole(black, "black"),
        whole(white, "white"),
        *reals(3, gains, "gains", "three numbers"),
    )
    return Frame((data,), settings, f"bayer_form<{samples}, demosaic::{method}>", None, is_batch)
