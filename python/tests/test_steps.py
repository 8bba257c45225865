"""Each step beside OpenCV, Pillow, SciPy or plain NumPy."""

import cv2
import gpuimg as gi
import numpy as np
import pytest
from pictures import assert_same, by_pillow, noise, photo, resized
from PIL import Image, ImageChops, ImageEnhance, ImageOps
from scipy import ndimage

RGB, OTHER, GREY, RGBA = photo(), photo(seed=1), photo(channels=1), photo(channels=4, seed=2)
MASK = np.where(GREY > 110, np.uint8(255), np.uint8(0))
FLOATS = RGB.astype(np.float32) / 255
SIZE = RGB.shape[1::-1]
AFFINE = np.array([[0.9, 0.2, 3], [-0.1, 1.1, -2]])
SHIFT = np.array([[1, 0, 3], [0, 1, -2], [0, 0, 1]])
TABLE = np.dstack(np.meshgrid(np.arange(40)[::-1] * 2, np.arange(30) + 0.5)).astype(np.float32)
CAMERA, DISTORTION = np.array([[90, 0, 41], [0, 95, 30], [0, 0, 1.0]]), np.array([[-0.2, 0.05, 0.01, 0, 0]])
TAPS = np.array([[1, 2, 0], [-1, 3, 1]]) / 8
MATRIX = np.array([[0.5, 0.25, 0, 10], [0, -1, 1, 128]])
PALETTE = noise(256, 3)
ELLIPSE = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 3))
CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 5))


def sampled(image, x, y, mode="nearest"):
    planes = [ndimage.map_coordinates(plane / 1.0, [y, x], order=1, mode=mode) for plane in image.transpose(2, 0, 1)]
    return np.dstack(planes).round().astype(np.uint8)


def warped(image, matrix, size, mode="nearest"):
    x, y = np.meshgrid(*map(np.arange, size))
    return sampled(image, *np.tensordot(cv2.invertAffineTransform(matrix), [x, y, np.ones_like(x)], 1), mode)


def enhanced(kind, factor):
    return lambda image: by_pillow(image, lambda picture: kind(picture).enhance(factor))


def turned_hue(image, turn):
    hsv = by_pillow(image, lambda picture: picture.convert("HSV")) + np.array([int(turn * 255), 0, 0], np.uint8)
    return np.asarray(Image.frombytes("HSV", image.shape[1::-1], hsv.tobytes()).convert("RGB"))


def erased(image, value):
    image = image.copy()
    image[4:24, 3:13] = value
    return image


def letterboxed(image):
    return cv2.copyMakeBorder(cv2.resize(image, (48, 35)), 6, 7, 0, 0, cv2.BORDER_CONSTANT, value=(114,) * 3)


def linear_light(values):
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4).astype(np.float32)


def morphology(operation):
    return lambda image: cv2.morphologyEx(image, operation, ELLIPSE)


def sobels(image):
    return cv2.Sobel(image, cv2.CV_32F, 1, 0), cv2.Sobel(image, cv2.CV_32F, 0, 1)


def case(name, chain, source, reference, within=0, quick=False):
    """`chain` is given a function that puts an array where the images are."""
    return pytest.param(chain, source, reference, within, id=name, marks=[pytest.mark.quick] if quick else [])


