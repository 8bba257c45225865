"""The transforms that move pixels."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arguments import Axis, Border, Filter, Pixel, WarpFilter
from .._chain import Chain
from .._geometry import crop_resize, flip, pad, warp
from . import matrices
from .transform import Draws, Move, Numbers, Sizes, Transform, chance

Range = tuple[float, float]


def all_of(size: Any, sizes: Sizes) -> Sizes:
    return np.full_like(sizes, size)


def try_rectangles(random: np.random.Generator, sizes: Sizes, scale: Range, ratio: Range) -> tuple[Numbers, Numbers]:
    """Ten tries at two sides for each image: they hold a share `scale` of it, and their quotient is `ratio`."""
    shares, turns = random.random((2, 10, len(sizes)), np.float32)
    sides = np.sqrt((scale[0] + (scale[1] - scale[0]) * shares) * (sizes[:, 0] * sizes[:, 1]).astype(np.float32))
    roots = math.sqrt(ratio[0]) * np.exp(math.log(ratio[1] / ratio[0]) / 2 * turns)
    return np.rint(sides * roots), np.rint(sides / roots)


def first_fit(fits: Numbers, widths: Numbers, heights: Numbers) -> tuple[Numbers, Sizes]:
    """Whether any try fits each image, and the first that does."""
    first = fits.argmax(0), np.arange(fits.shape[1])
    return fits[first], np.array([widths[first], heights[first]], np.int64).T


def up_to(random: np.random.Generator, most: Numbers) -> Numbers:
    """Whole numbers from 0 to `most`, both included."""
    return np.asarray(random.random(most.shape[::-1]).T * (most + 1), np.int64)


@dataclass(frozen=True)
class Fitted(Transform):
    """Resize and CenterCrop. Each of the `rules` is the name of a way to a size, and its numbers."""

    chain: Chain
    for_masks: Chain
    rules: tuple[tuple[Any, ...], ...]

    is_random = False

    def steps(self, values: Iterator[Numbers], for_masks: bool) -> Chain:
        return self.for_masks if for_masks else self.chain

    def sizes_after(self, sizes: Sizes) -> Sizes:
        return self.moves({}, sizes)[-1].sizes

    def moves(self, draws: Draws, sizes: Sizes) -> list[Move]:
        moves = []
        for rule, *numbers in self.rules:
            wanted = _size_by(rule, numbers, sizes)
            if rule == "centre_crop":
                corners = np.where(wanted > sizes, -((wanted - sizes) // 2), np.rint((sizes - wanted) / 2))
                moves.append(Move(matrices.onto(corners, wanted, wanted), wanted))
            else:
                moves.append(Move(matrices.onto(0 * sizes, sizes, wanted), wanted))
            sizes = wanted
        return moves


def _size_by(rule: str, numbers: list[Any], sizes: Sizes) -> Sizes:
    if rule == "short_side":
        return np.asarray(numbers[0] * sizes // sizes.min(1, keepdims=True))
    if rule == "keep_ratio":
        *wanted, longest = numbers
        least, most = np.sort(sizes / wanted).T
        return np.asarray(np.rint(sizes / (most * longest + least * (1 - longest))[:, None]), np.int64)
    return all_of(numbers, sizes)


@dataclass(frozen=True)
class BoxLimits(Transform):
    """ClampBoundingBoxes and SanitizeBoundingBoxes. No pixel moves."""

    least_side: float = 0
    least_area: float = 0

    is_random = False

    def steps(self, values: Iterator[Numbers], for_masks: bool) -> Chain:
        return Chain()

    def moves(self, draws: Draws, sizes: Sizes) -> list[Move]:
        return [Move(matrices.onto(0 * sizes, sizes, sizes), sizes, self.least_side, self.least_area)]


@dataclass(frozen=True)
class RandomResizedCrop(Transform):
    size: tuple[int, int]
    scale: Range
    ratio: Range
    filter: Filter
    alpha: bool
    across_first: bool

    def sizes_after(self, sizes: Sizes) -> Sizes:
        return all_of(self.size, sizes)

    def draw(self, random: np.random.Generator, sizes: Sizes) -> Draws:
        widths, heights = try_rectangles(random, sizes, self.scale, self.ratio)
        across, down = sizes.T.astype(np.float32)
        fits = (widths > 0) & (widths <= across) & (heights > 0) & (heights <= down)
        is_found, sides = first_fit(fits, widths, heights)
        corners = up_to(random, sizes - sides)
        if not is_found.all():
            own = sizes[~is_found]
            most = np.rint(own[:, ::-1] * (max(self.ratio), 1 / min(self.ratio)))
            sides[~is_found] = np.clip(most, 1, own)
            corners[~is_found] = (own - sides[~is_found]) // 2
        return dict(zip(("left", "top", "width", "height"), (*corners.T, *sides.T), strict=True))

    def values(self, draws: Draws, sizes: Sizes) -> list[Numbers]:
        edges = np.array([draws[name] for name in ("left", "top", "width", "height")], np.float32)
        edges[2:] += edges[:2]
        return [edges.T]

    def steps(self, values: Iterator[Numbers], for_masks: bool) -> Chain:
        filter = "pillow_nearest" if for_masks else self.filter
        return crop_resize(self.size, next(values), filter, alpha=self.alpha, across_first=self.across_first)

    def moves(self, draws: Draws, sizes: Sizes) -> list[Move]:
        boxes, wanted = self.values(draws, sizes)[0].astype(np.float64), self.sizes_after(sizes)
        return [Move(matrices.onto(boxes[:, :2], boxes[:, 2:] - boxes[:, :2], wanted), wanted)]


@dataclass(frozen=True)
class RandomCrop(Transform):
    """Its draws count from the corner of the padded image."""

    size: tuple[int, int]
    padding: tuple[int, int, int, int]
    """(left, top, right, bottom)"""
    pad_if_needed: bool
    border: Border
    mask_border: Border

    def sizes_after(self, sizes: Sizes) -> Sizes:
        return all_of(self.size, sizes)

    def _padded(self, sizes: Sizes) -> tuple[Numbers, Sizes]:
        """Where each image lies once it is padded, and the size of that."""
        padded = sizes + self.padding[:2] + self.padding[2:]
        missing = np.maximum(self.size - padded, 0)
        if missing.any() and not self.pad_if_needed:
            index = int(missing.any(1).argmax())
            raise ValueError(
                "RandomCrop takes {}x{}, but image {} is {}x{} with its padding".format(
                    *self.size, index, *padded[index]
                )
            )
        return missing + self.padding[:2], padded + 2 * missing

    def draw(self, random: np.random.Generator, sizes: Sizes) -> Draws:
        left, top = up_to(random, self._padded(sizes)[1] - self.size).T
        return {"left": left, "top": top}

    def values(self, draws: Draws, sizes: Sizes) -> list[Numbers]:
        return [(self._padded(sizes)[0] - np.column_stack([draws["left"], draws["top"]])).astype(np.int32)]

    def steps(self, values: Iterator[Numbers], for_masks: bool) -> Chain:
        return pad(self.size, next(values), self.mask_border if for_masks else self.border)

    def moves(self, draws: Draws, sizes: Sizes) -> list[Move]:
        return [Move(matrices.onto(-self.values(draws, sizes)[0], sizes, sizes), self.sizes_after(sizes))]


@dataclass(frozen=True)
class RandomFlip(Transform):
    axis: Axis
    p: float

    def draw(self, random: np.random.Generator, sizes: Sizes) -> Draws:
        return {"applies": chance(random, self.p, sizes)}

    def values(self, draws: Draws, sizes: Sizes) -> list[Numbers]:
        return [np.array(draws["applies"], bool)]

    def steps(self, values: Iterator[Numbers], for_masks: bool) -> Chain:
        return flip(self.axis, next(values))

    def moves(self, draws: Draws, sizes: Sizes) -> list[Move]:
        flips = np.outer(draws["applies"], (self.axis == "x", self.axis == "y"))
        return [Move(matrices.onto(flips * sizes, np.where(flips, -sizes, sizes), sizes), sizes)]


@dataclass(frozen=True)
class Warp(Transform):
    """What the transforms that warp have in common."""

    filter: WarpFilter
    fill: Pixel
    mask_fill: Pixel

    def matrices(self, draws: Draws, sizes: Sizes) -> Numbers:
        raise NotImplementedError

    def values(self, draws: Draws, sizes: Sizes) -> list[Numbers]:
        return [matrices.for_affine_warp(self.matrices(draws, sizes), self.filter == "nearest")]

    def steps(self, values: Iterator[Numbers], for_masks: bool) -> Chain:
        filter, fill = ("nearest", self.mask_fill) if for_masks else (self.filter, self.fill)
        return warp(None, next(values), filter, fill)

    def moves(self, draws: Draws, sizes: Sizes) -> list[Move]:
        return [Move(self.matrices(draws, sizes), sizes)]


@dataclass(frozen=True)
class RandomRotation(Warp):
    degrees: Range
    centre: Range | None

    def draw(self, random: np.random.Generator, sizes: Sizes) -> Draws:
        return {"angle": random.uniform(*self.degrees, len(sizes))}

    def matrices(self, draws: Draws, sizes: Sizes) -> Numbers:
        return matrices.about(self.centre or sizes.T / 2, np.negative(draws["angle"]), (0, 0), 1, (0, 0))


@dataclass(frozen=True)
class RandomAffine(Warp):
    degrees: Range
    translate: Range
    scale: Range
    shear: tuple[float, float, float, float]
    centre: Range | None

    def draw(self, random: np.random.Generator, sizes: Sizes) -> Draws:
        return {
            "angle": random.uniform(*self.degrees, len(sizes)),
            "translate": np.rint(random.uniform(-1, 1, sizes.shape) * sizes * self.translate).astype(np.int64),
            "scale": random.uniform(*self.scale, len(sizes)),
            "shear": random.uniform(self.shear[::2], self.shear[1::2], sizes.shape),
        }

    def matrices(self, draws: Draws, sizes: Sizes) -> Numbers:
        shift, shear = np.transpose(draws["translate"]), np.tan(np.radians(draws["shear"])).T
        return matrices.about(self.centre or sizes.T / 2, draws["angle"], shift, draws["scale"], shear)


@dataclass(frozen=True)
class RandomPerspective(Warp):
    distortion_scale: float
    p: float

    def draw(self, random: np.random.Generator, sizes: Sizes) -> Draws:
        most = (self.distortion_scale * (sizes // 2)).astype(np.int64)
        inwards = up_to(random, np.repeat(most[:, None], 4, 1))
        is_far = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], bool)
        endpoints = np.where(is_far, sizes[:, None] - 1 - inwards, inwards)
        return {"applies": chance(random, self.p, sizes), "endpoints": endpoints}

    def matrices(self, draws: Draws, sizes: Sizes) -> Numbers:
        own = matrices.onto_quadrilaterals(np.asarray(draws["endpoints"]), sizes - 1)
        return np.where(np.reshape(draws["applies"], (-1, 1, 1)), own, np.eye(3))

    def values(self, draws: Draws, sizes: Sizes) -> list[Numbers]:
        return [matrices.between_centres(self.matrices(draws, sizes))]
