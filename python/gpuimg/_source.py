"""Writing the C++ of a call.

Its text comes from this package's own strings, and holds types only. Values travel beside it, as arguments. In every
piece of it, `in` is the call and `image` is the image so far.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple


class Late(NamedTuple):
    """An argument whose type or value is known only at the call."""

    bind: Callable[[Any], tuple[str, object]]
    """Given the call, it returns the C++ that reads the argument, with `{}` for its number, and the value."""
    arrays: tuple[object, ...] = ()
    """The user's arrays that it reads then."""
    over: "Callable[[Any], Late] | None" = None
    """If it reads one array of values, this gives the same argument for another of that dtype and rank."""


class Code(NamedTuple):
    """A piece of C++. Between each two `texts` stands the number of the argument that holds one of the `values`."""

    texts: tuple[str, ...]
    values: tuple[bytes | Late | None, ...] = ()
    definitions: tuple[str, ...] = ()
    """Structs that it needs, which stand before the function."""


def literal(text: str) -> Code:
    return Code((text,))


def argument(value: bytes | Late | None) -> Code:
    return Code(("", ""), (value,))


@functools.lru_cache(maxsize=1024)
def _split(template: str) -> list[str]:
    return template.format(*["\0"] * template.count("{")).split("\0")


def code(template: str, *parts: Code | str) -> Code:
    """As `template.format(*parts)`."""
    first, *rest = _split(template)
    texts = [first]
    values: tuple[bytes | Late | None, ...] = ()
    definitions: tuple[str, ...] = ()
    for part, after in zip(parts, rest, strict=True):
        own = literal(part) if isinstance(part, str) else part
        texts[-1:] = texts[-1] + own.texts[0], *own.texts[1:]
        texts[-1] += after
        values, definitions = values + own.values, definitions + own.definitions
    return Code(tuple(texts), values, definitions)


def with_image(image: Code | str, body: Code) -> Code:
    """An expression that runs the statements `body`, in which `image` has that new meaning."""
    return code("[&, image = {}] {{\n{}\n}}()", image, body)


_PROGRAM = """\
#include <bridge.cuh>

namespace gpuimg::python {{
{definitions}
static void run(call& in) {{
{statements}
}}
}}

extern "C" TVM_FFI_DLL_EXPORT int __tvm_ffi_run(void*, const TVMFFIAny* arguments, int, TVMFFIAny* result) {{
  return gpuimg::python::enter(gpuimg::python::run, arguments, result);
}}
"""


def program(texts: Sequence[str], readers: Sequence[str], definitions: Sequence[str]) -> str:
    """A whole source. The `readers` stand between the `texts`, and each has `{}` for the number of its argument."""
    pieces = [text + reader.format(number) for number, (text, reader) in enumerate(zip(texts, readers, strict=False))]
    return _PROGRAM.format(definitions="\n".join(dict.fromkeys(definitions)), statements="".join(pieces) + texts[-1])
