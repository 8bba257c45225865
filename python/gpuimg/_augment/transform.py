"""What a transform is, and those that hold others."""

from __future__ import annotations

import functools
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np

from .._chain import Chain
from .._choosing import one_of

Numbers: TypeAlias = np.ndarray[Any, Any]
"""Its first axis is for the images."""
Sizes: TypeAlias = Numbers
"""(n, 2): the width and the height of each image."""
Draws: TypeAlias = dict[str, Any]


class Move(NamedTuple):
    """What one geometric step does to places, which count from an image's outer edge."""

    matrices: Numbers
    """(n, 3, 3)"""
    sizes: Sizes
    """Of its results. They are infinite for an image that does not take the step."""
    least_side: float = 0
    least_area: float = 0
    """A box that has less of either counts as vanished."""


class Transform:
    """Pickles hold the name of each kind and its fields, so those never change."""

    kinds: ClassVar[dict[str, type[Transform]]] = {}

    def __init_subclass__(cls) -> None:
        cls.kinds[cls.__name__] = cls

    def __reduce__(self) -> tuple[Any, ...]:
        return _transform, (
            type(self).__name__,
            {name: vars(self)[name] for name in vars(type(self))["__dataclass_fields__"]},
        )

    @functools.cached_property
    def is_random(self) -> bool:
        return True

    def sizes_after(self, sizes: Sizes) -> Sizes:
        return sizes

    def draw(self, random: np.random.Generator, sizes: Sizes) -> Draws:
        return {}

    def values(self, draws: Draws, sizes: Sizes) -> list[Numbers]:
        """The arrays that its steps read."""
        return []

    def steps(self, values: Iterator[Numbers], for_masks: bool) -> Chain:
        """Its chain, which takes from the iterator as many arrays as the method `values` returns."""
        raise NotImplementedError

    def moves(self, draws: Draws, sizes: Sizes) -> list[Move]:
        return []


def _transform(kind: str, fields: dict[str, Any]) -> Transform:
    return Transform.kinds[kind](**fields)


_transform.__module__ = "gpuimg"


def chance(random: np.random.Generator, p: float, sizes: Sizes) -> Numbers:
    return random.random(len(sizes)) < p


@dataclass(frozen=True)
class Steps(Transform):
    """Steps that draw nothing. Masks take only those that are given for them."""

    chain: Chain
    for_masks: Chain = field(default_factory=Chain)

    is_random = False

    def steps(self, values: Iterator[Numbers], for_masks: bool) -> Chain:
        return self.for_masks if for_masks else self.chain

    def sizes_after(self, sizes: Sizes) -> Sizes:
        if self._is_geometric:
            raise ValueError(
                f"a recipe cannot follow sizes or annotations through {self.chain._title}; run that by itself"
            )
        return sizes

    def moves(self, draws: Draws, sizes: Sizes) -> list[Move]:
        self.sizes_after(sizes)
        return []

    @functools.cached_property
    def _is_geometric(self) -> bool:
        return _moves_pixels(self.chain)


def _moves_pixels(chain: Chain) -> bool:
    modules = ("gpuimg._geometry", "gpuimg._fitting", "gpuimg._recipe_steps")
    return any(
        (origin.name != "_photo" and getattr(sys.modules["gpuimg"], origin.name).__module__ in modules)
        or any(_moves_pixels(given) for given in origin.arguments if isinstance(given, Chain))
        for origin in chain._origins
    )


@dataclass(frozen=True)
class Compose(Transform):
    """Its draws are those of the transforms that make any."""

    transforms: tuple[Transform, ...]

    @functools.cached_property
    def is_random(self) -> bool:
        return any(own.is_random for own in self.transforms)

    def sizes_after(self, sizes: Sizes) -> Sizes:
        return functools.reduce(lambda before, own: own.sizes_after(before), self.transforms, sizes)

    def _with_sizes(self, sizes: Sizes, transforms: Sequence[Transform]) -> Iterator[tuple[Transform, Sizes]]:
        for at, own in enumerate(transforms):
            sizes = transforms[at - 1].sizes_after(sizes) if at else sizes
            yield own, sizes

    def _random_ones(self, sizes: Sizes) -> list[tuple[Transform, Sizes]]:
        """Each random transform with the sizes of its input. Later steps may be ones whose sizes are unknown."""
        end = max([at + 1 for at, own in enumerate(self.transforms) if own.is_random], default=0)
        return [pair for pair in self._with_sizes(sizes, self.transforms[:end]) if pair[0].is_random]

    def draw(self, random: np.random.Generator, sizes: Sizes) -> Draws:
        return {"each": [own.draw(random, given) for own, given in self._random_ones(sizes)]}

    def values(self, draws: Draws, sizes: Sizes) -> list[Numbers]:
        pairs = zip(self._random_ones(sizes), draws["each"], strict=True)
        return [array for (own, given), drawn in pairs for array in own.values(drawn, given)]

    def steps(self, values: Iterator[Numbers], for_masks: bool) -> Chain:
        return functools.reduce(Chain.__or__, [own.steps(values, for_masks) for own in self.transforms], Chain())

    def moves(self, draws: Draws, sizes: Sizes) -> list[Move]:
        drawn = iter(draws.get("each", ()))
        return [
            move
            for own, given in self._with_sizes(sizes, self.transforms)
            for move in own.moves(next(drawn) if own.is_random else {}, given)
        ]


@dataclass(frozen=True)
class RandomChoice(Transform):
    """RandomApply is a choice between nothing and its transforms."""

    options: tuple[Transform, ...]
    p: tuple[float, ...]

    def sizes_after(self, sizes: Sizes) -> Sizes:
        first, *others = [own.sizes_after(sizes) for own in self.options]
        if not all(np.array_equal(first, other) for other in others):
            raise ValueError("the transforms of a RandomChoice or a RandomApply must all give one size")
        return first

    def draw(self, random: np.random.Generator, sizes: Sizes) -> Draws:
        choice = np.searchsorted(np.cumsum(self.p)[:-1], random.random(len(sizes)) * sum(self.p), "right")
        return {"choice": choice, "each": [own.draw(random, sizes) for own in self.options]}

    def values(self, draws: Draws, sizes: Sizes) -> list[Numbers]:
        pairs = zip(self.options, draws["each"], strict=True)
        return [
            np.array(draws["choice"], np.int32),
            *[array for own, drawn in pairs for array in own.values(drawn, sizes)],
        ]

    def steps(self, values: Iterator[Numbers], for_masks: bool) -> Chain:
        choices, options = next(values), [own.steps(values, for_masks) for own in self.options]
        return one_of(choices, *options) if any(own._origins for own in options) else Chain()

    def moves(self, draws: Draws, sizes: Sizes) -> list[Move]:
        return [
            move._replace(
                matrices=np.where(takes[:, None, None], move.matrices, np.eye(3)),
                sizes=np.where(takes[:, None], move.sizes, np.inf),
            )
            for number, (own, drawn) in enumerate(zip(self.options, draws["each"], strict=True))
            for takes in [np.equal(draws["choice"], number)]
            for move in own.moves(drawn, sizes)
        ]
