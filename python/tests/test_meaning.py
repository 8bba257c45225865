"""What values mean: masks, alpha, channels against images, and samples."""

import pickle

import cv2
import gpuimg as gi
import numpy as np
import pytest
from pictures import assert_same, by_pillow, noise, photo, resized
from PIL import Image

MASK = noise(21, 33) > 128
THREE = noise(3, 8, 9, 3)


def test_steps_that_move_or_pick_give_bool_back(place):
    chain = gi.flip("x") | gi.dilate() | gi.pad((35, 21), (1, 0), True) | gi.invert()
    expected = cv2.dilate(np.uint8(MASK[:, ::-1]), None) > 0
    assert_same(place.back(chain(place(MASK))), ~np.pad(expected, ((0, 0), (1, 1)), constant_values=True))
    mask = place(MASK)
    gi.invert()(mask, out=mask)
    assert place.back(mask).tobytes() == (~MASK).tobytes()
    gi.threshold(128)(place(noise(21, 33)), out=mask)
    assert place.back(mask).tobytes() == MASK.tobytes()


@pytest.mark.quick
def test_pillows_bool_counts_as_one():
    assert gi.sum(np.asarray(Image.fromarray(MASK))) == MASK.sum()


def test_pillows_filters_weigh_rgba_by_alpha(place):
    image, shrink = noise(21, 33, 4), gi.resize((10, 8), "pillow_bicubic")
    assert_same(place.back(shrink(place(image))), resized(image, (10, 8)))
    bands = np.dstack([resized(image[..., c], (10, 8)) for c in range(4)])
    assert_same(place.back(shrink(place(image), alpha=False)), bands)


def test_four_planes_must_say_whether_they_have_alpha(place):
    planes = noise(4, 8, 9)
    with pytest.raises(TypeError, match="alpha=True or alpha=False"):
        gi.invert()(place(planes), layout="chw")
    assert_same(place.back(gi.invert(alpha=False)(place(planes), layout="chw")), ~planes)
    assert_same(place.back(gi.invert()(place(planes), layout="chw", alpha=True)), [*~planes[:3], planes[3]])
    assert_same(place.back(gi.invert()(place(noise(8, 9, 2)))), ~noise(8, 9, 2))


@pytest.mark.parametrize("count", [2, 3])
def test_a_value_means_the_same_for_any_number_of_images(place, count):
    batch, mean = np.float32(THREE[:count].transpose(0, 3, 1, 2)), np.float32([1, 2, 4]).reshape(3, 1, 1)
    assert_same(place.back(gi.normalize(place(mean), 2)(place(batch), layout="chw")), (batch - mean) / 2)
    with pytest.raises(TypeError, match="could be meant for the channels"):
        gi.threshold((0, 100, 255))


def test_photographs_that_are_not_square_are_turned(place):
    photos = np.stack([photo(), photo(seed=1)])
    turned = (gi.orient(place(np.array([1, 6]))) | gi.resize((24, 20), "pillow_bicubic"))(place(photos))
    upright = by_pillow(photos[1], lambda picture: picture.transpose(Image.ROTATE_270))
    assert_same(place.back(turned), [resized(photos[0], (24, 20)), resized(upright, (24, 20))])
    with pytest.raises(ValueError, match="may swap the sides"):
        gi.orient(place(np.array([1, 6])))(place(photos))


def test_over_changes_only_the_samples_that_it_covers(place):
    samples = noise(90, 80)
    logo = np.zeros((4, 4, 4), np.uint8)
    logo[2:] = 255
    array = place(samples)
    frame = gi.yuv_view(array, "nv12", "bt709_limited")
    gi.over(place(logo), (10, 20))(frame, out=frame)
    samples[22:24, 10:14], samples[60 + 11, 10:14] = 235, 128
    assert_same(place.back(array), samples)


def test_default_dtypes_hold_every_result(place):
    step = np.repeat(np.uint8([[0, 255]]), 8, 1).repeat(9, 0)
    assert place.back(gi.sobel("x", 7)(place(step))).max() == 163200
    shares = np.float32([[0, 0.25, 0.5, 1, 1]])
    assert_same(np.int64(place.back(gi.histogram(place(shares), 2, (0, 1)))), np.histogram(shares, 2, (0, 1))[0])


@pytest.mark.quick
def test_a_step_keeps_the_list_that_it_was_given():
    size = [5, 4]
    step = gi.resize(size)
    size[0] = 9
    assert repr(pickle.loads(pickle.dumps(step))) == "resize([5, 4])"
