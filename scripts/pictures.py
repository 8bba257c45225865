"""python scripts/pictures.py SCAN EXR: draws some of the manual's pictures, mostly from scikit-image's photographs.

SCAN is what gpuimg_scan_page makes of docs/images/page.jpg, and EXR is a photograph in linear light.
"""

import sys
from pathlib import Path
from typing import Any

import gpuimg as gi
import numpy as np
import OpenEXR
from PIL import Image
from skimage import data
from torchvision.transforms import v2

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def save(name: str, rows: Any) -> None:
    framed = [[np.pad(one, ((3, 3), (3, 3), (0, 0)), constant_values=255) for one in row] for row in rows]
    Image.fromarray(np.vstack([np.hstack(row) for row in framed])).save(IMAGES / name, quality=85)


def training() -> None:
    crop = v2.RandomResizedCrop(180, (0.4, 1))
    augment = gi.from_torchvision(v2.Compose([crop, v2.RandomHorizontalFlip(), v2.RandAugment(magnitude=14)]))
    faces, eyes = [(172, 62, 280, 182), (278, 342, 500, 511)], [(132, 82, 212, 150), (292, 104, 346, 166)]
    made = augment([data.astronaut()] * 5 + [data.chelsea()] * 5, boxes=[faces] * 5 + [eyes] * 5, seed=7)
    gi.draw_boxes(made.images, np.stack(made.boxes))
    save("training.jpg", [made.images[:5], made.images[5:]])


def tilted_page() -> None:
    """What examples/scan_page.cu is given: printed text on a sheet, in uneven light, on a dark table."""
    sheet = np.pad(np.vstack([data.page()[:150]] * 4), 24, "edge")
    sheet = (sheet * 0.6 + 100).astype(np.uint8)
    sheet = gi.resize((840, 1188), "cubic")(sheet)
    to_table = np.array([[0.78, -0.29, 420], [0.2, 0.5, 60], [0, -0.00018, 1]])
    on_table = [gi.warp((1280, 1200), to_table)(own) for own in (sheet, np.full_like(sheet, 255))]
    table = gi.resize((1280, 1200))(data.gravel()) * 0.25
    Image.fromarray(np.uint8(on_table[0] + table * (1 - on_table[1] / 255))).save(IMAGES / "page.jpg", quality=70)


def scanned_page(scan: str) -> None:
    pair = [Image.open(own).convert("RGB") for own in (IMAGES / "page.jpg", scan)]
    save("scan.jpg", [[own.resize((480 * own.width // own.height, 480)) for own in pair]])


def hdr(photograph: str) -> None:
    light = OpenEXR.File(photograph).channels()["RGB"].pixels[112:400, 256:768]
    as_video = gi.change_primaries("bt709", "bt2020") | gi.from_linear("pq", "uint16")
    frame = as_video(np.float32(light / np.median(light) * 0.002))
    save("hdr.jpg", [[gi.convert("uint8")(frame), gi.hdr_to_sdr("pq", dtype="uint8")(frame)]])


if __name__ == "__main__":
    training()
    tilted_page()
    scanned_page(sys.argv[1])
    hdr(sys.argv[2])
