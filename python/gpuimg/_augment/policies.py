"""RandAugment, TrivialAugmentWide and AutoAugment, which give each image some operations from one list."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .._adjustments import (
    Rounding,
    adjust_brightness,
    adjust_contrast,
    adjust_saturation,
    adjust_sharpness,
    autocontrast,
    invert,
    pillow_equalize,
    posterize,
    solarize,
)
from .._chain import Chain
from .._choosing import one_of
from . import matrices
from .geometry import Warp
from .transform import Draws, Move, Numbers, Sizes

_PER_PIXEL = ("Identity", "Brightness", "Color", "Posterize", "Solarize", "Invert")
"""These share a launch, and so do the warps."""
_WARPS = ("ShearX", "ShearY", "TranslateX", "TranslateY", "Rotate")
_OTHERS = ("Contrast", "Sharpness", "AutoContrast", "Equalize")
_NAMES = np.array(_PER_PIXEL + _WARPS + _OTHERS, object)
_NUMBER_OF = {name: number for number, name in enumerate(_NAMES.tolist())}
_WITHOUT_INVERT = np.flatnonzero(_NAMES != "Invert")

_OUTER = np.array(
    [0 if name in _PER_PIXEL else 1 if name in _WARPS else 2 + _OTHERS.index(name) for name in _NAMES], np.int32
)
_INNER = np.array([_PER_PIXEL.index(name) if name in _PER_PIXEL else 0 for name in _NAMES], np.int32)
_IS_FACTOR = np.isin(_NAMES, ("Brightness", "Color", "Contrast", "Sharpness"))
_IS_SIGNED = _IS_FACTOR | (_OUTER == 1)


@functools.lru_cache(maxsize=16)
def _magnitudes(bins: int, is_wide: bool) -> Numbers:
    """For each operation and bin. Unless they are wide, translations are shares of a side."""
    shear, shift, turn, factor, bits = (0.99, 32, 135, 0.99, 6) if is_wide else (0.3, 150 / 331, 30, 0.9, 4)
    ends = dict.fromkeys(_NAMES[_IS_FACTOR], (0.0, factor)) | {"Rotate": (0, turn), "Solarize": (1, 0)}
    ends |= dict.fromkeys(_WARPS[:2], (0, shear)) | dict.fromkeys(_WARPS[2:4], (0, shift))
    first, last = np.array([ends.get(name, (0, 0)) for name in _NAMES]).T
    table: Numbers = np.linspace(first, last, bins, axis=1).astype(np.float32).astype(np.float64)
    table[_NUMBER_OF["Posterize"]] = np.rint(np.linspace(8, 8 - bits, bins))
    return table


@dataclass(frozen=True)
class Policy(Warp):
    """Its draws have a column for each round: the name of an operation, and its magnitude."""

    rounding: Rounding
    bins: int

    @property
    def rounds(self) -> int:
        raise NotImplementedError

    def _drawn(self, random: np.random.Generator, sizes: Sizes, operations: Numbers, bins: Numbers | int) -> Draws:
        """From a row for each round."""
        is_wide = isinstance(self, TrivialAugmentWide)
        magnitudes = _magnitudes(self.bins, is_wide)[operations, bins]
        for axis, name in enumerate(() if is_wide else _WARPS[2:4]):
            magnitudes *= np.where(operations == _NUMBER_OF[name], sizes[:, axis], 1)
        is_negative = _IS_SIGNED[operations] & (random.random(operations.shape) < 0.5)
        return {"operation": _NAMES[operations].T, "magnitude": np.where(is_negative, -magnitudes, magnitudes).T}

    def _numbers(self, draws: Draws) -> tuple[Numbers, Numbers]:
        """The operations and the magnitudes, with a row for each round."""
        names = np.transpose(draws["operation"])
        numbers = list(map(_NUMBER_OF.get, names.flat))
        if len(names) != self.rounds or None in set(numbers):
            raise ValueError(f"draws must have {self.rounds} operations for each image, from {', '.join(_NAMES)}")
        return np.fromiter(numbers, np.intp).reshape(names.shape), np.ascontiguousarray(
            np.transpose(draws["magnitude"])
        )

    def _matrices(self, operations: Numbers, magnitudes: Numbers, sizes: Sizes) -> Numbers:
        """Of all images for the first round, then for the second, and so on."""
        shear_x, shear_y, x, y, turn = [(magnitudes * (operations == _NUMBER_OF[name])).ravel() for name in _WARPS]
        centres = np.tile(sizes.T / 2, self.rounds) * (turn != 0)
        return matrices.about(centres, -turn, (np.trunc(x), np.trunc(y)), 1, (shear_x, shear_y))

    def values(self, draws: Draws, sizes: Sizes) -> list[Numbers]:
        operations, magnitudes = self._numbers(draws)
        warps = matrices.for_affine_warp(self._matrices(operations, magnitudes, sizes), self.filter == "nearest")
        factors = 1 + magnitudes * _IS_FACTOR[operations]
        bits = magnitudes * (operations == _NUMBER_OF["Posterize"])
        each = _OUTER[operations], _INNER[operations], warps.reshape(self.rounds, len(sizes), 2, 3)
        numbers = factors.astype(np.float32), bits.astype(np.int32), np.ceil(255 * magnitudes).astype(np.float32)
        return [own[at] for at in range(self.rounds) for own in (*each, *numbers)]

    def steps(self, values: Iterator[Numbers], for_masks: bool) -> Chain:
        chain = Chain()
        for _ in range(self.rounds):
            outer, inner, warp = next(values), next(values), super().steps(values, for_masks)
            factors, bits, levels = next(values), next(values), next(values)
            brightness, contrast, sharpness = (
                adjust(factors, alpha=True, rounding=self.rounding)
                for adjust in (adjust_brightness, adjust_contrast, adjust_sharpness)
            )
            per_pixel = one_of(
                *(inner, Chain(), brightness, adjust_saturation(factors, rounding=self.rounding)),
                *(posterize(bits, alpha=True), solarize(levels, alpha=True), invert(alpha=True)),
            )
            levelling = autocontrast(alpha=True, rounding=self.rounding), pillow_equalize(alpha=True)
            chain |= warp if for_masks else one_of(outer, per_pixel, warp, contrast, sharpness, *levelling)
        return chain

    def moves(self, draws: Draws, sizes: Sizes) -> list[Move]:
        all_rounds = self._matrices(*self._numbers(draws), sizes)
        return [Move(own, sizes) for own in all_rounds.reshape(self.rounds, len(sizes), 3, 3)]


@dataclass(frozen=True)
class RandAugment(Policy):
    count: int
    magnitude: int

    @property
    def rounds(self) -> int:
        return self.count

    def draw(self, random: np.random.Generator, sizes: Sizes) -> Draws:
        return self._drawn(random, sizes, _any_operations(random, sizes, self.count), self.magnitude)


@dataclass(frozen=True)
class TrivialAugmentWide(Policy):
    @property
    def rounds(self) -> int:
        return 1

    def draw(self, random: np.random.Generator, sizes: Sizes) -> Draws:
        bins = random.integers(self.bins, size=(1, len(sizes)))
        return self._drawn(random, sizes, _any_operations(random, sizes, 1), bins)


def _any_operations(random: np.random.Generator, sizes: Sizes, rounds: int) -> Numbers:
    return _WITHOUT_INVERT[random.integers(len(_WITHOUT_INVERT), size=(rounds, len(sizes)))]


@dataclass(frozen=True)
class AutoAugment(Policy):
    policies: tuple[tuple[tuple[str, float, int | None], ...], ...]
    """Each has, for each round, an operation, its probability and its bin."""

    @property
    def rounds(self) -> int:
        return len(self.policies[0])

    def draw(self, random: np.random.Generator, sizes: Sizes) -> Draws:
        table = np.array([[(_NUMBER_OF[name], p, level or 0) for name, p, level in own] for own in self.policies])
        operations, p, bins = table[random.integers(len(table), size=len(sizes))].T
        operations = np.where(random.random(p.shape) < p, operations, _NUMBER_OF["Identity"])
        return self._drawn(random, sizes, operations.astype(np.int64), bins.astype(np.int64))
