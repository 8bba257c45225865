import os
import re
import runpy
import subprocess
import sys
import types
from pathlib import Path
from unittest import mock

import cv2
import numpy as np
import pytest
from pictures import assert_same, photo, resized
from PIL import Image
from scipy import ndimage

ROOT = Path(__file__).parents[2]


def run(example, *arguments):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "RAY_USAGE_STATS_ENABLED": "0"}
    command = [sys.executable, ROOT / "examples" / "python" / example, *arguments]
    done = subprocess.run(command, env=environment | {"RAY_ADDRESS": "local"}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def test_ray_skips_and_reports_what_cannot_be_decoded(tmp_path):
    pytest.importorskip("ray.data")
    pytest.importorskip("torch")
    (tmp_path / "photos" / "inner").mkdir(parents=True)
    Image.fromarray(photo(128, 192)).save(tmp_path / "photos" / "wide.png")
    Image.fromarray(photo(300, 200, 1)).save(tmp_path / "photos" / "inner" / "grey.png")
    (tmp_path / "photos" / "cut.png").write_bytes((tmp_path / "photos" / "wide.png").read_bytes()[:2000])
    (tmp_path / "photos" / "notes.txt").write_text("no image")

    done = run("ray_photos.py", tmp_path / "photos", tmp_path / "tensors")
    assert sorted(re.findall(r"skipped (\S+):", done.stderr)) == ["cut.png", "notes.txt"]
    assert sorted(file.name for file in (tmp_path / "tensors").rglob("*.npy")) == ["grey.png.npy", "wide.png.npy"]
    expected = resized(photo(128, 192), (384, 256), Image.BILINEAR)[16:240, 80:304] / np.float32(255)
    expected = (expected - np.float32([0.485, 0.456, 0.406])) / np.float32([0.229, 0.224, 0.225])
    assert_same(np.load(tmp_path / "tensors" / "wide.png.npy"), expected.transpose(2, 0, 1))


def test_detr_finds_what_transformers_own_pipeline_finds(tmp_path):
    transformers, data = pytest.importorskip("transformers"), pytest.importorskip("skimage.data")
    pytest.importorskip("timm")
    model = "facebook/detr-resnet-50"
    try:
        processor = transformers.DetrImageProcessorPil.from_pretrained(model)
        pipeline = transformers.pipeline("object-detection", model, image_processor=processor, device="cpu")
    except OSError as error:
        pytest.skip(f"{model} cannot be fetched: {type(error).__name__}")
    files = [tmp_path / f"{name}.jpg" for name in ("astronaut", "chelsea", "coffee")]
    expected = []
    for file in files:
        Image.fromarray(getattr(data, file.stem)()).save(file, quality=90)
        expected += [(file.stem, own["label"], own["score"], *own["box"].values()) for own in pipeline(str(file))]
    rows = [line.split("\t") for line in run("detect.py", *files, "--out", tmp_path).stdout.splitlines()]
    assert {"person", "cat", "cup"} <= {row[1] for row in rows}
    assert [(row[0].split(".")[0], row[1]) for row in rows] == [row[:2] for row in expected]
    assert_same(np.float64([row[2:] for row in rows]), np.float64([row[2:] for row in expected]), 1e-3)
    assert Image.open(tmp_path / "coffee.boxes.jpg").size == (600, 400)


def test_training_learns(tmp_path):
    pytest.importorskip("torchvision")
    for index in range(8):
        (tmp_path / str(index % 2)).mkdir(exist_ok=True)
        tinted = photo(60 + index, 90 - index, seed=index) // np.uint8([1, 4, 4] if index % 2 else [4, 4, 1])
        Image.fromarray(tinted).save(tmp_path / str(index % 2) / f"{index}.png")
    losses = [float(loss) for loss in re.findall(r"loss (\S+)", run("train.py", tmp_path, "--epochs", "12").stdout)]
    assert len(losses) == 12 and np.median(losses[6:]) < losses[0] / 2


def test_a_mosaic_is_ultralytics(place, monkeypatch):
    augment, instances = (pytest.importorskip(f"ultralytics.{name}") for name in ("data.augment", "utils.instance"))
    example, photos = (
        runpy.run_path(ROOT / "examples/python/mosaic.py"),
        [photo(40 + i, 64 - i, seed=i) for i in range(4)],
    )
    draws = example["draw"](np.random.default_rng(0), 4, 64)
    got = place.back(example["mosaics"]([place(one) for one in photos], draws, 64))
    for own, numbers, centre, matrix, gains in zip(got, *draws, strict=True):
        nothing = instances.Instances(np.zeros((0, 4)), np.zeros((0, 9, 2)))
        first, *others = [
            {
                "img": one,
                "resized_shape": one.shape[:2],
                "instances": nothing,
                "cls": np.zeros((0, 1)),
                "im_file": "",
                "ori_shape": (),
            }
            for one in (photos[number] for number in numbers)
        ]
        monkeypatch.setattr("random.uniform", mock.Mock(side_effect=[0, *centre[::-1]]))
        monkeypatch.setattr(augment.Mosaic, "get_indexes", lambda _, given=others: range(len(given)))
        dataset = types.SimpleNamespace(cache=None, get_image_and_label=others.__getitem__)
        canvas = augment.Mosaic(dataset, 64)(first)["img"]
        warped = np.dstack(
            [
                ndimage.affine_transform(
                    plane / 1.0,
                    cv2.invertAffineTransform(matrix)[::-1, [1, 0, 2]],
                    order=1,
                    output_shape=(64, 64),
                    mode="grid-constant",
                    cval=114,
                )
                for plane in canvas.transpose(2, 0, 1)
            ]
        )
        monkeypatch.setattr("numpy.random.uniform", lambda *_, drawn=gains: drawn)
        expected = augment.RandomHSV(1, 1, 1)({"img": warped.round().astype(np.uint8)[..., ::-1].copy()})["img"]
        # A value that the warp rounds the other way can move the hue of a dull pixel.
        assert (np.abs(own - expected[..., ::-1].astype(int)) <= 1).mean() > 0.99


@pytest.mark.parametrize(
    ("page", "needs", "result", "shape"),
    [
        pytest.param("README.md", "numpy", "tensor", (2, 3, 224, 224), marks=pytest.mark.quick),
        ("docs/python.md", "numpy", "tensor", (2, 3, 224, 224)),
        ("docs/files.md", "torch", "tensor", (2, 3, 224, 224)),
        ("docs/recipes.md", "transformers", "tensor", (2, 3, 224, 224)),
        ("docs/training.md", "torchvision", "tensor", (2, 3, 224, 224)),
        ("docs/shapes.md", "numpy", "corners", (4, 2)),
        ("docs/detections.md", "numpy", "crops", (300, 64, 64, 3)),
    ],
)
def test_the_manuals_examples_run(page, needs, result, shape):
    pytest.importorskip(needs)
    blocks = re.findall(r"(?ms)^```python\n(.*?)^```", (ROOT / page).read_text())
    names = {"photos": [photo(375, 500), photo(400, 300)]}
    exec("".join(blocks), names)
    assert names[result].shape == shape
