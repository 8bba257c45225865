"""Prints tests/support/peer_results.inc: checksums of what Pillow, SciPy, torchvision and others give.

Run it with Pillow 13.1, and add what it prints with Pillow 13.0, which rounds in another way.
"""

import numpy as np
import PIL
import scipy.ndimage
import torch
import torchvision
import transformers
import ultralytics
from PIL import Image
from torchvision.transforms import functional as tv
from ultralytics.data.augment import LetterBox


def noise(width, height, channels=3):
    """The pixels of `noise` in tests/support/picture.cuh."""
    words = np.random.RandomState(1).randint(0, 1 << 32, width * height * channels, dtype=np.uint32)
    return words.astype(np.uint8).reshape(height, width, channels)


def show(name, result):
    total = 0
    for byte in np.ascontiguousarray(result).tobytes():
        total = (total * 31 + byte + 1) % (1 << 32)
    print(f'{{"{name}", 0x{total:08x}}},')


def photo_and_dull():
    return Image.fromarray(noise(131, 67)), Image.fromarray(noise(131, 67) // 3 + np.uint8([20, 40, 90]))


def rounded_adjustments(release):
    photo, dull = photo_and_dull()
    for factor in (0.3, 1.7):
        show(f"brightness {factor} {release}", tv.adjust_brightness(photo, factor))
        show(f"contrast {factor} {release}", tv.adjust_contrast(dull, factor))
        show(f"saturation {factor} {release}", tv.adjust_saturation(photo, factor))
        show(f"sharpness {factor} {release}", tv.adjust_sharpness(photo, factor))
    show(f"autocontrast {release}", tv.autocontrast(Image.fromarray(noise(131, 67) % 188 + 20)))


def adjustments():
    photo, dull = photo_and_dull()
    for turn in (-0.37, 0.0, 0.2):
        show(f"hue {turn:g}", tv.adjust_hue(photo, turn))
    show("greyscale", tv.rgb_to_grayscale(photo, 3))
    show("invert", tv.invert(photo))
    show("posterize", tv.posterize(photo, 3))
    show("solarize", tv.solarize(photo, 100))
    show("equalize", tv.equalize(dull))
    show("equalize small", tv.equalize(Image.fromarray(noise(9, 7))))
    show("erase", tv.erase(tv.pil_to_tensor(photo), 50, 100, 30, 40, 9).permute(1, 2, 0))


def augmentation():
    """Each image is a part of one, and has its own draws. tests/ops/augment_test.cu has the same."""
    source = Image.fromarray(noise(260, 150))
    steps = [tv.adjust_brightness, tv.adjust_contrast, tv.adjust_saturation, tv.adjust_hue]
    draws = [
        ((0, 0, 70, 50), (3, 4, 20, 17), 0, (0.75, 1.25, 0.5, 0.125), (0, 1, 2, 3)),
        ((70, 0, 260, 90), (10, 0, 150, 90), 1, (1.375, 0.625, 1.25, -0.0625), (3, 2, 0, 1)),
        ((0, 50, 260, 150), (0, 5, 250, 40), 1, (1.125, 1.5, 0.875, 0.25), (1, 3, 0, 2)),
    ]
    batch = []
    for part, (left, top, width, height), flips, factors, order in draws:
        image = tv.resized_crop(source.crop(part), top, left, height, width, [24, 40])
        image = tv.hflip(image) if flips else image
        for index in order:
            image = steps[index](image, factors[index])
        batch.append(tv.normalize(tv.to_tensor(image), [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]).half())
    show("augmentation", torch.stack(batch))


def recipes():
    statistics = {"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225], "return_tensors": "np"}
    for width, height in ((131, 67), (50, 83), (21, 20)):
        photo, name = noise(width, height), f"{width}x{height}"
        clip = transformers.CLIPImageProcessorPil(size={"shortest_edge": 32}, crop_size={"height": 35, "width": 31})
        show(f"clip {name}", clip(Image.fromarray(photo), **statistics).pixel_values)
        sides = {"size": {"shortest_edge": 32, "longest_edge": 50}, "pad_size": {"height": 50, "width": 50}}
        detr = transformers.DetrImageProcessorPil(do_rescale=False, do_normalize=False, **sides)
        pixels = detr(Image.fromarray(photo), return_tensors="np").pixel_values
        show(f"detr {name}", pixels[0].transpose(1, 2, 0).astype(np.uint8))
        show(f"auto {name}", LetterBox((64, 96), auto=True, stride=16)(image=photo))
        show(f"no scaleup {name}", LetterBox((64, 96), scaleup=False)(image=photo))
        show(f"top left {name}", LetterBox((64, 96), center=False)(image=photo))


def alpha():
    picture = Image.fromarray(noise(67, 41, 4))
    for size in ((23, 19), (90, 41), (67, 41)):
        name = f"{size[0]}x{size[1]}"
        show(f"rgba bilinear {name}", picture.resize(size, Image.BILINEAR))
        show(f"rgba lanczos {name}", picture.resize(size, Image.LANCZOS))
    show("rgba from a box", picture.resize((23, 19), Image.BILINEAR, (3.5, 2, 60, 40.25)))
    show("rgba cut", picture.crop((5, 7, 45, 37)).resize((23, 19), Image.BILINEAR))
    show("grey and alpha", Image.fromarray(noise(67, 41, 2)).resize((23, 19), Image.BILINEAR))
    show("four bands", Image.frombytes("CMYK", picture.size, picture.tobytes()).resize((23, 19), Image.BILINEAR))


def morphology():
    """On masks with a clear margin, where SciPy's binary functions and a repeated edge agree."""
    for name, share in (("opening", 230), ("closing", 20)):
        mask = np.pad(noise(60, 40, 1)[..., 0] < share, 8)
        for width, height in ((2, 2), (4, 4), (5, 2), (6, 3)):
            result = getattr(scipy.ndimage, "binary_" + name)(mask, np.ones((height, width)))
            show(f"{name} {width}x{height}", result * np.uint8(255))


versions = ", ".join(
    f"{p.__name__} {p.__version__.split('+')[0]}" for p in (PIL, scipy, torchvision, transformers, ultralytics)
)
print(f"// Printed by tests/peer_results.py, with {versions}.")
release = ".".join(PIL.__version__.split(".")[:2])
rounded_adjustments(release)
if release == "13.0":
    raise SystemExit
adjustments()
augmentation()
recipes()
alpha()
morphology()
