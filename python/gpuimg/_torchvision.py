"""Reading torchvision's transforms, by their public attributes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._adjustments import Rounding
from ._arguments import Border, Filter, Pixel, WarpFilter
from ._augment import colour, geometry, policies
from ._augment.augmentation import Augmentation
from ._augment.mixing import Mixing
from ._augment.transform import Compose, RandomChoice, Steps, Transform
from ._chain import Chain
from ._colour import cast, convert, grey, normalize
from ._fitting import centre_crop, resize_centre_crop
from ._geometry import resize
from ._libraries import dtype_name
from ._numbers import FINITE
from ._recipe_steps import PILLOW_FILTERS, _photo, _resize_by, has_pillow_12, is_installed_before, length_of
from ._tracing import untraced

_TO_TENSORS = ("ToTensor", "PILToTensor", "ToImage")
_ON_EITHER = ("Resize", "ResizeKeepRatio", "CenterCrop", "CenterCropOrPad", "Grayscale", "RGB")
_ON_TENSORS = ("ToDtype", "ConvertImageDtype", "Normalize")
_ON_BOXES = ("ClampBoundingBoxes", "SanitizeBoundingBoxes", "ConvertBoundingBoxFormat")
_HOLDERS = ("RandomApply", "RandomChoice")
_MIXING = ("MixUp", "CutMix")
_WITHOUT_ANTIALIAS: dict[str, Filter] = {"bilinear": "linear", "bicubic": "cubic"}


def _flattened(transform: Any) -> Iterator[tuple[str, Any]]:
    """Each transform with its name. A class of the user's keeps its module's, since it may do anything."""
    kind = type(transform)
    name = (
        kind.__name__
        if kind.__module__.startswith(("torchvision.", "torch.", "timm."))
        else f"{kind.__module__}.{kind.__name__}"
    )
    if kind.__module__.startswith("timm.") and name.removeprefix("Maybe") not in (
        *_ON_EITHER,
        *_TO_TENSORS,
        *_ON_TENSORS,
    ):
        name = f"timm's {name}"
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


def _mode_of(transform: Any) -> str:
    mode = getattr(transform.interpolation, "value", transform.interpolation)
    return str(dict(enumerate(PILLOW_FILTERS)).get(mode, mode))  # Pillow's own number for it.


def _filter_of(transform: Any, is_tensor: bool) -> Filter:
    mode = _mode_of(transform)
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


def _resizing(transform: Any, crop: tuple[int, int] | None, is_tensor: bool) -> geometry.Fitted:
    """PyTorch filters across first, as Pillow 12 does, and does not weigh by alpha."""
    across_first, alpha = is_tensor or has_pillow_12(), not is_tensor
    if getattr(transform, "max_size", None) is not None:
        raise ValueError("gpuimg cannot match Resize with max_size")
    size = [length_of(side, "size") for side in np.atleast_1d(transform.size).tolist()][::-1]
    rule = ("short_side" if len(size) == 1 else "fixed", *size)
    if type(transform).__name__ == "ResizeKeepRatio":
        if transform.random_scale_prob > 0 or transform.random_aspect_prob > 0:
            raise ValueError("gpuimg cannot match ResizeKeepRatio with random scales or aspects")
        rule = ("keep_ratio", *size, transform.longest)

    def by(filter: Filter) -> Chain:
        cropping = centre_crop(crop) if crop else Chain()
        if rule[0] == "keep_ratio":
            return _resize_by(rule, filter, across_first, alpha) | cropping
        if len(size) == 1 and crop:
            return resize_centre_crop(crop, size[0], filter, alpha=alpha, across_first=across_first)
        return resize(size[0] if len(size) == 1 else size, filter, alpha=alpha, across_first=across_first) | cropping

    rules = (rule, ("centre_crop", *crop)) if crop else (rule,)
    return geometry.Fitted(by(_filter_of(transform, is_tensor)), by("pillow_nearest"), rules)


def _for_images_and_masks(given: Any) -> tuple[Any, Any]:
    """Splits a setting such as `fill`: one value for images, or a dict by type. A missing value is None."""
    if not isinstance(given, dict):
        return given, None
    by_name = {getattr(kind, "__name__", kind): own for kind, own in given.items()}
    others = by_name.get("others")
    return by_name.get("Image", by_name.get("Video", by_name.get("Tensor", others))), by_name.get("Mask", others)


def _change_of_dtype(name: str, transform: Any, dtype: str, wanted: str) -> Chain:
    """From bytes, the first version divides by 255 and the second multiplies, which differs in the last bit."""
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
        if name in ("ToTensor", "PILToTensor") and is_tensor:
            raise ValueError(f"gpuimg cannot match {name} after {names[at - 1]}, where the image is already a tensor")
        # With no step for Pillow's images anywhere, the transform is one for tensors.
        if name in _ON_TENSORS and not is_tensor and set(names) & {"Resize", "Grayscale", *_TO_TENSORS}:
            raise ValueError(f"gpuimg cannot match {name} of a Pillow image; put {to_tensors} before it")
        is_tensor = is_tensor or name in _TO_TENSORS


def _options_of(name: str, holder: Any) -> list[tuple[float, list[tuple[str, Any]]]]:
    """Each with its probability."""
    each = [list(_flattened(own)) for own in holder.transforms]
    if name == "RandomApply":
        return [(1 - holder.p, []), (holder.p, [pair for own in each for pair in own])]
    weights = holder.p or [1] * len(each)
    return [(weight / sum(weights), own) for weight, own in zip(weights, each, strict=True)]


def _mixes(name: str, transform: Any) -> bool:
    options = _options_of(name, transform) if name in _HOLDERS else []
    return name in _MIXING or any(_mixes(*pair) for _, pairs in options for pair in pairs)


def _ways_to_mix(pairs: list[tuple[str, Any]], p: float = 1) -> Iterator[tuple[float, str, Any]]:
    name, own = pairs[0] if pairs else ("Identity", None)
    if len(pairs) > 1 or name not in (*_HOLDERS, *_MIXING, "Identity"):
        raise ValueError(
            "gpuimg cannot match MixUp or CutMix beside other transforms in a RandomChoice or a RandomApply"
        )
    if name not in _HOLDERS:
        yield p, name, own
    for share, inner in _options_of(name, own) if name in _HOLDERS else ():
        yield from _ways_to_mix(inner, p * share)


def _mixing(name: str, transform: Any) -> Mixing:
    ways = list(_ways_to_mix([(name, transform)]))
    classes = max(getattr(own, "num_classes", None) or 0 for *_, own in ways)
    return Mixing(tuple((p, way, getattr(own, "alpha", 1.0)) for p, way, own in ways), classes or None)


@dataclass
class Reader:
    """What the images are, as it goes through a recipe."""

    dtype: str = "uint8"
    is_tensor: bool = False

    @property
    def rounding(self) -> Rounding:
        """torchvision's code for tensors cuts fractions off, as Pillow 13.0 does."""
        return "pillow_13_0" if self.is_tensor or is_installed_before("pillow", 13, 1) else "pillow_13_1"

    def all(self, pairs: list[tuple[str, Any]]) -> tuple[Transform, ...]:
        pending = list(pairs)
        transforms: list[Transform] = []
        while pending:
            name, own = pending.pop(0)
            self.is_tensor = self.is_tensor or name in _TO_TENSORS
            if name in ("Resize", "ResizeKeepRatio"):
                is_cropped = bool(pending) and pending[0][0] == "CenterCrop"
                transforms.append(_resizing(own, _crop_size(pending.pop(0)[1]) if is_cropped else None, self.is_tensor))
            elif name == "Pad":
                transforms.append(_padded_crop(own, *(pending.pop(0) if pending else ("", None))))
            elif name not in ("PILToTensor", "ToImage"):
                transforms.append(self._one(name, own))
        return tuple(transforms)

    def _one(self, name: str, own: Any) -> Transform:
        if _mixes(name, own):
            return _mixing(name, own)
        if name in _HOLDERS:
            p, options = zip(*_options_of(name, own), strict=True)
            return RandomChoice(tuple(Compose(self.all(pairs)) for pairs in options), p)
        if name in _RANDOM:
            return _RANDOM[name](own, self)
        if name in ("CenterCrop", "CenterCropOrPad"):
            if getattr(own, "padding_mode", "constant") != "constant":
                raise ValueError(f"gpuimg cannot match {name} with the padding_mode {own.padding_mode!r}")
            size = _crop_size(own)
            return geometry.Fitted(
                centre_crop(size, getattr(own, "fill", 0)), centre_crop(size), (("centre_crop", *size),)
            )
        if name in _ON_BOXES:
            return _box_limits(name, own)
        if name in ("ToDtype", "ConvertImageDtype"):
            before, (for_images, for_masks) = self.dtype, _for_images_and_masks(own.dtype)
            self.dtype = dtype_name(for_images) if for_images else before
            return Steps(
                _change_of_dtype(name, own, before, self.dtype), cast(dtype_name(for_masks)) if for_masks else Chain()
            )
        return Steps(self._in_place(name, own))

    def _in_place(self, name: str, own: Any) -> Chain:
        if name == "Grayscale":
            weights = (0.2989 if self.is_tensor else 0.299, 0.587, 0.114)
            return convert(channels=3) | grey(weights) | convert(channels=own.num_output_channels)
        if name == "RGB":
            return convert(channels=3)
        if name == "ToTensor":
            self.dtype = "float32"
            return convert("float32")
        if name == "Normalize":
            self.require(name, "float32")
            return normalize(own.mean, own.std)
        matched = (*_ON_EITHER, *_TO_TENSORS, *_ON_TENSORS, *_ON_BOXES, "Pad", *_RANDOM, *_HOLDERS, *_MIXING)
        raise ValueError(f"gpuimg cannot match {name}; it matches {', '.join(matched)}")

    def require(self, name: str, dtype: str) -> None:
        if self.dtype != dtype:
            raise ValueError(f"gpuimg matches {name} in {dtype} only, and here the images are {self.dtype}")


