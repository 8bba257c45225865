"""Each kind of array as each kind of argument. A new call joins by one line of `ARGUMENTS`."""

import gpuimg as gi
import numpy as np
import pytest
from conftest import place_named
from pictures import assert_same, noise

BATCH = noise(2, 12, 16, 3)
GREY = noise(12, 16) // 128 * np.uint8(255)
SPRITE = noise(4, 4, 4) // 128 * np.uint8(255)
BOXES = np.float32([[2, 2, 9, 9], [1, 3, 14, 8]])
ONE_EACH = np.float32([1, 0])

# What True is in an array of bool: full scale, the number 1, or a mistake. None leaves bool out.
WHITE, ONE, REFUSED = 255, 1, "refused"


def drawn(put, draw, *arguments, **options):
    canvas = put(BATCH[0])
    draw(canvas, *arguments, **options)
    return canvas


def written(call):
    return lambda array, put: (call(array, put), array)[1]


# The plain array, what True is, and the call. `put` brings other arrays to the library of the images.
ARGUMENTS = {
    "images": (GREY, WHITE, lambda a, put: gi.convert("float32")(a)),
    "item of a list": (GREY, WHITE, lambda a, put: gi.convert("float32")([a, a])[1]),
    "measured images": (GREY // 255, ONE, lambda a, put: gi.sum(a)),
    "summed images": (GREY // 255, ONE, lambda a, put: gi.integral(a)),
    "samples of a frame": (GREY, None, lambda a, put: gi.Chain()(gi.yuv_view(a, "nv12", "bt709_full"))),
    "second image": (GREY, WHITE, lambda a, put: gi.blend(a, 0.25)(put(BATCH[0, ..., 0]))),
    "weights of a blend": (GREY, WHITE, lambda a, put: gi.blend(put(BATCH[1]), a)(put(BATCH[0]))),
    "sprite": (SPRITE, WHITE, lambda a, put: gi.over(a, (1, 2))(put(BATCH[0]))),
    "mask of a measure": (GREY, WHITE, lambda a, put: gi.sum(put(BATCH[0]), mask=a)),
    "map of classes": (GREY // 255, ONE, lambda a, put: drawn(put, gi.draw_classes, a, [(0,) * 4, (9, 9, 9, 255)])),
    "out": (GREY, None, written(lambda a, put: gi.gamma(2)(put(BATCH[0, ..., 0]), out=a))),
    "canvas": (GREY, REFUSED, written(lambda a, put: gi.draw_boxes(a, BOXES, colour=(9, 9, 9)))),
    "number for each image": (ONE_EACH, ONE, lambda a, put: gi.adjust_brightness(a)(put(BATCH))),
    "flag for each image": (ONE_EACH, ONE, lambda a, put: gi.flip("x", a)(put(BATCH))),
    "pixel for each image": (np.float32([[1, 0, 1]] * 2), ONE, lambda a, put: gi.erase((1, 1, 4, 4), a)(put(BATCH))),
    "boxes": (BOXES, None, lambda a, put: gi.crop_resize((4, 4), a)(put(BATCH[0]))),
    "boxes to hide": (BOXES, None, lambda a, put: drawn(put, gi.redact, a)),
    "frames of boxes": (ONE_EACH, ONE, lambda a, put: gi.crop_resize((4, 4), BOXES, frames=a)(put(BATCH))),
    "scores": (ONE_EACH, ONE, lambda a, put: drawn(put, gi.draw_boxes, BOXES, scores=a, labels=["a"])),
    "table": (noise(256), None, lambda a, put: gi.lookup(a)(put(GREY))),
    "plain number": (np.float32(1), ONE, lambda a, put: gi.rotate(a)(put(GREY))),
    "plain pixel": (np.float32([1, 0, 1]), ONE, lambda a, put: gi.pad((20, 20), (1, 1), a)(put(BATCH[0]))),
    "taps": (np.float32([[1, 0], [0, 1]]), ONE, lambda a, put: gi.filter_2d(a)(put(GREY))),
}
WRITTEN = ("out", "canvas")
READ_BY_THE_HOST = ("plain number", "plain pixel", "taps")

each_argument = pytest.mark.parametrize("name", ARGUMENTS)


def plain(name):
    return np.array(ARGUMENTS[name][0])


def result_of(name, array, put=np.array):
    result = ARGUMENTS[name][2](array, put)
    return result.get() if hasattr(result, "get") else np.asarray(result.cpu() if hasattr(result, "cpu") else result)


@pytest.mark.quick
@each_argument
def test_a_masked_array_is_refused(name):
    with pytest.raises(TypeError, match="masked array"):
        result_of(name, np.ma.masked_equal(plain(name), 0))


@each_argument
def test_bool(name, place):
    true = ARGUMENTS[name][1]
    if true is None:
        return pytest.skip("bool has no counterpart in numbers here")
    given = plain(name) != 0 if name in READ_BY_THE_HOST else place(plain(name) != 0)
    if true == REFUSED:
        with pytest.raises(TypeError, match="bool"):
            result_of(name, given, place)
    else:
        assert plain(name).max() == true
        np.testing.assert_array_equal(result_of(name, given, place), result_of(name, plain(name)))


@each_argument
def test_a_tensor_that_needs_a_gradient_is_refused(name):
    torch = pytest.importorskip("torch")
    tensor = torch.from_numpy(plain(name)).float().requires_grad_()
    with pytest.raises(ValueError, match="requires a gradient"):
        result_of(name, tensor, place_named("torch"))


@each_argument
def test_a_tensor_that_is_negated_lazily(name):
    torch = pytest.importorskip("torch")
    tensor = torch._neg_view(-torch.from_numpy(plain(name)))
    if name in WRITTEN:
        with pytest.raises(ValueError, match="read-only"):
            result_of(name, tensor, place_named("torch"))
    else:
        assert_same(result_of(name, tensor, place_named("torch")), result_of(name, plain(name)))


@each_argument
@pytest.mark.parametrize(("images", "other"), [("numpy", "torch"), ("torch", "numpy")])
def test_another_librarys_array_on_the_host(name, images, other):
    assert_same(result_of(name, place_named(other)(plain(name)), place_named(images)), result_of(name, plain(name)))


@each_argument
@pytest.mark.parametrize(("images", "other"), [("torch-gpu", "cupy"), ("cupy", "torch-gpu"), ("torch-gpu", "jax")])
def test_another_librarys_array_on_the_gpu_is_refused(name, images, other):
    put, given = place_named(images), place_named(other)(plain(name))
    if other == "jax" and given.device.platform == "cpu":
        pytest.skip("JAX has no GPU")
    if name in ("images", "item of a list", "measured images", "summed images", "samples of a frame", "canvas"):
        pytest.skip("these are the call's images")
    if name == "plain number":  # Its own library reads it, and waits.
        return assert_same(result_of(name, given, put), result_of(name, plain(name)))
    with pytest.raises(TypeError, match="hand it over first|on the host"):
        result_of(name, given, put)


@pytest.mark.parametrize("name", WRITTEN)
@pytest.mark.parametrize("device", ["torch", "torch-gpu"])
def test_writing_a_tensor_that_autograd_has_saved_is_pytorchs_error(name, device):
    put = place_named(device)
    saved = put(np.float32(GREY))
    weight = put(np.float32(GREY)).requires_grad_()
    loss = (weight * saved).sum()
    if name == "out":
        gi.flip("x")(put(np.float32(GREY)), out=saved)
    else:
        gi.draw_boxes(saved, BOXES)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
