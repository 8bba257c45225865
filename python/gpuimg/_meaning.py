"""What a step takes its image's values to mean. Unless it says otherwise, they are shades, and True is 255."""

from ._call import alpha_use
from ._source import Code, code, with_image


def _reading(image: str, view: Code) -> Code:
    """The step `view` over that C++ image, in the place of its own source."""
    return with_image(image, code("return over_image(image, {});", view))


def moving(view: Code, if_so: bool = True) -> Code:
    """A step that only moves or picks values. It gives bool for bool."""
    return code("moving({})", view) if if_so else view


def counting(view: Code) -> Code:
    """A step that takes values as numbers. True counts as 1."""
    return _reading("as_numbers(image)", view)


def scaled(view: Code) -> Code:
    """A step that must know full scale, and so refuses integers of 32 or 64 bits."""
    return code("(with_full_scale(image), {})", view)


def with_alpha(view: Code, alpha: bool | None, if_so: bool = True) -> Code:
    """A step that leaves alpha alone, or weighs by it. Where `alpha` is None, the call says whether there is any."""
    said = alpha_use(alpha)
    use = "usual_alpha" if said is None else f"alpha_use::{said}"
    return _reading(f"with_alpha<{use}>(image)", view) if if_so else view
