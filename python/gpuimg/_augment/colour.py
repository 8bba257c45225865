"""The random transforms that leave pixels where they are."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._adjustments import Rounding, colour_jitter, erase
from .._arguments import Pixel
from .._chain import Chain
from .._colour import cast
from .._filters import gaussian_blur
from .geometry import Range, first_fit, try_rectangles, up_to
from .transform import Draws, Numbers, Sizes, Transform, chance

_FACTORS = ("brightness_factor", "contrast_factor", "saturation_factor", "hue_factor")


@dataclass(frozen=True)
class ColorJitter(Transform):
    ranges: tuple[Range, Range, Range, Range]
    rounding: Rounding

    def draw(self, random: np.random.Generator, sizes: Sizes) -> Draws:
        factors = {name: random.uniform(*own, len(sizes)) for name, own in zip(_FACTORS, self.ranges, strict=True)}
        return {"fn_idx": random.random((len(sizes), 4)).argsort()} | {
            name: own.astype(np.float32) for name, own in factors.items()
        }

    def values(self, draws: Draws, sizes: Sizes) -> list[Numbers]:
        return [np.column_stack([draws[name] for name in _FACTORS]), np.array(draws["fn_idx"], np.int32)]

    def steps(self, values: Iterator[Numbers], for_masks: bool) -> Chain:
        factors, orders = next(values), next(values)
        return Chain() if for_masks else colour_jitter(factors, orders, alpha=True, rounding=self.rounding)


@dataclass(frozen=True)
class ByChance(Transform):
    """The step of that name, with the value `on` for the images that it applies to, and with `off` for the others."""

    step: str
    p: float
    on: Any = True
    off: Any = False
    rounding: Rounding | None = None

    def draw(self, random: np.random.Generator, sizes: Sizes) -> Draws:
        return {"applies": chance(random, self.p, sizes)}

    def values(self, draws: Draws, sizes: Sizes) -> list[Numbers]:
        return [np.where(draws["applies"], self.on, self.off)]

    def steps(self, values: Iterator[Numbers], for_masks: bool) -> Chain:
        own = next(values)
        options: dict[str, Any] = {} if self.step == "greyscale" else {"alpha": True}
        if self.rounding:
            options["rounding"] = self.rounding
        return Chain() if for_masks else getattr(sys.modules["gpuimg"], self.step)(own, **options)


@dataclass(frozen=True)
class GaussianBlur(Transform):
    """torchvision blurs bytes as floats, which rounds in another way than OpenCV."""

    size: tuple[int, int]
    sigma: Range
    dtype: str

    def draw(self, random: np.random.Generator, sizes: Sizes) -> Draws:
        return {"sigma": random.uniform(*self.sigma, len(sizes)).astype(np.float32)}

    def values(self, draws: Draws, sizes: Sizes) -> list[Numbers]:
        return [np.array(draws["sigma"], np.float32)]

    def steps(self, values: Iterator[Numbers], for_masks: bool) -> Chain:
        blur = gaussian_blur(self.size, next(values))
        return Chain() if for_masks else cast("float32") | blur | cast("uint8") if self.dtype == "uint8" else blur


@dataclass(frozen=True)
class RandomErasing(Transform):
    p: float
    scale: Range
    ratio: Range
    value: Pixel | None
    """None is for noise."""

    def draw(self, random: np.random.Generator, sizes: Sizes) -> Draws:
        heights, widths = try_rectangles(random, sizes, self.scale, self.ratio)
        across, down = sizes.T.astype(np.float32)
        is_found, sides = first_fit((widths < across) & (heights < down), widths, heights)
        (left, top), (width, height) = up_to(random, sizes - sides).T, sides.T
        draws = {"applies": is_found & chance(random, self.p, sizes), "left": left, "top": top}
        draws |= {"width": width, "height": height}
        return draws if self.value is not None else draws | {"seed": random.integers(2**63, size=len(sizes))}

    def values(self, draws: Draws, sizes: Sizes) -> list[Numbers]:
        areas = np.array([draws[name] for name in ("left", "top", "width", "height")], np.int32)
        return [(areas * draws["applies"]).T, *([np.array(draws["seed"], np.int64)] if self.value is None else [])]

    def steps(self, values: Iterator[Numbers], for_masks: bool) -> Chain:
        own = erase(next(values), seed=next(values)) if self.value is None else erase(next(values), self.value)
        return Chain() if for_masks else own
