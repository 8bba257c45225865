"""Chains of steps."""

from __future__ import annotations

import copy
import functools
import inspect
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, ParamSpec, TypedDict, TypeVar, overload

import numpy as np

from . import _tracing
from ._arguments import is_image
from ._images import Images, Layout
from ._libraries import Array, Shaped
from ._source import Code, Late, code, literal, with_image
from ._writing import write

if TYPE_CHECKING:
    from typing_extensions import Unpack

P = ParamSpec("P")
Written = TypeVar("Written")
_UNCHANGED = literal("image")


class _Options(TypedDict, total=False):
    layout: Layout
    out_layout: Layout | None
    alpha: bool | None


class _Origin(NamedTuple):
    """The call that made a step."""

    name: str
    arguments: tuple[Any, ...]
    options: dict[str, Any]

    def __repr__(self) -> str:
        shown = [*map(repr, self.arguments), *(f"{name}={value!r}" for name, value in self.options.items())]
        return f"{self.name}({', '.join(shown)})"


class Chain:
    """Steps that run as one. A function such as `resize` makes one, and `|` joins two.

    It never changes, so threads may share it. It can be pickled, and its arrays with it.

    Examples:
        >>> mirrored_negative = gi.flip("x") | gi.invert()
        >>> mirrored_negative(np.uint8([[0, 100, 200]])).tolist()
        [[55, 155, 255]]
    """

    __module__ = "gpuimg"

    def __init__(self, _result: Code = _UNCHANGED, _origins: tuple[_Origin, ...] = ()) -> None:
        """With no arguments, a chain that only copies."""
        self._result = _result  # As a C++ expression of `image`.
        self._origins = _origins
        self._title = " | ".join([origin.name.lstrip("_") for origin in _origins]) or "a copy"

    def __or__(self, other: Chain) -> Chain:
        if not isinstance(other, Chain):
            return NotImplemented
        if not self._origins or not other._origins:
            return self if self._origins else other
        return Chain(with_image(self._result, code("return {};", other._result)), self._origins + other._origins)

    @overload
    def __call__(self, images: Images, *, out: Written, **options: Unpack[_Options]) -> Written: ...
    @overload
    def __call__(self, images: Shaped, *, out: None = None, **options: Unpack[_Options]) -> Shaped: ...
    @overload
    def __call__(
        self, images: Sequence[Shaped], *, out: None = None, **options: Unpack[_Options]
    ) -> Shaped | list[Shaped]: ...
    @overload
    def __call__(self, images: Images, *, out: None = None, **options: Unpack[_Options]) -> Array: ...

    def __call__(
        self,
        images: Images,
        *,
        layout: Layout = "hwc",
        out_layout: Layout | None = None,
        out: Images | None = None,
        alpha: bool | None = None,
    ) -> Array:
        """Runs the steps on an image, a batch, a frame or a list, on its own device and current stream.

        Args:
            images: HW, HWC or NHWC, or Pillow's images of any mode. In a list, grey ones may stand among colours.
            layout: "chw" if the images, and those that steps hold, are CHW or NCHW.
            out_layout: That of the result, if it is to differ.
            out: Where to write the result. It may be the source, or a video frame.
            alpha: Whether the last of two or four channels is alpha, for the steps that care and do not say. By
                default four channels are RGBA if they come last, and such a step refuses four planes.

        Returns:
            `out`, or else an array of the images' library. A list gives one batch if a step sets the size, and
            otherwise a list.
        """
        run = _tracing.trace_write if _tracing.is_tracing() else write
        return run(self._title, self._result, images, layout, out_layout, out, alpha)

    def __repr__(self) -> str:
        return " | ".join(map(repr, self._origins)) or "Chain()"

    # A pickle holds the calls that made the steps and none of their C++, so any later release can read it.

    def __reduce__(self) -> tuple[Any, ...]:
        return Chain, (), [tuple(origin) for origin in self._origins]

    def __setstate__(self, origins: list[tuple[Any, ...]]) -> None:
        vars(self).update(vars(functools.reduce(Chain.__or__, (_remade(*origin) for origin in origins), Chain())))


_ONE_FOR_EACH_IMAGE = {
    **dict.fromkeys(("adjust_brightness", "adjust_contrast", "adjust_saturation", "adjust_sharpness"), (0, "factor")),
    **dict.fromkeys(("solarize", "threshold"), (0, "level")),
    "adjust_hue": (0, "turn"),
    "posterize": (0, "bits"),
    "gaussian_noise": (0, "sigma"),
    "gaussian_blur": (1, "sigma"),
    "blend": (1, "t"),
}
"""Where a pickle may hold a list in the place of an array."""


def _remade(name: str, arguments: tuple[Any, ...], options: dict[str, Any]) -> Chain:
    def migrated(place: int | str, given: Any) -> Any:
        is_numbers = isinstance(given, list | tuple) and not is_image(given)
        return np.ravel(given) if is_numbers and place in _ONE_FOR_EACH_IMAGE.get(name, ()) else given

    make: Callable[..., Chain] = getattr(sys.modules["gpuimg"], name)
    return make(
        *[migrated(*argument) for argument in enumerate(arguments)],
        **{option: migrated(option, given) for option, given in options.items()},
    )


def _lasting(given: object) -> object:
    """An iterator can be read only once."""
    return tuple(given) if isinstance(given, Iterator) else given


def step(view: Callable[P, Code]) -> Callable[P, Chain]:
    """Makes a public step of a function that gives a C++ view."""

    @_tracing.untraced
    @functools.wraps(view)
    def make(*arguments: P.args, **options: P.kwargs) -> Chain:
        given: Any = tuple(map(_lasting, arguments)), {name: _lasting(value) for name, value in options.items()}
        result = code("then(image, {})", view(*given[0], **given[1]))
        # A pickle must hold what the step does: the arguments as they are now, but the very arrays that a call reads.
        held = {id(array): array for value in result.values if isinstance(value, Late) for array in value.arrays}
        held |= {id(chain): chain for chain in arguments if isinstance(chain, Chain)}
        return Chain(result, (_Origin(view.__name__, *copy.deepcopy(given, held)),))

    vars(make)["__signature__"] = inspect.signature(view).replace(return_annotation=Chain)
    return make


def size_may_lead(make: Callable[P, Chain]) -> Callable[P, Chain]:
    """For a step whose C++ view may take a size first, which here is also the keyword `size`."""

    @functools.wraps(make)
    def either(*arguments: P.args, **options: P.kwargs) -> Chain:
        if arguments and isinstance(arguments[0], tuple | list):
            return make(*arguments[1:], size=arguments[0], **options)  # type: ignore[arg-type]
        return make(*arguments, **options)

    return either
