"""Image files. nvJPEG serves a GPU, and Pillow the host and whatever nvJPEG does not take."""

import ctypes
import io
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeAlias, overload

import numpy as np

from ._call import Call
from ._colour import convert
from ._images import LISTS, Frame, Images, Layout, channels_of, first_array
from ._libraries import HOST, JAX, Array, Shaped, library_of
from ._numbers import made, number, real, whole
from ._pictures import as_array
from ._source import Late, argument, code
from ._tracing import untraced

File: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview
"""A path, or what the file holds."""
_ONE_FILE = (str, os.PathLike, bytes, bytearray, memoryview, io.IOBase)
"""An open file is among them so that it is refused, and not taken for a list of its lines."""


class DecodeError(ValueError):
    """Some files could not be decoded. `reasons` says why for the index of each, and `images` has the others.

    Examples:
        >>> try:
        ...     gi.decode([gi.encode_jpeg(photo), b"no image"])
        ... except gi.DecodeError as error:
        ...     print(list(error.reasons), error.images[1])
        [1] None
    """

    __module__ = "gpuimg"

    def __init__(self, message: str, reasons: dict[int, str] | None = None, images: list[Array] | None = None) -> None:
        super().__init__(message)
        self.reasons, self.images = reasons or {}, images or []


def _contents(file: object, index: int) -> bytes | OSError:
    if isinstance(file, bytes | bytearray | memoryview):
        return bytes(file)
    if not isinstance(file, str | os.PathLike):
        raise TypeError(f"files[{index}] is a {type(file).__name__}; it must be a path or bytes")
    try:
        with open(file, "rb", buffering=0) as opened:
            return opened.read()
    except OSError as error:
        return error


def _by_pillow(data: bytes | OSError, max_pixels: float) -> Array | str:
    """The image, or why there is none."""
    from PIL import Image, ImageOps, UnidentifiedImageError

    if isinstance(data, OSError):
        return str(data.strerror)
    try:
        picture = Image.open(io.BytesIO(data))
        if picture.format == "EPS":
            return "it is PostScript, which is a program"
        if picture.width * picture.height > max_pixels:
            return f"it has {picture.width}x{picture.height} pixels, but the limit is {max_pixels:.0f}"
        ImageOps.exif_transpose(picture, in_place=True)
        # Pillow would clip grey that is deeper than a byte. It opens the 16 bits of some formats as 32.
        if picture.mode.startswith("I;16") or (picture.mode == "I" and picture.format in ("PNG", "PPM")):
            return np.array(Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8)).convert("RGB"))
        if picture.mode in ("I", "F"):
            return (
                "it holds floats, or signed or 32-bit integers, which have no white; open it with Pillow and `cast` it"
            )
        picture.info.pop("transparency", None)  # Or else Pillow warns that it is lost.
        return np.array(picture if picture.mode == "RGB" else picture.convert("RGB"))
    except UnidentifiedImageError:
        return "it is in no format that Pillow knows"
    except MemoryError:
        raise
    except Exception as error:  # Pillow's decoders raise many kinds.
        return str(error) or type(error).__name__


def _by_nvjpeg(contents: list[bytes | OSError], like: Array, max_pixels: float) -> list[Array | None]:
    files = [data if isinstance(data, bytes) else b"" for data in contents]
    table = np.empty((len(files), 2), np.uint64)
    addresses = bytes((ctypes.c_char_p * len(files))(*files))
    table[:, 0], table[:, 1] = np.frombuffer(addresses, np.uint64), list(map(len, files))
    call = Call("decode", library_of(like, "like").allocate((0, 0), "uint8", like)[0])
    listed = argument(Late(lambda call: ("{}", call.export(table, "files"))))
    call.run(code("decode_files(in, {}, {});", listed, number(max_pixels, "max_pixels")))
    return [image if length else None for image, length in zip(call.results, table[:, 1].tolist(), strict=True)]


def _uses_nvjpeg(array: Array, name: str) -> bool:
    """On a GPU, but not for JAX: XLA must know the shapes of a call's results beforehand."""
    library = library_of(array, name)
    return library.device(array) != HOST and not isinstance(library, JAX)


