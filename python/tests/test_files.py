"""Files give Pillow's pixels."""

import io
import pickle
from concurrent.futures import ThreadPoolExecutor

import cv2
import gpuimg as gi
import numpy as np
import pytest
from pictures import assert_same, photo
from PIL import Image, ImageOps


def saved(image, format="JPEG", turn=None, **options):
    picture, file, exif = (
        image if isinstance(image, Image.Image) else Image.fromarray(image),
        io.BytesIO(),
        Image.Exif(),
    )
    exif[0x112] = turn or 1
    picture.save(file, format, **options, **({"exif": exif} if turn else {}))
    return file.getvalue()


def by_opencv(image, *options):
    return cv2.imencode(".jpg", image, options)[1].tobytes()


def opened(file):
    return np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(file))).convert("RGB"))


def with_factors_of_2(grey):
    """Some cameras write grey so."""
    at = grey.index(b"\xff\xc0") + 11
    return grey[:at] + b"\x22" + grey[at + 1 :]


def like(place):
    return place(np.zeros(1, np.uint8))


def has_hardware(place):
    torch = pytest.importorskip("torch")
    return not torch.cuda.is_available() or any(name in torch.cuda.get_device_name() for name in ("A100", "H100"))


def test_a_batch_of_every_kind(any_place):
    sizes = [(61, 83), (64, 96), (1, 1), (3, 2), (17, 5), (375, 500), (1100, 1001)]
    usual = [saved(photo(*size), subsampling=cell, quality=92) for size in sizes for cell in (0, 1, 2)]
    usual += [saved(photo(seed=turn), turn=turn) for turn in range(1, 9)]
    usual += [saved(photo(channels=1), turn=6), by_opencv(photo(), cv2.IMWRITE_JPEG_RST_INTERVAL, 2)]
    usual += [by_opencv(photo(), cv2.IMWRITE_JPEG_SAMPLING_FACTOR, 0x121111), saved(photo(), keep_rgb=True)]
    usual += [saved(photo(), "PNG"), saved(photo(channels=4), "WEBP"), saved(Image.fromarray(photo()).convert("CMYK"))]
    others = [saved(photo(*size), progressive=True, turn=8) for size in sizes]
    others += [by_opencv(photo(), cv2.IMWRITE_JPEG_SAMPLING_FACTOR, 0x411111), saved(photo(9, 17000))]
    others += [with_factors_of_2(saved(photo(channels=1))), saved(photo(), qtables=[[300] * 64] * 2)]
    images = gi.decode(usual + others, like(any_place))
    for index, (image, file) in enumerate(zip(images, usual + others, strict=True)):
        assert_same(any_place.back(image), opened(file), 0 if index < len(usual) and has_hardware(any_place) else 3)


@pytest.mark.quick
def test_a_bad_file_spoils_no_other(place, tmp_path):
    sound = saved(photo(200, 300))
    (tmp_path / "sound.jpg").write_bytes(sound)
    bomb = sound.replace(b"\x08\x00\xc8\x01\x2c", b"\x08\x20\x00\x20\x00")
    files = [tmp_path / "sound.jpg", sound[:2000], b"", tmp_path / "missing.jpg", bomb, bytearray(sound)]
    with pytest.raises(gi.DecodeError, match=r"files\[1\] cannot be decoded: .*truncated.*nor can 3 more") as caught:
        gi.decode(files, like(place), max_pixels=10**6)
    assert list(caught.value.reasons) == [1, 2, 3, 4] and "8192x8192" in caught.value.reasons[4]
    assert [image is None for image in caught.value.images] == [False, True, True, True, True, False]
    for index in (0, 5):
        assert_same(place.back(caught.value.images[index]), opened(sound), 3)
    assert pickle.loads(pickle.dumps(caught.value)).reasons == caught.value.reasons


def test_files_with_random_faults_leave_their_neighbours_whole(gpu):
    random, sound = np.random.default_rng(1), saved(photo(120, 160))
    files = [sound]
    for _ in range(150):
        damaged = np.frombuffer(sound, np.uint8).copy()
        damaged[random.integers(2, random.choice([700, len(sound)]), 3)] = random.integers(0, 256, 3)
        files += [damaged.tobytes(), sound]
    with pytest.raises(gi.DecodeError) as caught:
        gi.decode(files, like(gpu), max_pixels=10**6)
    for image in caught.value.images[::2]:
        assert_same(gpu.back(image), opened(sound), 3)


