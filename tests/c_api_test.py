"""c_api_test.py LIBRARY [--gpu [--fill-device]]: calls the C interface through ctypes, and holds it to NumPy."""

import ctypes
import sys
import unittest

import numpy as np

ON_GPU = "--gpu" in sys.argv
CPU, GPU = 1, 2
NEAREST, LINEAR, CUBIC, AREA, LANCZOS4, OPENCV_NEAREST, BOX, BILINEAR, BICUBIC, LANCZOS = range(10)
PILLOW_NEAREST, IGNORING_ALPHA, ACROSS_FIRST = 11, 256, 512
PACKED = ["gray8", "gray32f", "rgb8", "bgr8", "rgba8", "bgra8", "rgb32f", "bgr32f", "rgba32f", "bgra32f"]


class Image(ctypes.Structure):
    _fields_ = [
        ("data", ctypes.c_void_p),
        ("width", ctypes.c_int),
        ("height", ctypes.c_int),
        ("format", ctypes.c_int),
        ("pitch", ctypes.c_size_t),
        ("memory", ctypes.c_int),
        ("yuv_space", ctypes.c_int),
    ]


class Options(ctypes.Structure):
    _fields_ = [("backend", ctypes.c_int), ("stream", ctypes.c_void_p)]


class Result(ctypes.Structure):
    _fields_ = [("code", ctypes.c_int), ("backend", ctypes.c_int), ("message", ctypes.c_char * 216)]


library = ctypes.CDLL(sys.argv[1])
for function in ["parse_format", "crop", "resize", "rotate", "blend", "over", "convert"]:
    getattr(library, "gpuimg_" + function).restype = Result
library.gpuimg_format_name.restype = ctypes.c_char_p


def image(array, name, **fields):
    number = ctypes.c_int()
    assert library.gpuimg_parse_format(name.encode(), ctypes.byref(number)).code == 0
    given = {"width": array.shape[1], "height": array.shape[0], "format": number, "pitch": array.strides[0]}
    return Image(array.ctypes.data, **(given | fields))


def attempt(operation, *arguments, backend=GPU if ON_GPU else CPU):
    as_c = {Image: ctypes.byref, float: ctypes.c_double}
    passed = [as_c.get(type(value), lambda same: same)(value) for value in arguments]
    return getattr(library, "gpuimg_" + operation)(*passed, ctypes.byref(Options(backend)))


def call(operation, *arguments):
    result = attempt(operation, *arguments)
    assert (result.code, result.backend) == (0, GPU if ON_GPU else CPU), result.message


def noise(name, width=13, height=9, seed=1):
    """A part of a wider array, so that its rows have padding."""
    channels = 1 if name.startswith("gray") else 4 if name[3] == "a" else 3
    values = np.random.default_rng(seed).random((height, width + 2, channels), np.float32)
    return (values if name.endswith("32f") else (values * 256).astype(np.uint8))[:, 1:-1]


def rgba(array, name):
    values = array / (1 if name.endswith("32f") else 255)
    colours = values[..., [0, 0, 0] if name.startswith("gray") else [2, 1, 0] if name[0] == "b" else [0, 1, 2]]
    return np.dstack([colours, values[..., 3] if values.shape[2] == 4 else np.ones(values.shape[:2])])


def require_shows(array, name, expected, levels=0.51):
    """Requires `array` to hold what converting the RGBA values `expected` gives."""
    if name.startswith("gray"):
        expected = (expected[..., :3] @ [0.299, 0.587, 0.114])[..., None]
    count = array.shape[2]
    np.testing.assert_allclose(rgba(array, name)[..., :count], expected[..., :count], atol=levels / 255, err_msg=name)


def keys(x, a):
    x = np.abs(x)
    return np.where(x < 1, (a + 2) * x**3 - (a + 3) * x**2 + 1, np.where(x < 2, a * (x**3 - 5 * x**2 + 8 * x - 4), 0))


