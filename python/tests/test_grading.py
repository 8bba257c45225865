"""HDR, primaries, Lab, grades and colour maps, beside the standards' formulas in double, FFmpeg and OpenCV."""

import shutil
import subprocess

import cv2
import gpuimg as gi
import numpy as np
import pytest
from pictures import assert_same, noise
from scipy import interpolate

LEVEL = 1 / 1023
RANDOM = np.random.default_rng(0)
SIGNALS = np.float32(
    np.vstack(
        [
            RANDOM.random((200, 1024, 3)) ** RANDOM.uniform(0.5, 3, (200, 1, 1)),
            np.linspace(0, 1, 1024)[None, :, None] * np.ones(3),
        ]
    )
)
BT2020_TO_BT709 = np.linalg.inv(
    [[0.627404, 0.329283, 0.043313], [0.069097, 0.919540, 0.011362], [0.016391, 0.088013, 0.895595]]
)


def pq(light):
    root = light ** (2610 / 16384)
    return ((3424 / 4096 + 2413 / 128 * root) / (1 + 2392 / 128 * root)) ** (2523 / 32)


def pq_light(level):
    root = level ** (32 / 2523)
    return (np.maximum(root - 3424 / 4096, 0) / (2413 / 128 - 2392 / 128 * root)) ** (16384 / 2610)


def hlg_light(level):
    return np.where(level <= 0.5, level**2 / 3, (np.exp((level - 0.55991073) / 0.17883277) + 0.28466892) / 12)


LIGHT = {
    "pq": pq_light,
    "hlg": hlg_light,
    "bt709": lambda level: level**2.4,
    "srgb": lambda level: np.where(level <= 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4),
}


@pytest.mark.parametrize("transfer", LIGHT)
def test_curves_are_the_standards(place, transfer):
    light = LIGHT[transfer](np.float64(SIGNALS))
    np.testing.assert_allclose(place.back(gi.to_linear(transfer)(place(SIGNALS))), light, 3e-4, 1e-11)
    assert_same(place.back(gi.from_linear(transfer)(place(np.float32(light)))), SIGNALS, LEVEL / 10)


def tone_mapped(levels, transfer, peak, white):
    nits = LIGHT[transfer](np.float64(levels)) * 10000
    if transfer == "hlg":
        luminance = np.maximum(nits / 10000 @ [0.2627, 0.678, 0.0593], 1e-30)[..., None]
        nits = nits / 10000 * peak * luminance ** (0.2 + 0.42 * np.log10(peak / 1000))
    nits = nits @ BT2020_TO_BT709.T
    most, top = np.maximum(nits.max(-1, keepdims=True), 1e-12), pq(peak / 10000)
    given, shown = np.minimum(pq(most / 10000) / top, 1), pq(white / 10000) / top
    knee = 1.5 * shown - 0.5
    t = (given - knee) / (1 - knee) if knee < 1 else 0
    spline = (2 * t**3 - 3 * t**2 + 1) * knee + (t**3 - 2 * t**2 + t) * (1 - knee) + (3 * t**2 - 2 * t**3) * shown
    light = pq_light(np.where(given <= knee, given, spline) * top) * 10000 / white
    shares = nits / most
    least = np.minimum(shares.min(-1, keepdims=True), 0.02)
    return (light * (1 - (1 - shares) * (1 - 0.02**2 / (0.04 - least)) / (1 - least))) ** (1 / 2.4)


@pytest.mark.parametrize(
    "settings",
    [
        ("pq", 1000, 100),
        ("pq", 10000, 80),
        ("pq", 4000, 203),
        ("pq", 100, 100),
        ("pq", 400, 1000),
        ("hlg", 1000, 100),
        ("hlg", 2000, 203),
        ("hlg", 200, 100),
    ],
    ids=str,
)
def test_tone_mapping_is_bt2390s(place, settings):
    transfer, peak, white = settings
    got = place.back(gi.hdr_to_sdr(transfer, peak, white_nits=white)(place(SIGNALS)))
    assert_same(got, np.float32(tone_mapped(SIGNALS, *settings)), LEVEL)