def _floats(given: Any, otherwise: Any = None) -> Any:
    return otherwise if given is None else tuple(map(float, given))


def _fills(transform: Any) -> tuple[Pixel, Pixel]:
    """For images and for masks. A mask's is 0 unless a dict names it."""
    for_images, for_masks = _for_images_and_masks(transform.fill)
    return for_images or 0, for_masks or 0


def _warping(transform: Any, at: Reader) -> tuple[WarpFilter, Pixel, Pixel]:
    filters: dict[str, WarpFilter] = {"nearest": "nearest", "bilinear": "linear", "bicubic": ("cubic", -1)}
    name, mode = type(transform).__name__, _mode_of(transform)
    if mode not in filters or getattr(transform, "expand", False):
        raise ValueError(
            f"gpuimg cannot match {name} with {f'the interpolation {mode}' if mode not in filters else 'expand'}"
        )
    if "Augment" in name:
        at.require(name, "uint8")
    return filters[mode], *_fills(transform)


def _borders(transform: Any) -> tuple[Border, Border]:
    """For images and for masks."""
    border: Any = {"edge": "replicate", "reflect": "reflect_101", "symmetric": "reflect"}.get(transform.padding_mode)
    return (border, border) if border else _fills(transform)


def _random_crop(own: Any, _: Reader) -> Transform:
    sides = np.resize(own.padding or 0, 4).tolist()
    # The second version has put them in the order (left, right, top, bottom).
    padding = (sides[0], sides[2], sides[1], sides[3]) if ".v2." in type(own).__module__ else tuple(sides)
    return geometry.RandomCrop(_crop_size(own), padding, own.pad_if_needed, *_borders(own))


