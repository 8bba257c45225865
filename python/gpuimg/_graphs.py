"""Keeping the arrays of a captured call for as long as its CUDA graph may run.

PyTorch gives a graph a pool of its own. CuPy would hand the same memory out again.
"""

import collections
import contextlib
import ctypes

_libc = ctypes.CDLL(None)
_libc.calloc.restype = ctypes.POINTER(ctypes.c_int)
_kept: collections.deque[tuple["ctypes._Pointer[ctypes.c_int]", object]] = collections.deque()


def keep_until_set(arrays: object) -> int:
    """The address of an int, which CUDA sets when the graph is gone. That may be after Python has ended."""
    flag = _libc.calloc(1, ctypes.sizeof(ctypes.c_int))
    _kept.append((flag, arrays))
    return ctypes.addressof(flag.contents)


def release() -> None:
    """Lets go of what graphs no longer use. It stops at the first in use, and starts after that next time."""
    with contextlib.suppress(IndexError):  # Another thread has taken the last.
        while _kept:
            flag, arrays = _kept.popleft()
            if not flag[0]:
                return _kept.append((flag, arrays))
            _libc.free(flag)
