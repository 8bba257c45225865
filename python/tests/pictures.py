import cv2
import numpy as np
from PIL import Image


def noise(*shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def photo(height=61, width=83, channels=3, seed=0):
    """Patches of colour with grain, which use only a part of the range."""
    patches = cv2.resize(noise(6, 7, 4, seed=seed), (width, height), interpolation=cv2.INTER_CUBIC)
    picture = patches // 2 + noise(height, width, 4, seed=seed) // 8 + 30
    return np.ascontiguousarray(picture[..., :channels] if channels > 1 else picture[..., 0])


def by_pillow(image, change):
    return np.asarray(change(Image.fromarray(np.ascontiguousarray(image))))


def resized(image, size, filter=Image.BICUBIC, box=None):
    return by_pillow(image, lambda picture: picture.resize(size, filter, box))


def assert_same(got, expected, within=0):
    expected = np.asarray(expected)
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_allclose(got.astype(np.float64), expected.astype(np.float64), rtol=0, atol=within)