def weights(how, n, m):
    """The matrix that resizes n values to m."""
    taps = np.arange(-8, n + 8)
    away = taps - ((np.arange(m)[:, None] + 0.5) * n / m - 0.5)
    x = away / max(n / m, 1) if how >= BOX else away
    curve = {
        NEAREST: (x > -0.5) & (x <= 0.5),
        LINEAR: np.maximum(1 - abs(x), 0),
        CUBIC: keys(x, -0.75),
        AREA: np.clip(np.minimum(x + 0.5, n / m / 2) - np.maximum(x - 0.5, -n / m / 2), 0, None),
        LANCZOS4: np.sinc(x) * np.sinc(x / 4) * (abs(x) < 4),
        OPENCV_NEAREST: taps == np.arange(m)[:, None] * n // m,
        BOX: (x > -0.5) & (x <= 0.5),
        BILINEAR: np.maximum(1 - abs(x), 0),
        BICUBIC: keys(x, -0.5),
        LANCZOS: np.sinc(x) * np.sinc(x / 3) * (abs(x) < 3),
    }[how]
    matrix = curve @ ((taps if how >= BOX else np.clip(taps, 0, n - 1))[:, None] == np.arange(n)).astype(float)
    return matrix / matrix.sum(axis=1, keepdims=True)


