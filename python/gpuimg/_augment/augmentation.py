"""A recipe that draws for each image, and that boxes, points and masks follow."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from .._chain import Chain
from .._images import Images, Layout, has_channels_first
from .._libraries import Array, is_array
from .._numbers import shown
from .._source import Code, Late, argument, code, with_image
from .._tracing import untraced
from .._writing import write
from .annotations import moved
from .mixing import Mixing
from .samples import Samples, frames_of, is_single, masks_in, masks_like, photos_in, refuse_annotations
from .template import Template
from .transform import Compose, Draws, Steps, Transform


class Augmented(NamedTuple):
    """What a recipe gives where it is given more than images. What was not given is None.

    Examples:
        >>> from torchvision.transforms import v2
        >>> augment = gi.from_torchvision(v2.CenterCrop(20))
        >>> made = augment([photo], boxes=[[(20, 20, 30, 30), (0, 0, 5, 5)]])
        >>> made.boxes[0][made.kept_boxes[0]].tolist()
        [[0.0, 6.0, 8.0, 16.0]]
    """

    images: Any
    boxes: Any
    """Clipped to their image. One that has vanished is all zeros."""
    points: Any
    masks: Any
    labels: Any
    """After MixUp or CutMix, a share of each class for each image."""
    kept_boxes: Any
    """For each box, whether any of it is left."""
    kept_points: Any
    """For each point, whether it has stayed inside its image."""
    draws: list[Draws]
    """As `Augmentation.draw` gives them."""


Augmented.__module__ = "gpuimg"


def _refuse_nesting(_: object) -> tuple[str, object]:
    raise TypeError("a recipe that draws random numbers must be called itself, and cannot be part of another step")


class Augmentation(Chain):
    """What `from_torchvision` returns: a chain that may draw random numbers, and that annotations can follow.

    Steps that leave pixels where they are may be joined before it, and any steps after it.

    Examples:
        >>> from torchvision.transforms import v2
        >>> augment = gi.from_torchvision(v2.Compose([v2.RandomCrop(20), v2.RandomHorizontalFlip()]))
        >>> (augment | gi.convert("float16"))([photo, photo], seed=7, out_layout="chw").shape
        (2, 3, 20, 20)
    """

    __module__ = "gpuimg"

    def __init__(self, *_transforms: Transform) -> None:
        self._whole = Compose(_transforms)
        self._is_random = self._whole.is_random
        at = next((at for at, own in enumerate(_transforms) if isinstance(own, Mixing)), len(_transforms))
        self._before, self._after = Compose(_transforms[:at]), Compose(_transforms[at + 1 :])
        self._mixing = next((own for own in _transforms if isinstance(own, Mixing)), None)
        self._templates: dict[tuple[int, bool], Template] = {}
        fixed = Chain(argument(Late(_refuse_nesting))) if self._is_random else self._whole.steps(iter(()), False)
        super().__init__(fixed._result, fixed._origins)

    def __or__(self, other: Chain) -> Augmentation:
        return Augmentation(*self._whole.transforms, *_parts_of(other)) if isinstance(other, Chain) else NotImplemented

    def __ror__(self, other: Chain) -> Augmentation:
        return Augmentation(*_parts_of(other), *self._whole.transforms) if isinstance(other, Chain) else NotImplemented

    def __reduce__(self) -> tuple[Any, ...]:
        return Augmentation, self._whole.transforms

    def __repr__(self) -> str:
        return " | ".join(
            repr(getattr(own, "chain", own) if not own.is_random else own) for own in self._whole.transforms
        )

    @untraced
    def draw(
        self, images: Images, seed: int | np.random.Generator | None = None, *, layout: Layout = "hwc"
    ) -> list[Draws]:
        """What a call with that seed would draw: a dict of arrays for each random transform, in order.

        Examples:
            >>> from torchvision.transforms import v2
            >>> augment = gi.from_torchvision(v2.RandomHorizontalFlip(1))
            >>> augment.draw([photo, photo])
            [{'applies': array([ True,  True])}]
        """
        return self._draw(photos_in([images] if is_single(images) else images, layout), seed)

    def _draw(self, photos: Samples, seed: int | np.random.Generator | None) -> list[Draws]:
        try:
            # With no seed, each call takes new entropy from the system. So forked workers differ.
            random = np.random.default_rng(seed)
        except (TypeError, ValueError) as error:
            wanted = "a whole number from 0 up, or a generator of NumPy's"
            raise type(error)(f"seed is {shown(seed)}; it must be {wanted}") from None
        return list(self._whole.draw(random, photos.sizes)["each"])

    def __call__(
        self,
        images: Images,
        *,
        seed: int | np.random.Generator | None = None,
        draws: list[Draws] | None = None,
        boxes: Any = None,
        points: Any = None,
        masks: Any = None,
        labels: Array | None = None,
        **options: Any,
    ) -> Any:
        """Runs the recipe, as a chain does and with its options.

        Args:
            images: As a chain takes them, or clips: an array of five axes, a list of arrays of four, or
                torchvision's `Video`.
            seed: Repeats the draws. It may be a generator of NumPy's.
            draws: In the place of new ones, as `draw` gives them.
            boxes: For each image an array of (m, 4) on the host, each (left, top, right, bottom).
            points: For each image an array of (..., 2) on the host. Whole numbers are the centres of pixels.
            masks: For each image an array of (height, width) or (k, height, width).
            labels: For MixUp and CutMix, the class of each image or its share of each class.
            options: `layout`, `out_layout`, `out` and `alpha`.

        Returns:
            The images or, if it is given more than those, an `Augmented`.
        """
        refuse_annotations(images)
        more = {"boxes": boxes, "points": points, "masks": masks, "labels": labels}
        if self._is_random or getattr(images, "ndim", 0) == 5 or any(own is not None for own in more.values()):
            return self._augment(images, seed, draws, more, **options)
        return super().__call__(images, **options)

    @untraced
    def _augment(
        self,
        images: Images,
        seed: int | np.random.Generator | None,
        draws: list[Draws] | None,
        more: dict[str, Any],
        *,
        layout: Layout = "hwc",
        out_layout: Layout | None = None,
        out: Images | None = None,
        alpha: bool | None = None,
    ) -> Any:
        if seed is not None and draws is not None:
            raise TypeError("a recipe takes a seed or draws, and not both")
        if self._mixing and more["labels"] is None:
            raise TypeError("MixUp and CutMix need labels")
        is_one = is_single(images)
        followers = {
            name: [own] if is_one else own for name, own in more.items() if own is not None and name != "labels"
        }
        has_channels_first(layout, "layout")
        photos = photos_in([images] if is_one else images, layout)
        draws = self._draw(photos, seed) if draws is None else draws
        made = self._annotations(followers, more["labels"], draws, photos)
        destination = [out] if is_one and out is not None else out
        if photos.leading and out is not None:
            destination = frames_of(destination)
        written = self._images(photos, draws, layout, out_layout, destination, alpha)
        made["images"] = photos.gathered(written, True)
        if is_one:
            made = {name: own if name == "labels" else own[0] for name, own in made.items()}
            if getattr(photos.images[0], "ndim", 0) == 2 and made["images"].ndim == 3 and out_layout is None:
                made["images"] = made["images"].squeeze(0 if layout == "chw" else 2)
        made["images"] = made["images"] if out is None else out
        fields: dict[str, Any] = dict.fromkeys(Augmented._fields) | made | {"draws": draws}
        return Augmented(**fields) if len(made) > 1 else made["images"]

    def _steps(self, part: Compose, draws: list[Draws], samples: Samples, for_masks: bool = False) -> tuple[str, Code]:
        values = part.values({"each": draws}, samples.sizes)
        if wrong := [len(own) for own in values if len(own) != len(samples.sizes)]:
            raise ValueError(f"draws is for {wrong[0]} images, but there are {len(samples.sizes)}")
        if (key := (id(part), for_masks)) not in self._templates:
            self._templates[key] = Template(part, values, for_masks)
        return self._templates[key].steps(samples.spread(values))

    def _images(
        self,
        photos: Samples,
        draws: list[Draws],
        layout: Layout,
        out_layout: Layout | None,
        out: Any,
        alpha: bool | None,
    ) -> Any:
        if self._mixing is None:
            return write(*self._steps(self._whole, draws, photos), photos.images, layout, out_layout, out, alpha)
        if len(set(photos.leading or [(1,)])) > 1:
            raise ValueError("MixUp and CutMix need clips of one length")
        at, batch = sum(own.is_random for own in self._before.transforms), photos.images
        if self._before.transforms or not is_array(batch):
            batch = write(*self._steps(self._before, draws[:at], photos), batch, layout, out_layout, None, alpha)
            layout = out_layout or layout
        mix = self._mixing.chain(draws[at], photos.leading[0][0] if photos.leading else 1)
        mixed = photos._replace(sizes=self._before.sizes_after(photos.sizes))
        title, rest = self._steps(self._after, draws[at + 1 :], mixed)
        whole = with_image(mix._result, code("return {};", rest))
        return write(f"mix | {title}", whole, batch, layout, out_layout, out, alpha)

    def _annotations(self, given: dict[str, Any], labels: Any, draws: list[Draws], photos: Samples) -> dict[str, Any]:
        made, count = {}, len(photos.sizes)
        if labels is not None:
            at = sum(own.is_random for own in self._before.transforms)
            made["labels"] = self._mixing.labels(draws[at], labels, count) if self._mixing else labels
        moves = self._whole.moves({"each": draws}, photos.sizes) if given else []
        for name in given.keys() - {"masks"}:
            made[name], made[f"kept_{name}"] = moved(given[name], name, count, moves)
        if "masks" in given:
            masks = masks_in(given["masks"], photos.sizes)
            planes = write(*self._steps(self._whole, draws, masks, True), masks.images, "hwc", None, None, False)
            made["masks"] = masks_like(given["masks"], masks, planes)
        return made


def _parts_of(chain: Chain) -> tuple[Transform, ...]:
    return chain._whole.transforms if isinstance(chain, Augmentation) else (Steps(chain),)
