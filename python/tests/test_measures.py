import cv2
import gpuimg as gi
import numpy as np
import pytest
from pictures import assert_same, noise, photo
from scipy import ndimage

GREY = photo(channels=1)
MASK = noise(61, 83) > 150


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_extremes(any_place, dtype):
    found = gi.min_max(any_place(GREY.astype(dtype)))
    assert [any_place.back(part).tolist() if part.ndim else float(part) for part in found] == [
        list(value) if isinstance(value, tuple) else value for value in cv2.minMaxLoc(GREY)
    ]


def test_sums_have_a_row_for_each_image(any_place):
    batch = noise(2, 30, 40, 3)
    assert_same(any_place.back(gi.sum(any_place(batch))), batch.sum((1, 2), np.int64))
    listed = gi.count_nonzero([any_place(MASK), any_place(MASK[:9])])
    assert_same(any_place.back(listed), np.int32([[MASK.sum()], [MASK[:9].sum()]]))


def test_moments_under_a_mask(place):
    planes = photo().transpose(2, 0, 1).copy()
    mean, deviation = gi.mean_deviation(place(planes), mask=place(MASK), layout="chw")
    assert_same(place.back(mean), planes[:, MASK].mean(1), 1e-9)
    assert_same(place.back(deviation), planes[:, MASK].std(1), 1e-9)


def test_measures_are_the_next_steps_values(place):
    batch = np.stack([photo(channels=1, seed=seed) // (seed + 1) for seed in range(2)])[..., None]
    masks = gi.threshold(gi.otsu_level(place(batch)))(place(batch))
    assert_same(place.back(masks)[..., 0], [cv2.threshold(image, 0, 255, cv2.THRESH_OTSU)[1] for image in batch])

    floats = noise(2, 30, 40, 3).astype(np.float32)
    standard = gi.normalize(*gi.mean_deviation(place(floats)))(place(floats))
    expected = (floats - floats.mean((1, 2), keepdims=True)) / floats.std((1, 2), keepdims=True)
    assert_same(place.back(standard), expected, 1e-4)


def test_histograms(place):
    assert_same(place.back(gi.histogram(place(GREY))), np.bincount(GREY.ravel(), minlength=256).astype(np.int32))
    expected = [cv2.calcHist([photo()], [channel], None, [10], [50, 150]).ravel() for channel in range(3)]
    assert_same(place.back(gi.histogram(place(photo()), 10, (50, 150))), np.int32(expected))


@pytest.mark.quick
@pytest.mark.parametrize("neighbours", [4, 8])
def test_regions(any_place, neighbours):
    labels, regions = gi.label(any_place(MASK), neighbours=neighbours)
    expected, count = ndimage.label(MASK, ndimage.generate_binary_structure(2, neighbours // 4))
    assert_same(any_place.back(labels), expected)
    assert int(regions.count) == count
    assert_same(any_place.back(regions.areas)[:count], np.bincount(expected.ravel())[1:].astype(np.int32))
    boxes = [(x.start, y.start, x.stop, y.stop) for y, x in ndimage.find_objects(expected)]
    assert_same(any_place.back(regions.boxes)[:count], np.float32(boxes))
    centres = np.float32(ndimage.center_of_mass(MASK, expected, range(1, count + 1)))
    assert_same(any_place.back(regions.centroids)[:count], centres[:, ::-1], 1e-4)


def test_regions_of_a_list(place):
    masks = [MASK, MASK[:20, :30]]
    labels, regions = gi.label([place(mask) for mask in masks], 4, capacity=2)
    assert tuple(regions.boxes.shape) == (2, 2, 4)
    for index, mask in enumerate(masks):
        assert_same(place.back(labels[index]), ndimage.label(mask)[0])
        assert int(regions.count[index]) == ndimage.label(mask)[1]


def test_canny(place):
    assert_same(place.back(gi.canny(place(GREY), 40, 90)), cv2.Canny(GREY, 40, 90))
    out = place(np.zeros_like(GREY))
    assert gi.canny(place(GREY), 40, 90, "l2", out=out) is out
    assert_same(place.back(out), cv2.Canny(GREY, 40, 90, L2gradient=True))


def test_stretch_leaves_no_data_out(place):
    depth = np.uint16([[0, 1000, 1500, 1100]])
    assert_same(place.back(gi.stretch("uint8", no_data=0)(place(depth))), np.uint8([[0, 0, 255, 51]]))


def test_distances(place):
    expected = ndimage.distance_transform_edt(GREY > 90).astype(np.float32)
    assert_same(place.back(gi.distance_transform(place(GREY > 90))), expected)


def test_integral(place):
    assert_same(place.back(gi.integral(place(photo()))), cv2.integral(photo()))