def _padded_crop(pad: Any, next_name: str, crop: Any) -> Transform:
    if next_name != "RandomCrop" or np.any(crop.padding) or crop.pad_if_needed:
        raise ValueError("gpuimg matches Pad only just before a RandomCrop that does not pad")
    return geometry.RandomCrop(_crop_size(crop), tuple(np.resize(pad.padding, 4).tolist()), False, *_borders(pad))


def _box_limits(name: str, own: Any) -> Transform:
    if name == "ConvertBoundingBoxFormat":
        if getattr(own.format, "name", own.format).upper() != "XYXY":
            raise ValueError(f"gpuimg cannot match {name} to {own.format}; its boxes are always XYXY")
        return Steps(Chain())
    return geometry.BoxLimits(getattr(own, "min_size", 0), getattr(own, "min_area", 0))


def _random_affine(own: Any, at: Reader) -> Transform:
    ranges = _floats(own.degrees), _floats(own.translate, (0, 0)), _floats(own.scale, (1, 1))
    shear = _floats([*(own.shear or ()), 0, 0, 0, 0][:4])
    return geometry.RandomAffine(*_warping(own, at), *ranges, shear, _floats(own.center))


def _erasing(own: Any, at: Reader) -> Transform:
    is_noise = own.value is None or isinstance(own.value, str)
    if is_noise and at.dtype == "uint8":
        raise ValueError("gpuimg matches RandomErasing with random values in floats only; put it after Normalize")
    return colour.RandomErasing(
        own.p, _floats(own.scale), _floats(own.ratio), None if is_noise else _floats(np.ravel(own.value))
    )