class CInterface(unittest.TestCase):
    def test_every_filter_resizes_every_format(self):
        for name in PACKED:
            source, result = noise(name), noise(name, 7, 5)
            source[:] = source / 2 + source.max() / 4  # So that no pass is clamped.
            for how in range(10):
                call("resize", image(source, name), image(result, name), how + IGNORING_ALPHA)
                expected = np.einsum("ya,xb,abc->yxc", weights(how, 9, 5), weights(how, 13, 7), rgba(source, name))
                require_shows(result, name, expected, 0.001 if name.endswith("32f") else 1.2)

    def test_every_format_is_cropped_rotated_and_blended(self):
        for name in PACKED:
            a, b, cut, turned = noise(name), noise(name, seed=2), noise(name, 5, 4), noise(name, 9, 13)
            call("crop", image(a, name), image(cut, name), 3, 2)
            np.testing.assert_array_equal(cut, a[2:6, 3:8])
            for how in [NEAREST, LINEAR, CUBIC]:
                turned[:] = 0
                call("rotate", image(a, name), image(turned, name), 90.0, how)
                np.testing.assert_array_equal(turned, np.rot90(a))
            expected, padding = 0.75 * rgba(a, name) + 0.25 * rgba(b, name), a.base[:, 0].copy()
            call("blend", image(a, name), image(b, name), image(a, name), 0.25)
            require_shows(a, name, expected)
            np.testing.assert_array_equal(a.base[:, 0], padding)

    def test_every_format_converts_to_every_other_and_takes_every_sprite(self):
        for to in PACKED:
            for name in PACKED:
                source, result = noise(name), noise(to, seed=2)
                call("convert", image(source, name), image(result, to))
                require_shows(result, to, rgba(source, name))
                if source.shape[2] == 4:
                    canvas = noise(to, seed=3)
                    canvas[..., 3:] = 1 if to.endswith("32f") else 255
                    top, expected = rgba(source, name)[:-1, :-2], rgba(canvas, to)
                    expected[1:, 2:, :3] += (top[..., :3] - expected[1:, 2:, :3]) * top[..., 3:]
                    call("over", image(source, name), image(canvas, to), 2, 1)
                    require_shows(canvas, to, expected, 1.5)

    def test_every_yuv_layout_converts(self):
        y, u, v = (noise("gray8", *size, seed)[..., 0] for seed, size in enumerate([(6, 4), (3, 2), (3, 2)]))
        chroma = np.dstack([u, v]).repeat(2, 0).reshape(4, 6)
        frames = {
            "nv12": [y, np.dstack([u, v])],
            "nv21": [y, np.dstack([v, u])],
            "i420": [y, u, v],
            "yv12": [y, v, u],
            "yuyv": [np.dstack([y, chroma])],
            "uyvy": [np.dstack([chroma, y])],
            "p010": [y.astype(np.uint16) << 8, np.dstack([u, v]).astype(np.uint16) << 8],
            "i422": [y, u.repeat(2, 0), v.repeat(2, 0)],
            "i444": [y, u.repeat(2, 0).repeat(2, 1), v.repeat(2, 0).repeat(2, 1)],
            "nv16": [y, chroma],
            "i010": [plane.astype(np.uint16) << 2 for plane in (y, u, v)],
        }
        luma, blue, red = np.maximum(y - 16.0, 0) / 219, *((c.repeat(2, 0).repeat(2, 1) - 128.0) / 224 for c in (u, v))
        expected = np.dstack(
            [luma + 1.5748 * red, luma - 0.18732 * blue - 0.46812 * red, luma + 1.8556 * blue, y + 1.0]
        )
        for name, planes in frames.items():
            memory = np.concatenate([plane.ravel() for plane in planes])[None]
            for to in PACKED:
                result = noise(to, 6, 4)
                call("convert", image(memory, name, width=6, height=4, pitch=0, yuv_space=2), image(result, to))
                require_shows(result, to, expected.clip(0, 1), 1.02)

    def test_formats_are_named_in_any_case(self):
        self.assertEqual(library.gpuimg_format_name(image(noise("gray8"), "BgRa32F").format), b"bgra32f")
        self.assertEqual(library.gpuimg_format_name(99), b"unknown")
        self.assertIn(b"gray8 gray32f rgb8", library.gpuimg_parse_format(b"rgb", ctypes.byref(ctypes.c_int())).message)

    def test_pillow_nearest_takes_pillows_pixels(self):
        result = np.zeros((1, 6), np.uint8)
        call("resize", image(np.arange(8, dtype=np.uint8)[None], "gray8"), image(result, "gray8"), PILLOW_NEAREST)
        self.assertEqual(result.tolist(), [[0, 2, 3, 4, 5, 7]])

    def test_pillows_filters_go_down_first_as_pillow_13_or_across_first_as_pillow_12(self):
        source, result = (
            np.uint8(
                [[0, 255, 255, 0, 0, 255, 0], [255, 0, 255, 0, 255, 0, 255], [0, 255, 0, 255, 255, 0, 0]]
            ).T.copy(),
            np.zeros((3, 4), np.uint8),
        )
        call("resize", image(source, "gray8"), image(result, "gray8"), LANCZOS)
        self.assertEqual(result.tolist(), [[168, 163, 123, 93], [105, 102, 153, 201], [85, 136, 117, 48]])
        call("resize", image(source, "gray8"), image(result, "gray8"), LANCZOS | ACROSS_FIRST)
        self.assertEqual(result.tolist(), [[167, 154, 124, 96], [105, 107, 144, 194], [92, 139, 124, 57]])

    def test_pillows_filters_leave_out_the_colour_of_clear_pixels(self):
        source, result = np.uint8([[[255, 255, 255, 255], [0, 0, 0, 0]]]), np.zeros((1, 1, 4), np.uint8)
        call("resize", image(source, "bgra8"), image(result, "bgra8"), BILINEAR)
        self.assertEqual(result.tolist(), [[[255, 255, 255, 128]]])

    def test_a_refusal_says_why_and_writes_nothing(self):
        source, result = noise("rgb8"), noise("rgb8", seed=2)
        good, target = image(source, "rgb8"), image(result, "rgb8")
        for arguments, words in [
            (("resize", None, target, LINEAR), "source is a null pointer"),
            (("resize", image(source, "rgb8", pitch=13), target, LINEAR), "give the pitch in bytes"),
            (("resize", image(source, "rgb8", width=-1), target, LINEAR), "source size is -1x9"),
            (("resize", image(source, "rgb8", memory=7), target, LINEAR), "source memory is 7"),
            (("resize", image(source, "bgr8"), target, LINEAR), "source format is bgr8"),
            (("resize", good, target, 10), "filter is 10"),
            (("rotate", good, target, float("nan"), LINEAR), "angle is nan"),
            (("rotate", good, target, 1.0, AREA), "nearest, linear or cubic"),
            (("crop", good, target, 1, 0), "does not lie inside"),
            (("over", good, target, 0, 0), "one of: rgba8 bgra8 rgba32f bgra32f"),
            (("convert", good, image(result, "rgb8", format=99)), "one of: gray8"),
        ]:
            refusal = attempt(*arguments)
            self.assertNotEqual(refusal.code, 0)
            self.assertIn(words, refusal.message.decode())
        np.testing.assert_array_equal(result, noise("rgb8", seed=2))

    def test_the_caller_may_leave_the_backend_open_or_insist(self):
        source, result = noise("gray8"), noise("gray8")
        arguments = ("convert", image(source, "gray8"), image(result, "gray8"))
        self.assertEqual(attempt(*arguments, backend=0).backend, GPU if library.gpuimg_has_gpu() else CPU)
        self.assertEqual(attempt(*arguments, backend=GPU).code == 0, library.gpuimg_has_gpu() == 1)

    @unittest.skipUnless(ON_GPU, "it needs --gpu")
    def test_device_memory_and_a_stream_mix_with_host_arrays(self):
        driver = ctypes.CDLL("libcuda.so.1")
        memory, stream = ctypes.c_void_p(), ctypes.c_void_p()
        self.assertEqual(driver.cuMemAlloc_v2(ctypes.byref(memory), ctypes.c_size_t(4096)), 0)
        self.assertEqual(driver.cuStreamCreate(ctypes.byref(stream), 1), 0)
        source, result = noise("rgb8"), noise("rgb8", seed=2)
        first, second = (image(source, "bgr8", memory=1) for _ in range(2))
        first.data, second.data = memory.value, memory.value + 2048
        for pair in [(image(source, "rgb8"), first), (first, second), (second, image(result, "bgr8"))]:
            outcome = library.gpuimg_convert(*map(ctypes.byref, pair), ctypes.byref(Options(0, stream)))
            self.assertEqual((outcome.code, outcome.backend), (0, GPU))
        np.testing.assert_array_equal(result, source[..., ::-1])

    @unittest.skipUnless(ON_GPU and "--fill-device" in sys.argv, "it needs --gpu --fill-device")
    def test_a_full_device_is_an_error_that_leaks_nothing(self):
        driver = ctypes.CDLL("libcuda.so.1")
        small, large = np.zeros((4096, 8192), np.uint8), np.zeros((16384, 16384), np.uint8)
        same = small.copy()
        call("resize", image(small, "gray8"), image(same, "gray8"), LINEAR)

        def take(mebibytes):
            memory = ctypes.c_void_p()
            failed = driver.cuMemAlloc_v2(ctypes.byref(memory), ctypes.c_size_t(mebibytes << 20))
            return None if failed else memory

        room = take(128)
        for power in range(16, 0, -1):
            while memory := take(1 << power):
                self.addCleanup(driver.cuMemFree_v2, memory)
        driver.cuMemFree_v2(room)
        # The source fits the room each time, unless an earlier copy of it is still there.
        for _ in range(8):
            result = attempt("resize", image(small, "gray8"), image(large, "gray8"), LINEAR)
            self.assertIn(b"copy of destination failed: out of memory", result.message)
        call("resize", image(small, "gray8"), image(same, "gray8"), LINEAR)


if __name__ == "__main__":
    if ON_GPU and not library.gpuimg_has_gpu():
        print("skipped: there is no GPU")
        sys.exit(77)
    unittest.main(argv=sys.argv[:1])
