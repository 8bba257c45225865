"""Finding the compilers, running them, and saying in one line why they failed."""

import contextlib
import functools
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ._ffi import tvm_ffi

HEADERS = (Path(__file__).parent / "include", Path(__file__).parent / "bridge")
_NEEDS_NVJPEG = ("decode_files", "encode_file")


class Toolkit(NamedTuple):
    nvcc: Path
    files: Path
    """The folder that holds include and lib."""
    major: int


class Tools(NamedTuple):
    compiler: list[str]
    """The words of CXX."""
    toolkit: Toolkit


def _toolkits() -> Iterator[Toolkit]:
    nvcc = shutil.which("nvcc")
    roots = [
        *([Path(os.environ["CUDA_HOME"]).expanduser()] if os.environ.get("CUDA_HOME") else []),
        *([Path(nvcc).resolve().parents[1]] if nvcc else []),
        *(Path(folder, "nvidia", "cu13") for folder in sys.path),
        Path(sys.prefix),
        Path("/usr/local/cuda"),
    ]
    for root in map(Path.absolute, roots):
        for files in (root, *root.glob("targets/*-linux")):  # The second is conda's.
            header = files / "include" / "cuda_runtime_api.h"
            if header.exists() and (files / "include" / "crt" / "host_defines.h").exists():
                version = re.search(r"#define\s+CUDART_VERSION\s+(\d+)", header.read_text(errors="replace"))
                yield Toolkit(root / "bin" / "nvcc", files, int(version[1]) // 1000 if version else 0)


def find_tools(target: str, newest: int | None) -> Tools:
    """`newest` is the last version of CUDA that the driver runs. It raises an error that names what is missing."""
    compiler = shlex.split(os.environ.get("CXX", "")) or ["c++"]
    if not shutil.which(compiler[0]):
        raise RuntimeError(
            f"gpuimg compiles a chain when it is first used, and the C++ compiler {compiler[0]!r} is missing. Install "
            "g++ 11 or later, as with 'apt install g++', or name one in CXX, or set GPUIMG_CACHE_DIR to a cache that "
            "was filled elsewhere"
        )
    found = None
    for toolkit in _toolkits():
        if target == "host" or toolkit.nvcc.exists():
            if newest is None or toolkit.major <= newest:
                return Tools(compiler, toolkit)
            found = toolkit
    if found is not None:
        raise RuntimeError(
            f"the driver runs up to CUDA {newest}, but {found.nvcc} is of CUDA {found.major}. Set CUDA_HOME to the "
            f"folder of a toolkit of CUDA {newest}, or update the driver"
        )
    missing = "CUDA's headers are" if target == "host" else "CUDA's compiler nvcc is"
    raise RuntimeError(
        f"gpuimg compiles a chain when it is first used, and {missing} missing. Run "
        "'pip install \"cuda-toolkit[nvcc,cudart,cccl]==13.*\"', or set CUDA_HOME to a toolkit's folder"
    )


def nvjpeg_libraries(source: str) -> dict[int, Path]:
    """For each major version of CUDA, that of a toolkit or of NVIDIA's wheel. There are none if `source` needs none."""
    if not any(name in source for name in _NEEDS_NVJPEG):
        return {}
    wheels = [Path(folder, "nvidia", name) for folder in sys.path for name in ("cu13", "nvjpeg")]
    folders = [toolkit.files for toolkit in _toolkits()] + wheels
    found = [file for folder in folders for file in folder.absolute().glob("lib*/libnvjpeg.so.??")]
    return {int(file.suffix[1:]): file for file in reversed(found)}


def _nvjpeg_for(source: str, toolkit: Toolkit) -> Path | None:
    library = nvjpeg_libraries(source).get(toolkit.major)
    if library is None and any(name in source for name in _NEEDS_NVJPEG):
        wheel = "nvidia-nvjpeg-cu12" if toolkit.major == 12 else f"nvidia-nvjpeg=={toolkit.major}.*"
        raise RuntimeError(f"JPEG files on a GPU need nvJPEG, which is missing. Run 'pip install \"{wheel}\"'")
    return library


def _for_nvcc(compiler: list[str]) -> list[str]:
    """nvcc takes the program by itself, without a launcher such as ccache before it, and its options apart."""
    programs = next((at for at, word in enumerate(compiler) if word.startswith("-")), len(compiler))
    options = [f"-Xcompiler={shlex.quote(option)}".replace(",", "\\,") for option in compiler[programs:]]
    return ["-ccbin", compiler[programs - 1], *options]


def _compiling(toolkit: Toolkit) -> list[str]:
    ffi, cuda = tvm_ffi.libinfo, toolkit.files / "include"
    folders = (*HEADERS, ffi.find_include_path(), ffi.find_dlpack_include_path(), cuda, cuda / "cccl")
    return ["-std=c++20", *(f"-I{Path(folder).absolute()}" for folder in folders)]


@functools.cache
def _header_of() -> dict[str, str]:
    """For each public function, and each other name that only some sources have."""
    found = {"__half": "cuda_fp16.h", "__nv_bfloat16": "cuda_bf16.h"}
    for folder in ("ops", "algorithms", "draw"):
        for header in (HEADERS[0] / "gpuimg" / folder).glob("*.cuh"):
            names = re.findall(r"(?m)^(?:inline )?(?:auto|status) (\w+)\(", header.read_text("utf-8"))
            found |= {name: f"{found.get(name, '')} gpuimg/{folder}/{header.name}" for name in names}
    found |= dict.fromkeys(("yuv_form", "interpolated_form", "bayer_form"), "frames.cuh")
    found |= dict.fromkeys(("through_lens", "back_to_source", "write_homographies"), "points.cuh")
    found |= dict.fromkeys(("as_photo", "resize_by_rule", "centre_crop", "pad_at_ends"), "recipes.cuh")
    found |= dict.fromkeys(("choosing", "read_draws", "rolled"), "augmenting.cuh")
    found |= dict.fromkeys(("contours_for", "given_contours", "new_region_entries"), "shapes.cuh")
    found |= dict.fromkeys(("write_kept", "write_detections"), "detections.cuh")
    found |= dict.fromkeys(_NEEDS_NVJPEG, "files.cuh") | {"model_input": "model_inputs.cuh"}
    return found | dict.fromkeys(("lettered", "require_frames"), "drawing.cuh")


def _includes_for(source: str) -> str:
    """Reading all of the library would add a fifth to each compiler's time."""
    headers = {header for name in re.findall(r"\w+", source) for header in _header_of().get(name, "").split()}
    return "".join(f"#include <{header}>\n" for header in sorted(headers))


def _kernel_records(cubin: bytes) -> str:
    """Assembly for the cubin, and for the `kernel_record` of bridge/driver.cuh that stands for each of its kernels."""
    lines = [".section .rodata", ".balign 64", ".globl gpuimg_cubin", ".hidden gpuimg_cubin", "gpuimg_cubin:"]
    lines += ['.incbin "chain.cubin"', ".data"]
    for name in sorted({name.decode() for name in re.findall(rb"\.nv\.constant0\.(\w+)\0", cubin)}):
        lines += [".balign 8", f".globl {name}", f".hidden {name}", f"{name}: .quad 1f, 0", f'1: .asciz "{name}"']
    return "\n".join([*lines, '.section .note.GNU-stack, "", %progbits', ""])


class _Failure(Exception):
    """Its arguments are a command and what that said."""


def _run(scratch: Path, *commands: list[str]) -> None:
    """Side by side. If the first fails, the others are ended."""
    # nvcc does not quote its temporary files' names, so they must hold no space.
    environment = os.environ | {"TMPDIR": "."}
    with contextlib.ExitStack() as stack:
        processes = []
        for index, command in enumerate(commands):
            # A pipe would stay open in any child that another thread forks meanwhile.
            output = stack.enter_context((scratch / f"output{index}").open("wb"))
            process = subprocess.Popen(command, cwd=scratch, env=environment, stdout=output, stderr=output)
            processes.append(stack.enter_context(process))
            stack.callback(process.terminate)
        for index, process in enumerate(processes):
            if process.wait() != 0:
                raise _Failure(shlex.join(commands[index]), (scratch / f"output{index}").read_text(errors="replace"))


def _build_in(scratch: Path, target: str, tools: Tools, nvjpeg: Path | None) -> None:
    compiling = _compiling(tools.toolkit) + ([f"-I{nvjpeg.parents[1] / 'include'}"] if nvjpeg else [])
    for_host = [*tools.compiler, *compiling, "-fPIC", "-fvisibility=hidden", "-Wfatal-errors", "chain.cpp"]
    linking = ["-shared", "-s", "-Wl,--no-undefined", tvm_ffi.libinfo.find_libtvm_ffi(), "-o", "chain.so"]
    if target == "host":
        return _run(scratch, [*for_host, "-O3", *linking])
    # By itself nvcc would compile the kernels first, and then the host's code twice over.
    nvcc = [str(tools.toolkit.nvcc), *_for_nvcc(tools.compiler), *compiling, f"-arch={target}"]
    _run(
        scratch,
        [*for_host, "-O2", "-DGPUIMG_DETAIL_KERNELS_APART", "-c", "-o", "chain.o"],
        [*nvcc, "-cubin", "-x", "cu", "chain.cpp", "-o", "chain.cubin"],
    )
    (scratch / "kernels.s").write_text(_kernel_records((scratch / "chain.cubin").read_bytes()))
    # With the static runtime, a library loads wherever there is a driver.
    files = tools.toolkit.files
    runtime = [f"-L{files / 'lib64'}", f"-L{files / 'lib'}", "-lcudart_static", "-ldl", "-lpthread", "-lrt"]
    runtime += [str(nvjpeg)] if nvjpeg else []
    _run(scratch, [*tools.compiler, "chain.o", "kernels.s", *linking, *runtime, "-Wl,--exclude-libs,ALL"])


def build(source: str, target: str, tools: Tools, scratch: Path, log: Path, title: str) -> Path:
    """Returns the library, which lies in `scratch`."""
    (scratch / "chain.cpp").write_text(_includes_for(source) + source, "utf-8")
    try:
        _build_in(scratch, target, tools, _nvjpeg_for(source, tools.toolkit))
    except _Failure as failure:
        command, said = failure.args
        log.write_text(f"{source}{command}\n{said}", "utf-8")
        raise _refusal(said, source, log, title) from None
    return scratch / "chain.so"


_PYTHONS_SPELLINGS = {
    r"convert<float3>\(\)": "convert('float32')",
    r"std::(u?int\d+)_t": r"\1",
    r"border::transparent": "an image as the border",
    r"a batch_view or a view_list": "an array with an axis for the images, or a list",
    r"a batch_view, and no view_list": "a batch, and no list",
    r"gpuimg::|views::": "",
}


def _in_python(message: str) -> str:
    for pattern, spelling in _PYTHONS_SPELLINGS.items():
        message = re.sub(pattern, spelling, message)
    return message


def _refusal(output: str, source: str, log: Path, title: str) -> Exception:
    """The library refuses a wrong pixel type by a `static_assert`, whose message is for users."""
    first = re.search(r"(?m)^(.*?)\berror(?: #[\w-]+)?: (.*)$", output)
    place, message = first.groups() if first else ("", output.strip().rpartition("\n")[2])
    if refused := re.search(r"gpuimg: (.*?)\"?$", message):
        return TypeError(f"{title} cannot take these arrays: {_in_python(refused[1])}")
    if "struct formula" in source and re.search(r"chain\.cpp", place):
        return ValueError(f"transform's expression does not compile: {message[:300]}")
    chosen = "".join(f", with {name}={os.environ[name]!r}," for name in ("CXX", "CUDA_HOME") if os.environ.get(name))
    return RuntimeError(
        f"compiling {title}{chosen.replace(',,', ',')} failed: {message[:300]}. The compiler's output is in {log}"
    )
