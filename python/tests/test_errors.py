"""A mistake gets one line that names it."""

import gpuimg as gi
import numpy as np
import pytest
from pictures import noise, photo

RGB = photo()
BATCH = noise(2, 9, 9, 3)
READ_ONLY = np.broadcast_to(RGB, RGB.shape)
MIRROR = gi.flip("x")


def refuses(mistake, error, message):
    with pytest.raises(error, match=message) as caught:
        mistake()
    assert "\n" not in str(caught.value) and len(str(caught.value)) < 400


@pytest.mark.quick
@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda: gi.letterbox(224), TypeError, r"size is 224; it must be \(width, height\)"),
        (lambda: gi.resize((2.5, 3)), TypeError, "whole pixels"),
        (lambda: gi.resize((2**40, 3)), TypeError, "whole pixels"),
        (lambda: gi.resize((2, 3), "linear); exit(1"), ValueError, "must be one of 'nearest', .*'pillow_lanczos'"),
        (lambda: gi.rotate(3, "area"), ValueError, "one of 'nearest', 'linear', 'cubic'$"),
        (lambda: gi.pad((2, 3), (0, 0), "mirror"), ValueError, "border is 'mirror'"),
        (lambda: gi.convert("float>()"), TypeError, "must be one of uint8"),
        (lambda: gi.pick_channels("0>(); //"), TypeError, "an index"),
        (lambda: gi.transform("v", window=("3>", 3)), TypeError, "window"),
        (lambda: gi.normalize("mean", 1), TypeError, "mean is 'mean'"),
        (lambda: gi.warp((2, 2), np.eye(4)), ValueError, r"shape \(4, 4\)"),
        (lambda: gi.crop_resize((2, 2), np.zeros((3, 5))), ValueError, r"it must be \(n, 4\)"),
        (lambda: gi.gaussian_noise(0.1, -1), TypeError, "seed is -1"),
        (lambda: gi.yuv_view(RGB, "nv13", "bt709_full"), ValueError, "one of 'nv12'"),
        (lambda: MIRROR | 3, TypeError, "unsupported operand"),
        (lambda: MIRROR("photo.jpg"), TypeError, "images is a str; it must be an array of NumPy, PyTorch"),
        (lambda: MIRROR([RGB, None]), TypeError, r"images\[1\] is a NoneType"),
        (lambda: MIRROR([]), ValueError, "empty list"),
        (lambda: MIRROR(RGB.astype(np.complex64)), TypeError, "complex64; it must be bool or one of uint8"),
        (lambda: MIRROR(RGB.astype(">u2")), TypeError, ">u2"),
        (lambda: MIRROR(RGB.ravel()), ValueError, "HW, HWC or NHWC"),
        (lambda: MIRROR(RGB.transpose(2, 0, 1)), ValueError, "83 channels.*give layout='chw'"),
        (lambda: MIRROR(RGB, layout="nchw"), ValueError, "'hwc' or 'chw'"),
        (lambda: MIRROR(RGB, out=READ_ONLY), ValueError, "out is read-only"),
        (lambda: MIRROR(RGB, out=RGB.copy()[:, ::-1]), ValueError, "must follow each other"),
        (lambda: gi.bayer_view(RGB, "rggb"), ValueError, r"shape \(61, 83, 3\), so it seems to be an image with"),
        (lambda: gi.yuv_view(noise(60, 42, 4), "nv12", "bt709_full"), ValueError, "an image with channels"),
        (lambda: gi.draw_boxes(RGB, [(0, 0, 9, 9)], palette=[[1.0, 0.5, 0.1]]), ValueError, "within 0 to 1"),
        (lambda: gi.draw_boxes(RGB, [(0, 0, 9, 9)], palette=[[300, 0, 0]]), ValueError, "palette holds 300"),
        (lambda: gi.draw_boxes(RGB, [(0, 0, 9, 9)], labels=["\U00013000"]), ValueError, r"lacks .* \(U\+13000\)"),
        (lambda: gi.detections(np.zeros((1, 2100, 84))), ValueError, "a row for each box.*transpose it"),
        (lambda: gi.detections(np.zeros((56, 300), np.float32)), ValueError, "pose model's has; give its key_points"),
        (lambda: gi.detections(np.zeros((116, 300), np.float32)), ValueError, "segmentation model.*prototypes"),
        (lambda: gi.detections(np.zeros((1, 300, 6))), ValueError, "end-to-end model need only"),
        (lambda: gi.histogram(RGB, 10), TypeError, "bins and range together"),
        (lambda: gi.draw_boxes(RGB, [(0, 0, 1, 1)], labels="cat"), TypeError, "list of strings"),
        (lambda: gi.draw_boxes(RGB, [(0, 0, 1, 1)], labels=[], font="no.ttf"), ValueError, "font is 'no.ttf'"),
    ],
)
def test_before_compiling(mistake, error, message):
    refuses(mistake, error, message)


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        pytest.param(
            lambda: gi.normalize(0.5, 0.5)(RGB), TypeError, r"put convert\('float32'\)", marks=pytest.mark.quick
        ),
        (lambda: gi.transform("v +* w")(RGB), ValueError, "transform's expression does not compile"),
        (lambda: gi.convert("bfloat16")(RGB), TypeError, "NumPy has no bfloat16"),
        (lambda: gi.crop((0, 0, 10**7, 10**7))(RGB), ValueError, "does not lie inside its 83x61 image"),
        (lambda: gi.resize((2**24, 2**24))(RGB), MemoryError, "Unable to allocate"),
        (lambda: gi.in_range((1, 2), 3)(RGB), ValueError, "low has 2 numbers, but the image has 3 channels"),
        (
            lambda: gi.flip("x", np.ones(3, bool))(BATCH),
            ValueError,
            "flags has a length of 3, but the number of images is 2",
        ),
        (lambda: gi.convert("uint8")(np.int64(RGB)), TypeError, "no full scale"),
        (lambda: gi.adjust_hue(np.float32([0.1, 30]))(BATCH), ValueError, r"turn\[1\]: .* 30"),
        (lambda: gi.orient(np.array([1, 9]))(BATCH), ValueError, r"turn\[1\]"),
        (lambda: gi.pad((9, 9), (1, 1), 300)(RGB), ValueError, "border: .*300"),
        (lambda: gi.redact(RGB.copy(), [(9, 9, 2, 20)]), ValueError, r"boxes\[0\]: .* reversed"),
        (lambda: gi.redact(RGB.copy(), [(0.1, 0.2, 0.5, 1)]), ValueError, "within 0 to 1"),
        (lambda: gi.redact(BATCH.copy(), [(1, 1, 5, 5)] * 2), ValueError, "frames must say"),
        (lambda: gi.redact(BATCH.copy(), [(1, 1, 5, 5)], frames=[2]), ValueError, r"frames\[0\]: it is 2"),
        (lambda: gi.otsu_level(np.float32(RGB[..., 0])), TypeError, r"take the level of stretch\('uint16'\)"),
        (lambda: gi.label(noise(20, 61, 83)), ValueError, r"\[\.\.\., None\]"),
        (lambda: gi.label(noise(20, 61, 83), layout="chw"), (ValueError, TypeError), r"None\]"),
        (lambda: gi.Chain()(gi.yuv_view(noise(90, 96)[:, :80], "i420", "bt709_full")), ValueError, r"Give \(y, u, v\)"),
        (lambda: MIRROR([RGB, RGB[..., :2]]), ValueError, r"images\[1\] has 2 channels, but it must have 3"),
        (lambda: MIRROR([RGB, RGB / 2]), TypeError, r"images\[1\] has dtype float64, but it must be uint8"),
        (lambda: MIRROR(RGB, out=RGB / 2), TypeError, "out has dtype float64, but the chain gives uint8"),
        (lambda: MIRROR(BATCH, out=BATCH[0]), ValueError, "out is one image, but the chain gives 2"),
    ],
)
def test_by_the_library(mistake, error, message):
    refuses(mistake, error, message)


def test_a_refused_call_writes_nothing(place):
    out = place(np.zeros((60, 83, 3), np.uint8))
    refuses(lambda: MIRROR(place(RGB), out=out), ValueError, "destination is 83x60")
    assert not place.back(out).any()


def test_images_lie_on_one_device(gpu):
    refuses(lambda: gi.blend(RGB, 0.5)(gpu(RGB)), ValueError, "other is on the host, but the images are on GPU 0")
    refuses(lambda: gi.blend(gpu(RGB), 0.5)(RGB), ValueError, "other is on GPU 0, but the images are on the host")
