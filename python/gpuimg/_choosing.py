"""The step that is made of other steps."""

from ._chain import Chain, step
from ._libraries import Array
from ._source import Code, code
from ._values import as_array, each_number


@step
def one_of(choices: Array, *steps: Chain) -> Code:
    """Each image through the step that its number names, counting from 0. It pays only for that one.

    The steps may be chains, and `Chain()` changes nothing. All must give one dtype, one number of channels and one
    size. On a GPU, a number that names no step takes the last.

    Examples:
        >>> images = np.uint8([[[[10], [20]]]] * 3)
        >>> gi.one_of([2, 0, 1], gi.Chain(), gi.invert(), gi.flip("x"))(images).reshape(3, 2).tolist()
        [[20, 10], [10, 20], [245, 235]]
    """
    if not steps or not all(isinstance(own, Chain) for own in steps):
        raise TypeError("one_of takes an array of numbers, and then one or more steps")
    check = f"check_choice(double(value), {len(steps)})"
    options = [code("[&](const auto& image) {{ return {}; }}", own._result) for own in steps]
    numbers = each_number(as_array(choices, "choices"), "choices", "int32", "ui", check)
    return code("choosing({}" + ", {}" * len(steps) + ")", numbers, *options)
