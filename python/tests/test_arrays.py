"""Layouts, strides, lists and destinations."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import gpuimg as gi
import numpy as np
import pytest
from pictures import assert_same, noise, photo, resized

SHRINK = gi.resize((24, 20), "pillow_bicubic")
MIRROR = gi.flip("x")


@pytest.mark.quick
def test_a_batch_becomes_a_tensor(any_place):
    batch = noise(2, 61, 83, 3)
    prepare = SHRINK | gi.convert("float32") | gi.normalize((0.5, 0.25, 0.125), 0.5)
    expected = np.stack([resized(image, (24, 20)) for image in batch]) / np.float32(255)
    expected = (expected - np.float32([0.5, 0.25, 0.125])) * 2
    assert_same(any_place.back(prepare(any_place(batch), out_layout="chw")), expected.transpose(0, 3, 1, 2))


@pytest.mark.parametrize(
    ("shape", "channels", "layout", "out_layout", "expected"),
    [
        ((4, 5), 1, "hwc", None, (4, 5)),
        ((4, 5), 1, "chw", None, (4, 5)),
        ((4, 5), 1, "hwc", "chw", (1, 4, 5)),
        ((4, 5), 3, "hwc", None, (4, 5, 3)),
        ((4, 5), 3, "chw", None, (3, 4, 5)),
        ((4, 5, 1), 1, "hwc", None, (4, 5, 1)),
        ((4, 5, 3), 1, "hwc", None, (4, 5)),
        ((3, 4, 5), 1, "chw", None, (1, 4, 5)),
        ((3, 4, 5), 3, "chw", "hwc", (4, 5, 3)),
        ((2, 4, 5, 3), 1, "hwc", None, (2, 4, 5, 1)),
        ((0, 4, 5, 3), 1, "hwc", None, (0, 4, 5, 1)),
        ((0, 5, 3), 1, "hwc", None, (0, 5)),
    ],
)
def test_shapes(any_place, shape, channels, layout, out_layout, expected):
    result = gi.convert(channels=channels)(any_place(np.full(shape, 9, np.uint8)), layout=layout, out_layout=out_layout)
    assert_same(any_place.back(result), np.full(expected, 9, np.uint8))


def test_channels_last_stay_last(place):
    batch = noise(2, 9, 11, 3)
    source = place(batch)
    source = source.permute(0, 3, 1, 2) if hasattr(source, "permute") else source.transpose(0, 3, 1, 2)
    result = MIRROR(source, layout="chw")
    assert_same(place.back(result), batch[:, :, ::-1].transpose(0, 3, 1, 2))
    assert result.stride() == source.stride() if hasattr(source, "stride") else result.strides == source.strides


@pytest.mark.parametrize("part", [np.s_[3:50, 7:60, 1:], np.s_[::2, ::3, :3], np.s_[::2, :, 1:]])
def test_slices(place, part):
    image = photo(channels=4)
    assert_same(place.back(SHRINK(place(image)[part])), resized(image[part], (24, 20)))


@pytest.mark.quick
@pytest.mark.parametrize("view", [lambda a: a[::-1, ::-1, ::-1], lambda a: a.transpose(1, 0, 2)])
def test_any_strides(view):
    assert_same(SHRINK(view(photo())), resized(view(photo()), (24, 20)))


def test_a_batch_in_reverse_order():
    batch = noise(3, 9, 11, 3)
    with pytest.raises(ValueError, match="reverse order; give it as a list"):
        MIRROR(batch[::-1])
    assert_same(np.stack(MIRROR(list(batch[::-1]))), batch[::-1, :, ::-1])


def test_a_mask_of_bool_that_is_read_only():
    mask = photo(channels=1) > 110
    mask.flags.writeable = False
    assert_same(MIRROR(mask), mask[:, ::-1])


def test_a_list_gives_a_batch_if_a_step_sets_the_size(any_place):
    images = [photo(20 + index % 7, 300 - index, seed=index) for index in range(70)]  # More than one upload holds.
    result = SHRINK([any_place(image) for image in images])
    assert_same(any_place.back(result), [resized(image, (24, 20)) for image in images])


@pytest.mark.parametrize("count", [1, 3])
def test_a_list_otherwise_gives_a_list(any_place, count):
    images = [photo(40 + index, 300 - index, seed=index) for index in range(count)]
    results = MIRROR([any_place(image) for image in images], out_layout="chw")
    assert isinstance(results, list)
    for result, image in zip(results, images, strict=True):
        assert_same(any_place.back(result), image[:, ::-1].transpose(2, 0, 1))


@pytest.mark.parametrize("planar_first", [False, True])
def test_a_later_image_of_a_list_may_lie_in_any_way(planar_first):
    image = photo(9, 11)
    planar = np.ascontiguousarray(image.transpose(2, 0, 1)).transpose(1, 2, 0)
    repeated = [np.broadcast_to(part, image.shape) for part in (image[:1], image[:, :1], planar[..., :1], planar[:1])]
    for other in (image, planar, image[::-1], planar[::-1], planar[..., ::-1], image[:, ::2], *repeated):
        assert_same(MIRROR([planar if planar_first else image, other])[1], other[:, ::-1])


def test_a_list_may_mix_strides(place):
    image = photo()
    result = SHRINK([place(image), place(image)[:, ::2]])
    assert_same(place.back(result), [resized(image, (24, 20)), resized(image[:, ::2], (24, 20))])


def test_out_is_written_and_nothing_round_it(place):
    canvas = place(np.zeros((30, 40, 3), np.uint8))
    part = canvas[5:25, 8:32]
    assert SHRINK(place(photo()), out=part) is part
    assert_same(place.back(canvas), np.pad(resized(photo(), (24, 20)), [(5, 5), (8, 8), (0, 0)]))


def test_out_may_be_the_source(place):
    image = place(photo())
    MIRROR(image, out=image)
    assert_same(place.back(image), photo()[:, ::-1])


def test_bfloat16():
    torch = pytest.importorskip("torch")
    image = torch.from_numpy(photo())
    assert torch.equal(gi.convert(torch.bfloat16)(image), (image / 255).to(torch.bfloat16))


@pytest.mark.quick
def test_a_pickle_holds_calls_and_no_code():
    chain = gi.resize(size=(24, 20), filter="pillow_bicubic")
    stored = pickle.dumps(chain)
    assert b"views" not in stored
    assert repr(pickle.loads(stored)) == "resize(size=(24, 20), filter='pillow_bicubic')"
    assert_same(pickle.loads(stored)(photo()[::-1]), resized(photo()[::-1], (24, 20)))
    assert repr(pickle.loads(pickle.dumps(gi.Chain()))) == "Chain()"


@pytest.mark.quick
def test_a_pickle_of_the_first_release_opens():
    stored = (
        b"cgpuimg\nChain\np0\n(tRp1\n(lp2\n(Vresize\np3\n(t(dp4\nVsize\np5\n(I24\nI20\ntp6\n"
        b"sVfilter\np7\nVpillow_bicubic\np8\nstp9\nab."
    )
    assert_same(pickle.loads(stored)(photo()[::-1]), resized(photo()[::-1], (24, 20)))


@pytest.mark.quick
def test_a_frame_is_not_pickled():
    with pytest.raises(TypeError, match="pickle its arrays"):
        pickle.dumps(gi.bayer_view(noise(4, 4), "rggb"))


def test_threads_share_a_chain(place):
    images = [photo(seed=seed) for seed in range(64)]
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda image: place.back(SHRINK(place(image))), images))
    assert_same(np.stack(results), [resized(image, (24, 20)) for image in images])
