"""Writing the C++ of a call.

Its text comes from this package's own strings, and holds types only. Values travel beside it, as arguments.
"""

import itertools
import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple


class Late(NamedTuple):
    """An argument whose type or value follows from the call."""

    bind: Callable[[Any], tuple[str, object]]
    """Given the call, it returns text with one `$`, and the value."""
    arrays: tuple[object, ...] = ()
    """Those of the user's that it reads then."""


class Code(NamedTuple):
    """A piece of C++ with a mark for each of its values, in their order.

    `$` is the number of an argument. A backtick stands for the text of a `Late` one. `@` is the image so far, and
    `@@` names the next. A line that starts with `struct` is moved out of the function.
    """

    text: str
    values: tuple[bytes | int | Late | None, ...] = ()


def code(template: str, *parts: Code | str) -> Code:
    """The template with a part in the place of each `{}`."""
    pieces = [part if isinstance(part, Code) else Code(part) for part in parts]
    return Code(
        template.format(*[piece.text for piece in pieces]), tuple(value for piece in pieces for value in piece.values)
    )


_PROGRAM = """\
#include <bridge.cuh>

namespace gpuimg::python {{
{structs}
static void run(call& in) {{
{statements}}}
}}

extern "C" TVM_FFI_DLL_EXPORT int __tvm_ffi_run(void*, const TVMFFIAny* arguments, int, TVMFFIAny* result) {{
  return gpuimg::python::enter(gpuimg::python::run, arguments, result);
}}
"""


def program(text: str, late_texts: Iterable[str]) -> str:
    """A whole source, from the text of statements with one on each line."""
    late, numbers = iter(late_texts), itertools.count()
    text = re.sub("`", lambda _: next(late), text)
    text = re.sub(r"\$", lambda _: str(next(numbers)), text)
    structs: dict[str, None] = {}
    statements, images = [], 0
    for line in text.splitlines():
        if line.startswith("struct"):
            structs[line + "\n"] = None
        else:
            statements.append("  " + line.replace("@@", f"image{images + 1}").replace("@", f"image{images}") + "\n")
            images += "@@" in line
    return _PROGRAM.format(structs="".join(structs), statements="".join(statements))
