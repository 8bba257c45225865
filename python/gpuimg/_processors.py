"""What each of Hugging Face's image processors does with its settings."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ._arguments import Filter
from ._chain import Chain
from ._colour import cast, convert, normalize
from ._fitting import resize_centre_crop
from ._geometry import resize
from ._recipe import Packing, Recipe
from ._recipe_steps import (
    PILLOW_FILTERS,
    _centre_crop,
    _photo,
    _resize_by,
    _resize_short_side,
    has_pillow_12,
    is_installed_before,
    length_of,
)

Settings = dict[str, Any]


def _needed(settings: Settings, name: str) -> Any:
    if settings.get(name) is None:
        raise ValueError(f"{name} is missing or null, but the processor's steps need it")
    return settings[name]


def _size_of(settings: Settings, name: str, is_square: bool = True, longest: int | None = None) -> dict[str, int]:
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


def _sides(settings: Settings, name: str) -> tuple[int, int]:
    return _width_and_height(_size_of(settings, name), name)


def _count(settings: Settings, name: str, most: int = 2**31 - 1) -> int:
    if not 1 <= (count := length_of(_needed(settings, name), name)) <= most:
        raise ValueError(f"{name} is {count}; it must be from 1 to {most}")
    return count


def _filter(settings: Settings) -> Filter:
    if not isinstance(settings["resample"], int) or settings["resample"] not in range(len(PILLOW_FILTERS)):
        raise ValueError(f"resample is {settings['resample']!r}; gpuimg has Pillow's filters 0 to 4")
    return list(PILLOW_FILTERS.values())[settings["resample"]]


def _resized(settings: Settings, *rule: Any) -> Chain:
    """By a rule of bridge/size_rules.cuh."""
    return _resize_by(rule, _filter(settings), has_pillow_12()) if settings["do_resize"] else Chain()


def _stretched(settings: Settings, size: tuple[int, int]) -> Chain:
    return resize(size, _filter(settings), alpha=True, across_first=has_pillow_12())


def _crop_of(settings: Settings) -> tuple[int, int] | None:
    return _sides(settings, "crop_size") if settings.get("do_center_crop") else None


def _cropping(settings: Settings) -> Chain:
    return _centre_crop(crop, True) if (crop := _crop_of(settings)) else Chain()


def _resized_and_cropped(settings: Settings, crop: tuple[int, int], side: int, longest: int = 0) -> Chain:
    options = {"rounds_down": True, "alpha": True, "across_first": has_pillow_12()}
    return resize_centre_crop(crop, side, _filter(settings), longest=longest, **options)


def _padding(settings: Settings, has_mask: bool = False) -> Packing:
    if not settings.get("do_pad"):
        return ("stacked",)
    return "padded", (0, 0) if settings.get("pad_size") is None else _sides(settings, "pad_size"), has_mask


class _Plan(NamedTuple):
    fit: Chain
    packing: Packing
    keys: tuple[str, ...] = ()
    """Those after pixel_values."""
    thumbnail: Chain | None = None


def _usual_fit(settings: Settings, longest: int | None = None) -> Chain:
    if not settings["do_resize"]:
        return _cropping(settings)
    size = _size_of(settings, "size", bool(settings.get("default_to_square")), longest)
    if "shortest_edge" not in size:
        return _stretched(settings, _width_and_height(size, "size")) | _cropping(settings)
    limits = size["shortest_edge"], size.get("longest_edge", 0)
    if crop := _crop_of(settings):
        return _resized_and_cropped(settings, crop, *limits)
    return _resize_short_side(*limits, _filter(settings), has_pillow_12())


def _usual(settings: Settings) -> _Plan:
    return _Plan(_usual_fit(settings), _padding(settings))


def _convnext(settings: Settings) -> _Plan:
    fit = Chain()
    if settings["do_resize"]:
        size = _size_of(settings, "size", bool(settings.get("default_to_square")))
        if (side := size.get("shortest_edge")) is None:
            raise ValueError(f"size is {size}, which the processor of ConvNext does not take")
        if side >= 384:
            fit = _stretched(settings, (side, side))
        else:
            fit = _resized_and_cropped(settings, (side, side), int(side / _needed(settings, "crop_pct")))
    return _Plan(fit | _cropping(settings), ("stacked",))


def _detr(settings: Settings) -> _Plan:
    settings = settings | {"do_center_crop": False, "default_to_square": False}
    longest = settings.get("max_size", 1333)
    if (size := _size_of(settings, "size", False, longest)).keys() == {"shortest_edge"}:
        raise ValueError(f"size is {size}, which the processor of Detr does not take")
    packing = _padding(settings, True)
    return _Plan(_usual_fit(settings, longest), packing, ("pixel_mask",) * (packing[0] == "padded"))


def _gemma(settings: Settings) -> _Plan:
    return _Plan(_usual_fit(settings | {"do_center_crop": False}), ("stacked",), ("num_crops",))


def _sam(settings: Settings) -> _Plan:
    if _crop_of(settings):
        raise ValueError("gpuimg cannot match do_center_crop of SAM's processor")
    fit = _resized(settings, "long_side", _count(_size_of(settings, "size"), "longest_edge"))
    return _Plan(fit, _padding(settings), ("original_sizes", "reshaped_input_sizes"))


def _dpt(settings: Settings) -> _Plan:
    rule = *_sides(settings, "size"), bool(settings["keep_aspect_ratio"]), _count(settings, "ensure_multiple_of")
    return _Plan(_resized(settings, "least_change", *rule), ("stacked",))


def _qwen(settings: Settings) -> _Plan:
    side, merge = _count(settings, "patch_size", 4096), _count(settings, "merge_size", 8)
    given = {"min_pixels": "shortest_edge", "max_pixels": "longest_edge"}
    size = dict(_needed(settings, "size")) | {edge: settings[key] for key, edge in given.items() if settings.get(key)}
    fit = _resized(settings, "pixel_budget", side * merge, *(_count(size, edge) for edge in given.values()))
    return _Plan(fit, ("patch_rows", side, merge, _count(settings, "temporal_patch_size", 8)), ("image_grid_thw",))


def _siglip2(settings: Settings) -> _Plan:
    budget = _count(settings, "patch_size", 4096), _count(settings, "max_num_patches", 2**20 - 1)
    fit = _resized(settings, "patch_budget", *budget)
    return _Plan(fit, ("padded_patches", *budget), ("pixel_attention_mask", "spatial_shapes"))


def _llava_next(settings: Settings) -> _Plan:
    settings = settings | {"do_resize": True}  # That is for its tiles, which have their size already.
    tile, size = _sides(settings, "crop_size"), _size_of(settings, "size", False)
    if {*tile, *size.values()} != {tile[0]}:
        raise ValueError(f"gpuimg matches LLaVA-NeXT where size and crop_size are one square, not {size} and {tile}")
    canvases = [
        (length_of(w, "a pinpoint"), length_of(h, "a pinpoint")) for h, w in _needed(settings, "image_grid_pinpoints")
    ]
    sides = [side for canvas in canvases for side in canvas]
    if not 1 <= len(canvases) <= 64 or any(side < 1 or side % tile[0] for side in sides):
        raise ValueError(f"image_grid_pinpoints must list from 1 to 64 sizes, whose sides are multiples of {tile[0]}")
    fit, thumbnail = _resized(settings, "best_canvas", *sides), _stretched(settings, tile)
    return _Plan(fit, ("padded_tiles",), ("image_sizes",), thumbnail)


def _internvl(settings: Settings) -> _Plan:
    # InternVL's whole processor asks for tiles, whatever its image processor's own setting is.
    has_tiles = settings["crop_to_patches"] or settings.get("processor_class") == "InternVLProcessor"
    most = _count(settings, "max_patches", 256) if has_tiles else 1
    if most == 1 and not settings["do_resize"]:
        raise ValueError("gpuimg cannot match a processor of GotOcr2 that neither resizes nor crops to patches")
    tile, least = _sides(settings, "size"), _count(settings, "min_patches") if most > 1 else 1
    fit = _resized(settings | {"do_resize": True}, "nearest_grid", *tile, least, most)
    return _Plan(fit, ("tiles",), ("num_patches",), _stretched(settings, tile))


_HALVES = {"image_mean": 0.5, "image_std": 0.5}
_IMAGENET = {"image_mean": (0.485, 0.456, 0.406), "image_std": (0.229, 0.224, 0.225)}
_OPENAI = {
    "image_mean": (0.48145466, 0.4578275, 0.40821073),
    "image_std": (0.26862954, 0.26130258, 0.27577711),
    "resample": 3,
    "do_convert_rgb": True,
}
_CLIP = {"size": 224, "do_center_crop": True, "crop_size": 224, **_OPENAI}
_SQUARE = {"size": (224, 224), "resample": 2, "default_to_square": True}
_PINPOINTS = [[336, 672], [672, 336], [672, 672], [1008, 336], [336, 1008]]

# fmt: off
_FAMILIES: dict[str, tuple[Callable[[Settings], _Plan], Settings]] = {
    "ViT": (_usual, _SQUARE | _HALVES),
    "DINOv3ViT": (_usual, _SQUARE | _IMAGENET),
    "Bit": (_usual, _CLIP),
    "CLIP": (_usual, _CLIP),
    "Siglip": (_usual, {"size": (224, 224), "resample": 3, "do_convert_rgb": True, **_HALVES}),
    "ConvNext": (_convnext, {"size": 384, "resample": 3, "crop_pct": 224 / 256, **_HALVES}),
    "Gemma3": (_gemma, {**_SQUARE, "do_convert_rgb": True, **_HALVES}),
    "Detr": (_detr, {"size": {"shortest_edge": 800, "longest_edge": 1333}, "resample": 2, "do_pad": True, **_IMAGENET}),
    "RTDetr": (_detr, {"size": (640, 640), "resample": 2, "do_normalize": False, **_IMAGENET}),
    "Sam": (_sam, {"size": {"longest_edge": 1024}, "resample": 2, "do_convert_rgb": True, "do_pad": True,
                   "pad_size": (1024, 1024), **_IMAGENET}),
    "DPT": (_dpt, {"size": (384, 384), "resample": 3, "keep_aspect_ratio": False, "ensure_multiple_of": 1, **_HALVES}),
    "Qwen2VL": (_qwen, {"size": {"shortest_edge": 56 * 56, "longest_edge": 28 * 28 * 1280}, "patch_size": 14,
                        "temporal_patch_size": 2, "merge_size": 2, **_OPENAI}),
    "Siglip2": (_siglip2, {"resample": 2, "patch_size": 16, "max_num_patches": 256, **_HALVES}),
    "LlavaNext": (_llava_next, {**_CLIP, "image_grid_pinpoints": _PINPOINTS}),
    "GotOcr2": (_internvl, {"size": (384, 384), "crop_to_patches": False, "min_patches": 1, "max_patches": 12,
                            **_OPENAI}),
}
"""How each class fits and packs an image, and what it takes where its file is silent."""
# fmt: on
_OF_ALL = {"do_resize": True, "do_rescale": True, "rescale_factor": 1 / 255, "do_normalize": True}
_KNOWN_STEPS = {*_OF_ALL, "do_center_crop", "do_convert_rgb", "do_pad", "do_convert_annotations", "do_reduce_labels"}

MODELS = {
    **dict.fromkeys(("vit", "vit_mae", "vit_msn", "swin", "swinv2"), "ViT"),
    **dict.fromkeys(("convnext", "convnextv2", "cvt", "regnet", "resnet"), "ConvNext"),
    **dict.fromkeys(("bit", "dinov2"), "Bit"),
    **dict.fromkeys(("detr", "table-transformer"), "Detr"),
    **dict.fromkeys(("qwen2_vl", "qwen2_5_vl", "qwen3_vl"), "Qwen2VL"),
    **dict.fromkeys(("dpt", "depth_anything"), "DPT"),
    **{name: name for name in ("clip", "siglip", "siglip2", "gemma3", "sam")},
    **{"rt_detr": "RTDetr", "dinov3_vit": "DINOv3ViT", "llava_next": "LlavaNext", "internvl": "GotOcr2"},
}
"""The class of each model, for a file that names none."""


def _rescaling(settings: Settings) -> Chain:
    if not settings["do_rescale"]:
        return cast("float32") if settings["do_normalize"] else Chain()
    if _needed(settings, "rescale_factor") == 1 / 255:
        return convert("float32")
    return cast("float64", settings["rescale_factor"]) | cast("float32")


def recipe_for(stem: str, name: str, given: Settings) -> Recipe:
    """`stem` is the class's `name` without its ending."""
    stem = stem.lower().replace("qwen2_5_vl", "qwen2vl")
    family = next((family for family in _FAMILIES if family.lower() == stem), None)
    if family is None:
        raise ValueError(f"gpuimg cannot match {name}; it knows the processors of {', '.join(_FAMILIES)}")
    make_plan, defaults = _FAMILIES[family]
    # As in transformers, a flag that is null is off.
    settings = _OF_ALL | defaults | given
    if family == "Detr":
        settings["do_pad"] = given.get("do_pad", given.get("pad_and_return_pixel_mask", True))
        settings["size"] = settings["size"] or defaults["size"]
    for key, value in settings.items():
        if value and (key == "use_square_size" or (key.startswith("do_") and key not in _KNOWN_STEPS)):
            raise ValueError(f"gpuimg cannot match {key} of {name}")

    fit, packing, keys, thumbnail = make_plan(settings)
    as_colours = bool(settings.get("do_convert_rgb"))
    photo, finish = (
        _photo(as_colours, as_colours and not is_installed_before("transformers", 5, 21)),
        _rescaling(settings),
    )
    if family == "DINOv3ViT":  # It resizes floats.
        photo, finish = photo | finish, Chain()
    if settings["do_normalize"]:
        finish |= normalize(_needed(settings, "image_mean"), _needed(settings, "image_std"))
    if family == "DPT" and settings.get("do_pad") and settings.get("size_divisor") is not None:
        finish |= _resize_by(("padded_to_multiple", _count(settings, "size_divisor", 4096)), "nearest", False, False)
    return Recipe(photo, fit, finish, packing, ("pixel_values", *keys), thumbnail)
