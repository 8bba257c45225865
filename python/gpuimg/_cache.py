"""The compiled libraries on disk, which any number of processes share."""

import contextlib
import ctypes
import fcntl
import functools
import hashlib
import os
import platform
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from . import _compiler
from ._ffi import tvm_ffi

_locks: set[int] = set()


def _folder() -> Path:
    own = os.environ.get("GPUIMG_CACHE_DIR") or f"{os.environ.get('XDG_CACHE_HOME') or '~/.cache'}/gpuimg"
    folder = Path(os.path.expanduser(own))
    if folder.parts[0].startswith("~"):
        raise RuntimeError(f"there is no home folder for {own}; set GPUIMG_CACHE_DIR to a folder that can be written")
    return folder.absolute()


@functools.cache
def _version() -> str:
    """Changes with any header, and with how they are compiled. It leaves the compiler out, which may be missing."""
    digest = hashlib.sha256(Path(_compiler.__file__).read_bytes())
    for folder in _compiler.HEADERS:
        for header in sorted(folder.rglob("*.cuh")):
            digest.update(header.read_bytes())
    return f"{platform.machine()}-{digest.hexdigest()[:16]}"


def _newest_cuda() -> int:
    """The last major version that the driver runs."""
    version = ctypes.c_int()
    ctypes.CDLL("libcuda.so.1").cuDriverGetVersion(ctypes.byref(version))
    return version.value // 1000


@contextlib.contextmanager
def _locked(file: Path) -> Iterator[None]:
    """The system lets go of the lock when the last process that has the file open ends."""
    lock = os.open(file, os.O_WRONLY | os.O_CREAT, 0o666)
    _locks.add(lock)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
    finally:
        fcntl.flock(lock, fcntl.LOCK_UN)
        _locks.discard(lock)
        os.close(lock)


def _close_locks() -> None:
    """A forked child lacks the threads that hold them, and would wait for itself."""
    while _locks:
        os.close(_locks.pop())


os.register_at_fork(after_in_child=_close_locks)


def _sealed(library: bytes) -> bytes:
    """With its hash at the end, which the loader ignores."""
    return library + hashlib.sha256(library).digest()


def _is_whole(file: Path) -> bool:
    """Loading a library that was cut short, as by a copy that failed, would kill the process."""
    try:
        stored = file.read_bytes()
    except OSError:
        return False
    return _sealed(stored[: -hashlib.sha256().digest_size]) == stored


def _build(library: Path, source: str, target: str, tools: _compiler.Tools, title: str) -> None:
    print(f"gpuimg: compiling {title} for {target}; it is kept in {_folder()}", file=sys.stderr, flush=True)
    scratch = tempfile.mkdtemp(prefix="gpuimg")  # A TemporaryDirectory would also be removed by a forked child.
    try:
        made = _compiler.build(source, target, tools, Path(scratch), library.with_suffix(".log"), title)
        # A library gets its name only when it is whole.
        library.with_suffix(".part").write_bytes(_sealed(made.read_bytes()))
        library.with_suffix(".part").replace(library)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _built(source: str, target: str, title: str, newest: int | None) -> Path:
    """A library for a GPU holds the runtime of its toolkit, which may be no newer than CUDA `newest`."""

    def file_for(major: int) -> Path:
        runtime = "" if target == "host" else f"-cu{major}"
        return _folder() / _version() / f"{hashlib.sha256(source.encode()).hexdigest()[:24]}{runtime}-{target}.so"

    for major in (0,) if target == "host" else range(newest or 0, 11, -1):
        if _is_whole(file_for(major)):
            return file_for(major)
    tools = _compiler.find_tools(target, newest)
    library = file_for(tools.toolkit.major)
    try:
        if not _is_whole(library):
            library.parent.mkdir(parents=True, exist_ok=True)
            with _locked(library.with_suffix(".lock")):
                if not _is_whole(library):
                    _build(library, source, target, tools, title)
    except OSError as error:
        raise RuntimeError(
            f"{title} must be compiled, but {error}. GPUIMG_CACHE_DIR, now {_folder()}, and TMPDIR, now "
            f"{tempfile.gettempdir()}, must name folders that can be written"
        ) from None
    return library


def load(source: str, target: str, title: str) -> tvm_ffi.Function:
    """The function of `source` for "host" or a GPU such as "sm_90". `title` names it to the user."""
    others = os.environ.get("GPUIMG_PREBUILD", "").replace(",", " ").split()
    if not all(re.fullmatch(r"sm_\d{2,3}", other) for other in others):
        raise ValueError(f"GPUIMG_PREBUILD is {' '.join(others)!r}; it must list GPUs, as 'sm_86 sm_90' does")
    library = _built(source, target, title, None if target == "host" else _newest_cuda())
    for other in others:
        if other != target:
            _built(source, other, title, None)
    # The loader would not find a wheel's copy by itself.
    for major, nvjpeg in _compiler.nvjpeg_libraries(source).items():
        if f"-cu{major}-" in library.name:
            ctypes.CDLL(str(nvjpeg))
    function: tvm_ffi.Function = tvm_ffi.load_module(library).run
    return function