def test_tone_mapping_keeps_hues_and_has_no_hard_edge():
    light = np.float32(pq_light(np.float64(SIGNALS)) @ BT2020_TO_BT709.T)
    shown = gi.hdr_to_sdr("pq")(SIGNALS) ** np.float32(2.4)
    hues = [
        cv2.cvtColor(
            (own - own.min(-1, keepdims=True)) / np.float32(own.max(-1, keepdims=True) + 1e-20), cv2.COLOR_RGB2HSV
        )
        for own in (light, shown)
    ]
    is_clear = (hues[1][..., 2] > 0.1) & (SIGNALS.max(-1) > 0.1)
    assert np.abs((hues[0] - hues[1] + 180)[is_clear, 0] % 360 - 180).max() < 0.5
    ever_greener = np.float32(pq(np.linspace((0.002,) * 3, (0, 0.002, 0), 300)))[None]
    assert (np.diff(gi.hdr_to_sdr("pq")(ever_greener)[0, :, 0]) < 0).all()


def by_ffmpeg(image, work):
    if not shutil.which("ffmpeg"):
        pytest.skip("FFmpeg is not installed")
    name = work.partition("=")[0]
    if name not in subprocess.run(["ffmpeg", "-filters"], capture_output=True, text=True, check=True).stdout.split():
        pytest.skip(f"this FFmpeg was built without {name}")
    raw = ["-f", "rawvideo", "-pix_fmt", "gbrpf32le"]
    size = ["-s", "{1}x{0}".format(*image.shape)]
    command = ["ffmpeg", "-v", "error", *raw, *size, "-i", "-", "-vf", work, *raw, "-"]
    made = subprocess.run(command, input=image.transpose(2, 0, 1)[[1, 2, 0]].tobytes(), capture_output=True, check=True)
    return np.frombuffer(made.stdout, np.float32).reshape(3, *image.shape[:2])[[2, 0, 1]].transpose(1, 2, 0)


@pytest.mark.parametrize(("ours", "theirs"), [("bt709", "bt709"), ("display_p3", "smpte432")])
def test_curves_and_primaries_are_zscales(ours, theirs):
    chain = (
        gi.to_linear("bt709") | gi.change_primaries(ours, "bt2020") | gi.cast("float32", 0.01) | gi.from_linear("pq")
    )
    expected = by_ffmpeg(SIGNALS, f"zscale=agamma=0:tin=bt709:pin={theirs}:t=smpte2084:p=bt2020:npl=100")
    assert_same(chain(SIGNALS).clip(0), expected.clip(0), LEVEL)


def test_below_the_knee_and_inside_the_gamut_nothing_is_mapped():
    expected = SIGNALS * np.float32(0.4) + np.float32(0.1)
    hdr = by_ffmpeg(expected, "zscale=agamma=0:tin=bt709:pin=bt709:t=smpte2084:p=bt2020:npl=100")
    is_inside = expected.min(-1) > 0.2 * expected.max(-1)
    assert_same(gi.hdr_to_sdr("pq")(hdr)[is_inside], expected[is_inside], LEVEL)


def test_frames_of_other_primaries_need_a_step(place):
    hdr = gi.yuv_view(place(np.full((6, 4), 512 << 6, np.uint16)), "p010", "bt2020_limited")
    bytes_of_sdr = place(np.zeros((6, 4), np.uint8))
    sdr = gi.yuv_view(bytes_of_sdr, "nv12", "bt709_limited")
    with pytest.raises(ValueError, match="BT.2020 frame.*add hdr_to_sdr"):
        gi.convert("uint8")(hdr, out=sdr)
    assert not place.back(bytes_of_sdr).any()
    gi.hdr_to_sdr("pq", dtype="uint8")(hdr, out=sdr)
    grey = 16 + 219 * tone_mapped(np.full(3, (512 - 64) / 876), "pq", 1000, 100)[0]
    assert_same(place.back(bytes_of_sdr), np.uint8([[round(grey)] * 4] * 4 + [[128] * 4] * 2), 1)


