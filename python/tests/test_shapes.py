"""Contours, regions, templates and footprints, beside OpenCV, SciPy and scikit-image."""

import cv2
import gpuimg as gi
import numpy as np
import pytest
from pictures import assert_same, noise, photo
from scipy import ndimage


def blobs(height, width, sigma, seed=0):
    return ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(height, width)), sigma) > 0


Y, X = np.mgrid[:131, :170]
RING = np.minimum(np.minimum(X, Y), np.minimum(169 - X, 130 - Y))
MASKS = [
    *(noise(131, 170, seed=level) < level for level in (20, 100, 140, 240)),
    *(blobs(131, 170, sigma) for sigma in (1.5, 6)),
    (RING % 2 == 0) != ((X == RING) & (Y == RING + 1)),
    RING % 4 < 2,
    (X + Y) % 2 == 0,
    (X - Y) % 7 == 0,
    X >= 0,
    X < 0,
]
BATCH = np.stack(MASKS)[..., None]


def by_opencv(mask, method=cv2.CHAIN_APPROX_NONE):
    """Contours and their parents, in the order in which they start."""
    mask = mask.astype(np.uint8)
    firsts = [tuple(own[0, 0, ::-1]) for own in cv2.findContours(mask, cv2.RETR_TREE, cv2.CHAIN_APPROX_NONE)[0]]
    found, tree = cv2.findContours(mask, cv2.RETR_TREE, method)
    order = sorted(range(len(found)), key=firsts.__getitem__)
    numbers = {old: new for new, old in enumerate(order)} | {-1: -1}
    return [found[old][:, 0] for old in order], [numbers[tree[0, old, 3]] for old in order]


def as_lists(contours):
    return [own.tolist() for own in contours]


@pytest.mark.parametrize("only_corners", [False, True])
def test_contours_are_opencvs(place, only_corners):
    found = gi.contours(place(BATCH), only_corners)
    for mask, got, parents in zip(MASKS, found.to_list(), place.back(found.parents), strict=True):
        expected, their_parents = by_opencv(mask, cv2.CHAIN_APPROX_SIMPLE if only_corners else cv2.CHAIN_APPROX_NONE)
        assert as_lists(got) == as_lists(expected)
        assert parents.tolist() == their_parents + [-1] * (len(parents) - len(expected))


def test_a_list_has_masks_of_any_sizes(place):
    random = np.random.default_rng(0)
    masks = [random.random(random.integers(1, 70, 2)) < random.random() for _ in range(200)] + [blobs(900, 1100, 9)]
    for mask, got in zip(masks, gi.contours([place(own) for own in masks]).to_list(), strict=True):
        assert as_lists(got) == as_lists(by_opencv(mask)[0])


def test_what_does_not_fit_is_reported(place):
    expected, _ = by_opencv(MASKS[4])
    ends = np.cumsum([0, *map(len, expected)])
    for capacity, point_capacity, fitting in (9, 9999, 9), (999, ends[5] + 1, 5), (0, 0, 0):
        found = gi.contours(place(BATCH[4:5]), capacity=capacity, point_capacity=point_capacity)
        assert (int(found.count[0]), int(found.point_count[0])) == (len(expected), ends[-1])
        assert place.back(found.starts)[0].tolist() == ends[np.minimum(range(capacity + 1), fitting)].tolist()
        for own in found, gi.convex_hulls(found):
            with pytest.raises(ValueError, match=f"capacity of {len(expected)} and"):
                own.to_list()


@pytest.mark.parametrize(("epsilon", "relative"), [(0, False), (1.3, False), (5, False), (0.02, True)])
def test_simplify_is_opencvs(place, epsilon, relative):
    found = gi.contours(place(BATCH))
    for before, after in zip(found.to_list(), gi.simplify(found, epsilon, relative=relative).to_list(), strict=True):
        tolerances = [epsilon * (cv2.arcLength(own, True) if relative else 1) for own in before]
        assert as_lists(after) == [
            cv2.approxPolyDP(*pair, True)[:, 0].tolist() for pair in zip(before, tolerances, strict=True)
        ]


