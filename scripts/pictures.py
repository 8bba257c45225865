"""python scripts/pictures.py SCAN EXR: draws some of the manual's pictures, mostly from scikit-image's photographs.

SCAN is what gpuimg_scan_page makes of docs/images/page.jpg, and EXR is a photograph in linear light.
"""

import io
import sys
from pathlib import Path
from typing import Any

import gpuimg as gi
import numpy as np
import OpenEXR
from PIL import Image, ImageDraw
from skimage import data
from torchvision.transforms import v2

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def save(name: str, rows: Any) -> None:
    framed = [[np.pad(one, ((3, 3), (3, 3), (0, 0)), constant_values=255) for one in row] for row in rows]
    Image.fromarray(np.vstack([np.hstack(row) for row in framed])).save(IMAGES / name, quality=85)


def captioned(name: str, tiles: dict[str, Any], height: int = 200) -> None:
    """One row. Each tile is shown at that height, as bytes of RGB, under its caption."""
    row = []
    for caption, tile in tiles.items():
        shown = Image.fromarray(np.uint8(tile * 255) if tile.dtype.kind == "f" else tile).convert("RGB")
        width = height * shown.width // shown.height
        sheet = Image.new("RGB", (width, height + 24), "white")
        sheet.paste(shown.resize((width, height), Image.Resampling.LANCZOS), (0, 24))
        ImageDraw.Draw(sheet).text((0, 2), caption, "black", font_size=17)
        row.append(np.asarray(sheet))
    save(name, [row])


def basics() -> None:
    astronaut, cat = data.astronaut(), data.chelsea()[:, 75:375]
    photo = gi.resize((300, 300), "area")(astronaut)
    horse = gi.resize((180, 148), "area")(np.uint8(~data.horse()) * 255)
    sprite = np.dstack([np.full((148, 180, 3), (255, 220, 0), np.uint8), horse])
    steps = {
        "crop": gi.crop((70, 10, 130, 130)),
        "convert": gi.convert(channels=1),
        "blend": gi.blend(cat, 0.5),
        "over": gi.over(sprite, (110, 140), opacity=0.8),
    }
    captioned("operations.jpg", {"source": photo} | {name: step(photo) for name, step in steps.items()})

    from_opencv = photo[..., ::-1].copy()
    swapped = gi.pick_channels(2, 1, 0)(from_opencv)
    captioned("pixels.jpg", {"OpenCV's bytes as uchar3": from_opencv, "The same bytes as bgr8": swapped}, 220)

    flip, shrink, grey = gi.flip("x"), gi.resize((200, 200)), gi.convert("float32", 1)
    on_white = gi.pad((300, 300), (50, 50), 255)
    captioned(
        "chains.jpg",
        {
            "photo": photo,
            "| flip": flip(photo),
            "| resize": (flip | shrink | on_white)(photo),
            "| convert": (flip | shrink | grey | gi.convert("uint8") | on_white)(photo),
        },
    )

    floats, negative = grey(photo), gi.transform("1 - v")
    edges = gi.transform("min(abs(at(1, 0) - at(-1, 0)) + abs(at(0, 1) - at(0, -1)), 1)", window=(3, 3))
    captioned(
        "own_steps.jpg",
        {"photo": floats, "draw_negative": (flip | negative)(floats), "draw_edges": (edges | negative)(floats)},
    )


def measures() -> None:
    coins = data.coins()
    evened = gi.top_hat((75, 75))(coins)
    mask = gi.fill_holes((gi.threshold(gi.otsu_level(evened)) | gi.closing((5, 5), "ellipse"))(evened))
    labels, regions = gi.label(mask, least_area=300)
    boxed = gi.convert(channels=3)(coins)
    gi.draw_boxes(boxed, regions.boxes, count=regions.count)
    distances = gi.distance_transform(mask)
    tiles = {
        "label": gi.colour_map("turbo", (0, int(regions.count)), no_data=0)(labels),
        "its table's boxes": boxed,
        "distance_transform": gi.colour_map("inferno", (0, float(distances.max())))(distances),
    }
    captioned("measures.jpg", {"source": coins} | tiles)


def files() -> None:
    def saved(picture: Image.Image, **options: Any) -> bytes:
        picture.save(file := io.BytesIO(), "JPEG", quality=90, **options)
        return file.getvalue()

    lying = Image.fromarray(data.astronaut()).transpose(Image.Transpose.ROTATE_90)
    exif = Image.Exif()
    exif[0x0112] = 6
    turned, grey, progressive = gi.decode(
        [
            saved(lying, exif=exif),
            saved(Image.fromarray(data.camera())),
            saved(Image.fromarray(data.chelsea()), progressive=True),
        ]
    )
    tiles = {"stored with an EXIF turn": np.asarray(lying), "decoded": turned, "grey": grey, "progressive": progressive}
    captioned("files.jpg", tiles)


def models() -> None:
    frame = np.hstack([data.astronaut()[:300, 80:380], data.chelsea()[:, 90:390]])
    boxes = np.array([(80, 50, 210, 190), (330, 50, 590, 290)])
    found = frame.copy()
    gi.draw_boxes(found, boxes, thickness=3)
    first, second = gi.crop_resize((128, 128), boxes, "pillow_bilinear")(frame)
    boxed = gi.letterbox((320, 320), 114)(frame)
    captioned(
        "inference.jpg", {"a frame, and what was found": found, "letterbox": boxed, "crop_resize": first, "": second}
    )

    photo = data.chelsea()
    plain = {"do_rescale": False, "do_normalize": False}
    recipes = {
        name: gi.from_huggingface({"image_processor_type": name + "ImageProcessor"} | plain)
        for name in ("ViT", "CLIP", "Sam")
    }
    captioned(
        "recipes.jpg",
        {"photo": photo} | {name.replace("Sam", "SAM"): np.uint8(own(photo)) for name, own in recipes.items()},
    )


def wall() -> None:
    def as_frame(photo: Any) -> Any:
        height, width = (side // 2 * 2 for side in photo.shape[:2])
        frame = gi.yuv_view(np.zeros((height * 3 // 2, width), np.uint8), "nv12", "bt709_limited")
        return gi.Chain()(photo[:height, :width], out=frame)

    cameras = [as_frame(photo) for photo in (data.astronaut(), data.rocket(), data.chelsea())]
    save("wall.jpg", [gi.letterbox((320, 180), filter="area")(cameras)])


def python_example() -> None:
    """What the first example of docs/python.md does."""
    photo = data.hubble_deep_field()[420:660, 160:400]
    grey = (gi.convert(channels=1) | gi.median_blur(3))(photo)
    mask = gi.threshold(gi.otsu_level(grey))(grey)
    regions, boxed = gi.label(mask, neighbours=8)[1], photo.copy()
    gi.draw_boxes(boxed, regions.boxes, count=regions.count)
    captioned("python.jpg", {"photo": photo, "grey": grey, "mask": mask, "draw_boxes": boxed})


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
    for draw in (basics, measures, files, models, wall, python_example, training):
        draw()
    tilted_page()
    scanned_page(sys.argv[1])
    hdr(sys.argv[2])
