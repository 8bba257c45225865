"""How an array, a frame or a list of those is laid out, and the C++ that reads it."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, NoReturn, TypeAlias

from ._libraries import Array, dtype_name, find_library, library_of

NUMBERS = {
    **{f"{kind}{bits}": f"std::{kind}{bits}_t" for kind in ("uint", "int") for bits in (8, 16, 32, 64)},
    "float16": "__half",
    "bfloat16": "__nv_bfloat16",
    "float32": "float",
    "float64": "double",
}
MOST_CHANNELS = 16
_ANY_MEMORY = ("interleaved", "planar", "strided")
LISTS = (list, tuple)  # `list | tuple` would be built anew for each call.


@dataclass(frozen=True, eq=False)
class Frame:
    """A video frame or a raw one, or a batch of them, as `yuv_view` and `bayer_view` give it.

    Examples:
        >>> frame = gi.yuv_view(np.zeros((72, 64), np.uint8), "nv12", "bt709_limited")
        >>> gi.Chain()(photo, out=frame) is frame
        True
    """

    _arrays: tuple[Array, ...]
    _settings: bytes
    _source_form: str
    _destination_form: str | None
    _is_batch: bool

    def __deepcopy__(self, memo: object) -> "Frame":
        return self

    def __reduce__(self) -> NoReturn:
        # Its C++ would be stored, and a later release could not read it.
        raise TypeError("a frame is only a view and cannot be pickled; pickle its arrays")


Images: TypeAlias = Array | Frame | list[Array] | list[Frame]
Layout: TypeAlias = Literal["hwc", "chw"]


class LikeTheFirst(list[Array]):
    """Images that are taken to lie in memory as the first does."""


class Form(NamedTuple):
    reader: str
    """The C++ that gives the images as a view, a batch or a list, with `{}` for the number of their argument."""
    is_planar: bool
    """Whether a result that keeps the layout is."""
    channels: int
    is_flat: bool
    """Whether an image has no axis for its channels."""
    is_mask: bool = False
    """Whether its dtype is bool."""


def has_channels_first(layout: str, name: str) -> bool:
    if layout not in ("hwc", "chw"):
        raise ValueError(f"{name} is {layout!r}; it must be 'hwc' or 'chw'")
    return layout == "chw"


def number_of(dtype: object, name: str) -> str:
    """The C++ type. A mask of bool counts as bytes."""
    own = dtype_name(dtype) if getattr(dtype, "__hash__", None) else ""
    if own not in NUMBERS and own != "bool":
        raise TypeError(f"{name} is {own or dtype}; it must be bool or one of {', '.join(NUMBERS)}")
    return NUMBERS.get(own, NUMBERS["uint8"])


def first_array(images: Images, name: str) -> Array:
    if isinstance(images, LISTS):
        if not images:
            raise ValueError(f"{name} is an empty list")
        images = images[0]
    return images._arrays[0] if isinstance(images, Frame) else images


def channels_of(image: object, layout: str) -> int:
    """0 for what is no single image."""
    shape = getattr(image, "shape", ()) if find_library(image) else ()
    return 1 if len(shape) == 2 else int(shape[0 if layout == "chw" else 2]) if len(shape) == 3 else 0


def _fits(shape: tuple[int, ...], strides: tuple[int, ...], channels_first: bool) -> tuple[bool, bool]:
    """Whether an interleaved view fits an image, and whether a planar one does. This runs for each image of a list."""
    if len(shape) == 2:
        (height, width), (row, column), channels, channel = shape, strides, 1, 1
    elif channels_first:
        (*_, channels, height, width), (*_, channel, row, column) = shape, strides
    else:
        (*_, height, width, channels), (*_, row, column, channel) = shape, strides
    if 0 in shape:
        return True, channels > 1
    # An axis of one element may have any stride.
    is_interleaved = (channels == 1 or channel == 1) and (width == 1 or column == channels)
    is_planar = channels > 1 and channel >= 0 and (width == 1 or column == 1)
    return is_interleaved and (height == 1 or row >= width * channels), is_planar and (height == 1 or row >= width)


def _memories_of(fits: Iterable[tuple[bool, bool]], channels_first: bool) -> tuple[str, ...]:
    """The kinds of view that fit some images, the best first."""
    fitting = [memory for memory, *each in zip(("interleaved", "planar"), *fits, strict=True) if all(each)]
    return (*sorted(fitting, reverse=channels_first), "strided")


def _common_memories(images: Sequence[Array], name: str, channels_first: bool) -> tuple[str, ...]:
    """Those that fit every image of a list."""
    library, kind = library_of(images[0], name), type(images[0])
    odd_ones = [image for image in images if type(image) is not kind or not library.is_contiguous(image)]
    fits = {
        _fits(shape, own.strides(image), channels_first)
        for image in odd_ones
        if (own := find_library(image)) and 2 <= len(shape := image.shape) <= 3  # The C++ refuses any other.
    }
    if len(odd_ones) < len(images):
        has_planes = channels_first and images[0].ndim == 3 and images[0].shape[0] > 1
        fits.add((not has_planes, has_planes))
    return _memories_of(fits, channels_first)


def _advice_for(shape: tuple[int, ...], name: str, channels_first: bool, is_listed: bool) -> str:
    """For an array with too many channels."""
    if 1 <= shape[-1 if channels_first else -3] <= MOST_CHANNELS:
        return "If they come last, leave layout out" if channels_first else "If they come first, give layout='chw'"
    if len(shape) == 3 and not is_listed:
        return f"For a batch of grey images or masks, give {name}[{':, None' if channels_first else '..., None'}]"
    return f"Give at most {MOST_CHANNELS} at a time"


@functools.lru_cache(maxsize=4096)
def _array_form(
    dtype: object,
    shape: tuple[int, ...],
    strides: tuple[int, ...],
    name: str,
    channels_first: bool,
    is_written: bool,
    is_listed: bool,
    allowed_memories: tuple[str, ...],
) -> Form:
    number = number_of(dtype, f"the dtype of {name}")
    if not 2 <= len(shape) <= (3 if is_listed else 4):
        allowed = "HW or HWC" if is_listed else "HW, HWC or NHWC"
        raise ValueError(f"{name} has the shape {tuple(shape)}; it must be {allowed}, or CHW with layout='chw'")
    is_flat = len(shape) == 2
    channels = 1 if is_flat else shape[-3 if channels_first else -1]
    if not 1 <= channels <= MOST_CHANNELS:
        raise ValueError(
            f"{name} has the shape {tuple(shape)}, and so {channels} channels; it must have from 1 to {MOST_CHANNELS}. "
            + _advice_for(shape, name, channels_first, is_listed)
        )
    if len(shape) == 4 and shape[0] > 1 and strides[0] < 0:
        raise ValueError(f"{name} has its images in reverse order; give it as a list")
    fitting = _memories_of([_fits(shape, strides, channels_first)], channels_first)
    memory = next(memory for memory in fitting if memory in allowed_memories)
    if is_written and memory == "strided":
        raise ValueError(f"{name} is written, so the pixels of its rows must follow each other in memory")
    pixel = f"{'' if is_written else 'const '}pixel_for<{number}, {channels}>"
    is_mask = dtype_name(dtype) == "bool"
    form = f"array_form<{pixel}, memory::{memory}, {str(channels_first).lower()}{', true' * is_mask}>"
    reader = "list_of" if is_listed else "batch_of" if len(shape) == 4 else "one_image"
    text = f'{reader}<{form}>(in, {{}}, "{name}")'
    is_planar = channels_first if memory == "strided" or channels == 1 else memory == "planar"
    return Form(f"as_mask({text})" if is_mask and not is_written else text, is_planar, channels, is_flat, is_mask)


def form_of(images: Images, name: str, channels_first: bool, is_written: bool) -> Form:
    """A list has the dtype and the channels of its first image. The C++ checks the others."""
    listed = images if isinstance(images, LISTS) else ()
    is_listed = bool(listed)
    one: Array = listed[0] if listed else images
    if not isinstance(one, Frame):
        one = first_array(images, name)
        strides = library_of(one, name).strides(one)
        examines = listed and not isinstance(images, LikeTheFirst)
        memories = _common_memories(listed, name, channels_first) if examines else _ANY_MEMORY
        return _array_form(one.dtype, one.shape, strides, name, channels_first, is_written, is_listed, memories)
    form = one._destination_form if is_written else one._source_form
    if form is None:
        raise TypeError(f"{name} is a raw frame, which cannot be written")
    if not all(
        isinstance(other, Frame) and other._source_form == one._source_form and not other._is_batch for other in listed
    ):
        raise ValueError(f"{name} must list single frames of one layout")
    reader = "list_of" if is_listed else "batch_of" if one._is_batch else "one_image"
    return Form(f'{reader}<{form}>(in, {{}}, "{name}")', channels_first, 3, False)


def arrays_in(images: Images) -> tuple[Array, ...]:
    if isinstance(images, LISTS):
        return tuple(array for item in images for array in arrays_in(item))
    return images._arrays if isinstance(images, Frame) else (images,)
