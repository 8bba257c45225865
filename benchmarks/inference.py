"""Times the work on either side of a model, on a GPU: files to a tensor, patches and tiles, and boxes from its output.

It compares each result with its original's before it prints a time. A GPU's time is that of a call inside a CUDA graph.
"""

import argparse
import io
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import gpuimg as gi
import numpy as np
import torch
import transformers
from from_python import RANDOM, microseconds, noise, require_same
from PIL import Image
from torchvision import io as codecs
from torchvision import ops
from torchvision.transforms import v2

LIKE = torch.empty(0, device="cuda")


def report(name: str, ours: Callable[[], object], peer: Callable[[], object], floor_bytes: int = 0) -> None:
    wall = microseconds(ours, 20)
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        for _ in range(10):
            ours()
    floor = ""
    if floor_bytes:
        halves = torch.empty((2, floor_bytes // 2), dtype=torch.uint8, device="cuda")
        floor = f", a copy of its bytes {microseconds(lambda: halves[0].copy_(halves[1]), 20):.0f}"
    on_gpu = microseconds(graph.replay, 5) / 10
    print(f"{name}: {on_gpu:.1f} us on the GPU, {wall:.0f} a call{floor}, the peer {microseconds(peer, 2):.0f}")


def jpeg_of(width: int, height: int, **options: Any) -> bytes:
    """Patches with grain, which take about two bits a pixel as photographs do."""
    patches = np.asarray(Image.fromarray(noise(height // 8, width // 8, 3)).resize((width, height)))
    Image.fromarray(patches // 2 + noise(height, width, 1) // 24).save(
        file := io.BytesIO(), "JPEG", quality=88, **options
    )
    return file.getvalue()


def time_files(name: str, files: list[bytes], within: float, folder: Path | None) -> None:
    if folder:
        (folder / name).mkdir(parents=True, exist_ok=True)
        for index, file in enumerate(files):
            (folder / name / f"{index}.jpg").write_bytes(file)
    to_floats = v2.ToImage(), v2.ToDtype(torch.float32, scale=True)
    imagenet = v2.Compose([v2.Resize(256), v2.CenterCrop(224), *to_floats, v2.Normalize([0.45] * 3, [0.225] * 3)])
    prepare = gi.from_torchvision(imagenet)

    def ours() -> Any:
        return prepare(gi.decode(files, LIKE), out_layout="chw")

    require_same(ours(), torch.stack([imagenet(Image.open(io.BytesIO(file))) for file in files]), within)
    tensors = [torch.frombuffer(bytearray(file), dtype=torch.uint8) for file in files]
    times = microseconds(ours, 5), microseconds(lambda: codecs.decode_jpeg(tensors, device="cuda"), 1)
    size = sum(map(len, files)) / 1e6
    print(f"{len(files)} {name} files of {size:.0f} MB to a tensor: {times[0]:.0f} us, torchvision {times[1]:.0f}")


def time_processor(family: str, count: int, size: tuple[int, int], /, **settings: Any) -> None:
    photos = [noise(size[1], size[0], 3) for _ in range(count)]
    tensors = [torch.from_numpy(photo).cuda() for photo in photos]
    on_pillow, peer = (getattr(transformers, f"{family}ImageProcessor{form}")(**settings) for form in ("Pil", ""))
    ours = partial(gi.from_huggingface(on_pillow).inputs, tensors)
    expected = on_pillow([Image.fromarray(photo) for photo in photos], return_tensors="np")
    for key, value in ours().items():
        require_same(value, expected[key])
    moved = sum(photo.nbytes for photo in photos) + expected["pixel_values"].nbytes
    report(f"{family}, {count} of {size}", ours, partial(peer, tensors, return_tensors="pt"), moved)


def by_torchvision(output: torch.Tensor) -> list[torch.Tensor]:
    kept = []
    for rows in output:
        scores, classes = rows[4:].max(0)
        (anchors,) = torch.where(scores > 0.25)
        boxes = ops.box_convert(rows[:4, anchors].T, "cxcywh", "xyxy")
        kept.append(anchors[ops.batched_nms(boxes.float(), scores[anchors].float(), classes[anchors], 0.7)][:300])
    return kept


def time_detections(frames: int, candidates: int = 400) -> None:
    """Of 40 objects in each frame."""
    output = RANDOM.uniform(0, 0.2, (frames, 84, 8400))
    for rows in output:
        objects, anchors = RANDOM.integers(0, 40, candidates), RANDOM.permutation(8400)[:candidates]
        boxes = RANDOM.uniform((50, 50, 30, 30), (590, 590, 200, 200), (40, 4))[objects]
        rows[:4, anchors] = (boxes + RANDOM.normal(0, 4, boxes.shape)).T
        rows[4 + objects % 8, anchors] = 0.3 + RANDOM.permutation(candidates) / candidates / 2
    tensor = torch.from_numpy(output).float().cuda()
    for anchors, expected in zip(gi.detections(tensor).anchors, by_torchvision(tensor), strict=True):
        require_same(anchors[: len(expected)], expected.cpu())
    name = f"detections of {frames} frames with {candidates} candidates"
    report(name, lambda: gi.detections(tensor), lambda: by_torchvision(tensor))


def time_nms(count: int, spread: float) -> None:
    corners = RANDOM.uniform(0, spread, (count, 2))
    boxes = torch.from_numpy(np.hstack([corners, corners + RANDOM.uniform(20, 200, (count, 2))])).float().cuda()
    scores = torch.from_numpy(RANDOM.permutation(count)).float().cuda()
    keep, kept = gi.nms(boxes, scores)
    require_same(keep[:kept], ops.nms(boxes, scores, 0.5).cpu())
    report(f"nms of {count} boxes, {kept} kept", lambda: gi.nms(boxes, scores), lambda: ops.nms(boxes, scores, 0.5))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--save", type=Path, help="a folder for the JPEG files, which gpuimg_bench_files takes")
    folder = parser.parse_args().save
    print(f"on {torch.cuda.get_device_name()}")
    time_files("small", [jpeg_of(*RANDOM.integers((333, 333), (633, 533))) for _ in range(256)], 0, folder)
    time_files("1080p", [jpeg_of(1920, 1080) for _ in range(32)], 0, folder)
    time_files("progressive", [jpeg_of(500, 375, progressive=True) for _ in range(64)], 0.06, folder)
    time_processor("Qwen2VL", 8, (1920, 1080))
    time_processor("Qwen2VL", 32, (500, 375))
    time_processor("Siglip2", 8, (1920, 1080))
    time_processor("LlavaNext", 8, (1920, 1080), size=336, crop_size=336)
    time_processor("GotOcr2", 8, (1920, 1080), size=448, crop_to_patches=True)
    time_processor("Sam", 8, (1920, 1080))
    for frames, candidates in (1, 400), (32, 400), (1, 8400):
        time_detections(frames, candidates)
    for count, spread in (1000, 1000), (10_000, 1000), (10_000, 10_000), (100_000, 3000):
        time_nms(count, spread)


if __name__ == "__main__":
    main()
