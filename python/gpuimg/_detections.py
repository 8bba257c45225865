"""From a detector's output to its boxes. Neither call waits, so each result has a fixed length and a count."""

from collections.abc import Sequence
from dataclasses import dataclass

from ._arguments import Size, images_of
from ._call import Call
from ._fitting import Placement, placement_numbers
from ._libraries import Array, dtype_name, library_of
from ._numbers import extent, made, number, real, whole
from ._source import code
from ._tracing import untraced
from ._values import as_array, converted, items_of


@dataclass(frozen=True, eq=False)
class Detections:
    """Entries are by falling score, and zero past the count. A batch adds a first axis to each.

    Examples:
        >>> output = np.float32([[20], [20], [8], [4], [0.1], [0.9]])
        >>> found = gi.detections(output)
        >>> gi.draw_boxes(photo, found.boxes, classes=found.classes, count=found.count)
    """

    count: Array
    """How many there are, even if that is more than the capacity."""
    boxes: Array
    """(capacity, 4), each (left, top, right, bottom)."""
    scores: Array
    classes: Array
    anchors: Array
    """The column of the output that each came from."""
    key_points: Array | None = None
    """(capacity, key_points, 3), each (x, y, score)."""
    masks: Array | None = None
    """(capacity, height, width), each over its box, as `draw_masks` takes them with a level of 0."""


@untraced
def nms(boxes: Array, scores: Array, iou: float = 0.5, classes: Array | None = None) -> tuple[Array, Array]:
    """torchvision's `nms`, or with `classes` its `batched_nms`, in float32.

    Args:
        boxes: (n, 4), each (left, top, right, bottom), or (images, n, 4).
        scores: (n,), or (images, n). A box whose score is NaN is dropped.
        iou: A box is dropped if its intersection over union with a better one that is kept is above this.
        classes: If given, only boxes of one class suppress each other.

    Returns:
        The indices that are kept, by falling score and then −1, in the shape of `scores`; and how many they are.

    Examples:
        >>> gi.nms([[0, 0, 9, 9], [0, 0, 9, 8], [20, 0, 29, 9]], [0.5, 0.9, 0.7])
        (array([ 1,  2, -1], dtype=int32), array(2, dtype=int32))
    """
    boxes, scores = as_array(boxes, "boxes"), as_array(scores, "scores")
    shape = tuple(scores.shape)
    if len(shape) not in (1, 2) or (tuple(boxes.shape) != (*shape, 4) and (shape, tuple(boxes.shape)) != ((0,), (0,))):
        raise ValueError(
            f"boxes has the shape {tuple(boxes.shape)} and scores {shape}; they must be (n, 4) and (n,), or both have "
            "a first axis more"
        )
    if classes is not None and tuple(as_array(classes, "classes").shape) != shape:
        raise ValueError(f"classes has the shape {tuple(as_array(classes, 'classes').shape)}, but scores has {shape}")
    rows = converted(scores, "scores", "float32")
    call = Call("nms", rows if len(shape) == 2 else rows[None], name="scores")
    given = items_of(boxes, "boxes", "float32"), items_of(classes, "classes", "int32"), number(iou, "iou", (0, 1))
    call.run(code("write_kept(in, image, {}, {}, {});", *given))
    keep, count = call.results
    return (keep, count) if len(shape) == 2 else (keep[0], count.reshape(()))


def _as_images(given: Array, name: str, rank: int, meaning: str, is_batch: bool) -> Array:
    """With one channel, and any planes one below the other."""
    library_of(given, name)
    if given.ndim != rank + is_batch:
        raise ValueError(f"{name} has the shape {tuple(given.shape)}; it must be {meaning}")
    if "float" not in (dtype := dtype_name(given.dtype)):
        raise TypeError(f"{name} has dtype {dtype}; it must be floating point")
    rows = given.shape[-2] * (given.shape[-3] if rank == 3 else 1)
    return converted(given, name, dtype).reshape(*given.shape[:is_batch], rows, given.shape[-1], 1)


@untraced
def detections(
    output: Array,
    score: float = 0.25,
    iou: float = 0.7,
    capacity: int = 300,
    placement: Placement | Sequence[Placement] | None = None,
    *,
    by_class: bool = True,
    classes: int | None = None,
    key_points: int = 0,
    prototypes: Array | None = None,
    prototype_stride: int = 4,
    mask_size: Size = (56, 56),
) -> Detections:
    """The upright boxes in the raw output of YOLOv8 or a later YOLO, as Ultralytics finds them.

    Args:
        output: (n, 4 + classes, anchors), or one frame's without the n. Rows of key points or of the masks'
            coefficients may follow the classes.
        score: An anchor counts if its best class scores above this.
        iou: As for `nms`.
        capacity: How many entries each frame has.
        placement: Where the frames lay in the network's input, as `letterbox_placement` gives it, or one for each.
            Results are then in the frame's own coordinates, and clipped to it.
        by_class: If not, boxes of different classes suppress each other too.
        classes: How many there are. By default, all rows that nothing else takes. With it alone, a pose or
            segmentation model gives just its boxes.
        key_points: How many a pose model gives for each box.
        prototypes: A segmentation model's second output, of (n, coefficients, height, width).
        prototype_stride: How many pixels of the network's input one of a prototype covers.
        mask_size: That of each of the `masks`.

    Examples:
        >>> output = np.float32([[20, 21], [20, 20], [8, 8], [4, 4], [0.9, 0.8]])
        >>> found = gi.detections(output)
        >>> found.boxes[: found.count].tolist()
        [[16.0, 18.0, 24.0, 22.0]]
    """
    is_batch = getattr(output, "ndim", 0) == 3
    rows = _as_images(output, "output", 2, "(n, 4 + classes, anchors)", is_batch)
    if prototypes is not None:
        planes = _as_images(prototypes, "prototypes", 3, f"({'n, ' * is_batch}coefficients, height, width)", is_batch)
    classes = 0 if classes is None else whole(classes, "classes", (1, 2**24))
    key_points = whole(key_points, "key_points", (0, 4096))
    coefficients = 0 if prototypes is None else prototypes.shape[-3]
    # Most networks have far more anchors than classes, and a box in a row takes at least five columns.
    are_rows_counted = classes > 0 and output.shape[-2] == 4 + classes + 3 * key_points + coefficients
    if 5 <= output.shape[-1] < output.shape[-2] // 4 and not are_rows_counted:
        raise ValueError(
            f"output has the shape {tuple(output.shape)}, so it seems to have a row for each box. If those are "
            "anchors, transpose it, and if they are classes, give their number as classes=. The finished boxes of an "
            "end-to-end model need only the placement's to_source"
        )
    numbers = made(
        "detection_numbers",
        real(score, "score"),
        real(iou, "iou", (0, 1)),
        bool(by_class),
        whole(capacity, "capacity", (0, 2**20)),
        classes,
        key_points,
        coefficients,
        whole(prototype_stride, "prototype_stride", (1, 4096)),
    )
    listed = [placement] if isinstance(placement, Placement) else placement
    places = None if listed is None else [placement_numbers(one, "placement") for one in listed]
    found = code("write_detections(in, image, {}, {})", numbers, items_of(places, "placement", "int32", 6))
    if prototypes is not None:
        given = images_of(planes, "prototypes"), extent(mask_size, "mask_size", 1, 4096)
        found = code("write_instance_masks(in, {}, {}, {})", found, *given)
    call = Call("detections", rows, name="output")
    call.run(code("{};", found))
    masks = None if prototypes is None else call.results.pop()
    return Detections(*call.results, masks=masks)  # type: ignore[misc]
