"""Each test has processes and a cache of its own."""

import os
import signal
import subprocess
import sys
import time

import pytest
import tvm_ffi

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
def test_a_missing_compiler_is_named(tmp_path):
    _, error = start(tmp_path, CXX="missing++").communicate()
    assert "the C++ compiler 'missing++' is missing. Install g++" in error


@pytest.mark.quick
def test_a_cache_can_be_filled_for_a_gpu_without_one(tmp_path):
    """The call has a list, values from the host and scratch memory, which are all that only a GPU's source has."""
    program = PROGRAM.partition("for")[0] + "gi.count_nonzero([np.ones((2, 2), np.uint8)])"
    process = start(tmp_path, program, GPUIMG_PREBUILD="sm_90")
    _, error = process.communicate()
    assert process.returncode == 0, error
    (library,) = tmp_path.rglob("*-sm_90.so")
    assert b"deliver" in library.read_bytes()
    assert tvm_ffi.load_module(library).implements_function("run")
