"""One call of compiled code: where it runs, and the arrays that it allocates."""

import functools

from . import _xla
from ._compiled import Outcome, Program
from ._images import LISTS, Frame, Images, first_array, form_of, has_channels_first
from ._libraries import HOST, JAX, Array, NumPy, find_library, library_of
from ._source import Code, Late

_KINDS = {0: "int", 1: "uint", 2: "float", 4: "bfloat"}  # By DLPack's codes.
_DTYPES = {(code, bits): f"{kind}{bits}" for code, kind in _KINDS.items() for bits in (8, 16, 32, 64)} | {
    (6, 8): "bool"
}


def alpha_use(alpha: bool | None) -> str | None:
    """As C++ names it, if it is given."""
    if alpha not in (None, True, False):
        raise TypeError(f"alpha is {alpha!r}; it must be True or False")
    return None if alpha is None else "yes" if alpha else "no"


class Call:
    """It runs in the library, on the device and on the current stream of its `images`."""

    def __init__(
        self,
        title: str,
        images: Images,
        layout: str = "hwc",
        name: str = "images",
        draws: bool = False,
        alpha: bool | None = None,
    ):
        self._title, self._images, self._name, self._draws = title, images, name, draws
        self._like = first_array(images, name)
        self.library = library_of(self._like, name)
        self.library.admit_call()
        self.library.admit(self._like, name)
        self.device = self.library.device(self._like)
        self.channels_first = has_channels_first(layout, "layout")
        self._alpha = alpha_use(alpha) or ("unsaid" if self.channels_first else "if_fourth")
        self.is_list = isinstance(images, LISTS)
        self.form = form_of(images, name, self.channels_first, draws)
        self.results: list[Array] = []
        self._scratch: list[Array] = []
        self._written: list[tuple[NumPy, Array]] = []
        self._failure: Exception | None = None

    def export(self, given: Images, name: str, is_written: bool = False) -> object:
        """An array, a frame or a list of those, as TVM FFI takes it."""
        library = find_library(given)
        if library is None:
            return self._export_several(given, name, is_written)
        if library.module is not self.library.module and not library.is_on_host(given):
            self._refuse_foreign(library, given, name)
        exported = library.export(given, name)
        if is_written:
            if not library.can_write(given):
                raise ValueError(f"{name} is read-only")
            self._written.append((library, given))
        return exported

    def _export_several(self, given: Images, name: str, is_written: bool) -> object:
        if isinstance(given, Frame):
            return [given._settings, *[self.export(array, name, is_written) for array in given._arrays]]
        if not isinstance(given, LISTS):
            return library_of(given, name)
        if not is_written and find_library(given[0]) is self.library and len(set(map(type, given))) == 1:
            return self.library.export_all(given, name)
        if not isinstance(given[0], Frame) and not all(map(find_library, given)):
            index = next(index for index, item in enumerate(given) if not find_library(item))
            library_of(given[index], f"{name}[{index}]")
        return [self.export(item, name, is_written) for item in given]

    def _refuse_foreign(self, library: NumPy, given: Array, name: str) -> None:
        """Each library has its own streams and its own pool, and neither knows of the other's work."""
        if self.device != HOST or library.device(given) == HOST:  # Otherwise the C++ says that the devices differ.
            own = self.library.module.__name__
            raise TypeError(
                f"{name} is an array of {library.module.__name__} that is not on the host, but the {self._name} are "
                f"of {own}; hand it over first, as with {'jax.numpy' if own == 'jax' else own}.from_dlpack"
            )

    def run(self, statements: Code) -> int | None:
        """Compiles them if they are new. In them, `image` is the call's images."""
        readers, values = [self.form.reader], [self.export(self._images, self._name, self._draws)]
        for value in statements.values:
            reader, given = value.bind(self) if isinstance(value, Late) else ("{}", value)
            readers.append(reader)
            values.append(given)
        program = Program(self._title, statements.texts, tuple(readers), statements.definitions, self._alpha)
        if isinstance(self.library, JAX):
            outcome = _xla.run(self.library, program, self.device, values, functools.partial(self._rehearse, program))
            self.results = outcome.results
            return outcome.returned
        try:
            returned = self._launch(program, values, False, True)
        finally:
            # The libraries' allocators reuse memory in stream order, so the work need not have ended.
            self._scratch = []
        for library, array in self._written:
            library.mark_written(array)
        return returned

    def _rehearse(self, program: Program, values: list[object], are_real: bool) -> Outcome:
        return Outcome(self._launch(program, values, True, are_real), self.results, self._scratch)

    def _launch(self, program: Program, values: list[object], waits: bool, checks: bool) -> int | None:
        function, stream = program.function(self.library, self.device), self.library.stream(self.device)
        flag = self.library.graph_flag(self.device, (values, self.results, self._scratch))
        try:
            returned: int | None = function(waits, checks, flag, self._allocate, self.device, stream, *values)
        except Exception:
            if self._failure is None:
                raise
            raise self._failure from None  # TVM FFI would give it another class.
        return returned

    def _allocate(self, is_result: int, kind: int, bits: int, *shape: int) -> int:
        try:
            array, address = self.library.allocate(shape, _DTYPES[kind, bits], self._like)
        except Exception as failure:
            self._failure = failure
            raise
        (self.results if is_result else self._scratch).append(array)
        return address

    def is_planar(self, out_layout: str | None) -> bool:
        """How new images lie in memory. Like NumPy and PyTorch, they keep the order of their source."""
        return self.form.is_planar if out_layout is None else has_channels_first(out_layout, "out_layout")

    def arranged(self, image: Array, out_layout: str | None) -> Array:
        """A new image or batch, whose axes are in the order of its memory, in the layout that the caller wants."""
        channels_first = self.channels_first if out_layout is None else out_layout == "chw"
        if self.is_planar(out_layout) != channels_first:
            axes = (2, 0, 1) if channels_first else (1, 2, 0)
            image = self.library.permuted(image, axes if image.ndim == 3 else (0, *[axis + 1 for axis in axes]))
        if image.ndim == 4 or image.shape[0 if channels_first else 2] > 1:
            return image
        if channels_first:
            return image[0] if self.form.is_flat and out_layout is None else image
        return image[..., 0] if self.form.is_flat or self.form.channels > 1 else image

    def images(self, is_list: int | None, out_layout: str | None = None) -> Array | list[Array]:
        """The results, which are images."""
        if is_list:
            return [self.arranged(image, out_layout) for image in self.results]
        return self.arranged(self.results[0], out_layout)