def test_threads_decode_side_by_side(gpu):
    files = [saved(photo(100 + seed, 150, seed=seed)) for seed in range(24)]
    with ThreadPoolExecutor(4) as pool:
        batches = list(pool.map(lambda first: gi.decode(files[first:], like(gpu)), range(8)))
    for first, images in enumerate(batches):
        for image, file in zip(images, files[first:], strict=True):
            assert_same(gpu.back(image), opened(file), 3)


@pytest.mark.quick
def test_one_file_gives_one_array_and_16_bits_are_scaled():
    assert_same(gi.decode(saved(np.uint16([[0x1234, 0xFF00]]), "PNG")), np.uint8([[[0x12] * 3, [0xFF] * 3]]))
    assert gi.decode([]) == []


@pytest.mark.quick
@pytest.mark.parametrize("file", [b"P5 2 1 65535\n\x12\x34\xff\x00", b"P5 2 1 4095\n\x01\x23\x0f\xff"])
def test_deep_grey_that_pillow_opens_as_32_bits_is_scaled_too(file):
    assert_same(gi.decode(file), np.uint8([[[0x12] * 3, [0xFF] * 3]]))


@pytest.mark.quick
@pytest.mark.parametrize("values", [np.float32([[0.25, 1]]), np.int32([[1000, 40000]])])
def test_numbers_without_a_full_scale_are_refused(values):
    with pytest.raises(gi.DecodeError, match="no white"):
        gi.decode(saved(values, "TIFF"))


@pytest.mark.quick
def test_an_open_file_is_not_taken_for_a_list_of_its_lines():
    with pytest.raises(TypeError, match="BytesIO; it must be a path or bytes"):
        gi.decode(io.BytesIO(saved(photo())))


@pytest.mark.parametrize("values", [np.full((8, 8), 0x4040, np.uint16), np.full((8, 8), 64 / 255, np.float32)])
def test_pillows_deep_grey_is_scaled_for_encoding(values):
    assert_same(opened(gi.encode_jpeg(Image.fromarray(values))), np.full((8, 8, 3), 64, np.uint8))


@pytest.mark.parametrize(("channels", "subsamples"), [(3, True), (3, False), (1, True)])
def test_encoding_loses_no_more_than_pillow_does(any_place, channels, subsamples):
    image = photo(121, 163, channels)

    def error_of(file):
        return np.abs(np.asarray(Image.open(io.BytesIO(file))) - np.float32(image)).mean()

    for quality in (50, 95):
        expected = saved(image, quality=quality, subsampling=2 * subsamples)
        file = gi.encode_jpeg(any_place(image), quality, subsamples=subsamples)
        assert type(file) is bytes and error_of(file) < 1.05 * error_of(expected) and len(file) < 1.1 * len(expected)


def test_a_video_frame_is_encoded(place):
    planes = cv2.cvtColor(cv2.blur(photo(120, 160), (9, 9)), cv2.COLOR_RGB2YUV_I420)
    file = gi.encode_jpeg(gi.yuv_view(place(planes), "i420", "bt601_limited"), 98)
    assert np.abs(opened(file) - np.float32(cv2.cvtColor(planes, cv2.COLOR_YUV2RGB_I420))).mean() < 1.5


@pytest.mark.parametrize("mode", ["1", "L", "P", "LA", "RGB", "RGBA", "CMYK", "YCbCr", "I;16", "F"])
def test_chains_take_pillows_images(mode):
    picture = Image.fromarray(photo(channels=1 if mode in ("I;16", "F") else 4)).convert(mode)
    plain = picture.convert({"P": "RGB", "LA": "RGBA", "CMYK": "RGB", "YCbCr": "RGB"}.get(mode, mode))
    assert_same(gi.flip("x")(picture), np.asarray(ImageOps.mirror(plain)))


@pytest.mark.parametrize("first", [0, 1])
def test_a_list_may_mix_grey_with_colours(place, first):
    images = [photo(channels=1), photo(30, 40), photo(9, 9, 1)[..., None]][first:]
    for result, image in zip(gi.flip("x")([place(image) for image in images]), images, strict=True):
        assert_same(place.back(result), np.broadcast_to(np.atleast_3d(image), (*image.shape[:2], 3))[:, ::-1])
