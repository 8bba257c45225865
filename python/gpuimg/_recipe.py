"""A model's whole input, from its images."""

from __future__ import annotations

from typing import Any, NamedTuple

from ._arguments import DType, Size
from ._call import Call
from ._chain import Chain
from ._colour import cast
from ._images import LISTS, Frame, Images, Layout
from ._libraries import Array
from ._numbers import extent, made
from ._recipe_steps import _pad_at_ends
from ._source import Code, code, literal, with_image
from ._tracing import untraced
from ._writing import with_any_images

Packing = tuple[Any, ...]
"""The name of a way to write `model_input`, and its arguments. Pickles hold it."""


def _stacked() -> Code:
    return literal("write_stacked(in, model_input);")


def _padded(size: Size, has_mask: bool) -> Code:
    mask = "write_pixel_masks(in, model_input, padded.size());" if has_mask else ""
    template = "const auto padded = model_input | pad_at_ends(model_input, {});\nwrite_new<true>(in, padded);\n{}"
    return code(template, extent(size, "pad_size"), mask)


def _patch_rows(side: int, merge: int, repeats: int) -> Code:
    layout = made("patch_layout", side, side, True, merge, repeats)
    return code("write_patch_rows(in, model_input, {});\nwrite_grids(in, model_input, {}.patch);", layout, layout)


def _padded_patches(side: int, room: int) -> Code:
    template = "write_padded_patches(in, model_input, {}, {});\nwrite_sizes(in, model_input, {});"
    return code(template, extent((side, side)), made("int", room), extent((side, side)))


_PACKINGS: dict[str, Any] = {
    "stacked": _stacked,
    "padded": _padded,
    "patch_rows": _patch_rows,
    "padded_patches": _padded_patches,
    "padded_tiles": lambda: literal("write_padded_tiles(in, model_input, thumbnail);"),
    "tiles": lambda: literal("write_tiles(in, model_input, thumbnail);"),
}
_BY_KEY = {
    **dict.fromkeys(("original_sizes", "image_sizes"), "write_sizes(in, photo);"),
    "reshaped_input_sizes": "write_sizes(in, model_input);",
    "num_crops": "write_for_each_size(in, photo, [](extent) { return std::int64_t{0}; });",
}
"""The entries that follow those which the packing writes."""


class Parts(NamedTuple):
    photo: Chain
    fit: Chain
    finish: Chain
    """What is done to each value."""
    packing: Packing
    keys: tuple[str, ...]
    thumbnail: Chain | None = None
    """In the place of `fit`, for a model that sees the whole image beside its tiles."""


class Recipe(Chain):
    """What `from_huggingface` returns: a chain that also knows the rest of its model's input.

    As a chain it gives images, before any are cut into patches or tiles. Steps may be joined before it.

    Examples:
        >>> prepare = gi.from_huggingface({"image_processor_type": "ViTImageProcessor"})
        >>> from_bgr = gi.pick_channels(2, 1, 0) | prepare
        >>> from_bgr.inputs(photo)["pixel_values"].shape
        (1, 3, 224, 224)
    """

    __module__ = "gpuimg"

    def __init__(self, *_parts: Any) -> None:
        self._parts = parts = Parts(*_parts)
        pad = _pad_at_ends(parts.packing[1]) if parts.packing[0] == "padded" else Chain()
        whole = parts.photo | parts.fit | parts.finish | pad
        super().__init__(whole._result, whole._origins)
        self._statements: dict[DType, Code] = {}

    def __ror__(self, other: Chain) -> Recipe:
        return Recipe(other | self._parts.photo, *self._parts[1:]) if isinstance(other, Chain) else NotImplemented

    def __reduce__(self) -> tuple[Any, ...]:
        return Recipe, tuple(self._parts)

    def _statements_for(self, dtype: DType) -> Code:
        photo, fit, finish, (packing, *arguments), keys, thumbnail = self._parts
        finish = finish if dtype is None else finish | cast(dtype)

        def declared(name: str, source: str, steps: Chain) -> Code:
            return code("const auto {} = {};\n", name, with_image(source, code("return {};", steps._result)))

        return code(
            "{}{}{}{}\n{}",
            declared("photo", "image", photo),
            declared("model_input", "photo", fit | finish),
            "" if thumbnail is None else declared("thumbnail", "photo", thumbnail | finish),
            _PACKINGS[packing](*arguments),
            "".join(_BY_KEY.get(key, "") for key in keys),
        )

    @untraced
    def inputs(self, images: Images, *, layout: Layout = "hwc", dtype: DType = None) -> dict[str, Array]:
        """What the processor returns for these images, with its own keys, in their library and on their device.

        Args:
            images: As a chain takes them. One by itself counts as a list of one.
            layout: "chw" if their channels come first.
            dtype: That of `pixel_values`, if not float32.

        Examples:
            >>> prepare = gi.from_huggingface({"image_processor_type": "Qwen2VLImageProcessor"})
            >>> given = prepare.inputs([photo])
            >>> given["pixel_values"].shape, given["image_grid_thw"].tolist()
            ((16, 1176), [[1, 4, 4]])
        """
        if dtype not in self._statements:
            self._statements[dtype] = self._statements_for(dtype)

        def run(own: Images) -> dict[str, Array]:
            call = Call(self._title, own, layout)
            call.run(self._statements[dtype])
            return dict(zip(self._parts.keys, call.results, strict=True))

        is_batch = images._is_batch if isinstance(images, Frame) else getattr(images, "ndim", 0) == 4
        listed = images if is_batch or isinstance(images, LISTS) else [images]
        return with_any_images(run, listed, layout, self._result)
