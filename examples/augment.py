"""augment.py LIBRARY: runs examples/augment.cu on 256 images, and compares it with torchvision for the same draws."""

import ctypes
import struct
import sys
import time
from collections.abc import Callable

import torch
from PIL import Image
from torchvision import transforms
from torchvision.transforms import functional

COUNT = 256
ADJUSTMENTS = (
    functional.adjust_brightness,
    functional.adjust_contrast,
    functional.adjust_saturation,
    functional.adjust_hue,
)


def on_device(packed: list[bytes]) -> torch.Tensor:
    return torch.frombuffer(bytearray(b"".join(packed)), dtype=torch.uint8).cuda()


def microseconds(work: Callable[[], object], calls: int = 20) -> float:
    start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    start.record()
    for _ in range(calls):
        work()
    stop.record()
    stop.synchronize()
    return float(start.elapsed_time(stop)) * 1000 / calls


def main() -> None:
    torch.manual_seed(1)
    sizes = torch.randint(333, 633, (COUNT, 2)).tolist()
    photos = [torch.randint(0, 256, (height, width, 3), dtype=torch.uint8) for width, height in sizes]

    boxes, flips, jitters, expected = [], [], [], []
    start = time.perf_counter()
    for photo in photos:
        image = Image.fromarray(photo.numpy())
        top, left, height, width = transforms.RandomResizedCrop.get_params(image, [0.08, 1], [3 / 4, 4 / 3])
        flip = bool(torch.rand(1) < 0.5)
        order, *factors = transforms.ColorJitter.get_params([0.6, 1.4], [0.6, 1.4], [0.6, 1.4], [-0.1, 0.1])
        boxes.append(struct.pack("4f", left, top, left + width, top + height))
        flips.append(struct.pack("?", flip))
        jitters.append(struct.pack("4f4B", *factors, *order.tolist()))

        image = functional.resized_crop(image, top, left, height, width, [224, 224])
        image = functional.hflip(image) if flip else image
        for index in order:
            image = ADJUSTMENTS[index](image, factors[index])
        expected.append(functional.normalize(functional.to_tensor(image), [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]))
    print(f"torchvision on Pillow images, in one process: {(time.perf_counter() - start) * 1e6:.0f} microseconds")

    library = ctypes.CDLL(sys.argv[1])
    library.augmenter_create.restype = ctypes.c_void_p
    library.augmenter_run.restype = ctypes.c_char_p
    stream = ctypes.c_void_p(torch.cuda.current_stream().cuda_stream)
    augmenter = ctypes.c_void_p(library.augmenter_create(COUNT, stream))
    if not augmenter:
        sys.exit("there is not enough memory")
    uploaded = [photo.cuda() for photo in photos]
    listed = b"".join(struct.pack("P2i", photo.data_ptr(), *size) for photo, size in zip(uploaded, sizes, strict=True))
    ours = torch.empty((COUNT, 3, 224, 224), dtype=torch.half, device="cuda")
    arrays = [on_device(boxes), on_device(flips), on_device(jitters), ours]
    arguments = [augmenter, listed, COUNT, *(ctypes.c_void_p(array.data_ptr()) for array in arrays)]
    launches = library.augmenter_run(*arguments) or sys.exit(1)
    print(f"gpuimg: {microseconds(lambda: library.augmenter_run(*arguments)):.0f} microseconds; {launches.decode()}")
    library.augmenter_destroy(augmenter)
    different = int((ours.cpu() != torch.stack(expected).half()).sum())
    print(f"{different} of {ours.numel()} values differ")
    sys.exit(different != 0)


if __name__ == "__main__":
    main()
