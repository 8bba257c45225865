"""Boxes from a detector's output, beside torchvision and Ultralytics."""

import gpuimg as gi
import numpy as np
import pytest
from pictures import assert_same


def random_boxes(random, *shape):
    corners = random.uniform(0, 600, (*shape, 2))
    return np.float32(np.concatenate([corners, corners + random.uniform(5, 150, (*shape, 2))], -1))


def yolo_output(frames, classes, extras=0, anchors=2100):
    random = np.random.default_rng(2)
    boxes = np.concatenate(
        [random.uniform(0, 640, (frames, 2, anchors)), random.uniform(20, 200, (frames, 2, anchors))], 1
    )
    scores = random.random((frames, classes, anchors)) ** (classes * 12)
    return np.float32(np.concatenate([boxes, scores, random.normal(0, 1, (frames, extras, anchors))], 1))


@pytest.mark.parametrize("by_class", [False, True])
def test_nms_keeps_what_torchvision_keeps(any_place, by_class):
    torch, ops = pytest.importorskip("torch"), pytest.importorskip("torchvision.ops")
    random = np.random.default_rng(1)
    boxes, classes = random_boxes(random, 3, 5000), random.integers(0, 1 + 3 * by_class, (3, 5000), np.int32)
    scores = np.float32(random.permutation(15000).reshape(3, 5000) - 100)
    keep, count = gi.nms(any_place(boxes), any_place(scores), 0.4, any_place(classes) if by_class else None)
    for image in range(3):
        expected = ops.batched_nms(
            *(torch.from_numpy(array[image]) for array in (boxes, scores, classes)), 0.4
        ).tolist()
        assert any_place.back(count)[image] == len(expected)
        assert any_place.back(keep)[image].tolist() == expected + [-1] * (5000 - len(expected))


@pytest.mark.quick
def test_nms_of_one_image_and_of_nothing(place):
    boxes = np.float32([[0, 0, 10, 10], [0, 0, 10, 8], [0, 0, 10, 4]])
    keep, count = gi.nms(place(boxes), place(np.float32([0.5, 0.9, 0.7])))
    assert (place.back(keep).tolist(), place.back(count).tolist()) == ([1, 2, -1], 2)
    keep, count = gi.nms(place(boxes[:0]), place(boxes[:0, 0]))
    assert (place.back(keep).tolist(), place.back(count).tolist()) == ([], 0)


def expected_anchors(output, classes):
    torch, ops = pytest.importorskip("torch"), pytest.importorskip("torchvision.ops")
    rows = torch.from_numpy(output)
    scores, best = rows[4 : 4 + classes].max(0)
    (anchors,) = torch.where(scores > 0.25)
    boxes = ops.box_convert(rows[:4].T, "cxcywh", "xyxy")
    kept = torch.cat(
        [
            anchors[best[anchors] == own][
                ops.nms(boxes[anchors][best[anchors] == own], scores[anchors][best[anchors] == own], 0.7)
            ]
            for own in range(classes)
        ]
    )
    kept = kept[scores[kept].argsort(descending=True, stable=True)]
    return kept.numpy(), boxes[kept].numpy(), scores[kept].numpy(), best[kept].numpy()


def test_detections_lie_in_their_own_frames(any_place):
    output, sizes = yolo_output(2, 7, 6), [(1280, 720), (320, 640)]
    places = [gi.letterbox_placement(size, (640, 640)) for size in sizes]
    found = gi.detections(any_place(output), placement=places, key_points=2)
    for frame, (scale, corner) in enumerate([(2, (0, 140)), (1, (160, 0))]):
        anchors, boxes, scores, classes = expected_anchors(output[frame], 7)
        count = any_place.back(found.count)[frame]
        assert 50 < count == len(anchors) < 300
        assert any_place.back(found.anchors)[frame, :count].tolist() == anchors.tolist()
        assert any_place.back(found.classes)[frame, :count].tolist() == classes.tolist()
        assert_same(any_place.back(found.scores)[frame], np.pad(scores, (0, 300 - count)))
        moved = np.float32(np.clip((boxes - corner * 2) * scale, 0, sizes[frame] * 2))
        assert_same(any_place.back(found.boxes)[frame, :count], moved, 1e-3)
        assert_same(any_place.back(found.key_points)[frame, :count, :, 2], output[frame, 13::3][:, anchors].T)


def test_a_pose_model_gives_its_boxes_alone(place):
    output = yolo_output(1, 1, 51)[0]
    anchors = expected_anchors(output, 1)[0]
    found = gi.detections(place(output), classes=1)
    assert place.back(found.anchors)[: place.back(found.count)].tolist() == anchors.tolist() != []


def test_more_classes_than_anchors_are_taken_once_they_are_counted(place):
    output = np.zeros((4 + 1203, 189), np.float32)
    output[:4, 7], output[4 + 1200, 7] = (20, 20, 8, 4), 0.9
    found = gi.detections(place(output), classes=1203)
    assert (place.back(found.count), place.back(found.classes)[0], place.back(found.anchors)[0]) == (1, 1200, 7)
    for classes in (None, 189 - 4):
        with pytest.raises(ValueError, match="a row for each box"):
            gi.detections(place(output), classes=classes)


def test_a_batch_of_detections_is_drawn_and_cut_out_as_it_is(place):
    output = np.zeros((2, 5 + 2, 3), np.float32)
    output[0, :, 1], output[1, :, 0], output[1, :, 2] = (
        (8, 8, 8, 8, 0.9, 1, 0),
        (8, 24, 8, 8, 0.9, 0, 1),
        (24, 8, 8, 8, 0.8, 0, -1),
    )
    prototypes = np.ones((2, 2, 8, 8), np.float32)
    found = gi.detections(place(output), capacity=4, prototypes=place(prototypes), mask_size=(4, 4))
    canvas, expected = place(np.zeros((2, 32, 32, 3), np.uint8)), np.zeros((2, 32, 32, 3), np.uint8)
    gi.draw_masks(canvas, found.boxes, found.masks, 0, count=found.count, opacity=1)
    expected[0, 4:12, 4:12, 1] = expected[1, 20:28, 4:12, 1] = 255
    assert_same(place.back(canvas), expected)
    crops = gi.crop_resize((1, 1), found.boxes, fill=7, count=found.count)(canvas)
    assert place.back(crops)[:, 0, 0, 1].tolist() == [255, 7, 7, 7, 255, 0, 7, 7]
    gi.draw_boxes(canvas, found.boxes, scores=found.scores, classes=found.classes, count=found.count)
    assert place.back(canvas)[1, 4:12, 20:28].any() and not place.back(canvas)[0, 30:].any()


def test_detections_run_in_a_graph(gpu):
    torch = pytest.importorskip("torch")
    output = gpu(yolo_output(3, 80)).half()
    expected = gi.detections(output.cpu())
    gi.detections(output)
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        found = gi.detections(output)
    graph.replay()
    graph.replay()
    assert found.count.min() > 50 and torch.equal(found.boxes.cpu(), expected.boxes)
