"""The one step whose argument becomes C++."""

import hashlib

from ._arguments import Border, DType, Size, border_of, images_of, pixel_type
from ._chain import step
from ._images import Images
from ._libraries import Array
from ._meaning import counting
from ._numbers import (
    made,
    real,
    sides,
)
from ._source import Code, code
from ._values import column_of, rank_of

_STRUCT = (
    "struct {name} : formula_functions {{ template <class Real, class P, class Q, class K, class At> "
    "GPUIMG_DETAIL_INLINE static auto of(Real v, int c, const P& p, const Q& q, const K& k, const At& at) "
    "{{ return ({expression}); }} }};\n"
)


@step
def transform(
    expression: str,
    *constants: float | Array,
    other: Images | None = None,
    window: Size | None = None,
    border: Border = "reflect_101",
    dtype: DType = None,
    channels: int | None = None,
) -> Code:
    """Each value of the result from a C++ expression, which is compiled and run: give only text that you trust.

    In it, `v` is the source's value, `c` the number of its channel, and `p[i]` any channel of the pixel. `q[i]` is a
    channel of `other`, and `k[i]` one of the `constants`, which can change with no compiling, and as an array has
    one for each image. With a `window` of up to (15, 15), `at(dx, dy)` is a neighbour's value.
    All are floating point, and the result is rounded and clamped. It may call the functions of `<math.h>`, and `min`,
    `max` and `clamp`.

    Examples:
        >>> gi.transform("v / k[0] + 1", 4)(np.uint8([[0, 100, 200]])).tolist()
        [[1, 26, 51]]
    """
    if not isinstance(expression, str):
        raise TypeError("expression must be a string of C++")
    if other is not None and window is not None:
        raise TypeError("transform takes other or window, and not both")
    line = " ".join(expression.split())
    name = f"formula_{hashlib.sha256(line.encode()).hexdigest()[:16]}"
    count = max(len(constants), 1)
    numbers = [0 if rank_of(constant) else real(constant, "a constant", None) for constant in constants] or [0]
    kind = f"by_formula<{name}, pixel_of<decltype(image)>, {pixel_type(dtype, channels)}, {count}>"
    function = made(kind, *numbers)
    if window is not None:
        width, height = sides(window, "window", 1, 15)
        view = code(f"views::window<{width}, {height}>({{}}, {{}})", function, border_of(border))
    elif other is not None:
        view = code("views::transform(as_numbers({}), {})", images_of(other, "other"), function)
    else:
        view = code("views::transform({})", function)
    if any(map(rank_of, constants)):
        columns = [column_of(constant, "a constant") for constant in constants]
        view = code("with_each_constants(in, {}" + ", {}" * count + ")", view, *columns)
    return counting(view._replace(definitions=(_STRUCT.format(name=name, expression=line),)))