def test_hulls_boxes_and_measures_are_opencvs(place):
    found = gi.contours(place(BATCH))
    boxes, measures = place.back(gi.min_area_boxes(found)), [place.back(own) for own in gi.measure_contours(found)]
    alike = []
    for image, (contours, hulls) in enumerate(zip(found.to_list(), gi.convex_hulls(found).to_list(), strict=True)):
        for number, (own, hull) in enumerate(list(zip(contours, hulls, strict=True))[:300]):
            expected = cv2.convexHull(own)[:, 0].tolist()
            first = expected.index(min(expected, key=lambda at: at[::-1]))
            assert hull.tolist() == expected[first:] + expected[:first]

            # Several rectangles may have the least area.
            (x, y, width, height, degrees), theirs = boxes[image, number], cv2.minAreaRect(own)
            assert width * height == pytest.approx(np.prod(theirs[1]), 1e-4, 1e-4) and -90 <= degrees < 0
            along = (own - (x, y)) @ cv2.getRotationMatrix2D((0, 0), float(degrees), 1)[:, :2].T
            assert_same(np.abs(along).max(0), np.float64([width, height]) / 2, 1e-3)
            alike.append(np.allclose(boxes[image, number], np.hstack(theirs), atol=1e-3))

            area, length, centroid, moments = [field[image, number] for field in measures]
            assert (area, length) == pytest.approx((cv2.contourArea(own), cv2.arcLength(own, True)))
            assert moments == pytest.approx(list(cv2.moments(own).values())[:10], 1e-9)
            assert centroid == pytest.approx(moments[1:3] / area if area else own.mean(0))
        assert not boxes[image, len(contours) :].any() and not measures[1][image, len(contours) :].any()
    assert np.mean(alike) > 0.8


def test_contours_are_drawn_and_rectified_where_they_lie(place):
    corners = np.int32([(20, 8), (70, 20), (60, 55), (9, 40)])
    mask = cv2.fillPoly(np.zeros((61, 83), np.uint8), [corners], 1)
    found, pen = gi.simplify(gi.contours(place(mask)), 2), gi.Pen((255, 0, 9), 2)
    canvas, expected = place(photo()), photo()
    gi.draw_figures(canvas, found, pen)
    gi.draw_figures(expected, gi.Figure.polygon(found.to_list()[0], pen))
    assert_same(place.back(canvas), expected)
    matrices = place.back(gi.rectifying_homographies(found, (40, 30)))
    assert_same(
        matrices[0],
        cv2.getPerspectiveTransform(np.float32(corners), np.float32([(0, 0), (39, 0), (39, 29), (0, 29)])),
        1e-6,
    )
    assert np.isnan(matrices[1:]).all()


