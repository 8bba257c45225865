"""What differs between NumPy, PyTorch, CuPy and JAX. None of them but NumPy is imported here."""

import ctypes
import functools
import math
import operator
import sys
from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np

from . import _graphs
from ._ffi import tvm_ffi

Array: TypeAlias = Any
"""An array of NumPy, PyTorch, CuPy or JAX."""


class _HasShape(Protocol):
    @property
    def shape(self) -> Any: ...


Shaped = TypeVar("Shaped", bound=_HasShape)
"""An array whose type a result has too."""

HOST = -1
"""In the place of a GPU's number."""

UNTRACEABLE = (
    "torch.jit.trace, torch.export and make_fx cannot record gpuimg's work; call it before the model, or use "
    "torch.compile"
)


@functools.cache
def dtype_name(dtype: object) -> str:
    """The name of any library's dtype."""
    if isinstance(dtype, type):
        dtype = np.dtype(dtype)
    return str(dtype).removeprefix("torch.")


def dlpack_device(array: Any) -> int:
    kind, number = array.__dlpack_device__()
    return HOST if kind == tvm_ffi.DLDeviceType.kDLCPU else int(number)


def is_tv_tensor(given: object, *kinds: str) -> bool:
    """Whether it is of one of those classes of `torchvision.tv_tensors`, which say what their values mean."""
    module = sys.modules.get("torchvision.tv_tensors")
    return any(isinstance(given, getattr(module, kind, ())) for kind in kinds)


