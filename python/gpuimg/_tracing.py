"""Calls from inside a function that `torch.compile` traces.

A chain of plain values over one tensor becomes an operator of the graph. Any other call runs between two graphs.
"""

import functools
import hashlib
import sys
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from ._libraries import UNTRACEABLE, Array
from ._source import Code
from ._writing import write

P = ParamSpec("P")
R = TypeVar("R")

torch: Any = sys.modules.get("torch")  # TVM FFI has imported it, if it is installed.
is_tracing: Callable[[], bool] = torch.compiler.is_dynamo_compiling if torch else bool


def untraced(function: Callable[P, R]) -> Callable[P, R]:
    @functools.wraps(function)
    def call(*arguments: P.args, **options: P.kwargs) -> R:
        chosen: Callable[P, R] = torch.compiler.disable(function) if is_tracing() else function
        return chosen(*arguments, **options)

    return call


_traced: dict[str, tuple[str, Code]] = {}


def trace_write(
    title: str, steps: Code, images: Any, layout: str, out_layout: str | None, out: Any, alpha: bool | None
) -> Array:
    # Another process would know neither the operator nor the chain.
    if _is_exporting():
        raise RuntimeError(UNTRACEABLE)
    # Between two graphs, `write` refuses a tensor that needs a gradient.
    is_plain = isinstance(images, torch.Tensor) and not (images.requires_grad and torch.is_grad_enabled())
    if is_plain and out is None and all(isinstance(value, bytes) for value in steps.values):
        name = _name_of(title, steps.texts, steps.values, steps.definitions)
        return torch.ops.gpuimg.run_chain(images, name, layout, out_layout, alpha)
    return torch.compiler.disable(write)(title, steps, images, layout, out_layout, out, alpha)


def _is_exporting() -> bool:
    """In code that it traces, PyTorch 2.11 takes this for true under `torch.compile` too."""
    return bool(getattr(torch.compiler, "is_exporting", bool)())


def _name_of(title: str, texts: tuple[str, ...], values: tuple[Any, ...], definitions: tuple[str, ...]) -> str:
    """It follows from all that the chain does, because PyTorch keeps compiled graphs on disk.

    PyTorch 2.11 passes only constants here, and takes no object for one.
    """
    name = hashlib.sha256(repr((texts, values, definitions)).encode()).hexdigest()
    _traced[name] = title, Code(texts, values, definitions)
    return name


def _run_chain(images: Array, name: str, layout: str, out_layout: str | None, alpha: bool | None) -> Array:
    return write(*_traced[name], images.detach(), layout, out_layout, None, alpha)


def _shape_of_result(images: Array, name: str, layout: str, out_layout: str | None, alpha: bool | None) -> Array:
    """Only the C++ knows it, so this runs the chain on zeros. A graph then serves one shape."""
    shape, strides = [int(length) for length in images.shape], [int(stride) for stride in images.stride()]
    with torch._subclasses.fake_tensor.unset_fake_temporarily(), torch.utils._python_dispatch._disable_current_modes():
        span = 1 + sum(max(length - 1, 0) * stride for length, stride in zip(shape, strides, strict=True))
        zeros = torch.zeros(span, dtype=images.dtype, device=images.device).as_strided(shape, strides)
        result = _run_chain(zeros, name, layout, out_layout, alpha)
    return images.new_empty_strided(result.shape, result.stride(), dtype=result.dtype)


if torch:
    for _constant in (_is_exporting, _name_of):
        vars(_constant)["_dynamo_marked_constant"] = True  # As assume_constant_result, which takes seconds to import.
    _SCHEMA = "(Tensor images, str name, str layout, str? out_layout, bool? alpha) -> Tensor"
    torch.library.custom_op("gpuimg::run_chain", _run_chain, mutates_args=(), schema=_SCHEMA).register_fake(
        _shape_of_result
    )
