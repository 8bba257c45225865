"""A recipe's steps, made once. Making them for each call's draws would take longer than running them."""

import itertools

import numpy as np

from .._source import Code, Late, argument, code
from .._values import items_of
from .transform import Numbers, Transform


class Template:
    def __init__(self, transform: Transform, values: list[Numbers], for_masks: bool) -> None:
        chain = transform.steps(iter(values), for_masks)
        self._title, self._code = chain._title, chain._result
        if values:
            self._code = code("(read_draws(in, {}), {})", argument(None), chain._result)
        numbers = {id(array): number for number, array in enumerate(values)}
        self._places = [
            (place, value.over, numbers[id(value.arrays[0])])
            for place, value in enumerate(self._code.values)
            if isinstance(value, Late) and value.over and id(value.arrays[0]) in numbers
        ]

    def steps(self, values: list[Numbers]) -> tuple[str, Code]:
        """Their title and their C++, over other values."""
        if not values:
            return self._title, self._code
        together, parts = _packed(values)
        arguments = [*items_of(together, "draws", "uint8").values, *self._code.values[1:]]
        for place, over, number in self._places:
            arguments[place] = over(parts[number])
        return self._title, self._code._replace(values=tuple(arguments))


def _packed(values: list[Numbers]) -> tuple[Numbers, list[Numbers]]:
    """One buffer that holds all the arrays, so that one copy takes them to a GPU, and a view of each in it."""
    *starts, end = itertools.accumulate([-own.nbytes // 16 * -16 for own in values], initial=0)
    together = np.zeros(end, np.uint8)
    parts = [np.ndarray(own.shape, own.dtype, together, start) for own, start in zip(values, starts, strict=True)]
    for part, own in zip(parts, values, strict=True):
        part[...] = own
    return together, parts