# fmt: off
CASES = [
    case("copy", lambda _: gi.Chain(), RGB, lambda a: a),
    case("moves", lambda _: gi.crop((3, 4, 50, 40)) | gi.flip("x") | gi.transpose(), RGB,
         lambda a: a[4:44, 52:2:-1].transpose(1, 0, 2)),
    case("linear", lambda _: gi.resize((100, 33)), RGB, lambda a: cv2.resize(a, (100, 33)), quick=True),
    case("area", lambda _: gi.resize((20, 33), "area"), RGB,
         lambda a: cv2.resize(a, (20, 33), interpolation=cv2.INTER_AREA), 1),
    case("cubic", lambda _: gi.resize((100, 70), ("cubic", -0.75)), GREY,
         lambda a: cv2.resize(a, (100, 70), interpolation=cv2.INTER_CUBIC), 1),
    case("pillow_box", lambda _: gi.resize((20, 33), "pillow_lanczos", (1.5, 2, 70, 50.25)), RGB,
         lambda a: resized(a, (20, 33), Image.LANCZOS, (1.5, 2, 70, 50.25))),
    case("orient_by_tag", lambda _: gi.orient(6), RGB, lambda a: np.rot90(a, -1)),
    case("orient_by_name", lambda _: gi.orient("rotate_90"), RGB, np.rot90),
    case("pad", lambda _: gi.pad((90, 70), (2, 3), (1, 2, 3)) | gi.pad((95, 70), (5, 0), "reflect"), RGB,
         lambda a: np.pad(cv2.copyMakeBorder(a, 3, 6, 2, 5, 0, value=(1, 2, 3)), [(0, 0), (5, 0), (0, 0)],
                          "symmetric")),
    case("rotate", lambda _: gi.rotate(30, "linear", "replicate", scale=0.8, centre=(20, 30)), RGB,
         lambda a: warped(a, cv2.getRotationMatrix2D((20, 30), 30, 0.8), SIZE), 1),
    case("rotate_to_size", lambda _: gi.rotate(SIZE[::-1], 90, "nearest"), RGB, np.rot90),
    case("affine", lambda _: gi.warp((70, 50), AFFINE), RGB, lambda a: warped(a, AFFINE, (70, 50), "grid-constant"), 1),
    case("homography", lambda put: gi.warp(SIZE, SHIFT.tolist(), "nearest", put(OTHER)), RGB,
         lambda a: np.vstack([np.hstack([OTHER[:-2, :3], a[2:, :-3]]), OTHER[-2:]])),
    case("remap", lambda put: gi.remap(put(TABLE)), RGB, lambda a: sampled(a, TABLE[..., 0], TABLE[..., 1]), 1),
    case("undistort", lambda _: gi.undistort(gi.Lens(CAMERA, DISTORTION), "linear", "replicate"), RGB,
         lambda a: sampled(a, *cv2.initUndistortRectifyMap(CAMERA, DISTORTION, None, CAMERA, SIZE, cv2.CV_32F)), 1),
    case("pyramids", lambda _: gi.pyramid_down() | gi.pyramid_up(), GREY, lambda a: cv2.pyrUp(cv2.pyrDown(a))),
    case("letterbox", lambda _: gi.letterbox((48, 48), 114), RGB, letterboxed),
    case("resize_centre_crop", lambda _: gi.resize_centre_crop((20, 24), 30), RGB,
         lambda a: resized(a, (40, 30), Image.BILINEAR)[3:27, 10:30]),

    case("to_grey", lambda _: gi.pick_channels(2, 1, 0) | gi.convert(channels=1), RGB,
         lambda a: cv2.cvtColor(a, cv2.COLOR_BGR2GRAY)),
    case("to_half", lambda _: gi.convert(np.float32) | gi.normalize(np.array([0.1, 0.2, 0.3]), 2) | gi.cast("float16"),
         RGB, lambda a: ((FLOATS - np.float32([0.1, 0.2, 0.3])) / 2).astype(np.float16)),
    case("cast", lambda _: gi.cast("int16", -3, 7), RGB, lambda a: 7 - 3 * a.astype(np.int16)),
    case("quantize", lambda _: gi.quantize("int8", 0.004, -100), FLOATS,
         lambda a: ((a / np.float32(0.004)).round() - 100).astype(np.int8)),
    case("brightness_contrast", lambda _: gi.brightness_contrast(0.1, 1.5), FLOATS,
         lambda a: (a - 0.5) * 1.5 + 0.6, 1e-6),
    case("hsv", lambda _: gi.rgb_to_hsv(), RGB, lambda a: cv2.cvtColor(a, cv2.COLOR_RGB2HSV)),
    case("from_hsv", lambda _: gi.hsv_to_rgb(), RGB // 2, lambda a: cv2.cvtColor(a, cv2.COLOR_HSV2RGB), 1),
    case("ycbcr", lambda _: gi.rgb_to_ycbcr() | gi.pick_channels(1, 2, 0) | gi.ycbcr_to_rgb(), RGB,
         lambda a: cv2.cvtColor(cv2.cvtColor(a, cv2.COLOR_RGB2YCrCb)[..., [2, 0, 1]].copy(), cv2.COLOR_YCrCb2RGB)),
    case("curves", lambda _: gi.srgb_to_linear("float32") | gi.gamma(0.5), RGB,
         lambda a: linear_light(FLOATS) ** 0.5, 1e-6),
    case("to_srgb", lambda _: gi.linear_to_srgb("uint8"), linear_light(FLOATS), lambda a: RGB),
    case("colour_matrix", lambda _: gi.colour_matrix(MATRIX), RGB, lambda a: cv2.transform(a, MATRIX), 1),
    case("grey_and_palette", lambda put: gi.grey() | gi.lookup(put(PALETTE)), RGB,
         lambda a: PALETTE[by_pillow(a, lambda picture: picture.convert("L"))]),
    case("table_from_the_host", lambda _: gi.lookup(PALETTE[:, 0]), RGB, lambda a: PALETTE[a, 0]),
    *[case(f"threshold_{rule}", lambda _, rule=rule: gi.threshold(100, rule), GREY,
           lambda a, number=number: cv2.threshold(a, 100, 255, number)[1])
      for number, rule in enumerate(["binary", "binary_inverted", "truncate", "to_zero", "to_zero_inverted"])],
    case("in_range", lambda _: gi.in_range((60, 70, 80), 140), RGB, lambda a: cv2.inRange(a, (60, 70, 80), (140,) * 3)),
    case("merge", lambda put: gi.merge(put(GREY)), RGB, lambda a: np.dstack([a, GREY])),
    case("blend", lambda put: gi.blend(put(OTHER), 0.25), RGB, lambda a: cv2.addWeighted(a, 0.75, OTHER, 0.25, 0)),
    case("blend_by_mask", lambda put: gi.blend(put(OTHER), put(GREY)), RGB,
         lambda a: by_pillow(a, lambda under: Image.composite(Image.fromarray(OTHER), under, Image.fromarray(GREY)))),
    case("blend_by_mode", lambda put: gi.blend(put(OTHER), "screen"), RGB,
         lambda a: by_pillow(a, lambda picture: ImageChops.screen(picture, Image.fromarray(OTHER)))),
    case("over", lambda put: gi.over(put(RGBA[::-1])), RGBA,
         lambda a: by_pillow(a, lambda under: Image.alpha_composite(under, Image.fromarray(RGBA[::-1])))),
    case("over_faded", lambda put: gi.over(put(np.full((20, 10, 4), 255, np.uint8)), (3, 4), "premultiplied", 0.5), RGB,
         lambda a: erased(a, (a[4:24, 3:13] + 255.0) / 2), 1),
    case("premultiply", lambda _: gi.premultiply() | gi.unpremultiply(), RGBA,
         lambda a: by_pillow(a, lambda picture: picture.convert("RGBa").convert("RGBA"))),
    case("formula", lambda put: gi.transform("fmaxf(v, q[2 - c]) * k[0] + p[0] / k[1]", 2, 4, other=put(OTHER),
                                             dtype="float32"),
         RGB, lambda a: np.maximum(a, OTHER[..., ::-1]) * np.float32(2) + a[..., :1] / np.float32(4)),
    case("formula_with_limits", lambda _: gi.transform("clamp(p[min(c, 1)], 50, max(k[0], 120.0))", 200), RGB,
         lambda a: a[..., [0, 1, 1]].clip(50, 200)),
    case("formula_of_a_window", lambda _: gi.transform("at(1, 0) - at(0, -1)", window=(3, 3), border="wrap"), GREY,
         lambda a: cv2.subtract(np.roll(a, -1, 1), np.roll(a, 1, 0))),

    case("blurs", lambda _: gi.gaussian_blur((5, 7), 1.2) | gi.box_blur((3, 5), "replicate"), RGB,
         lambda a: cv2.blur(cv2.GaussianBlur(a, (5, 7), 1.2), (3, 5), borderType=cv2.BORDER_REPLICATE)),
    case("wide_blur", lambda _: gi.gaussian_blur((0, 0), 50), GREY, lambda a: cv2.GaussianBlur(a, (0, 0), 50)),
    case("separable_filter", lambda _: gi.separable_filter([0.25, 0.5, 0], [2]), FLOATS,
         lambda a: cv2.sepFilter2D(a, -1, np.array([0.25, 0.5, 0]), np.array([2.0])), 1e-6),
    case("filter_2d", lambda _: gi.filter_2d(TAPS, dtype="float32"), GREY, lambda a: cv2.filter2D(a, cv2.CV_32F, TAPS)),
    case("median_blur", lambda _: gi.median_blur(5), GREY, lambda a: cv2.medianBlur(a, 5)),
    case("median_with_gaps", lambda _: gi.median_blur(3, 0), np.pad(np.uint8([[9]]), 2), lambda a: cv2.dilate(a, None)),
    case("bilateral_blur", lambda _: gi.bilateral_blur(5, 30, 2), GREY, lambda a: cv2.bilateralFilter(a, 5, 30, 2), 1),
    case("unsharp_mask", lambda _: gi.unsharp_mask(1.5, 2), GREY,
         lambda a: cv2.addWeighted(a, 3, cv2.GaussianBlur(a, (0, 0), 1.5), -2, 0)),
    case("erode_and_dilate", lambda _: gi.erode((3, 5), "cross") | gi.dilate(), GREY,
         lambda a: cv2.dilate(cv2.erode(a, CROSS), None)),
    case("opening", lambda _: gi.opening((5, 3), "ellipse"), GREY, morphology(cv2.MORPH_OPEN)),
    case("closing", lambda _: gi.closing((5, 3), "ellipse"), GREY, morphology(cv2.MORPH_CLOSE)),
    case("gradient", lambda _: gi.morphological_gradient((5, 3), "ellipse"), GREY, morphology(cv2.MORPH_GRADIENT)),
    case("top_hat", lambda _: gi.top_hat((5, 3), "ellipse"), GREY, morphology(cv2.MORPH_TOPHAT)),
    case("black_hat", lambda _: gi.black_hat((5, 3), "ellipse"), GREY, morphology(cv2.MORPH_BLACKHAT)),
    case("boundary", lambda _: gi.boundary(4), MASK, lambda a: a * ~ndimage.binary_erosion(a)),
    case("sobel", lambda _: gi.sobel("y", 5), GREY, lambda a: cv2.Sobel(a, cv2.CV_16S, 0, 1, ksize=5)),
    case("scharr", lambda _: gi.scharr("x", dtype="float32"), GREY, lambda a: cv2.Scharr(a, cv2.CV_32F, 1, 0)),
    case("laplacian", lambda _: gi.laplacian(), GREY, lambda a: cv2.Laplacian(a, cv2.CV_16S)),
    case("magnitude", lambda _: gi.gradients() | gi.gradient_magnitude(), GREY, lambda a: np.hypot(*sobels(a)), 1e-4),
    case("angle", lambda _: gi.gradient_angle(), np.dstack(sobels(GREY)),
         lambda a: np.degrees(np.arctan2(a[..., 1], a[..., 0])) % 360, 1e-3),
    case("adaptive_threshold", lambda _: gi.adaptive_threshold(7, 2), GREY,
         lambda a: cv2.adaptiveThreshold(a, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY, 7, 2)),

    case("brightness_and_saturation", lambda _: gi.adjust_brightness(1.3) | gi.adjust_saturation(0.4), RGB,
         lambda a: enhanced(ImageEnhance.Color, 0.4)(enhanced(ImageEnhance.Brightness, 1.3)(a))),
    case("contrast", lambda _: gi.adjust_contrast(1.4), RGB, enhanced(ImageEnhance.Contrast, 1.4)),
    case("sharpness", lambda _: gi.adjust_sharpness(2), RGB, enhanced(ImageEnhance.Sharpness, 2)),
    case("hue", lambda _: gi.adjust_hue(0.2), RGB, lambda a: turned_hue(a, 0.2)),
    case("jitter", lambda _: gi.colour_jitter((1.3, 0.7, 1, 0), (1, 0, 3, 2)), RGB,
         lambda a: enhanced(ImageEnhance.Brightness, 1.3)(enhanced(ImageEnhance.Contrast, 0.7)(a))),
    case("tones", lambda _: gi.solarize(120) | gi.posterize(5) | gi.invert() | gi.invert(False) | gi.greyscale(), RGB,
         lambda a: by_pillow(a, lambda p: ImageOps.invert(ImageOps.posterize(ImageOps.solarize(p, 120), 5))
                             .convert("L").convert("RGB"))),
    case("autocontrast", lambda _: gi.autocontrast(), RGB, lambda a: by_pillow(a, ImageOps.autocontrast)),
    case("equalize", lambda _: gi.equalize(), GREY, cv2.equalizeHist),
    case("pillow_equalize", lambda _: gi.pillow_equalize(), RGB, lambda a: by_pillow(a, ImageOps.equalize)),
    case("clahe", lambda _: gi.clahe(3, (4, 2)), GREY, lambda a: cv2.createCLAHE(3, (4, 2)).apply(a)),
    case("stretch", lambda _: gi.stretch(), GREY, lambda a: cv2.normalize(a, None, 0, 255, cv2.NORM_MINMAX)),
    case("erase", lambda _: gi.erase((3, 4, 10, 20), (1, 2, 3)), RGB, lambda a: erased(a, (1, 2, 3))),
    case("cut_mix", lambda put: gi.erase((3, 4, 10, 20), put(OTHER)), RGB, lambda a: erased(a, OTHER[4:24, 3:13])),
]
# fmt: on


@pytest.mark.parametrize(("chain", "source", "reference", "within"), CASES)
def test_step(place, chain, source, reference, within):
    assert_same(place.back(chain(place)(place(source))), reference(source), within)


def test_noise_has_its_deviation_and_follows_its_seed(place):
    flat = place(np.zeros((200, 200), np.float32))
    first, again, other = (place.back(gi.gaussian_noise(0.1, seed)(flat)) for seed in (2**63, 2**63, 1))
    assert first.std() == pytest.approx(0.1, rel=0.02)
    assert (first == again).all() and (first != other).mean() > 0.99


def test_a_map_goes_back_to_its_frame(place):
    where = gi.letterbox_placement((80, 40), (40, 40))
    assert where == ((80, 40), (0, 10, 40, 20))
    assert gi.centre_crop_placement((80, 40), (10, 10), 20) == ((80, 40), (-15, -5, 40, 20))
    scores = np.random.default_rng(0).random((3, 40, 40), np.float32)
    expected = np.stack([cv2.resize(plane[10:30], (80, 40)) for plane in scores])
    assert_same(place.back(gi.unletterbox(where, (40, 40))(place(scores[0]))), expected[0], 1e-6)
    classes = gi.best_class(3, where, (40, 40))(place(scores.reshape(-1, 40)))
    assert_same(place.back(classes), expected.argmax(0).astype(np.uint8))


@pytest.mark.quick
@pytest.mark.parametrize("across_first", [False, True])
def test_each_image_of_a_list_is_filtered_in_pillows_order(place, across_first):
    sides = np.random.default_rng(5).integers(8, 400, (40, 2))
    pages = [noise(height, width, 3, seed=int(width)) // 128 * np.uint8(255) for height, width in sides]
    got = gi.resize((70, 45), "pillow_lanczos", across_first=across_first)([place(page) for page in pages])
    newer = [resized(page, (70, 45), Image.LANCZOS) for page in pages]
    older = [resized(resized(page, (70, len(page)), Image.LANCZOS), (70, 45), Image.LANCZOS) for page in pages]
    assert 5 < sum(np.array_equal(*pair) for pair in zip(newer, older, strict=True)) < 35
    assert_same(place.back(got), older if across_first else newer)


@pytest.mark.parametrize("size", [(30, 20), (200, 150), (400, 33), (37, 500)])
def test_a_tall_page_is_filtered_in_pillows_order(place, size):
    page = noise(700, 310, 3) // 128 * np.uint8(255)
    assert_same(place.back(gi.resize(size, "pillow_bicubic")(place(page))), resized(page, size))


@pytest.mark.quick
def test_a_training_batch_has_values_for_each_image(place):
    photos = [photo(50 + 9 * index, 90 - 7 * index, seed=index) for index in range(3)]
    boxes, flips = np.array([[1, 2, 40, 45], [0, 0, 83, 59], [30, 20, 50, 31]]), np.array([True, False, True])
    factors = np.array([[1.3, 0.7, 1, 0], [0.6, 1.2, 1, 0], [1, 1, 0.5, 0]], np.float32)
    orders = np.array([[0, 1, 2, 3], [1, 0, 2, 3], [3, 2, 1, 0]])
    chain = gi.crop_resize((24, 20), place(boxes), "pillow_bilinear") | gi.flip("x", flips)
    got = place.back((chain | gi.colour_jitter(place(factors), place(orders)))([place(one) for one in photos]))

    kinds = ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Color
    for index, (left, top, right, bottom) in enumerate(boxes):
        expected = resized(photos[index][top:bottom, left:right], (24, 20), Image.BILINEAR)
        expected = expected[:, ::-1] if flips[index] else expected
        for kind in orders[index][orders[index] < 3]:
            expected = enhanced(kinds[kind], factors[index, kind])(expected)
        assert_same(got[index], expected)


def test_other_steps_take_values_for_each_image(place):
    batch = noise(2, 30, 30, 3)
    columns = place(np.float32([[0.5, 9], [1.5, 9]]))
    chain = gi.adjust_brightness(columns[:, 0]) | gi.orient(place([6, 3])) | gi.posterize(np.array([3, 6]))
    chain |= gi.erase(place([[3, 4, 10, 20], [0, 0, 0, 0]]), place([[1, 2, 3], [4, 5, 6]]))
    got = place.back(chain(place(batch)))
    assert_same(got[0], erased(np.rot90(enhanced(ImageEnhance.Brightness, 0.5)(batch[0]), -1) & 0xE0, (1, 2, 3)))
    assert_same(got[1], np.rot90(enhanced(ImageEnhance.Brightness, 1.5)(batch[1]), 2) & 0xFC)

    got = place.back(gi.gaussian_blur((5, 5), place([0.5, 2.0]))(place(batch)))
    assert_same(got, [cv2.GaussianBlur(batch[0], (5, 5), 0.5), cv2.GaussianBlur(batch[1], (5, 5), 2)])


def test_geometry_takes_values_for_each_image(place):
    batch, sprite = noise(2, 30, 30, 3), noise(4, 5, 3)
    corners = np.array([[3, 9], [10, 0]])
    chain = gi.rotate(place([90.0, 180])) | gi.crop(place(corners), (20, 21)) | gi.pad((30, 30), corners[::-1], 7)
    got = place.back((chain | gi.over(place(sprite), place(corners), opacity=place([1.0, 0])))(place(batch)))
    expected = np.full_like(batch, 7)
    expected[0, :21, 10:], expected[1, 9:, 3:23] = np.rot90(batch[0])[9:, 3:23], np.rot90(batch[1], 2)[:21, 10:]
    expected[0, 9:13, 3:8] = sprite
    assert_same(got, expected)

    photos = [photo(30, 40), photo(21, 17)]
    got = gi.warp(None, place([SHIFT, np.eye(3)]), "nearest", "wrap")([place(one) for one in photos])
    assert_same(place.back(got[0]), np.roll(photos[0], (-2, 3), (0, 1)))
    assert_same(place.back(got[1]), photos[1])


def test_colours_take_values_for_each_image(place):
    batch, tables, matrices = noise(2, 9, 30, 3), noise(2, 256, 3, seed=1), np.array([MATRIX, MATRIX[::-1]])
    got = place.back((gi.lookup(place(tables)) | gi.colour_matrix(place(matrices)))(place(batch)))
    for own, image, table, matrix in zip(got, batch, tables, matrices, strict=True):
        assert_same(own, cv2.transform(cv2.LUT(image, table[None]) / 1.0, matrix).round().clip(0, 255).astype("u1"))

    chain = gi.gamma(place([2.0, 0.5])) | gi.transform("v * k[0] + at(0, 0) * k[1]", place([3, 4]), 1, window=(1, 1))
    expected = (batch / 255) ** np.reshape([2, 0.5], (2, 1, 1, 1)) * np.reshape([4, 5], (2, 1, 1, 1))
    assert_same(place.back(chain(place(batch / np.float32(255)))), expected.astype(np.float32), 1e-5)


def test_each_image_takes_a_step_of_its_own(place):
    photos = [photo(30 + index, 40 - index, seed=index) for index in range(3)]
    chain = gi.one_of(place([2, 0, 1]), gi.pillow_equalize() | gi.flip("y"), gi.box_blur((3, 3)), gi.Chain())
    expected = photos[0], by_pillow(photos[1], ImageOps.equalize)[::-1], cv2.blur(photos[2], (3, 3))
    for got, wanted in zip(chain([place(one) for one in photos]), expected, strict=True):
        assert_same(place.back(got), wanted)

    masks = noise(2, 5, 6, 1) > 128
    assert_same(place.back(gi.one_of([1, 0], gi.Chain(), gi.invert())(place(masks))), [~masks[0], masks[1]])
    with pytest.raises(ValueError, match=r"choices\[1\]: it is 2, but there are 2 steps"):
        gi.one_of([1, 2], gi.Chain(), gi.invert())(place(masks))


def test_slots_name_their_frames_and_their_count(place):
    batch, count, frames = noise(2, 30, 30, 3), place(2), place([1, 0, 0])
    boxes = np.float32([[0.5, 1, 20, 21.25], [3, 3, 9, 9], [0, 0, 30, 30]])
    chain = gi.crop_resize((8, 6), place(boxes), "pillow_bicubic", fill=7, count=count, frames=frames, fractional=True)
    cuts = [resized(batch[frame], (8, 6), box=tuple(box)) for frame, box in zip((1, 0), boxes, strict=False)]
    assert_same(place.back(chain(place(batch))), [*cuts, np.full((6, 8, 3), 7, np.uint8)])

    shifts = place([[[1, 0, -dx], [0, 1, 0]] for dx in (1, 2, 3)])
    got = place.back(gi.warp((8, 6), shifts, "nearest", count=count, frames=frames)(place(batch)))
    assert_same(got, [batch[1, :6, 1:9], batch[0, :6, 2:10], np.zeros((6, 8, 3), np.uint8)])


def test_no_boxes_give_an_empty_batch(place):
    cuts = gi.crop_resize((8, 6), place(np.zeros((0, 4), np.float32)))(place(RGB))
    assert tuple(cuts.shape) == (0, 6, 8, 3)
