"""TVM FFI, imported so that it does not start CUDA's driver.

Its import asks PyTorch whether there is a GPU. After that a forked child could not use one, and setting
CUDA_VISIBLE_DEVICES would have no effect.
"""

import os

_SWITCH = "TVM_FFI_DISABLE_TORCH_C_DLPACK"
_before = os.environ.get(_SWITCH)
os.environ[_SWITCH] = "1"
try:
    import tvm_ffi
finally:
    if _before is None:
        del os.environ[_SWITCH]
    else:
        os.environ[_SWITCH] = _before

__all__ = ["tvm_ffi"]