@overload
def decode(files: File, like: Shaped, *, max_pixels: int = ...) -> Shaped: ...  # type: ignore[overload-overlap]
@overload
def decode(files: File, like: None = None, *, max_pixels: int = ...) -> np.ndarray[Any, Any]: ...  # type: ignore[overload-overlap]
@overload
def decode(files: Iterable[File], like: Shaped, *, max_pixels: int = ...) -> list[Shaped]: ...
@overload
def decode(files: Iterable[File], like: None = None, *, max_pixels: int = ...) -> list[np.ndarray[Any, Any]]: ...
@untraced
def decode(files: File | Iterable[File], like: Array = None, *, max_pixels: int = 2**28) -> Array:
    """An upright RGB array of (height, width, 3) for each file, with Pillow's pixels. It waits for the decoding.

    Args:
        files: Paths or bytes, in any format that Pillow reads. One by itself gives one array.
        like: Any array of the library and the device that the results are to have. By default they are NumPy's.
        max_pixels: A larger file is refused from its header.

    Raises:
        DecodeError: It names the files that are missing, damaged or too large, and holds the other images.

    Examples:
        >>> [image.shape for image in gi.decode([gi.encode_jpeg(photo)])]
        [(48, 64, 3)]
    """
    listed = [files] if isinstance(files, _ONE_FILE) else list(files)
    like, limit = np.empty(0) if like is None else like, real(max_pixels, "max_pixels", (1, 2**31))
    contents = [_contents(file, index) for index, file in enumerate(listed)]
    images = _by_nvjpeg(contents, like, limit) if _uses_nvjpeg(like, "like") and listed else [None] * len(listed)
    reasons = {}
    if left := [index for index, image in enumerate(images) if image is None]:
        with ThreadPoolExecutor(min(len(os.sched_getaffinity(0)), 16)) as pool:
            for index, found in zip(
                left, pool.map(lambda index: _by_pillow(contents[index], limit), left), strict=True
            ):
                if isinstance(found, str):
                    reasons[index] = found
                else:
                    images[index] = library_of(like, "like").placed(found, like)
    if reasons:
        index, reason = next(iter(reasons.items()))
        path = f", {listed[index]!s}," if isinstance(listed[index], str | os.PathLike) else ""
        others = f"; nor can {len(reasons) - 1} more" * (len(reasons) > 1)
        raise DecodeError(f"files[{index}]{path} cannot be decoded: {reason}{others}", reasons, images)
    return images[0] if isinstance(files, _ONE_FILE) else images


@untraced
def encode_jpeg(frame: Images, quality: int = 90, *, subsamples: bool = True, layout: Layout = "hwc") -> bytes:
    """The JPEG file of one grey or RGB image, or of a video frame. It waits for the encoding.

    `quality` is from 1 to 100, on libjpeg's scale. With `subsamples` colours are stored as 4:2:0, and else as 4:4:4.

    Examples:
        >>> gi.encode_jpeg(photo, quality=75)[:3]
        b'\\xff\\xd8\\xff'
    """
    own, frame = whole(quality, "quality", (1, 100)), as_array(frame, layout, False)
    if isinstance(frame, LISTS) or (frame._is_batch if isinstance(frame, Frame) else getattr(frame, "ndim", 0) > 3):
        raise ValueError("frame holds several images; give them one at a time")
    if (channels := channels_of(frame, layout)) not in (0, 1, 3):
        raise ValueError(
            f"frame has {channels} channels, but JPEG holds grey or RGB; drop any alpha with convert(channels=3), and "
            "give layout='chw' if the channels come first"
        )
    if _uses_nvjpeg(first_array(frame, "frame"), "frame"):
        options = made("jpeg_encoder_options", own, bool(subsamples))
        statement = code("encode_file(in, with_full_scale(image), {});", options)
        file: Any = Call("encode_jpeg", frame, layout, "frame").run(statement)
        return bytes(file)
    from PIL import Image

    is_ready = isinstance(frame, np.ndarray) and frame.dtype == np.uint8 and layout == "hwc"
    pixels = np.asarray(frame if is_ready else convert("uint8")(frame, layout=layout, out_layout="hwc"))
    if not 1 <= min(pixels.shape[:2]) <= max(pixels.shape[:2]) <= 65500:
        raise ValueError(f"frame is {pixels.shape[1]}x{pixels.shape[0]}; JPEG takes sides from 1 to 65500")
    file = io.BytesIO()
    picture = Image.fromarray(pixels[..., 0] if pixels.shape[2:] == (1,) else pixels)
    picture.save(file, "JPEG", quality=own, subsampling=2 if subsamples else 0)
    return bytes(file.getvalue())
