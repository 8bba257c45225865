"""torchvision's transforms as chains."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ._arguments import Filter
from ._chain import Chain
from ._colour import cast, convert, grey, normalize
from ._fitting import centre_crop, resize_centre_crop
from ._geometry import resize
from ._libraries import dtype_name
from ._recipe_steps import PILLOW_FILTERS, _photo, _resize_by, has_pillow_12, length_of
from ._tracing import untraced

_TO_TENSORS = ("ToTensor", "PILToTensor", "ToImage")
_ON_EITHER = ("Resize", "ResizeKeepRatio", "CenterCrop", "CenterCropOrPad", "Grayscale", "RGB")
_ON_TENSORS = ("ToDtype", "ConvertImageDtype", "Normalize")
_MATCHED = (*_ON_EITHER, *_TO_TENSORS, *_ON_TENSORS)
_WITHOUT_ANTIALIAS: dict[str, Filter] = {"bilinear": "linear", "bicubic": "cubic"}


def _flattened(transform: Any) -> Iterator[tuple[str, Any]]:
    """Each transform with its name. A class of the user's keeps its module's, since it may do anything."""
    kind = type(transform)
    name = (
        kind.__name__
        if kind.__module__.startswith(("torchvision.", "torch.", "timm."))
        else f"{kind.__module__}.{kind.__name__}"
    )
    if name in ("Compose", "Sequential"):
        for inner in getattr(transform, "transforms", transform):
            yield from _flattened(inner)
    elif name == "ImageClassification":  # What the `transforms()` of a model's weights gives.
        from torchvision import transforms

        yield "Resize", transforms.Resize(transform.resize_size, transform.interpolation, None, transform.antialias)
        yield "CenterCrop", transforms.CenterCrop(transform.crop_size)
        yield "ToTensor", None
        yield "Normalize", transform
    elif name not in ("Identity", "ToPureTensor"):
        yield name.removeprefix("Maybe"), transform  # timm's pass over an image that is a tensor already.


def _crop_size(transform: Any) -> tuple[int, int]:
    height, width = (length_of(side, "size") for side in transform.size)
    return width, height


def _filter_of(transform: Any, is_tensor: bool) -> Filter:
    mode = getattr(transform.interpolation, "value", transform.interpolation)
    mode = str(dict(enumerate(PILLOW_FILTERS)).get(mode, mode))  # Pillow's own number for it.
    if mode.removesuffix("-exact") not in PILLOW_FILTERS:
        raise ValueError(f"gpuimg cannot match Resize with the interpolation {mode}")
    if mode in _WITHOUT_ANTIALIAS and not getattr(transform, "antialias", True):
        if is_tensor:
            return _WITHOUT_ANTIALIAS[mode]
        raise ValueError(
            f"gpuimg cannot match Resize with antialias={transform.antialias}, which holds for tensors and not for "
            "Pillow's images; put ToImage before it"
        )
    return "opencv_nearest" if is_tensor and mode == "nearest" else PILLOW_FILTERS[mode.removesuffix("-exact")]


def _resizing(transform: Any, crop: tuple[int, int] | None, is_tensor: bool) -> Chain:
    """PyTorch filters across first, as Pillow 12 does, and does not weigh by alpha."""
    filter, across_first, alpha = _filter_of(transform, is_tensor), is_tensor or has_pillow_12(), not is_tensor
    if getattr(transform, "max_size", None) is not None:
        raise ValueError("gpuimg cannot match Resize with max_size")
    size = [length_of(side, "size") for side in np.atleast_1d(transform.size).tolist()][::-1]
    cropping = centre_crop(crop) if crop else Chain()
    if type(transform).__name__ == "ResizeKeepRatio":
        if transform.random_scale_prob > 0 or transform.random_aspect_prob > 0:
            raise ValueError("gpuimg cannot match ResizeKeepRatio with random scales or aspects")
        return _resize_by(("keep_ratio", *size, transform.longest), filter, across_first, alpha) | cropping
    if len(size) == 1 and crop:
        return resize_centre_crop(crop, size[0], filter, alpha=alpha, across_first=across_first)
    return resize(size[0] if len(size) == 1 else size, filter, alpha=alpha, across_first=across_first) | cropping


def _change_of_dtype(name: str, transform: Any, dtype: str) -> Chain:
    """From bytes, the first version divides by 255 and the second multiplies, which differs in the last bit."""
    wanted = dtype_name(transform.dtype) if not isinstance(transform.dtype, dict) else "a dict"
    if wanted == dtype:
        return Chain()
    scales = dtype == "uint8" and getattr(transform, "scale", True)
    if wanted != "float32" and (scales or not wanted.startswith(("float", "bfloat"))):
        raise ValueError(f"gpuimg cannot match {name} from {dtype} to {wanted}")
    if not scales:
        return cast(wanted)
    return cast(wanted, 1 / 255) if ".v2." in type(transform).__module__ else convert(wanted)


def _check_order(names: list[str]) -> None:
    """What a transform does depends on whether it is given a Pillow image or a tensor."""
    to_tensors = " or ".join(_TO_TENSORS)
    is_tensor = False
    for at, name in enumerate(names):
        if name not in _MATCHED:
            raise ValueError(f"gpuimg cannot match {name}; it matches {', '.join(_MATCHED)}")
        if name in ("ToTensor", "PILToTensor") and is_tensor:
            raise ValueError(f"gpuimg cannot match {name} after {names[at - 1]}, where the image is already a tensor")
        # With no step for Pillow's images anywhere, the transform is one for tensors.
        if name in _ON_TENSORS and not is_tensor and set(names) & {"Resize", "Grayscale", *_TO_TENSORS}:
            raise ValueError(f"gpuimg cannot match {name} of a Pillow image; put {to_tensors} before it")
        is_tensor = is_tensor or name in _TO_TENSORS


@untraced
def from_torchvision(transform: Any) -> Chain:
    """The chain that gives, from uint8 images, the values that a transform gives from Pillow's.

    Args:
        transform: One of torchvision's of either version, a `Compose`, a classifier's `weights.transforms()`, or
            timm's for evaluation. After `ToImage`, a resize of bytes is within 2 of PyTorch's, and a grey within 1.

    Raises:
        ValueError: It names what gpuimg cannot match. That includes what draws random numbers: draw them yourself, and
            give the steps an array with one for each image.

    Examples:
        >>> from torchvision.transforms import v2
        >>> prepare = gi.from_torchvision(v2.Compose([v2.Resize(24), v2.CenterCrop(20)]))
        >>> prepare(photo, out_layout="chw").shape
        (3, 20, 20)
    """
    chain, dtype, is_tensor = _photo(), "uint8", False
    pending = list(_flattened(transform))
    _check_order([name for name, _ in pending])
    while pending:
        name, own = pending.pop(0)
        is_tensor = is_tensor or name in _TO_TENSORS
        if name.startswith("Resize"):
            is_cropped = bool(pending) and pending[0][0] == "CenterCrop"
            chain |= _resizing(own, _crop_size(pending.pop(0)[1]) if is_cropped else None, is_tensor)
        elif name.startswith("CenterCrop"):
            if getattr(own, "padding_mode", "constant") != "constant":
                raise ValueError(f"gpuimg cannot match {name} with the padding_mode {own.padding_mode!r}")
            chain |= centre_crop(_crop_size(own), getattr(own, "fill", 0))
        elif name == "Grayscale":
            weights = (0.2989 if is_tensor else 0.299, 0.587, 0.114)
            chain |= convert(channels=3) | grey(weights) | convert(channels=own.num_output_channels)
        elif name == "RGB":
            chain |= convert(channels=3)
        elif name == "ToTensor":
            chain, dtype = chain | convert("float32"), "float32"
        elif name in ("ToDtype", "ConvertImageDtype"):
            chain, dtype = chain | _change_of_dtype(name, own, dtype), dtype_name(own.dtype)
        elif name == "Normalize" and dtype != "float32":
            raise ValueError(f"gpuimg matches Normalize in float32 only, and here the images are {dtype}")
        elif name == "Normalize":
            chain |= normalize(own.mean, own.std)
    return chain
