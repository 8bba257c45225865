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
from ._recipe_steps import PILLOW_FILTERS, _centre_crop, _pad_at_ends, _photo, _resize_short_side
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


def _settings_of(processor: Any) -> tuple[str, dict[str, Any]]:
    """The name of its class, and the settings that it has."""
    if isinstance(processor, str | os.PathLike):
        path = Path(processor)
        path = path / "preprocessor_config.json" if path.is_dir() else path
        settings = json.loads(path.read_text())
        model = path.with_name("config.json")
        untyped = json.loads(model.read_text()).get("model_type", "vit") if model.exists() else "vit"
    elif isinstance(processor, Mapping):
        settings, untyped = dict(processor), "vit"
    elif hasattr(getattr(processor, "image_processor", processor), "to_dict"):
        processor = getattr(processor, "image_processor", processor)
        return type(processor).__name__, processor.to_dict()
    else:
        raise TypeError(f"processor is a {type(processor).__name__}; it must be an image processor, a dict or a path")
    # The first ViT files name no class.
    return settings.get("image_processor_type") or settings.get("feature_extractor_type") or untyped, settings


def _size_of(given: Any, is_square: bool, longest: int | None = None) -> dict[str, int]:
    if isinstance(given, int):
        given = (given, given) if is_square else {"shortest_edge": given, "longest_edge": longest}
    if isinstance(given, list | tuple):
        given = dict(zip(("height", "width"), given, strict=True))
    return {name: length for name, length in dict(given).items() if length}


def _width_and_height(given: Any, name: str) -> tuple[int, int]:
    size = _size_of(given, True)
    if size.keys() != {"width", "height"}:
        raise ValueError(f"{name} is {size}, which gpuimg cannot match")
    return size["width"], size["height"]


def _fitting(family: str, settings: dict[str, Any]) -> Chain:
    """The resize and the crop."""
    crops = settings.get("do_center_crop") and family not in ("ConvNext", "Detr")
    crop = _width_and_height(settings.get("crop_size") or {}, "crop_size") if crops else None
    cropping = _centre_crop(crop, True) if crop else Chain()
    if not settings["do_resize"]:
        return cropping
    if settings["resample"] not in range(len(PILLOW_FILTERS)):
        raise ValueError(f"resample is {settings['resample']}; gpuimg has Pillow's filters 0 to 4")
    filter = list(PILLOW_FILTERS.values())[settings["resample"]]
    longest = settings.get("max_size", 1333) if family == "Detr" else None
    size = _size_of(settings["size"], settings.get("default_to_square", family == "ViT"), longest)
    side = size.get("shortest_edge")
    if side is None:
        return resize(_width_and_height(size, "size"), filter) | cropping
    if family == "ConvNext":
        if side >= 384:
            return resize((side, side), filter)
        crop, side = (side, side), int(side / settings["crop_pct"])
    longest = size.get("longest_edge", 0)
    if crop:
        return resize_centre_crop(crop, side, filter, longest=longest, rounds_down=True)
    return _resize_short_side(side, longest, filter)


@untraced
def from_huggingface(processor: Any) -> Chain:
    """The chain that gives a processor's `pixel_values` as its Pillow form does, from uint8 images.

    Args:
        processor: An image processor of ViT, ConvNeXt, BiT (as DINOv2 has), CLIP, SigLIP or DETR. It may also be
            the dict, the path or the folder of its preprocessor_config.json.

    Raises:
        ValueError: It has another class, or a setting that gpuimg cannot match.
    """
    name, given = _settings_of(processor)
    stem = re.sub("(ImageProcessor|FeatureExtractor)(Pil|Fast)?$", "", name).lower()
    family = next((family for family in _DEFAULTS if family.lower() == stem), None)
    if family is None:
        raise ValueError(f"gpuimg cannot match {name}; it knows the processors of {', '.join(_DEFAULTS)}")
    settings = _OF_ALL | _DEFAULTS[family] | {key: value for key, value in given.items() if value is not None}
    for key, value in settings.items():
        if value and (key == "use_square_size" or (key.startswith("do_") and key not in _KNOWN_STEPS)):
            raise ValueError(f"gpuimg cannot match {key} of {name}")

    chain = _photo(bool(settings.get("do_convert_rgb"))) | _fitting(family, settings)
    if settings["do_rescale"] and settings["rescale_factor"] == 1 / 255:
        chain |= convert("float32")
    elif settings["do_rescale"]:
        chain |= cast("float64", settings["rescale_factor"]) | cast("float32")
    elif settings["do_normalize"]:
        chain |= cast("float32")
    if settings["do_normalize"]:
        chain |= normalize(settings["image_mean"], settings["image_std"])
    if settings.get("do_pad") and family != "ConvNext":
        chain |= _pad_at_ends(_width_and_height(settings["pad_size"], "pad_size") if "pad_size" in settings else (0, 0))
    return chain
