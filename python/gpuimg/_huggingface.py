"""Finding the class and the settings of one of Hugging Face's image processors."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ._processors import MODELS, recipe_for
from ._recipe import Recipe
from ._tracing import untraced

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
        module = f"{kind.__module__}." * (not kind.__module__.startswith("transformers."))
        return module + kind.__name__, own.to_dict() | {"processor_class": type(processor).__name__}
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
    settings = {"processor_class": settings.get("processor_class")} | dict(settings.get("image_processor") or settings)
    if "AutoImageProcessor" in settings.get("auto_map", ()):
        raise ValueError(f"gpuimg cannot match auto_map of {where}, which names code of the model's own")
    name = settings.get("image_processor_type") or settings.get("feature_extractor_type")
    name = name or model.get("image_processor_type") or MODELS.get(model.get("model_type", ""))
    if not name:
        raise ValueError(
            f"{where} names no image_processor_type, nor does a config.json beside it name a model that gpuimg knows. "
            "Give the model's folder, or the processor itself"
        )
    return str(name), settings


@untraced
def from_huggingface(processor: Any) -> Recipe:
    """The recipe that gives, from uint8 images, what a processor's Pillow form gives.

    Args:
        processor: A processor or an image processor of a kind that the manual lists. It may also be its model's
            folder, or the path or the dict of its preprocessor_config.json or processor_config.json.

    Raises:
        ValueError: It names no class or another one, or has a setting that gpuimg cannot match.

    Examples:
        >>> prepare = gi.from_huggingface({"image_processor_type": "DetrImageProcessor"})
        >>> {key: value.shape for key, value in prepare.inputs([photo]).items()}
        {'pixel_values': (1, 3, 800, 1066), 'pixel_mask': (1, 800, 1066)}
    """
    name, settings = _settings_of(processor)
    return recipe_for(re.sub("(ImageProcessor|FeatureExtractor)(Pil|Fast)?$", "", name), name, settings)
