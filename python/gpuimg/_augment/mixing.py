"""MixUp and CutMix, which mix each image and its label with the one before it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .._chain import Chain, step
from .._libraries import Array, library_of
from .._numbers import integer, number, rect
from .._source import Code, code
from .transform import Draws, Move, Numbers, Sizes, Transform


@step
def _mix(shift: int, area: tuple[int, ...], share: float) -> Code:
    """Of memory. In `area` the image that is `shift` before shows, and elsewhere a `share` of it."""
    other = code("rolled(image, {})", integer(shift, "shift"))
    return code("views::blend({}, {}) | views::erase({}, {})", other, number(share, "share"), rect(area, "area"), other)


@dataclass(frozen=True)
class Mixing(Transform):
    """As in torchvision, it draws once for the batch."""

    ways: tuple[tuple[float, str, float], ...]
    """Each is a probability, "MixUp", "CutMix" or "Identity", and an alpha."""
    classes: int | None

    def draw(self, random: np.random.Generator, sizes: Sizes) -> Draws:
        _, way, alpha = self.ways[random.choice(len(self.ways), p=[p for p, *_ in self.ways])]
        lam = 1.0 if way == "Identity" else float(random.beta(alpha, alpha))
        if way != "CutMix":
            return {"way": way, "lam": lam, "box": (0, 0, 0, 0)}
        middle, reach = random.integers(sizes[0]), (math.sqrt(1 - lam) / 2 * sizes[0]).astype(np.int64)
        first, end = np.maximum(middle - reach, 0), np.minimum(middle + reach, sizes[0])
        lam = float(1 - (end - first).prod() / sizes[0].prod())
        return {"way": way, "lam": lam, "box": (*first.tolist(), *end.tolist())}

    def steps(self, values: Iterator[Numbers], for_masks: bool) -> Chain:
        raise ValueError("MixUp and CutMix need a whole batch, and come at most once in a recipe")

    def moves(self, draws: Draws, sizes: Sizes) -> list[Move]:
        raise ValueError("MixUp and CutMix take no boxes, points or masks")

    def chain(self, draws: Draws, frames: int) -> Chain:
        """For clips of so many `frames`."""
        left, top, right, bottom = draws["box"]
        return _mix(frames, (left, top, right - left, bottom - top), (1 - draws["lam"]) * (draws["way"] == "MixUp"))

    def labels(self, draws: Draws, labels: Array, count: int) -> Array:
        """A share of each class for each image."""
        library, shape = library_of(labels, "labels"), tuple(labels.shape)
        if shape[:1] != (count,) or shape[1:] not in ((), (self.classes or shape[-1],)):
            raise ValueError(f"labels has the shape {shape}; it must be ({count},) or ({count}, {self.classes or 'n'})")
        if len(shape) == 1:
            if self.classes is None:
                raise ValueError("MixUp and CutMix need num_classes for labels that are numbers of classes")
            labels = labels[:, None] == library.placed(np.arange(self.classes), labels)
            if library.is_on_host(labels) and int(labels.sum()) != count:
                raise ValueError(f"each of the labels must be a whole number from 0 to {self.classes - 1}")
        shares = library.contiguous(labels, "float32")
        before = shares[library.placed(np.roll(np.arange(count), 1), labels)]
        return shares * draws["lam"] + before * (1 - draws["lam"])
