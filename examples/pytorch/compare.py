"""Builds extension.cu, and compares its pixels and its time with torchvision's."""

from collections.abc import Callable
from pathlib import Path

import torch
from PIL import Image
from torch.utils import cpp_extension
from torchvision.transforms import v2

HERE = Path(__file__).resolve().parent
PIPELINE = v2.Compose(
    [
        v2.Resize(256),
        v2.CenterCrop(224),
        v2.ToImage(),
        v2.ToDtype(torch.float32, scale=True),
        v2.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]),
    ]
)


def microseconds(work: Callable[[], object], calls: int = 20) -> float:
    work()
    start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    start.record()
    for _ in range(calls):
        work()
    stop.record()
    stop.synchronize()
    return float(start.elapsed_time(stop)) * 1000 / calls


def main() -> None:
    cpp_extension.load(
        "gpuimg_torch",
        [str(HERE / "extension.cu")],
        extra_include_paths=[str(HERE.parents[1] / "include")],
        extra_cuda_cflags=["-std=c++20", "-O3"],
        is_python_module=False,
    )
    torch.manual_seed(1)
    # A stream of its own shows that the operator follows PyTorch's.
    with torch.cuda.stream(torch.cuda.Stream()):
        photos = torch.randint(0, 256, (32, 1080, 1920, 3), dtype=torch.uint8, device="cuda")
        planar = photos.permute(0, 3, 1, 2)
        ours = torch.ops.gpuimg.preprocess(photos, 256, 224)
        with_pillow = torch.stack([PIPELINE(Image.fromarray(photo)) for photo in photos.cpu().numpy()])
        print(f"largest difference from torchvision on Pillow images: {(ours.cpu() - with_pillow).abs().max():.2g}")
        print(f"largest difference from torchvision on CUDA tensors: {(ours - PIPELINE(planar)).abs().max():.2g}")
        print(f"gpuimg: {microseconds(lambda: torch.ops.gpuimg.preprocess(photos, 256, 224)):.0f} microseconds")
        print(f"torchvision on CUDA tensors: {microseconds(lambda: PIPELINE(planar)):.0f} microseconds")


if __name__ == "__main__":
    main()
