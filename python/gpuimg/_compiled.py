"""The C++ of a call as a function for a device, and what running it gives."""

from typing import NamedTuple

from . import _cache, _source
from ._ffi import tvm_ffi
from ._libraries import HOST, Array, NumPy

_loaded: dict[tuple["Program", int], tvm_ffi.Function] = {}


class Program(NamedTuple):
    title: str
    statements: str
    late_texts: tuple[str, ...]
    """That of the images comes first."""
    alpha: str
    """The C++ `alpha_use` of the steps that do not say."""

    def function(self, library: NumPy, device: int) -> tvm_ffi.Function:
        """Compiles it if it is new."""
        function = _loaded.get((self, device))
        if function is None:
            target = "host" if device == HOST else library.architecture(device)
            alpha = f"constexpr auto usual_alpha = alpha_use::{self.alpha};\n" * ("usual_alpha" in self.statements)
            statements = f"{alpha}[[maybe_unused]] const auto @@ = `;\n{self.statements}"
            source = _source.program(statements, self.late_texts)
            function = _loaded[self, device] = _cache.load(source, target, self.title)
        return function


class Outcome(NamedTuple):
    returned: int | None
    results: list[Array]
    scratch: list[Array]