def test_chroma_may_lie_on_the_top_left_pixel():
    luma, chroma = np.full((8, 12), 128, np.uint8), noise(4, 6, 2) // 4 + np.uint8(96)
    got = gi.rgb_to_ycbcr()(gi.yuv_view((luma, chroma.reshape(4, 12)), "nv12", "bt601_full", siting="top_left"))
    expected = interpolate.interpn((range(0, 8, 2), range(0, 12, 2)), chroma / 1.0, np.dstack(np.mgrid[:7, :11]))
    assert_same(got[:7, :11, 1:], np.uint8(expected.round()), 2)

    ramps = np.uint8(np.dstack(np.mgrid[:8, :8]) * 16)
    source, half = [
        (np.zeros((2 * n, 2 * n), np.uint8), own.reshape(n, 2 * n))
        for n, own in ((8, ramps), (4, np.zeros((4, 4, 2), np.uint8)))
    ]
    gi.copy_planes(
        gi.yuv_view(source, "nv12", "bt709_full"),
        gi.resize((8, 8)),
        gi.yuv_view(half, "nv12", "bt709_full"),
        "top_left",
    )
    assert_same(half[1].reshape(4, 4, 2), ramps[::2, ::2] + 4)


def test_lab_is_within_one_of_opencvs_for_every_colour(place):
    colours = np.arange(2**24, dtype="<u4").view(np.uint8).reshape(4096, 4096, 4)[..., :3].copy()
    lab = cv2.cvtColor(colours, cv2.COLOR_RGB2Lab)
    assert cv2.absdiff(place.back(gi.rgb_to_lab()(place(colours))), lab).max() <= 1
    apart = cv2.absdiff(place.back(gi.lab_to_rgb()(place(colours))), cv2.cvtColor(colours, cv2.COLOR_Lab2RGB))
    assert apart.max() <= 2
    assert (apart > 1).mean() < 1e-6


def test_lab_of_floats_is_scikit_images(place):
    lab = np.float32(pytest.importorskip("skimage.color").rgb2lab(SIGNALS))
    assert_same(place.back(gi.rgb_to_lab()(place(SIGNALS))), lab, 0.02)
    assert_same(place.back((gi.rgb_to_lab() | gi.lab_to_rgb())(place(SIGNALS))), SIGNALS, 1e-4)
    planes = np.float16(SIGNALS).transpose(2, 0, 1).copy()
    assert_same(place.back(gi.rgb_to_lab()(place(planes), layout="chw")), np.float16(lab.transpose(2, 0, 1)), 0.3)


@pytest.mark.parametrize("side", [2, 33, 65])
def test_a_cube_is_ffmpegs(place, side, tmp_path):
    cube, image = np.float32(RANDOM.random((side, side, side, 3))), SIGNALS[-9:]
    np.savetxt(tmp_path / "grade.cube", cube.reshape(-1, 3), "%.8f", header=f"LUT_3D_SIZE {side}", comments="")
    assert_same(
        place.back(gi.lookup_3d(place(cube))(place(image))),
        by_ffmpeg(image, f"lut3d=file={tmp_path / 'grade.cube'}:interp=tetrahedral"),
        2e-5,
    )


def test_a_cube_that_changes_nothing_keeps_each_byte_and_alpha(place):
    cube = np.stack(np.indices((33, 33, 33))[::-1], -1) / np.float32(32)
    assert_same(place.back(gi.lookup_3d(cube)(place(noise(40, 50, 4)))), noise(40, 50, 4))
    padded = np.uint8(np.stack([*np.indices((18, 18, 18))[::-1] * 15, noise(18, 18, 18)], -1))
    assert_same(place.back(gi.lookup_3d(place(padded))(place(noise(40, 50, 4)))), noise(40, 50, 4))


def test_colour_maps_are_opencvs(place):
    levels = np.arange(256, dtype=np.uint8)[None]
    for name in "turbo", "viridis", "inferno", "magma", "plasma", "cividis":
        expected = cv2.applyColorMap(levels, getattr(cv2, f"COLORMAP_{name.upper()}"))[..., ::-1]
        assert_same(place.back(gi.colour_map(name)(place(levels))), expected)

    depths = np.float32([[np.nan, 0, -9, 2, 3, 6, np.inf]] * 2).reshape(2, 1, 7, 1)
    chain = gi.colour_map("cividis", place([(2, 6), (6, 2)]), no_data=0, no_data_colour=(1, 2, 3))
    got = place.back(chain(place(depths)))[:, 0]
    assert_same(got[:, :2], np.uint8([[(1, 2, 3)] * 2] * 2))
    assert_same(got[:, 2:], expected[0, [[0, 0, 64, 255, 255], [255, 255, 192, 0, 0]]])