class NumPy:
    """The other libraries say how they differ from this one."""

    def __init__(self, module: Any) -> None:
        self.module = module

    def device(self, array: Array) -> int:
        return HOST

    def is_on_host(self, array: Array) -> bool:
        """Whether Python can read its values."""
        return self.device(array) == HOST

    def architecture(self, device: int) -> str:
        raise NotImplementedError

    def stream(self, device: int) -> ctypes.c_void_p | None:
        """None leaves it to TVM FFI."""
        return None

    def strides(self, array: Array) -> tuple[int, ...]:
        """In elements."""
        return tuple([stride // array.itemsize for stride in array.strides])

    def is_contiguous(self, array: Array) -> bool:
        return bool(array.flags.c_contiguous)

    def can_write(self, array: Array) -> bool:
        return bool(array.flags.writeable)

    def admit(self, array: Array, name: str) -> None:
        """Refuses an array that holds more than its values."""

    def admit_call(self) -> None:
        """Refuses to run where the library would miss the work."""

    def mark_written(self, array: Array) -> None:
        """Tells the library that the values have changed."""

    def graph_flag(self, device: int, arrays: object) -> int:
        """If the work is being captured, and the library would not keep `arrays` for that, what `_graphs` gives."""
        return 0

    def export(self, array: Array, name: str) -> object:
        self.admit(array, name)
        # Only DLPack 1 can hold a read-only array, as Pillow's are.
        return tvm_ffi.from_dlpack(array.__dlpack__(max_version=(1, 0)))

    def export_all(self, arrays: Sequence[Array], name: str) -> list[object]:
        """A list of this library's arrays, all of one type."""
        return [self.export(array, name) for array in arrays]

    def allocate(self, shape: tuple[int, ...], dtype: str, like: Array) -> tuple[Array, int]:
        """A contiguous array on the device of `like`, and its address."""
        if dtype == "bfloat16":
            raise TypeError("NumPy has no bfloat16; ask for float16, or give a PyTorch tensor")
        array = np.empty(shape, dtype)
        return array, array.ctypes.data

    def placed(self, array: Array, like: Array) -> Array:
        """An array of NumPy's, as one of this library on the device of `like`."""
        return array

    def fetched(self, array: Array) -> Array:
        """Waits, and gives it as an array of NumPy's."""
        return np.asarray(array)

    def contiguous(self, array: Array, dtype: str) -> Array:
        with np.errstate(over="ignore", invalid="ignore"):
            return np.require(array, dtype, ("C", "A"))

    def permuted(self, array: Array, axes: tuple[int, ...]) -> Array:
        return array.transpose(axes)

    def stacked(self, arrays: Sequence[Array]) -> Array:
        return self.module.stack(arrays)

    def viewed(self, array: Array, dtype: str) -> Array:
        return array.view(dtype)


class MaskedArrays(NumPy):
    def admit(self, array: Array, name: str) -> None:
        raise TypeError(f"{name} is a masked array, whose mask would be lost; give its .filled(value), or its .data")


class PyTorch(NumPy):
    def device(self, array: Array) -> int:
        if array.is_cuda or array.is_cpu:
            return int(array.get_device())
        raise ValueError(f"a tensor is on {array.device}; it must be on the CPU or on a CUDA device")

    def architecture(self, device: int) -> str:
        return "sm_{}{}".format(*self.module.cuda.get_device_capability(device))

    def strides(self, array: Array) -> tuple[int, ...]:
        return tuple(array.stride())

    def is_contiguous(self, array: Array) -> bool:
        return bool(array.is_contiguous())

    def can_write(self, array: Array) -> bool:
        return not array.is_neg()

    def admit(self, array: Array, name: str) -> None:
        forward = self.module.autograd.forward_ad
        needs_backward = array.requires_grad and self.module.is_grad_enabled()
        if needs_backward or (forward._current_level >= 0 and forward.unpack_dual(array).tangent is not None):
            raise ValueError(f"{name} requires a gradient, and gpuimg passes none on; detach it")
        if hasattr(array, "format") and is_tv_tensor(array, "BoundingBoxes"):
            wanted = "XYWH" if name == "area" else "XYXY"  # Every area is a corner and two sides.
            if array.format.name != wanted:
                raise ValueError(
                    f"{name} has the format {array.format.name}, but gpuimg reads it as {wanted}; pass it through "
                    f'v2.ConvertBoundingBoxFormat("{wanted}")'
                )

    def admit_call(self) -> None:
        torch = self.module
        # Asking for a mode that traces is slow, and there is seldom any mode.
        has_mode = torch._C._len_torch_dispatch_stack() > 0
        if (
            torch._C._is_tracing()
            or getattr(torch.compiler, "is_exporting", bool)()
            or (has_mode and torch.fx.experimental.proxy_tensor.get_proxy_mode() is not None)
        ):
            raise RuntimeError(UNTRACEABLE)

    def mark_written(self, array: Array) -> None:
        self.module.autograd.graph.increment_version(array)

    def export(self, array: Array, name: str) -> object:
        self.admit(array, name)
        return array.resolve_neg() if array.is_neg() else array

    def export_all(self, arrays: Sequence[Array], name: str) -> list[object]:
        # Plain tensors go as they are. These loops tell that several times as fast as `export` would.
        needs_care = (
            self.module.autograd.forward_ad._current_level >= 0
            or any(map(operator.attrgetter("requires_grad"), arrays))
            or any(map(self.module.Tensor.is_neg, arrays))
        )
        return super().export_all(arrays, name) if needs_care else list(arrays)

    def allocate(self, shape: tuple[int, ...], dtype: str, like: Array) -> tuple[Array, int]:
        array = like.new_empty(shape, dtype=getattr(self.module, dtype))
        return array, array.data_ptr()

    def placed(self, array: Array, like: Array) -> Array:
        return self.module.from_numpy(array).to(like.device)

    def fetched(self, array: Array) -> Array:
        return array.cpu().numpy()

    def contiguous(self, array: Array, dtype: str) -> Array:
        return array.detach().resolve_neg().to(getattr(self.module, dtype)).contiguous()

    def permuted(self, array: Array, axes: tuple[int, ...]) -> Array:
        return array.permute(axes)

    def viewed(self, array: Array, dtype: str) -> Array:
        return array.view(getattr(self.module, dtype))


class WrappedTensors(PyTorch):
    """Subclasses that take over PyTorch's operators, such as DTensor. Their values are not where their pointer is."""

    def admit(self, array: Array, name: str) -> None:
        raise TypeError(f"{name} is a {type(array).__name__}, which has no values of its own; give a plain tensor")


class CuPy(NumPy):
    def device(self, array: Array) -> int:
        return int(array.device.id)

    def architecture(self, device: int) -> str:
        return f"sm_{self.module.cuda.Device(device).compute_capability}"

    def stream(self, device: int) -> ctypes.c_void_p:
        return ctypes.c_void_p(self.module.cuda.get_current_stream(device).ptr)

    def can_write(self, array: Array) -> bool:
        return True

    def graph_flag(self, device: int, arrays: object) -> int:
        _graphs.release()
        stream = self.module.cuda.get_current_stream(device)
        return _graphs.keep_until_set(arrays) if stream.ptr != 0 and stream.is_capturing() else 0

    def export(self, array: Array, name: str) -> object:
        # Without -1, CuPy makes the default stream wait for its own, which ends a graph capture.
        with array.device:
            return tvm_ffi.from_dlpack(array.__dlpack__(stream=-1))

    def allocate(self, shape: tuple[int, ...], dtype: str, like: Array) -> tuple[Array, int]:
        with like.device:
            array = self.module.empty(shape, dtype)
        return array, array.data.ptr

    def placed(self, array: Array, like: Array) -> Array:
        with like.device:
            return self.module.asarray(array)

    def fetched(self, array: Array) -> Array:
        return array.get()

    def contiguous(self, array: Array, dtype: str) -> Array:
        with array.device:
            return array.astype(dtype, order="C", copy=False)


class JAX(NumPy):
    """Its calls go through `_xla`."""

    def is_traced(self, array: Array) -> bool:
        return isinstance(array, self.module.core.Tracer)

    def device(self, array: Array) -> int:
        """A traced array has none yet, and counts as on the default one."""
        if not self.is_traced(array):
            return dlpack_device(array)
        with self.module.ensure_compile_time_eval():
            return dlpack_device(self.module.numpy.zeros(()))

    def is_on_host(self, array: Array) -> bool:
        return not self.is_traced(array) and super().is_on_host(array)

    def place(self, device: int) -> Any:
        """JAX's own object for a device."""
        if device == HOST:
            return self.module.local_devices(backend="cpu")[0]
        return next(gpu for gpu in self.module.local_devices(backend="gpu") if gpu.local_hardware_id == device)

    def architecture(self, device: int) -> str:
        return "sm_" + str(self.place(device).compute_capability).replace(".", "")

    def stream(self, device: int) -> ctypes.c_void_p:
        return ctypes.c_void_p(0)

    def strides(self, array: Array) -> tuple[int, ...]:
        """XLA hands a callback its arrays in row order."""
        return tuple(math.prod(array.shape[axis + 1 :]) for axis in range(array.ndim))

    def is_contiguous(self, array: Array) -> bool:
        return True

    def can_write(self, array: Array) -> bool:
        return False

    def export(self, array: Array, name: str) -> object:
        return array

    def allocate(self, shape: tuple[int, ...], dtype: str, like: Array) -> tuple[Array, int]:
        place = self.place(self.device(like)) if self.is_traced(like) else like.device
        array = self.module.numpy.zeros(shape, dtype, device=place).block_until_ready()
        return array, array.unsafe_buffer_pointer()

    def placed(self, array: Array, like: Array) -> Array:
        return self.module.device_put(array, self.place(self.device(like)))

    def contiguous(self, array: Array, dtype: str) -> Array:
        with self.module.enable_x64():
            return array.astype(dtype)

    def stacked(self, arrays: Sequence[Array]) -> Array:
        return self.module.numpy.stack(arrays)

    def viewed(self, array: Array, dtype: str) -> Array:
        with self.module.enable_x64():
            return array.view(dtype)


_KINDS = (
    ("numpy.ma", "MaskedArray", MaskedArrays),
    ("numpy", "ndarray", NumPy),
    ("torch", "Tensor", PyTorch),
    ("cupy", "ndarray", CuPy),
    ("jax", "Array", JAX),
)
_by_type: dict[type, NumPy | None] = {}


def _new_library(given: object) -> NumPy | None:
    for name, array, kind in _KINDS:
        module: Any = sys.modules.get(name)
        if isinstance(given, getattr(module, array, ())):
            is_wrapped = kind is PyTorch and module._C._dispatch_keys(given).has(module._C.DispatchKey.Python)
            return WrappedTensors(module) if is_wrapped else kind(module)
    return None


def find_library(given: object) -> NumPy | None:
    """None if it is no array."""
    try:
        return _by_type[type(given)]
    except KeyError:
        return _by_type.setdefault(type(given), _new_library(given))


def admit(given: object, name: str) -> None:
    """Refuses an array, or one in nested lists, that holds more than its values."""
    if isinstance(given, list | tuple):
        for item in given:
            admit(item, name)
    elif library := find_library(given):
        library.admit(given, name)


def is_array(given: object) -> bool:
    return find_library(given) is not None


def library_of(given: object, name: str) -> NumPy:
    library = find_library(given)
    if library is None:
        kind = f"{type(given).__module__}.{type(given).__name__}".removeprefix("builtins.")
        raise TypeError(f"{name} is a {kind}; it must be an array of NumPy, PyTorch, CuPy or JAX")
    return library
