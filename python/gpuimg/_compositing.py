"""The steps that lay one image on another."""

from collections.abc import Sequence

from ._arguments import images_of, is_image, named
from ._chain import step
from ._images import Images
from ._libraries import Array, is_array
from ._meaning import scaled
from ._numbers import number
from ._source import Code, code, literal
from ._values import each_number, number_or_each, point_or_each


@step
def blend(other: Images, t: float | str | Array) -> Code:
    """image · (1 − t) + other · t.

    `t` is a number, one for each image, or a mask whose full scale counts as 1. It may also be a mode: "add",
    "multiply", "screen" or "difference".

    Examples:
        >>> gi.blend(np.uint8([[100, 100, 100]]), 0.25)(np.uint8([[0, 100, 200]])).tolist()
        [[25, 100, 175]]
    """
    if isinstance(t, str):
        how = literal(f"mode::{named(t, 'the mode', ('add', 'multiply', 'screen', 'difference'))}")
    elif is_image(t):
        how = code("with_full_scale({})", images_of(t, "mask"))
    else:
        how = number_or_each(t, "t", "blend(image, double(value))")
    view = code("views::blend({}, {})", images_of(other, "other"), how)
    return scaled(view) if isinstance(t, str) and t in ("multiply", "screen") else view


@step
def over(
    sprite: Images,
    corner: Sequence[int] | Array = (0, 0),
    alpha: str = "straight",
    opacity: float | Array | None = None,
) -> Code:
    """Draws a sprite that has "straight" or "premultiplied" alpha, with its top left at `corner`.

    A sprite without alpha is opaque. Arrays of (n, 2) and (n,) give each image its own corner and opacity.

    Examples:
        >>> sprite = np.uint8([[[0, 0, 255, 51]]])
        >>> gi.over(sprite)(np.uint8([[[255, 0, 0]]])).tolist()
        [[[204, 0, 51]]]
    """
    meaning = literal(f"alpha::{named(alpha, 'alpha', ('straight', 'premultiplied'))}")
    if opacity is not None:
        own = (
            each_number(opacity, "opacity", "float32", "f", "alpha::straight(double(value)).check()")
            if is_array(opacity)
            else number(opacity, "opacity", (0, 1))
        )
        meaning = code("{}({})", meaning, own)
    given = images_of(sprite, "sprite"), point_or_each(corner, "corner"), meaning
    return scaled(code("views::over(as_sprite(with_full_scale({})), {}, {})", *given))


@step
def premultiply() -> Code:
    """Colours multiplied by alpha.

    Examples:
        >>> gi.premultiply()(np.uint8([[[255, 100, 0, 51]]])).tolist()
        [[[51, 20, 0, 51]]]
    """
    return scaled(literal("views::premultiply()"))


@step
def unpremultiply() -> Code:
    """Colours divided by alpha. Where that is 0 they stay.

    Examples:
        >>> gi.unpremultiply()(np.uint8([[[51, 20, 0, 51]]])).tolist()
        [[[255, 100, 0, 51]]]
    """
    return scaled(literal("views::unpremultiply()"))
