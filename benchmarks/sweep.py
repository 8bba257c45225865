"""Times what users hold, through Python: 108 operations and pixel types at five sizes, beside CV-CUDA and PyTorch.

It prints a table of microseconds, and then their geometric means. Each result is compared with the host backend's, bit
for bit. A case that differs gets no row, and the exit status is then 1.
"""

import argparse
import importlib
import importlib.util
import os
import statistics
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import torch
from PIL import Image
from sweep_cases import OPERATIONS, SIZES, TAKE_MASKS, TAKE_TABLES
from torch.profiler import ProfilerActivity, profile

CHANNELS = {"u8": torch.uint8, "u16": torch.uint16, "f16": torch.float16, "f32": torch.float32}
Shape = tuple[int, int, int]


class Case(NamedTuple):
    operation: str
    pixels: str

    def __str__(self) -> str:
        return f"{self.operation}_{self.pixels}"

    def is_planar(self) -> bool:
        return self.pixels.endswith("p")

    def images(self, photograph: torch.Tensor, shape: Shape) -> torch.Tensor:
        """The photograph, tiled and with some grain, since some work depends on the values."""
        channel, count = self.pixels.rstrip("p").split("x")
        images, rows, columns = shape
        tile = photograph[:, :, [c % 3 for c in range(int(count))]]
        tiled = tile.repeat(-(-images * rows // len(tile)), -(-columns // tile.shape[1]), 1)
        x = tiled[: images * rows, :columns].reshape(*shape, -1).float()
        x = (x > 128) * 255.0 if self.operation in TAKE_MASKS else (x + 2 * torch.randn_like(x)).clamp(0, 255)
        x = (x * {"u8": 1, "u16": 257}.get(channel, 1 / 255)).to(CHANNELS[channel])
        return (x.permute(0, 3, 1, 2) if self.is_planar() else x).contiguous()

    def call(self, shape: Shape, device: str) -> partial[Any]:
        size = shape[2], shape[1]
        table = TAKE_TABLES.get(self.operation)
        given: Any = torch.from_numpy(table(size)).to(device) if table else size
        return partial(OPERATIONS[self.operation].ours(given), layout="chw" if self.is_planar() else "hwc")

    def bytes_moved(self, shape: Shape, source: torch.Tensor, result: torch.Tensor) -> int:
        return int(source.nbytes + result.nbytes + (8 * shape[1] * shape[2] if self.operation == "remap" else 0))


class Row(NamedTuple):
    case: str
    size: str
    us: float
    floor_us: float
    cvcuda_us: float | None = None
    pytorch_us: float | None = None


def parts_of(result: Any) -> list[torch.Tensor]:
    if isinstance(result, torch.Tensor):
        return [result]
    return [part for one in (result if isinstance(result, tuple) else vars(result).values()) for part in parts_of(one)]


def graph_microseconds(calls: list[Callable[[], object]]) -> float:
    """For each call, as one graph runs them."""
    graph = torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        graph.capture_begin(capture_error_mode="thread_local")
        for call in calls:
            call()
        graph.capture_end()
    times = []
    for _ in range(5):
        start, end = torch.Event("cuda", enable_timing=True), torch.Event("cuda", enable_timing=True)
        start.record()
        graph.replay()
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end) * 1000 / len(calls))
    return float(statistics.median(times))


def kernel_microseconds(calls: list[Callable[[], object]]) -> float | None:
    """A peer's kernels alone, without the gaps between them. It is None where the peer refuses the pixels."""
    try:
        calls[0]()
    except (RuntimeError, TypeError, ValueError):
        return None
    with profile(activities=[ProfilerActivity.CUDA]) as run:
        for call in calls:
            call()
        torch.cuda.synchronize()
    return float(sum(event.device_time for event in run.events() if event.device_type.name == "CUDA") / len(calls))