def _auto_augment(own: Any, at: Reader) -> Transform:
    from torchvision import transforms  # Only the first version shows its policies.

    return policies.AutoAugment(*_warping(own, at), at.rounding, 10, tuple(transforms.AutoAugment(own.policy).policies))


_RANDOM: dict[str, Callable[[Any, Reader], Transform]] = {
    "RandomResizedCrop": lambda own, at: geometry.RandomResizedCrop(
        *(_crop_size(own), _floats(own.scale), _floats(own.ratio), _filter_of(own, at.is_tensor)),
        alpha=not at.is_tensor,
        across_first=at.is_tensor or has_pillow_12(),
    ),
    "RandomCrop": _random_crop,
    "RandomHorizontalFlip": lambda own, _: geometry.RandomFlip("x", own.p),
    "RandomVerticalFlip": lambda own, _: geometry.RandomFlip("y", own.p),
    "RandomRotation": lambda own, at: geometry.RandomRotation(
        *_warping(own, at), _floats(own.degrees), _floats(own.center)
    ),
    "RandomAffine": _random_affine,
    "RandomPerspective": lambda own, at: geometry.RandomPerspective(*_warping(own, at), own.distortion_scale, own.p),
    "ColorJitter": lambda own, at: colour.ColorJitter(
        (
            _floats(own.brightness, (1, 1)),
            _floats(own.contrast, (1, 1)),
            _floats(own.saturation, (1, 1)),
            _floats(own.hue, (0, 0)),
        ),
        at.rounding,
    ),
    "RandomGrayscale": lambda own, _: colour.ByChance("greyscale", own.p),
    "RandomInvert": lambda own, _: colour.ByChance("invert", own.p),
    "RandomAutocontrast": lambda own, at: colour.ByChance("autocontrast", own.p, rounding=at.rounding),
    "RandomEqualize": lambda own, _: colour.ByChance("pillow_equalize", own.p),
    "RandomSolarize": lambda own, _: colour.ByChance("solarize", own.p, float(own.threshold), FINITE[1]),
    "RandomPosterize": lambda own, _: colour.ByChance("posterize", own.p, own.bits, 8),
    "RandomAdjustSharpness": lambda own, at: colour.ByChance(
        "adjust_sharpness", own.p, float(own.sharpness_factor), 1.0, at.rounding
    ),
    "GaussianBlur": lambda own, at: colour.GaussianBlur(tuple(own.kernel_size), _floats(own.sigma), at.dtype),
    "RandomErasing": _erasing,
    "RandAugment": lambda own, at: policies.RandAugment(
        *_warping(own, at), at.rounding, own.num_magnitude_bins, own.num_ops, own.magnitude
    ),
    "TrivialAugmentWide": lambda own, at: policies.TrivialAugmentWide(
        *_warping(own, at), at.rounding, own.num_magnitude_bins
    ),
    "AutoAugment": _auto_augment,
}


@untraced
def from_torchvision(transform: Any) -> Augmentation:
    """The chain that gives, from uint8 images, the values that a transform gives from Pillow's.

    Args:
        transform: One of torchvision's of either version, a `Compose`, a classifier's `weights.transforms()`, or
            timm's for evaluation. After `ToImage`, a resize of bytes is within 2 of PyTorch's, and a grey within 1.
            Random ones draw for each image by itself, from torchvision's distributions.

    Raises:
        ValueError: It names what gpuimg cannot match.

    Examples:
        >>> from torchvision.transforms import v2
        >>> prepare = gi.from_torchvision(v2.Compose([v2.Resize(24), v2.CenterCrop(20)]))
        >>> prepare(photo, out_layout="chw").shape
        (3, 20, 20)
    """
    pairs = list(_flattened(transform))
    _check_order([name for name, _ in pairs])
    transforms = Reader().all(pairs)
    # By itself, a mixing takes the floats that another recipe has made.
    is_mixing = len(transforms) == 1 and isinstance(transforms[0], Mixing)
    return Augmentation(*transforms) if is_mixing else Augmentation(Steps(_photo()), *transforms)
