"""Hugging Face's image processors as chains."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ._chain import Chain
from ._colour import cast, convert, normalize
from ._fitting import resize_centre_crop
from ._geometry import resize
from ._recipe_steps import (
    PILLOW_FILTERS,
    _centre_crop,
    _pad_at_ends,
    _photo,
    _resize_short_side,
    has_pillow_12,
    length_of,
)
from ._tracing import untraced

# What each class takes where its file is silent.
_HALVES = {"image_mean": 0.5, "image_std": 0.5}
_CLIP = {
    "size": 224,
    "resample": 3,
    "do_center_crop": True,
    "crop_size": 224,
    "do_convert_rgb": True,
    "image_mean": (0.48145466, 0.4578275, 0.40821073),
    "image_std": (0.26862954, 0.26130258, 0.27577711),
}
_DEFAULTS: dict[str, dict[str, Any]] = {
    "ViT": {"size": (224, 224), "resample": 2, **_HALVES},
    "ConvNext": {"size": 384, "resample": 3, "crop_pct": 224 / 256, **_HALVES},
    "Bit": _CLIP,
    "CLIP": _CLIP,
    "Siglip": {"size": (224, 224), "resample": 3, "do_convert_rgb": True, **_HALVES},
    "Detr": {
        "size": {"shortest_edge": 800, "longest_edge": 1333},
        "resample": 2,
        "do_pad": True,
        "image_mean": (0.485, 0.456, 0.406),
        "image_std": (0.229, 0.224, 0.225),
    },
}
_OF_ALL = {"do_resize": True, "do_rescale": True, "rescale_factor": 1 / 255, "do_normalize": True}
_KNOWN_STEPS = {*_OF_ALL, "do_center_crop", "do_convert_rgb", "do_pad", "do_convert_annotations"}

# The models whose processor is one of those, for a file that names no class.
_MODELS = {
    **dict.fromkeys(("vit", "vit_mae", "vit_msn", "swin", "swinv2"), "ViT"),
    **dict.fromkeys(("convnext", "convnextv2", "cvt", "regnet", "resnet"), "ConvNext"),
    **dict.fromkeys(("bit", "dinov2"), "Bit"),
    **dict.fromkeys(("detr", "table-transformer"), "Detr"),
    "clip": "CLIP",
    "siglip": "Siglip",
}
_OWN_FILE, _SHARED_FILE = "preprocessor_config.json", "processor_config.json"


def _read(file: Path) -> dict[str, Any]:
    try:
        settings = json.loads(file.read_bytes())
    except ValueError as error:
        raise ValueError(f"{file} is no JSON: {error}") from None
    if not isinstance(settings, dict):
        raise ValueError(f"{file} holds no settings")
    return settings


def _file_in(folder: Path) -> Path:
    """As transformers chooses."""
    if (folder / _SHARED_FILE).exists() and "image_processor" in _read(folder / _SHARED_FILE):
        return folder / _SHARED_FILE
    if not (folder / _OWN_FILE).exists():
        raise FileNotFoundError(f"{folder} has no {_OWN_FILE}, nor a {_SHARED_FILE} with an image_processor")
    return folder / _OWN_FILE


def _settings_of(processor: Any) -> tuple[str, dict[str, Any]]:
    """The name of its class, and the settings that it has."""
    own = getattr(processor, "image_processor", processor)
    if hasattr(own, "to_dict"):
        # A class of the user's keeps its module's name, since it may do anything.
        kind = type(own)
        return f"{kind.__module__}." * (not kind.__module__.startswith("transformers.")) + kind.__name__, own.to_dict()
    model: dict[str, Any] = {}
    if isinstance(processor, str | os.PathLike):
        path = Path(processor).expanduser()
        file = _file_in(path) if path.is_dir() else path
        settings, where = _read(file), str(file)
        if (file.name == _OWN_FILE or "image_processor" in settings) and file.with_name("config.json").exists():
            model = _read(file.with_name("config.json"))
    elif isinstance(processor, Mapping):
        settings, where = dict(processor), "the dict"
    else:
        raise TypeError(f"processor is a {type(processor).__name__}; it must be an image processor, a dict or a path")
    settings = dict(settings.get("image_processor") or settings)
    if "AutoImageProcessor" in settings.get("auto_map", ()):
        raise ValueError(f"gpuimg cannot match auto_map of {where}, which names code of the model's own")
    name = settings.get("image_processor_type") or settings.get("feature_extractor_type")
    name = name or model.get("image_processor_type") or _MODELS.get(model.get("model_type", ""))
    if not name:
        raise ValueError(
            f"{where} names no image_processor_type, nor does a config.json beside it name a model that gpuimg knows. "
            "Give the model's folder, or the processor itself"
        )
    return str(name), settings


def _needed(settings: dict[str, Any], name: str) -> Any:
    if settings.get(name) is None:
        raise ValueError(f"{name} is missing or null, but the processor's steps need it")
    return settings[name]


def _size_of(settings: dict[str, Any], name: str, is_square: bool = True, longest: int | None = None) -> dict[str, int]:
    given = _needed(settings, name)
    if isinstance(given, list | tuple) and len(given) == 2:
        given = {"height": given[0], "width": given[1]}
    elif not hasattr(given, "items"):
        given = {"height": given, "width": given} if is_square else {"shortest_edge": given, "longest_edge": longest}
    return {key: length_of(length, name) for key, length in given.items() if length is not None}


def _width_and_height(size: dict[str, int], name: str) -> tuple[int, int]:
    if size.keys() != {"width", "height"}:
        raise ValueError(f"{name} is {size}, which gpuimg cannot match")
    return size["width"], size["height"]


def _fitting(family: str, settings: dict[str, Any]) -> Chain:
    """The resize and the crop."""
    crops = settings.get("do_center_crop") and family != "Detr"
    crop = _width_and_height(_size_of(settings, "crop_size"), "crop_size") if crops else None
    cropping = _centre_crop(crop, True) if crop else Chain()
    if not settings["do_resize"]:
        return cropping
    if not isinstance(settings["resample"], int) or settings["resample"] not in range(len(PILLOW_FILTERS)):
        raise ValueError(f"resample is {settings['resample']!r}; gpuimg has Pillow's filters 0 to 4")
    filter = list(PILLOW_FILTERS.values())[settings["resample"]]
    if family == "Detr":
        size = _size_of(settings, "size", False, settings.get("max_size", 1333))
    else:
        size = _size_of(settings, "size", bool(settings.get("default_to_square", family == "ViT")))
    side, longest = size.get("shortest_edge"), size.get("longest_edge", 0)
    if (family == "ConvNext" and side is None) or (family == "Detr" and side is not None and not longest):
        raise ValueError(f"size is {size}, which the processor of {family} does not take")
    if side is None:
        return resize(_width_and_height(size, "size"), filter, across_first=has_pillow_12()) | cropping
    if family == "ConvNext":
        if side >= 384:
            return resize((side, side), filter, across_first=has_pillow_12()) | cropping
        larger = int(side / _needed(settings, "crop_pct"))
        return (
            resize_centre_crop((side, side), larger, filter, rounds_down=True, across_first=has_pillow_12()) | cropping
        )
    if crop:
        return resize_centre_crop(crop, side, filter, longest=longest, rounds_down=True, across_first=has_pillow_12())
    return _resize_short_side(side, longest, filter, across_first=has_pillow_12())


@untraced
def from_huggingface(processor: Any) -> Chain:
    """The chain that gives a processor's `pixel_values` as its Pillow form does, from uint8 images.

    Args:
        processor: An image processor of ViT, ConvNeXt, BiT (as DINOv2 has), CLIP, SigLIP or DETR. It may also be its
            model's folder, or the path or the dict of its preprocessor_config.json or processor_config.json.

    Raises:
        ValueError: It names no class or another one, or has a setting that gpuimg cannot match.
    """
    name, given = _settings_of(processor)
    stem = re.sub("(ImageProcessor|FeatureExtractor)(Pil|Fast)?$", "", name).lower()
    family = next((family for family in _DEFAULTS if family.lower() == stem), None)
    if family is None:
        raise ValueError(f"gpuimg cannot match {name}; it knows the processors of {', '.join(_DEFAULTS)}")
    # As in transformers, a flag that is null is off.
    settings = _OF_ALL | _DEFAULTS[family] | given
    if family == "Detr":
        settings["do_pad"] = given.get("do_pad", given.get("pad_and_return_pixel_mask", True))
        settings["size"] = settings["size"] or _DEFAULTS[family]["size"]
    for key, value in settings.items():
        if value and (key == "use_square_size" or (key.startswith("do_") and key not in _KNOWN_STEPS)):
            raise ValueError(f"gpuimg cannot match {key} of {name}")

    chain = _photo(bool(settings.get("do_convert_rgb"))) | _fitting(family, settings)
    if settings["do_rescale"] and _needed(settings, "rescale_factor") == 1 / 255:
        chain |= convert("float32")
    elif settings["do_rescale"]:
        chain |= cast("float64", settings["rescale_factor"]) | cast("float32")
    elif settings["do_normalize"]:
        chain |= cast("float32")
    if settings["do_normalize"]:
        chain |= normalize(_needed(settings, "image_mean"), _needed(settings, "image_std"))
    if settings.get("do_pad") and family != "ConvNext":
        has_size = settings.get("pad_size") is not None
        chain |= _pad_at_ends(_width_and_height(_size_of(settings, "pad_size"), "pad_size") if has_size else (0, 0))
    return chain
