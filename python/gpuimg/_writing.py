"""Running a chain's C++, and writing what it gives."""

from ._arguments import images_of
from ._call import Call
from ._images import Images
from ._libraries import Array
from ._source import Code


def write(title: str, steps: Code, images: Images, layout: str, out_layout: str | None, out: Images | None) -> Array:
    """To `out`, or else to new arrays."""
    call = Call(title, images, layout)
    if out is not None:
        destination = images_of(out, "out", out_layout, is_written=True)
        call.run(Code(steps.text + "write_to(in, @, `);", steps.values + destination.values))
        return out
    ending = "write_new<true>(in, @);" if call.is_planar(out_layout) else "write_new<false>(in, @);"
    return call.images(call.run(Code(steps.text + ending, steps.values)), out_layout)
