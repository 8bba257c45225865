"""The compiled libraries on disk, which any number of processes share."""

import fcntl
import functools
import hashlib
import os
import platform
import re
import shutil
import sys
import tempfile
from pathlib import Path

import tvm_ffi

from . import _compiler


def _folder() -> Path:
    own = os.environ.get("GPUIMG_CACHE_DIR")
    return Path(own) if own else Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gpuimg"


@functools.cache
def _version() -> str:
    """Changes with any header, and with how they are compiled. It leaves the compiler out, which may be missing."""
    digest = hashlib.sha256(Path(_compiler.__file__).read_bytes())
    for folder in _compiler.HEADERS:
        for header in sorted(folder.rglob("*.cuh")):
            digest.update(header.read_bytes())
    return f"{platform.machine()}-{digest.hexdigest()[:16]}"


def _built(source: str, target: str, title: str) -> Path:
    library = _folder() / _version() / f"{hashlib.sha256(source.encode()).hexdigest()[:24]}-{target}.so"
    if library.exists():
        return library
    library.parent.mkdir(parents=True, exist_ok=True)
    # The system lets go of the lock when a process is killed, and a library gets its name only when it is whole.
    with library.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not library.exists():
            tools = _compiler.find_tools(target)
            print(f"gpuimg: compiling {title} for {target}; it is kept in {_folder()}", file=sys.stderr, flush=True)
            partial = library.with_suffix(".part")
            with tempfile.TemporaryDirectory(prefix="gpuimg") as scratch, partial.open("wb") as copy:
                made = _compiler.build(source, target, tools, Path(scratch), library.with_suffix(".log"), title)
                with made.open("rb") as whole:
                    shutil.copyfileobj(whole, copy)
                copy.flush()
                os.fsync(copy.fileno())
            partial.replace(library)
    return library


def load(source: str, target: str, title: str) -> tvm_ffi.Function:
    """The function of `source` for "host" or a GPU such as "sm_90". `title` names it to the user."""
    others = os.environ.get("GPUIMG_PREBUILD", "").replace(",", " ").split()
    if not all(re.fullmatch(r"sm_\d{2,3}", other) for other in others):
        raise ValueError(f"GPUIMG_PREBUILD is {' '.join(others)!r}; it must list GPUs, as 'sm_86 sm_90' does")
    library = _built(source, target, title)
    for other in others:
        _built(source, other, title)
    function: tvm_ffi.Function = tvm_ffi.load_module(library).run
    return function
