"""The C++ of a call as a function for a device, and what running it gives."""

from typing import NamedTuple

from . import _cache, _source
from ._ffi import tvm_ffi
from ._libraries import HOST, Array, NumPy

_loaded: dict[tuple["Program", int], tvm_ffi.Function] = {}


class Program(NamedTuple):
    title: str
    texts: tuple[str, ...]
    readers: tuple[str, ...]
    """The C++ that reads each argument, as `Late` has it. The images are the first."""
    definitions: tuple[str, ...]
    alpha: str
    """The C++ `alpha_use` of the steps that do not say."""

    def function(self, library: NumPy, device: int) -> tvm_ffi.Function:
        """Compiles it if it is new."""
        function = _loaded.get((self, device))
        if function is None:
            target = "host" if device == HOST else library.architecture(device)
            alpha = f"constexpr auto usual_alpha = alpha_use::{self.alpha};\n" * ("usual_alpha" in "".join(self.texts))
            texts = (f"{alpha}const auto image = ", f";\n{self.texts[0]}", *self.texts[1:])
            source = _source.program(texts, self.readers, self.definitions)
            function = _loaded[self, device] = _cache.load(source, target, self.title)
        return function


class Outcome(NamedTuple):
    returned: int | None
    results: list[Array]
    scratch: list[Array]
