"""Running a chain's C++, and writing what it gives."""

import functools

from ._arguments import holds_bool, images_of
from ._call import Call
from ._images import Images
from ._libraries import Array
from ._source import Code, code


@functools.lru_cache(maxsize=1024)
def _statement(function: str, chain: tuple[str, ...], *rest: str) -> tuple[str, ...]:
    """The texts of `function(in, chain` and then `rest`. Every call needs them, so they are joined only once."""
    return code("{}(in, {}{}", function, Code(chain), Code(rest)).texts


def write(
    title: str,
    steps: Code,
    images: Images,
    layout: str,
    out_layout: str | None,
    out: Images | None,
    alpha: bool | None,
) -> Array:
    """To `out`, or else to new arrays."""
    call = Call(title, images, layout, alpha=alpha)
    if out is not None:
        destination = images_of(out, "out", out_layout, is_written=True, may_be_bool=True)
        statement = _statement("write_to<true>" if holds_bool(out) else "write_to<false>", steps.texts, ", ", ");")
        call.run(Code(statement, steps.values + destination.values, steps.definitions))
        return out
    statement = _statement("write_new<true>" if call.is_planar(out_layout) else "write_new<false>", steps.texts, ");")
    return call.images(call.run(Code(statement, steps.values, steps.definitions)), out_layout)
