"""Plain numbers as C++ values.

A number that is out of range for every dtype is refused here, so that the user does not wait for the compiler first.
The C++ library checks it again, and checks all that depends on the images.
"""

import operator
import struct
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from ._libraries import admit, is_array
from ._source import Code, argument, code

Number = TypeVar("Number", int, float)

MAX_SIDE = 2**24
MAX_NEIGHBOURHOOD = 4095
FINITE = (-3.4028234663852886e38, 3.4028234663852886e38)
"""The range of a C++ float."""


def shown(given: object) -> str:
    shape = getattr(given, "shape", ())
    return f"an array of the shape {tuple(shape)}" if is_array(given) and shape else repr(given)[:80]


def as_doubles(*numbers: float) -> bytes:
    return struct.pack(f"{len(numbers)}d", *numbers)


def made(kind: str, *numbers: float) -> Code:
    """The C++ value `kind{numbers...}`. Each number travels as a double, and takes the type that its place asks for."""
    return code("in.made<{}>({})", f"{kind}, {len(numbers)}", argument(as_doubles(*numbers)))


def require(holds: bool, name: str, given: object, rule: str) -> None:
    if not holds:
        raise ValueError(f"{name} is {shown(given)}; it must be {rule}")


def require_within(given: float, name: str, limits: tuple[float, float] | None) -> None:
    if limits is not None:
        rule = "finite" if limits == FINITE else f"from {limits[0]:g} to {limits[1]:g}"
        require(limits[0] <= given <= limits[1], name, given, rule)


def _int32(given: Any) -> int:
    if not -(2**31) <= (own := operator.index(given)) < 2**31:
        raise OverflowError
    return own


def _float(given: Any) -> float:
    if isinstance(given, str | bytes):
        raise TypeError
    return float(given)


def _converted(kind: Callable[[Any], Number], count: int, given: Any, name: str, meaning: str) -> tuple[Number, ...]:
    """One number by itself, or a sequence of several."""
    admit(given, name)
    try:
        numbers = tuple(map(kind, (given,) if count == 1 else given))
    except (TypeError, ValueError, OverflowError):
        numbers = ()
    if len(numbers) != count:
        raise TypeError(f"{name} is {shown(given)}; it must be {meaning}")
    return numbers


def wholes(count: int, given: Any, name: str, meaning: str) -> tuple[int, ...]:
    return _converted(_int32, count, given, name, meaning)


def reals(count: int, given: Any, name: str, meaning: str) -> tuple[float, ...]:
    return _converted(_float, count, given, name, meaning)


def whole(given: int, name: str, limits: tuple[float, float] | None = None) -> int:
    (own,) = wholes(1, given, name, "a whole number of 32 bits")
    require_within(own, name, limits)
    return own


def real(given: float, name: str, limits: tuple[float, float] | None = FINITE) -> float:
    (own,) = reals(1, given, name, "a number")
    require_within(own, name, limits)
    return own


def integer(given: int, name: str, limits: tuple[float, float] | None = None) -> Code:
    return made("int", whole(given, name, limits))


def number(given: float, name: str, limits: tuple[float, float] | None = FINITE) -> Code:
    return made("double", real(given, name, limits))


def odd_side(given: int, name: str, least: int, most: int) -> int:
    own = whole(given, name)
    require(least <= own <= most and own % 2 == 1, name, own, f"odd, from {least} to {most}")
    return own


def sides(given: Sequence[int], name: str = "size", least: int = 0, most: int = MAX_SIDE) -> tuple[int, ...]:
    own = wholes(2, given, name, "(width, height) in whole pixels")
    require(least <= min(own) and max(own) <= most, name, own, f"from {least} to {most} on each side")
    return own


def extent(given: Sequence[int], name: str = "size", least: int = 0, most: int = MAX_SIDE) -> Code:
    return made("extent", *sides(given, name, least, most))


def point(given: Sequence[int], name: str) -> Code:
    return made("point", *wholes(2, given, name, "(x, y) in whole pixels"))


def edges(given: Sequence[int], name: str) -> tuple[int, ...]:
    own = wholes(4, given, name, "(x, y, width, height) in whole pixels")
    require(min(own[2:]) >= 0, name, own, "(x, y, width, height), with no negative side")
    return own


def rect(given: Sequence[int], name: str) -> Code:
    return made("rect", *edges(given, name))


def seed_of(given: int) -> Code:
    """A double cannot hold 64 bits, so it travels as two halves."""
    admit(given, "seed")
    if not hasattr(given, "__index__") or not 0 <= operator.index(given) < 2**64:
        raise TypeError(f"seed is {shown(given)}; it must be a whole number from 0 to 2^64 − 1")
    return code("{}.joined()", made("seed_halves", *divmod(operator.index(given), 2**32)))
