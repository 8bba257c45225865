"""Running a chain's C++, and writing what it gives."""

import functools
import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from ._arguments import holds_bool, images_of, pixel_type
from ._call import Call
from ._images import LISTS, Images, LikeTheFirst, channels_of
from ._libraries import Array, is_array
from ._pictures import as_array
from ._source import Code, code, literal

Result = TypeVar("Result")


@functools.lru_cache(maxsize=1024)
def _statement(function: str, chain: tuple[str, ...], *rest: str) -> tuple[str, ...]:
    """The texts of `function(in, chain` and then `rest`. Every call needs them, so they are joined only once."""
    return code("{}(in, {}{}", function, Code(chain), Code(rest)).texts


def with_any_images(run: Callable[[Images], Result], images: Images, layout: str, steps: Code) -> Result:
    """`run(images)`, where those may be Pillow's, or a list that mixes grey with colours."""
    if is_array(images):
        return run(images)
    is_photo = any("as_photo" in text for text in steps.texts)
    if not isinstance(images, LISTS) or not images:
        return run(as_array(images, layout, is_photo))
    if not is_array(images[0]):
        images = [as_array(image, layout, is_photo) for image in images]
    if channels_of(images[0], layout) != 1:
        # Looking at each image beforehand would double the time of a call, and the C++ looks in any case.
        try:
            return run(LikeTheFirst(images))
        except (TypeError, ValueError) as error:
            if not re.match(r"images\[[1-9]", str(error)):
                raise
    return run(_with_same_channels([as_array(image, layout, is_photo) for image in images], layout, is_photo))


def _with_same_channels(images: Sequence[Array], layout: str, is_photo: bool) -> list[Array]:
    """Grey becomes colours. Only a recipe knows a fourth channel to be alpha, which the others then gain."""
    counts = [channels_of(image, layout) for image in images]
    wanted, alike = max(counts), list(images)
    if not set(counts) <= ({1, 3, 4} if is_photo else {1, 3}):
        return alike
    for count in set(counts) - {wanted}:
        places = [place for place, own in enumerate(counts) if own == count]
        steps = literal(f"then(image, convert_to<{pixel_type(None, wanted)}>())")
        made = _write("convert", steps, [images[place] for place in places], layout, layout, None, None)
        for place, image in zip(places, made, strict=True):
            alike[place] = image
    return alike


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
    return with_any_images(lambda own: _write(title, steps, own, layout, out_layout, out, alpha), images, layout, steps)


def _write(
    title: str, steps: Code, images: Images, layout: str, out_layout: str | None, out: Images | None, alpha: bool | None
) -> Array:
    call = Call(title, images, layout, alpha=alpha)
    if out is not None:
        destination = images_of(out, "out", out_layout, is_written=True, may_be_bool=True)
        statement = _statement("write_to<true>" if holds_bool(out) else "write_to<false>", steps.texts, ", ", ");")
        call.run(Code(statement, steps.values + destination.values, steps.definitions))
        return out
    statement = _statement("write_new<true>" if call.is_planar(out_layout) else "write_new<false>", steps.texts, ");")
    return call.images(call.run(Code(statement, steps.values, steps.definitions)), out_layout)
