"""Points through lenses and letterboxes, and homographies that stay on the device."""

import cv2
import gpuimg as gi
import numpy as np
import pytest
from pictures import assert_same, photo

CAMERA = np.array([[900, 0, 630.5], [0, 910, 355], [0, 0, 1]])
NEW_CAMERA = np.array([[700, 0, 600], [0, 700, 380], [0, 0, 1.0]])
ROTATION = cv2.Rodrigues(np.array([0.02, -0.05, 0.01]))[0]
POINTS = np.random.default_rng(1).uniform((0, 0), (1280, 720), (200, 2))
TO_CONVERGENCE = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 1000, 1e-13)
PINHOLE = [-0.28, 0.09, 0.001, -0.002, -0.01, 0.02, 0.01, 0.003, 0.001, -0.002, 0.002, 0.001, 0.02, -0.01]


@pytest.mark.parametrize(
    "model, coefficients", [("pinhole", PINHOLE[:5]), ("pinhole", PINHOLE), ("fisheye", [0.05, -0.02, 0.01, -0.003])]
)
def test_undistorted_is_opencvs_run_to_convergence(any_place, model, coefficients):
    lens = gi.Lens(CAMERA, coefficients, model, ROTATION, NEW_CAMERA)
    pinhole = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)  # OpenCV 5 has joined the two.
    undo = pinhole if model == "pinhole" else cv2.fisheye.undistortPoints
    given = POINTS.astype(np.float32)
    expected = undo(
        given[None].astype(float), CAMERA, np.array(coefficients), R=ROTATION, P=NEW_CAMERA, criteria=TO_CONVERGENCE
    ).reshape(-1, 2)
    assert_same(any_place.back(gi.undistorted(lens, any_place(given))), expected.astype(np.float32), 2e-4)
    assert_same(gi.undistorted(lens, given.astype(float)), expected, 1e-7)
    assert_same(gi.distorted(lens, expected), given.astype(float), 1e-7)


def test_points_keep_their_shape_and_a_bad_lens_is_refused():
    lens = gi.Lens(CAMERA)
    assert_same(gi.distorted(lens, (3, 4)), np.array([3.0, 4.0]), 1e-9)
    assert gi.undistorted(lens, np.zeros((0, 2))).shape == (0, 2)
    with pytest.raises(ValueError, match=r"points has the shape \(2, 3\)"):
        gi.distorted(lens, np.zeros((2, 3)))
    with pytest.raises(ValueError, match="focal length"):
        gi.distorted(gi.Lens(-CAMERA), POINTS)


def test_boxes_and_points_go_back_to_the_source(place):
    where = gi.letterbox_placement((1920, 1080), (640, 640))
    boxes = np.float32([[-5, 100, 320, 500]])
    assert_same(place.back(where.to_source(place(boxes))), np.float32([[-15, -120, 960, 1080]]))
    assert_same(place.back(where.to_source(place(boxes), clipped=True)), np.float32([[0, 0, 960, 1080]]))
    assert_same(where.to_source([100, 630], clipped=True), np.array([301.0, 1079.0]))


def test_pages_are_rectified_from_corners_on_the_device(place):
    pages = np.float32([[[10, 5], [80, 9], [70, 55], [3, 40]], [[20, 0], [60, 20], [52, 46], [0, 60]]])
    flat = np.float32([[0, 0], [39, 0], [39, 29], [0, 29]])
    expected = np.stack([cv2.getPerspectiveTransform(page, flat) for page in pages])
    matrices = gi.homography_from_points(place(pages), flat.tolist())
    assert_same(place.back(matrices), expected, 1e-9)
    assert_same(gi.homography_from_points(pages[0], flat), expected[0], 1e-9)
    image = photo(64, 90)
    each = [gi.warp((40, 30), matrix)(image) for matrix in place.back(matrices)]
    assert_same(place.back(gi.warp((40, 30), matrices)(place(image))), np.stack(each))
    with pytest.raises(ValueError, match="singular"):
        gi.warp((40, 30), np.zeros((1, 3, 3)))(image)
