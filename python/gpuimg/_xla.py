"""Calls on JAX's arrays. JAX shows its stream only to a callback that XLA runs, so each call becomes one.

XLA allocates a callback's results and scratch beforehand, and only the C++ knows their shapes. So a call with new
shapes or numbers is first rehearsed: it runs outside XLA, and waits. Inside `jit` it does that on zeros.
"""

import ctypes
import functools
import importlib
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from ._compiled import Outcome, Program
from ._ffi import tvm_ffi
from ._libraries import HOST, JAX, Array, dlpack_device

Rehearsal: TypeAlias = Callable[[list[object], bool], Outcome]
"""Takes the values, and whether they are the real ones."""


def _is_array(leaf: object) -> bool:
    return not isinstance(leaf, bytes)


class _Callback:
    """A program and its values, of whose arrays it knows only the shapes and dtypes."""

    def __init__(
        self, library: JAX, program: Program, device: int, tree: Any, leaves: tuple[object, ...], is_traced: bool
    ) -> None:
        self._is_traced = is_traced
        self._library, self._program, self._device, self._tree, self._leaves = library, program, device, tree, leaves
        self._jitted: Callable[..., list[Array]] | None = None
        self._returned: int | None = None

    def __call__(self, arrays: list[Array], rehearse: Rehearsal) -> Outcome:
        if self._jitted is None:
            jax, place = self._library.module, self._library.place(self._device)
            can_read = not self._is_traced and all(tvm_ffi.from_dlpack(a).is_contiguous() for a in arrays)
            with jax.ensure_compile_time_eval():
                given = arrays if can_read else [np.zeros(array.shape, array.dtype) for array in arrays]
                placed = [array if isinstance(array, jax.Array) else jax.device_put(array, place) for array in given]
                rehearsed = rehearse(self._values(jax.block_until_ready(placed)), can_read)
            self._returned = rehearsed.returned
            self._jitted = self._jit(rehearsed)
            if can_read:
                return rehearsed
        return Outcome(self._returned, self._jitted(*arrays), [])

    def _jit(self, rehearsed: Outcome) -> Callable[..., list[Array]]:
        jax = self._library.module
        shapes = jax.tree.map(lambda a: jax.ShapeDtypeStruct(a.shape, a.dtype), (rehearsed.results, rehearsed.scratch))
        wrap = importlib.import_module("jax.experimental.buffer_callback").buffer_callback
        callback = wrap(self._run_in_xla, shapes, vmap_method="sequential")

        def gpuimg(*arrays: Array) -> Any:  # JAX's profiles show this name.
            return callback(*arrays)[0]

        jitted: Callable[..., list[Array]] = jax.jit(gpuimg)
        return jitted

    def _run_in_xla(self, context: Any, allocated: tuple[list[Any], list[Any]], *arrays: Any) -> None:
        results, scratch = (map(tvm_ffi.from_dlpack, buffers) for buffers in allocated)

        def allocate(is_result: int, kind: int, bits: int, *shape: int) -> int:
            array = next(results if is_result else scratch, None)
            if array is None or tuple(array.shape) != shape:
                raise RuntimeError("gpuimg was traced for JAX's default device, and needs other scratch on this one")
            return array.data_ptr()

        device = dlpack_device(arrays[0])
        stream = ctypes.c_void_p(0 if device == HOST else context.stream)
        function = self._program.function(self._library, device)
        function(False, not self._is_traced, 0, allocate, device, stream, *self._values(list(arrays)))

    def _values(self, arrays: list[Array]) -> list[object]:
        tensors = map(tvm_ffi.from_dlpack, arrays)
        return list(self._tree.unflatten([next(tensors) if _is_array(leaf) else leaf for leaf in self._leaves]))


_callback_for = functools.lru_cache(maxsize=1024)(_Callback)


def _operand(jax: Any, array: Array) -> Array:
    if isinstance(array, jax.Array):
        return array
    if dlpack_device(array) != HOST or not np.from_dlpack(array).flags.c_contiguous:
        raise TypeError("beside JAX's arrays, one of another library must be contiguous and on the host")
    return np.from_dlpack(array).copy()  # Its owner may change it before the work runs.


def run(library: JAX, program: Program, device: int, values: list[object], rehearse: Rehearsal) -> Outcome:
    jax = library.module
    leaves, tree = jax.tree.flatten(values)
    leaves = [_operand(jax, leaf) if _is_array(leaf) else leaf for leaf in leaves]
    described = tuple((leaf.shape, leaf.dtype) if _is_array(leaf) else leaf for leaf in leaves)
    arrays = list(filter(_is_array, leaves))
    is_traced = any(map(library.is_traced, arrays))
    with jax.enable_x64():
        return _callback_for(library, program, device, tree, described, is_traced)(arrays, rehearse)
