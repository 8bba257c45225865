"""Finding the compilers, running them through TVM FFI, and saying in one line why they failed."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

HEADERS = (Path(__file__).parent / "include", Path(__file__).parent / "bridge")

# TVM FFI takes its toolkit and its GPU from the environment, so it runs in a process of its own. Its import would
# otherwise spend seconds on PyTorch's.
_BUILDER = """
import json, sys
sys.modules["torch"] = None
from tvm_ffi.cpp import build
for options in json.loads(sys.argv[1]):
    build("chain", build_directory=".", backend="cuda", **options)
"""


class Tools(NamedTuple):
    toolkit: Path
    ninja: Path


def find_tools(target: str) -> Tools:
    """Raises an error that names what is missing."""
    compiler = os.environ.get("CXX", "c++")
    if not shutil.which(compiler.split()[-1]):
        raise RuntimeError(
            f"gpuimg compiles a chain when it is first used, and the C++ compiler {compiler!r} is missing. Install "
            "g++ 11 or later, as with 'apt install g++', or set GPUIMG_CACHE_DIR to a cache that was filled elsewhere"
        )
    nvcc = shutil.which("nvcc")
    places = [
        *([Path(os.environ["CUDA_HOME"])] if os.environ.get("CUDA_HOME") else []),
        *([Path(nvcc).resolve().parents[1]] if nvcc else []),
        *(Path(folder, "nvidia", "cu13") for folder in sys.path),
        Path("/usr/local/cuda"),
    ]
    needed = ["include/cuda_runtime_api.h", "include/crt/host_defines.h", *(["bin/nvcc"] if target != "host" else [])]
    toolkit = next((place for place in places if all((place / file).exists() for file in needed)), None)
    if toolkit is None:
        missing = "CUDA's headers are" if target == "host" else "CUDA's compiler nvcc is"
        raise RuntimeError(
            f"gpuimg compiles a chain when it is first used, and {missing} missing. Run "
            "'pip install \"cuda-toolkit[nvcc,cudart,cccl]==13.*\"', or set CUDA_HOME to a toolkit's folder"
        )
    import ninja

    return Tools(toolkit.absolute(), Path(ninja.BIN_DIR))


def build(source: str, target: str, tools: Tools, scratch: Path, log: Path, title: str) -> Path:
    """Returns the library, which lies in `scratch`."""
    # The headers of 16-bit floats are slow to compile.
    shorts = "".join(
        f"#include <cuda_{header}.h>\n"
        for number, header in (("__half", "fp16"), ("__nv_bfloat16", "bf16"))
        if number in source
    )
    file = scratch / ("chain.cpp" if target == "host" else "chain.cu")
    file.write_text(shorts + source)
    folders = (*HEADERS, tools.toolkit / "include", tools.toolkit / "include" / "cccl")
    includes = [shlex.quote(f"-I{folder.absolute()}") for folder in folders]
    linking = ["-s", "-Wl,--no-undefined"]
    environment = {
        **os.environ,
        "CUDA_HOME": str(tools.toolkit),
        "PATH": os.pathsep.join([str(tools.ninja), os.environ.get("PATH", os.defpath)]),
        "PYTHONPATH": os.pathsep.join(os.path.abspath(folder) for folder in sys.path),
    }
    if target == "host":
        flags = ["-O3", "-fvisibility=hidden", "-Wfatal-errors", *includes]
        steps = [{"sources": [file.name], "extra_cflags": flags, "extra_ldflags": linking}]
    else:
        # TVM FFI links CUDA's shared runtime to what it has compiled for a GPU, and NVIDIA's wheels lack the name that
        # it asks for. So the object is linked by itself, to the static runtime, and then loads with only a driver.
        environment["TVM_FFI_CUDA_ARCH_LIST"] = f"{target[3:-1]}.{target[-1]}"
        runtime = [shlex.quote(f"-L{tools.toolkit / folder}") for folder in ("lib64", "lib")]
        runtime += ["-lcudart_static", "-ldl", "-lpthread", "-lrt", "-Wl,--exclude-libs,ALL"]
        flags = ["-Xcompiler=-fvisibility=hidden", *includes[:2]]
        steps = [
            {"sources": [file.name], "extra_cuda_cflags": flags, "output": "chain.o"},  # type: ignore[dict-item]
            {"sources": ["chain.o"], "extra_ldflags": linking + runtime},
        ]
    command = [sys.executable, "-c", _BUILDER, json.dumps(steps)]
    done = subprocess.run(command, cwd=scratch, env=environment, capture_output=True, text=True, errors="replace")
    if done.returncode != 0:
        log.write_text(source + done.stderr)
        raise _refusal(done.stderr, source, log, title)
    return scratch / "chain.so"


def _refusal(output: str, source: str, log: Path, title: str) -> Exception:
    """The library refuses a wrong pixel type by a `static_assert`, whose message is for users."""
    first = re.search(r"(?m)^(.*?)\berror(?: #[\w-]+)?: (.*)$", output)
    place, message = first.groups() if first else ("", output.strip().rpartition("\n")[2])
    if refused := re.search(r"gpuimg: (.*?)\"?$", message):
        return TypeError(f"{title} cannot take these arrays: {refused[1]}")
    if "struct formula" in source and re.search(r"chain\.(cpp|cu)", place):
        return ValueError(f"transform's expression does not compile: {message[:300]}")
    return RuntimeError(f"compiling {title} failed: {message[:300]}. The compiler's output is in {log}")
