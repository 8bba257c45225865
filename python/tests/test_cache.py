"""Each test has processes and a cache of its own."""

import os
import signal
import subprocess
import sys
import time

import pytest
from gpuimg import _compiler
from gpuimg._ffi import tvm_ffi

PROGRAM = """
import sys
sys.modules["torch"] = None  # It would take longer to import than the rest takes to run.
import numpy as np, gpuimg as gi
for side in (2, 3):
    print(gi.crop((side, 0, side, 1))(np.arange(9, dtype=np.uint8)[None]).tolist())
"""
PRINTED = "[[2, 3]]\n[[3, 4, 5]]\n"


def start(cache, program=PROGRAM, **environment):
    own = {"GPUIMG_CACHE_DIR": str(cache), "GPUIMG_PREBUILD": "", "PYTHONPATH": os.pathsep.join(sys.path)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    return subprocess.Popen([sys.executable, "-c", program], env=os.environ | own | environment, **pipes)


@pytest.mark.quick
def test_one_build_serves_all_processes_after_a_killed_one_and_then_needs_no_compiler(tmp_path):
    cache = tmp_path / "with a space"
    killed = start(cache, TMPDIR=str(tmp_path))
    assert "gpuimg: compiling crop for host" in killed.stderr.readline()
    time.sleep(0.5)
    os.killpg(killed.pid, signal.SIGKILL)
    killed.communicate()

    printed = [process.communicate() for process in [start(cache) for _ in range(16)]]
    assert [out for out, _ in printed] == [PRINTED] * 16
    assert sum(err.count("compiling") for _, err in printed) == 1
    assert len(list(cache.rglob("*.so"))) == 1

    assert start(cache, PATH="", CXX="missing").communicate() == (PRINTED, "")


@pytest.mark.quick
def test_a_fork_during_a_build_goes_on_and_a_library_that_was_cut_short_is_built_again(tmp_path):
    start_of, _, work = PROGRAM.partition("for")
    forking = f"""{start_of}
import glob, os, threading, time
thread = threading.Thread(target=lambda: gi.crop((0, 0, 1, 1))(np.ones((1, 1), np.uint8)))
thread.start()
while not glob.glob("{tmp_path}/home/cache/*/*.lock"):
    time.sleep(0.01)
time.sleep(0.2)
if os.fork() != 0:
    sys.exit(os.wait()[1])
for{work}"""
    environment = {"HOME": str(tmp_path / "home"), "CXX": "g++ -pthread"}
    assert start("~/cache", forking, **environment).communicate(timeout=200)[0] == PRINTED

    (library,) = (tmp_path / "home" / "cache").rglob("*.so")
    os.truncate(library, library.stat().st_size // 2)
    printed, said = start("~/cache", **environment).communicate()
    assert printed == PRINTED and "compiling" in said


@pytest.mark.quick
def test_a_cache_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    assert "GPUIMG_CACHE_DIR, now" in start(tmp_path / "file" / "cache").communicate()[1]


@pytest.mark.quick
def test_condas_toolkit_is_found_and_one_past_the_driver_is_passed_over(tmp_path, monkeypatch):
    headers = tmp_path / "targets" / "x86_64-linux" / "include"
    for file in (headers / "crt" / "host_defines.h", tmp_path / "bin" / "nvcc"):
        file.parent.mkdir(parents=True)
        file.touch()
    (headers / "cuda_runtime_api.h").write_text("#define CUDART_VERSION  12080")
    monkeypatch.setenv("CUDA_HOME", str(tmp_path))
    assert _compiler.find_tools("sm_90", 12).toolkit == (tmp_path / "bin" / "nvcc", headers.parent, 12)
    with pytest.raises(RuntimeError, match="the driver runs up to CUDA 11.*CUDA_HOME"):
        _compiler.find_tools("sm_90", 11)


@pytest.mark.quick
def test_a_missing_compiler_is_named(tmp_path):
    _, error = start(tmp_path, CXX="missing++").communicate()
    assert "the C++ compiler 'missing++' is missing. Install g++" in error


@pytest.mark.quick
def test_a_cache_can_be_filled_for_a_gpu_without_one(tmp_path):
    """The call has a list, values from the host and scratch memory, which are all that only a GPU's source has."""
    program = PROGRAM.partition("for")[0] + "gi.count_nonzero([np.ones((2, 2), np.uint8)])"
    (tmp_path / "with a space").mkdir()
    process = start(
        tmp_path, program, GPUIMG_PREBUILD="sm_90", TMPDIR=str(tmp_path / "with a space"), CXX="g++ -pthread"
    )
    _, error = process.communicate()
    assert process.returncode == 0, error
    (library,) = tmp_path.rglob("*-sm_90.so")
    assert b"deliver" in library.read_bytes()
    assert tvm_ffi.load_module(library).implements_function("run")