@pytest.mark.parametrize("neighbours", [4, 8])
def test_holes_and_the_largest_region_are_scipys(place, neighbours):
    masks, touching = (
        [*MASKS, blobs(300, 700, 3), MASKS[2][:9, :33]],
        ndimage.generate_binary_structure(2, neighbours // 4),
    )
    given = [place(own) for own in masks]
    for mask, filled, largest in zip(
        masks, gi.fill_holes(given, neighbours), gi.largest_region(given, neighbours), strict=True
    ):
        assert_same(place.back(filled), ndimage.binary_fill_holes(mask, touching) * np.uint8(255))
        labels = ndimage.label(mask, touching)[0]
        assert_same(
            place.back(largest), (labels == 1 + np.bincount(labels.flat, minlength=2)[1:].argmax()) * np.uint8(255)
        )


def test_regions_are_measured_as_by_scikit_image(place):
    measure = pytest.importorskip("skimage.measure")
    labels = ndimage.label(blobs(200, 300, 2))[0]
    colours, floats = (
        photo(200, 300),
        np.float32(np.random.default_rng(0).normal(size=(200, 300)) * 10.0 ** (labels % 9 - 4)),
    )
    regions = measure.regionprops(labels, np.dstack([colours / 1.0, floats]))
    shapes = [place.back(own) for own in gi.region_shapes(place(labels), capacity=len(regions) + 1)]
    values = [place.back(own) for own in gi.region_values(place(labels), place(colours))]
    of_floats = [place.back(own) for own in gi.region_values(place(labels), place(floats), capacity=20)]
    for number, own in enumerate(regions):
        area, centroid, covariance, degrees = [field[number] for field in shapes]
        assert (area, *centroid) == pytest.approx((own.area, *own.centroid[::-1]))
        assert covariance * area == pytest.approx(own.moments_central[[0, 1, 2], [2, 1, 0]], abs=1e-6)
        if covariance[0] != covariance[2]:
            assert (degrees - np.degrees(own.orientation)) % 180 == pytest.approx(90) and -90 < degrees <= 90
        for mine, theirs, floating in zip(
            values, (own.intensity_mean, own.intensity_min, own.intensity_max), of_floats, strict=True
        ):
            assert mine[number] == pytest.approx(theirs[:3], 1e-12)
            assert number >= 20 or floating[number] == pytest.approx(theirs[3], 1e-9)
    assert not shapes[0][-1] and not values[0][len(regions) :].any()

    odd = gi.region_values(place(np.int32([[1, 1, 2, 2, 3]])), place(np.float32([[np.nan, 2, np.inf, 1, np.nan]])))
    assert place.back(odd.mean)[:3].tolist() == [2, np.inf, 0]


METHODS = "sqdiff", "sqdiff_normed", "ccorr", "ccorr_normed", "ccoeff", "ccoeff_normed"


@pytest.mark.parametrize(("dtype", "channels"), [("uint8", 1), ("uint8", 3), ("float32", 1)])
def test_a_template_scores_as_in_opencv(place, dtype, channels):
    image = photo(140, 230, channels).astype(dtype)
    for height, width in (1, 2), (20, 31), (70, 130):
        template = image[9 : 9 + height, 40 : 40 + width][::-1].copy()
        for number, method in enumerate(METHODS[: 5 if height == 1 else 6]):
            expected, scale = cv2.matchTemplate(image, template, number), 1e-4 if number % 2 else template.size / 20
            assert_same(place.back(gi.match_template(place(image), place(template), method)), expected, scale)


def test_sums_of_bytes_are_exact_and_flat_windows_score_nothing(place):
    image = np.full((258, 259), 255, np.uint8)
    image[0, 0] = 254
    template = place(image[1:257, :256])
    assert place.back(gi.match_template(place(image), template, "sqdiff"))[0, :2].tolist() == [1, 0]
    assert not place.back(gi.match_template(place(image), place(image[:9, :9])))[1:].any()
    floats = np.where(X < 90, np.float32(0.1), photo(131, 170, 1))
    assert not place.back(gi.match_template(place(floats), place(floats[:9, 100:109])))[:, :82].any()


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_morphology_takes_a_footprint(place, dtype):
    image = photo().astype(dtype)
    for shape in (3, 3), (4, 7), (31, 19):
        footprint = noise(*shape) < 128
        footprint[shape[0] // 2, shape[1] // 2] = True
        for ours, theirs in (gi.erode, cv2.erode), (gi.dilate, cv2.dilate):
            assert_same(place.back(ours(footprint=footprint)(place(image))), theirs(image, np.uint8(footprint)))
    footprint = noise(4, 7) < 128
    for ours, theirs in (gi.opening, ndimage.grey_opening), (gi.black_hat, ndimage.black_tophat):
        got, expected = (
            place.back(ours(footprint=footprint)(place(image))),
            theirs(image, footprint=footprint[..., None]),
        )
        assert_same(got[4:-4, 7:-7], expected[4:-4, 7:-7])
