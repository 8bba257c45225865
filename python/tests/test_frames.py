"""Video frames and raw ones."""

import cv2
import gpuimg as gi
import numpy as np
import pytest
from pictures import assert_same, noise, photo

COPY = gi.Chain()
STACKED = noise(60, 48)
LUMA, CHROMA = STACKED[:40], STACKED[40:].reshape(20, 24, 2)
NV12 = cv2.cvtColor(STACKED, cv2.COLOR_YUV2RGB_NV12)


@pytest.mark.parametrize(
    ("layout", "data"),
    [pytest.param("nv12", STACKED, marks=pytest.mark.quick), ("yv12", STACKED), ("uyvy", noise(40, 48, 2))],
)
def test_one_array_equals_opencv(any_place, layout, data):
    expected = cv2.cvtColor(data, getattr(cv2, f"COLOR_YUV2RGB_{layout.upper()}"))
    assert_same(any_place.back(COPY(gi.yuv_view(any_place(data), layout, "bt601_limited"))), expected)


def test_planes_of_odd_sizes_batches_and_lists(place):
    odd = gi.yuv_view((place(LUMA)[:39, :47], place(CHROMA)), "nv12", "bt601_limited")
    assert_same(place.back(COPY(odd)), NV12[:39, :47])
    batch = gi.yuv_view(place([STACKED * 0, STACKED]), "nv12", "bt601_limited")
    assert_same(place.back(COPY(batch, out_layout="chw"))[1], NV12.transpose(2, 0, 1))
    listed = COPY([odd, gi.yuv_view(place(STACKED), "nv12", "bt601_limited")])
    assert_same(place.back(listed[0]), NV12[:39, :47])
    assert_same(place.back(listed[1]), NV12)


@pytest.mark.parametrize(("matrix", "red", "blue"), [("bt709", 0.2126, 0.0722), ("bt2020", 0.2627, 0.0593)])
def test_a_frame_is_written_in_its_colour_space(place, matrix, red, blue):
    planes = place(np.zeros((3 * 61, 83), np.uint8))
    COPY(place(photo()), out=gi.yuv_view(planes, "i444", f"{matrix}_full"))
    luma = photo() @ [red, 1 - red - blue, blue]
    expected = [luma, (photo()[..., 2] - luma) / (2 - 2 * blue) + 128, (photo()[..., 0] - luma) / (2 - 2 * red) + 128]
    assert_same(place.back(planes) / 1.0, np.vstack(expected), 0.51)


def test_interpolated_chroma_equals_a_linear_resize(place):
    chroma = photo(20, 24, 2)
    full = (LUMA, *cv2.split(cv2.resize(chroma, (48, 40))))
    expected = cv2.cvtColor(np.dstack(full)[..., [0, 2, 1]].copy(), cv2.COLOR_YCrCb2RGB)
    frame = gi.yuv_view((place(LUMA), place(chroma)), "nv12", "bt601_full", siting="jpeg")
    assert_same(place.back(COPY(frame)), expected, 2)


def test_planes_are_copied_as_they_are(place):
    out = place(np.zeros_like(STACKED))
    frames = [gi.yuv_view(data, "nv12", "bt709_limited") for data in (place(STACKED), out)]
    gi.copy_planes(frames[0], gi.flip("x"), frames[1], "jpeg")
    assert_same(place.back(out), np.vstack([LUMA[:, ::-1], CHROMA[:, ::-1].reshape(20, 48)]))


@pytest.mark.parametrize(("pattern", "opencv"), [("rggb", "BG"), ("grbg", "GB"), ("gbrg", "GR"), ("bggr", "RG")])
def test_a_mosaic_equals_opencv(place, pattern, opencv):
    expected = cv2.cvtColor(LUMA, getattr(cv2, f"COLOR_Bayer{opencv}2RGB"))
    assert_same(place.back(COPY(gi.bayer_view(place(LUMA), pattern))), expected)


def test_packed_samples_take_their_levels(place):
    rows = np.tile(np.uint8([100, 100, 100, 100, 0]), (6, 2))  # Each sample is 400.
    raw = gi.bayer_view(place(rows), "rggb", format="mipi10", demosaic="malvar", black=200, white=1000, gains=(2, 1, 3))
    expected = np.broadcast_to(np.float32([0.5, 0.25, 0.75]), (6, 8, 3))
    assert_same(place.back(gi.convert("float32")(raw)), expected, 1e-4)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        pytest.param(
            (LUMA, CHROMA[:19]), "plane 1 has 19 rows of 48 bytes, but it must have 20", marks=pytest.mark.quick
        ),
        ((LUMA, LUMA, LUMA), "has 3 arrays"),
        (STACKED[:58], "no whole frame"),
        (STACKED[:, :47], "no whole frame"),
        (STACKED[:, ::2], "do not follow each other"),
    ],
)
def test_arrays_that_hold_no_frame_are_refused(data, message):
    with pytest.raises(ValueError, match=message):
        COPY(gi.yuv_view(data, "nv12", "bt601_limited"))


def test_p010_is_warped_to_nv12_plane_by_plane(place):
    levels = np.random.default_rng(1).integers(0, 1024, (12, 16), np.uint16)
    out = place(np.zeros((12, 16), np.uint8))
    frames = gi.yuv_view(place(levels << 6), "p010", "bt709_limited"), gi.yuv_view(out, "nv12", "bt709_limited")
    gi.copy_planes(frames[0], gi.warp((16, 8), [[1, 0, 2], [0, 1, 0]]), frames[1], "mpeg")
    expected = np.minimum((levels + 2) >> 2, 255).astype(np.uint8)
    assert_same(place.back(out), np.hstack([np.repeat(np.uint8([[16, 16], [128, 128]]), (8, 4), 0), expected[:, :-2]]))
