"""Running a chain's C++, and writing what it gives."""

from ._arguments import holds_bool, images_of
from ._call import Call
from ._images import Images
from ._libraries import Array
from ._source import Code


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
        ending = "write_to<true>(in, @, `);" if holds_bool(out) else "write_to<false>(in, @, `);"
        call.run(Code(steps.text + ending, steps.values + destination.values))
        return out
    ending = "write_new<true>(in, @);" if call.is_planar(out_layout) else "write_new<false>(in, @);"
    return call.images(call.run(Code(steps.text + ending, steps.values)), out_layout)
