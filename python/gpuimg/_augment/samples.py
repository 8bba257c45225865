"""A sample is an image, the frames of a clip or the masks of an image: all that gets the same draws."""

import itertools
import math
import operator
from typing import Any, NamedTuple

import numpy as np

from .._images import LISTS, Frame
from .._libraries import Array, is_array, is_tv_tensor, library_of
from .._pictures import as_array
from .transform import Numbers, Sizes


class Samples(NamedTuple):
    images: Any
    """Those of all samples, as one batch or list."""
    sizes: Sizes
    """Of each sample."""
    leading: list[tuple[int, ...]] | None = None
    """The axes of each sample that count its images, unless each is one image."""

    def spread(self, values: list[Numbers]) -> list[Numbers]:
        """From a value for each sample to one for each image."""
        counts = [math.prod(own) for own in self.leading or ()]
        return [np.repeat(own, counts, 0) for own in values] if counts else values

    def gathered(self, made: Any, as_one: bool) -> Any:
        """The results sample by sample: `as_one` array if they can be."""
        if self.leading is None:
            return made
        if as_one and is_array(made) and len(set(self.leading)) == 1:
            return made.reshape(len(self.sizes), *self.leading[0], *made.shape[1:])
        ends = [0, *itertools.accumulate(map(math.prod, self.leading))]
        parts = [made[first:end] for first, end in itertools.pairwise(ends)]
        parts = [own if is_array(own) else library_of(own[0], "images").stacked(own) for own in parts]
        return [own.reshape(*axes, *own.shape[1:]) for own, axes in zip(parts, self.leading, strict=True)]


def _sizes_of(shapes: Any) -> Sizes:
    """From (height, width) for each."""
    sizes = np.fromiter(itertools.chain.from_iterable(shapes), np.int64).reshape(-1, 2)[:, ::-1]
    sizes = np.asfortranarray(sizes)  # NumPy is several times as slow along rows of two.
    if not len(sizes) or not sizes.all():
        raise ValueError("a recipe needs at least one image, and none may be empty")
    return sizes


def is_single(images: Any) -> bool:
    """Whether it is one sample. Four axes are a batch, unless torchvision's `Video` says that they are a clip."""
    most_axes = 4 if is_tv_tensor(images, "Video") else 3
    return not isinstance(images, LISTS) and getattr(images, "ndim", 2) <= most_axes


def refuse_annotations(images: Any) -> None:
    """torchvision takes an image and its annotations as one tuple. Here each would count as an image."""
    if not isinstance(images, LISTS) or len(set(map(type, images))) < 2:
        return
    for own in images:
        if is_tv_tensor(own, "BoundingBoxes", "KeyPoints", "Mask"):
            raise TypeError(
                f"images holds torchvision's {type(own).__name__}; give annotations as boxes=, points= or masks="
            )


def frames_of(clips: Any) -> Any:
    """Views of all frames: a batch if the clips follow each other in memory, and else a list."""
    if is_array(clips):
        clip, frame, *_ = library_of(clips, "images").strides(clips)
        if clip == frame * clips.shape[1]:
            return clips.reshape(-1, *clips.shape[2:])
    return [frame for clip in clips for frame in clip]


def photos_in(images: Any, layout: str) -> Samples:
    """From a batch or a list, of images or of clips."""
    rows = slice(-2, None) if layout == "chw" else slice(-3, -1)
    if is_array(images):
        sizes = _sizes_of([images.shape[rows]] * len(images))
        if images.ndim != 5:
            return Samples(images, sizes)
        return Samples(images.reshape(-1, *images.shape[2:]), sizes, [(images.shape[1],)] * len(images))
    if images and getattr(images[0], "ndim", 0) == 4:
        return Samples(
            frames_of(images), _sizes_of([clip.shape[rows] for clip in images]), [(len(clip),) for clip in images]
        )
    if not all(map(is_array, {type(own): own for own in images}.values())):
        if isinstance(images[0], Frame):
            raise TypeError("a random recipe takes arrays; write the frames to RGB first, as with gi.Chain()(frames)")
        images = [as_array(own, layout, True) for own in images]
        for own in images:
            library_of(own, "an image")
    shapes = [own.shape for own in images]
    # Slicing PyTorch's shapes takes longer than all the rest.
    return Samples(images, _sizes_of(map(operator.itemgetter(*((-2, -1) if layout == "chw" else (0, 1))), shapes)))


def masks_in(masks: Any, sizes: Sizes) -> Samples:
    """From an array of (..., height, width) for each sample."""
    masks = [as_array(own, "hwc", False) if getattr(own, "mode", "") != "P" else np.asarray(own) for own in masks]
    if len(masks) != len(sizes):
        raise ValueError(f"masks has {len(masks)} arrays, but there are {len(sizes)} images; give one for each")
    for index, (own, (width, height)) in enumerate(zip(masks, sizes.tolist(), strict=True)):
        library_of(own, f"masks[{index}]")
        if tuple(own.shape[-2:]) != (height, width):
            raise ValueError(f"masks[{index}] has the shape {tuple(own.shape)}; it must end in ({height}, {width})")
    planes = [plane for own in masks for plane in _or_a_blank(own)]
    return Samples(planes, sizes, [tuple(own.shape[:-2]) if math.prod(own.shape) else (1,) for own in masks])


def masks_like(given: Any, masks: Samples, planes: Any) -> Any:
    """The `planes` that a recipe has made of `masks`, in the form of what was `given`, and without the blank ones."""
    leading = [tuple(getattr(own, "shape", ()))[:-2] for own in given]  # Pillow's images have no shape.
    made = masks.gathered(planes[..., 0] if is_array(planes) else planes, is_array(given) or not any(leading))
    if all(map(math.prod, leading)):
        return made
    pairs = zip(made, leading, strict=True)
    return [own if math.prod(axes) else own[:0].reshape(*axes, *own.shape[-2:]) for own, axes in pairs]


def _or_a_blank(masks: Array) -> Array:
    """An image with no masks gets a blank one for the call, so that its result has a size."""
    planes = masks.reshape(math.prod(masks.shape[:-2]), *masks.shape[-2:])
    return planes if len(planes) else planes.sum(0, dtype=planes.dtype)[None]
