"""One call of compiled code: where it runs, and the arrays that it allocates."""

import functools

import tvm_ffi

from . import _xla
from ._compiled import Outcome, Program
from ._images import Images, exported, first_array, form_of, has_channels_first
from ._libraries import JAX, Array, library_of
from ._source import Code

_KINDS = {0: "int", 1: "uint", 2: "float", 4: "bfloat"}  # By DLPack's codes.
_DTYPES = {(code, bits): f"{kind}{bits}" for code, kind in _KINDS.items() for bits in (8, 16, 32, 64)}


@tvm_ffi.register_error("gpuimg.StrideError")
class StrideError(ValueError):
    """An array's strides do not fit the view that was compiled."""


class Call:
    """It runs in the library, on the device and on the current stream of its `images`."""

    def __init__(self, title: str, images: Images, layout: str = "hwc", name: str = "images", draws: bool = False):
        self._title, self._images, self._name, self._draws = title, images, name, draws
        self._like = first_array(images, name)
        self.library = library_of(self._like, name)
        self.device = self.library.device(self._like)
        self.channels_first = has_channels_first(layout, "layout")
        self.strides_differ = False
        self.form = form_of(images, name, self.channels_first, draws, False)
        self.results: list[Array] = []
        self._scratch: list[Array] = []
        self._failure: Exception | None = None

    def beside(self, title: str) -> "Call":
        """Another on the same device, whose source is the same whatever the images are."""
        return Call(title, self.library.allocate((1, 1), "uint8", self._like)[0])

    def run(self, statements: Code) -> int | None:
        """Compiles them if they are new. `@` starts as the images."""
        try:
            return self._run(statements)
        except StrideError as error:
            if self.strides_differ:
                raise ValueError(str(error)) from None
        self.strides_differ = True
        self.form = form_of(self._images, self._name, self.channels_first, self._draws, True)
        return self.run(statements)

    def _run(self, statements: Code) -> int | None:
        texts, values = [self.form.text], [exported(self._images, self._name, self._draws)]
        for value in statements.values:
            if callable(value):
                text, value = value(self)  # type: ignore[assignment]
                texts.append(text)
            values.append(value)
        program = Program(self._title, statements.text, tuple(texts))
        if isinstance(self.library, JAX):
            outcome = _xla.run(self.library, program, self.device, values, functools.partial(self._rehearse, program))
            self.results = outcome.results
            return outcome.returned
        try:
            return self._launch(program, values, False)
        finally:
            # The libraries' allocators reuse memory in stream order, so the work need not have ended.
            self._scratch.clear()

    def _rehearse(self, program: Program, values: list[object]) -> Outcome:
        return Outcome(self._launch(program, values, True), self.results, self._scratch)

    def _launch(self, program: Program, values: list[object], waits: bool) -> int | None:
        function, stream = program.function(self.library, self.device), self.library.stream(self.device)
        try:
            returned: int | None = function(waits, self._allocate, self.device, stream, *values)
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