@cache
def copy_time() -> tuple[float, float]:
    """The microseconds that this GPU takes for any copy, and for each byte that it reads or writes."""

    def time(count: int, calls: int) -> float:
        source = torch.rand(count // 8, device="cuda")
        return graph_microseconds([partial(torch.neg, source, out=torch.empty_like(source))] * calls)

    least, count = time(4096, 48), 1 << 30
    return least, (time(count, 2) - least) / count


def in_rotation(source: torch.Tensor, moved: int) -> list[torch.Tensor]:
    """Enough copies to keep the cache cold, when a call moves so many bytes."""
    return [source.clone() for _ in range(min(max(300_000_000 // moved, 2), 48))]


def peer_times(case: Case, size: str, photograph: torch.Tensor) -> tuple[float | None, float | None]:
    source, call = case.images(photograph, SIZES[size]), case.call(SIZES[size], "cuda")
    moved = case.bytes_moved(SIZES[size], source, parts_of(call(source))[0])
    pairs = [(parts_of(call(one))[0], one) for one in in_rotation(source, moved)]
    cvcuda, pytorch = OPERATIONS[case.operation][2:]
    times: list[float | None] = [None, None]
    if cvcuda and importlib.util.find_spec("cvcuda"):
        cv = importlib.import_module("cvcuda")
        layout = "NCHW" if case.is_planar() else "NHWC"
        with cv.as_stream(torch.cuda.current_stream()):
            times[0] = kernel_microseconds(
                [partial(cvcuda, cv, *(cv.as_tensor(one, layout) for one in pair)) for pair in pairs]
            )
    if pytorch:
        sources = [source if case.is_planar() else source.permute(0, 3, 1, 2) for _, source in pairs[:4]]
        times[1] = kernel_microseconds([partial(pytorch, source) for source in sources])
    return times[0], times[1]


def equals_host(case: Case, shape: Shape, source: torch.Tensor, results: list[torch.Tensor]) -> bool:
    expected = parts_of(case.call(shape, "cpu")(source))
    return all(a.numpy().tobytes() == b.numpy().tobytes() for a, b in zip(results, expected, strict=True))


def measure(case: Case, size: str, photograph: torch.Tensor) -> tuple[Row, Callable[[], bool]]:
    """The row without its peers, and the check of what was timed."""
    shape = SIZES[size]
    source, call = case.images(photograph, shape), case.call(shape, "cuda")
    moved = case.bytes_moved(shape, source, parts_of(call(source))[0])
    made = []  # The results are kept, so that each has memory of its own.
    ours = graph_microseconds(
        [partial(lambda one: made.append(parts_of(call(one))), one) for one in in_rotation(source, moved)]
    )
    on_host = source.cpu(), [result.cpu() for result in made[-1]]
    floor = copy_time()[0] + moved * copy_time()[1]
    return Row(str(case), size, ours, floor), partial(equals_host, case, shape, *on_host)


def summarize(rows: list[Row]) -> None:
    def mean(ratios: Iterable[float]) -> str:
        known = list(ratios)
        return f"{statistics.geometric_mean(known):.2f} ({len(known)})" if known else "-"

    print("# size\ttimes the floor\ttimes as fast as CV-CUDA\ttimes as fast as PyTorch")
    for size in (*SIZES, "all"):
        own = [row for row in rows if size in (row.size, "all")]
        floor = mean(row.us / row.floor_us for row in own)
        cvcuda = mean(row.cvcuda_us / row.us for row in own if row.cvcuda_us)
        print(f"# {size}\t{floor}\t{cvcuda}\t{mean(row.pytorch_us / row.us for row in own if row.pytorch_us)}")
    behind = [f"{row.case} {row.size}" for row in rows if row.cvcuda_us and row.us > 1.1 * row.cvcuda_us]
    print(f"# CV-CUDA is over 10% faster on {len(behind)}: {', '.join(behind)}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photograph", help="any picture, which is tiled to fill the images")
    parser.add_argument("names", nargs="*", help="only the cases whose names start so")
    parser.add_argument("--alone", action="store_true", help="leave the peers out")
    given = parser.parse_args()
    photograph = torch.from_numpy(np.array(Image.open(given.photograph).convert("RGB")))
    cases = [Case(name, pixels) for name, operation in OPERATIONS.items() for pixels in operation.pixels.split()]
    cases = [case for case in cases if str(case).startswith(tuple(given.names) or "")]

    def first_use(case: Case) -> None:
        case.call((2, 64, 64), "cuda")(case.images(photograph, (2, 64, 64)).cuda())

    with ThreadPoolExecutor(max((os.cpu_count() or 1) - 2, 1)) as pool:
        list(pool.map(first_use, cases))
        checked = []
        for case in cases:
            for size in SIZES:
                row, check = measure(case, size, photograph.cuda())
                checked.append((case, row, pool.submit(check)))
            torch.cuda.empty_cache()
        # The peers come last, because kernels stay slower in a process once its profiler has run.
        peers = [() if given.alone else peer_times(case, row.size, photograph.cuda()) for case, row, _ in checked]
    rows = [Row(*row[:4], *times) for (_, row, right), times in zip(checked, peers, strict=True) if right.result()]
    print(*Row._fields, sep="\t")
    for row in rows:
        print(*row[:2], *("-" if time is None else f"{time:.1f}" for time in row[2:]), sep="\t")
    summarize(rows)
    for _, row, right in checked:
        if not right.result():
            print(f"{row.case} at {row.size} differs from the host's result", file=sys.stderr)
    return int(len(rows) < len(checked))


if __name__ == "__main__":
    sys.exit(main())
