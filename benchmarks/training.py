"""Times random recipes on a GPU, from 256 photographs to a tensor, beside torchvision and CV-CUDA's `tv.Compose`.

It first checks the GPU's result against the host's. A GPU's time is that of a call inside a CUDA graph.
"""

import importlib
import importlib.util
import timeit
from typing import Any

import gpuimg as gi
import torch
from from_python import RANDOM, microseconds, noise, require_same
from torchvision.transforms import v2

CROP = [v2.RandomResizedCrop(224), v2.RandomHorizontalFlip()]
FINISH = [v2.ToImage(), v2.ToDtype(torch.float32, scale=True), v2.Normalize([0.45] * 3, [0.225] * 3)]
JITTER = [v2.RandomApply([v2.ColorJitter(0.4, 0.4, 0.4, 0.1)], 0.8), v2.RandomGrayscale(0.2)]
RECIPES = {
    "RandAugment": [*CROP, v2.RandAugment(), *FINISH, v2.RandomErasing()],
    "TrivialAugmentWide": [*CROP, v2.TrivialAugmentWide(interpolation=v2.InterpolationMode.BILINEAR), *FINISH],
    "SimCLR": [*CROP, *JITTER, v2.RandomApply([v2.GaussianBlur(23)]), *FINISH],
    "CIFAR": [v2.RandomCrop(32, 4), v2.AutoAugment(v2.AutoAugmentPolicy.CIFAR10), *FINISH],
}


def time_peer(kind: Any, transforms: list[Any], tensors: list[torch.Tensor]) -> str:
    """Each takes an image at a time, since it draws once for a call."""
    try:
        compose = kind(transforms)
        return f"{microseconds(lambda: torch.stack([compose(one) for one in tensors]), 1):.0f}"
    except (RuntimeError, TypeError, ValueError) as error:
        return f"refuses it: {str(error)[:80]}"


def time_recipe(name: str, photos: list[Any], layout: Any = "hwc") -> None:
    transforms = [*RECIPES[name], v2.ToDtype(torch.float16)]
    augment = gi.from_torchvision(v2.Compose(transforms))
    tensors = [torch.from_numpy(photo).cuda() for photo in photos]
    planes = [one.permute(2, 0, 1).contiguous() for one in tensors]

    def ours(seed: int | None = None) -> Any:
        return augment(planes if layout == "chw" else tensors, seed=seed, layout=layout, out_layout="chw")

    first_use = timeit.timeit(ours, number=1)
    require_same(ours(1), augment(photos, seed=1, out_layout="chw"))
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        for seed in range(10):
            ours(seed)
    on_gpu, on_host = microseconds(graph.replay, 5) / 10, microseconds(ours, 10, False)
    peers = f"torchvision {time_peer(v2.Compose, transforms, planes)}"
    if importlib.util.find_spec("cvcuda"):
        on_tensors = [own for own in transforms if not isinstance(own, v2.ToImage)]
        peers += f", CV-CUDA {time_peer(importlib.import_module('cvcuda.tv').Compose, on_tensors, planes)}"
    print(
        f"{name}, {layout}: first use {first_use:.1f} s; {on_gpu:.0f} us on the GPU, {on_host:.0f} the host's; {peers}"
    )


if __name__ == "__main__":
    usual = [noise(*RANDOM.integers(333, (533, 633)), 3) for _ in range(256)]
    for recipe in RECIPES:
        time_recipe(recipe, list(noise(256, 32, 32, 3)) if recipe == "CIFAR" else usual)
    time_recipe("RandAugment", usual, "chw")
