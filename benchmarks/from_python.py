"""Times the Python package: a first use, a small call, recipes beside torchvision, and the host beside Pillow.

It uses the GPU if there is one. It compares each result with Pillow's before it prints a time.
"""

import os
import tempfile
import time
import timeit
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import gpuimg as gi
import numpy as np
import torch
import transformers
from PIL import Image
from torchvision.transforms import v2

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
RANDOM = np.random.default_rng(1)
PROCESSORS = {
    "ViT": {},
    "ConvNext": {"size": {"shortest_edge": 224}},
    "Bit": {"size": {"shortest_edge": 256}},
    "Detr": {},
    "CLIP": {},
    "Siglip": {},
}


def noise(*shape: int) -> Any:
    return RANDOM.integers(0, 256, shape, np.uint8)


def microseconds(work: Callable[[], object], calls: int, waits: bool = True) -> float:
    """The best of five means. Unless it `waits` for the GPU, that is the host's time."""
    times = []
    for _ in range(5):
        start = time.perf_counter()
        for _ in range(calls):
            work()
        queued = time.perf_counter()
        torch.get_device_module(DEVICE).synchronize()
        times.append((time.perf_counter() if waits else queued) - start)
    return min(times) / calls * 1e6


def require_same(ours: Any, expected: Any, within: float = 0) -> None:
    got, wanted = torch.as_tensor(ours).cpu().numpy(), np.asarray(expected)
    if got.shape != wanted.shape or not np.allclose(got, wanted, 0, within):
        raise SystemExit("the result differs from Pillow's")


def time_calls() -> None:
    small = torch.from_numpy(noise(4, 4, 3)).to(DEVICE)
    prepare = gi.resize((2, 2), "pillow_bicubic") | gi.convert("float32") | gi.normalize(0.5, 0.5)
    print(f"a first use: {timeit.timeit(lambda: prepare(small, out_layout='chw'), number=1):.1f} s")
    print(f"a small call: {microseconds(lambda: prepare(small, out_layout='chw'), 500, False):.1f} us of the host's")


def time_recipe(
    name: str, chain: gi.Chain, count: int, on_pillow: Callable[[Any], Any], peer: Callable[[Any], Any]
) -> None:
    photos = [noise(*RANDOM.integers(333, 633, 2), 3) for _ in range(count)]
    tensors = [torch.from_numpy(photo).to(DEVICE).permute(2, 0, 1) for photo in photos]
    ours = partial(chain, tensors, layout="chw", out_layout="chw")
    require_same(ours(), on_pillow([Image.fromarray(photo) for photo in photos]))
    calls = 10 if DEVICE == "cuda" else 1
    times = microseconds(ours, calls), microseconds(lambda: peer(tensors), calls)
    print(f"{name}, {count} photographs: {times[0]:.0f} us, and torchvision {times[1]:.0f}")


def pixel_values(processor: Any, images: Any) -> Any:
    return processor(images, return_tensors="pt")["pixel_values"]


def time_recipes() -> None:
    to_floats = v2.ToImage(), v2.ToDtype(torch.float32, scale=True)
    imagenet = v2.Compose([v2.Resize(256), v2.CenterCrop(224), *to_floats, v2.Normalize([0.45] * 3, [0.225] * 3)])

    def one_by_one(images: Any) -> torch.Tensor:
        return torch.stack([imagenet(image) for image in images])

    time_recipe("ImageNet", gi.from_torchvision(imagenet), 256, one_by_one, one_by_one)
    for family, settings in PROCESSORS.items():
        on_pillow, on_tensors = (
            getattr(transformers, f"{family}ImageProcessor{form}")(**settings) for form in ("Pil", "")
        )
        peers = partial(pixel_values, on_pillow), partial(pixel_values, on_tensors)
        time_recipe(family, gi.from_huggingface(on_pillow), 8 if family == "Detr" else 32, *peers)


def time_host() -> None:
    sizes = ((320, 240), (224, 224)), ((3840, 2160), (224, 224)), ((640, 480), (1920, 1080))
    filters: tuple[Any, ...] = "pillow_bilinear", "pillow_bicubic", "pillow_lanczos"
    for mode, (source, size), name in product(("RGB", "F"), sizes, filters):
        photo = noise(*source[::-1], 3) if mode == "RGB" else RANDOM.random(source[::-1], np.float32)
        ours = partial(gi.resize(size, name), photo)
        pillows = partial(Image.fromarray(photo).resize, size, Image.Resampling[name.removeprefix("pillow_").upper()])
        require_same(ours(), pillows(), 1e-6)
        # In turns, so that a change in the machine's speed meets both.
        times = np.min([(microseconds(ours, 1), microseconds(pillows, 1)) for _ in range(5)], 0)
        print(f"host, {mode}, {name}, {source} to {size}: {times[0]:.0f} us, and Pillow {times[1]:.0f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["GPUIMG_CACHE_DIR"]:
        print(f"on {torch.cuda.get_device_name() if DEVICE == 'cuda' else 'the CPU'}")
        time_calls()
        time_host()
        time_recipes()
