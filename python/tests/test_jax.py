"""Calls that XLA makes: from the second on, and inside jit."""

import time

import cv2
import gpuimg as gi
import numpy as np
import pytest
import scipy.ndimage
from pictures import assert_same, noise, photo, resized

jax = pytest.importorskip("jax")
jnp = jax.numpy

SHRINK = gi.resize((24, 20), "pillow_bicubic")


def test_later_calls_read_their_own_arrays():
    for seed in range(3):
        assert_same(np.asarray(SHRINK(jnp.asarray(photo(seed=seed)))), resized(photo(seed=seed), (24, 20)))


def test_new_numbers_are_not_taken_for_old_ones():
    for size in [(24, 20), (20, 24), (24, 20), (20, 24)]:
        assert_same(np.asarray(gi.resize(size, "pillow_bicubic")(jnp.asarray(photo()))), resized(photo(), size))


def test_a_chain_runs_between_other_work_of_a_jitted_function():
    function = jax.jit(lambda image: 255 - SHRINK(image // 2, out_layout="chw"))
    for seed in range(2):
        image = photo(33, 57, seed=seed)
        assert_same(np.asarray(function(image)), 255 - resized(image // 2, (24, 20)).transpose(2, 0, 1))


def test_a_list_under_jit_and_a_batch_under_vmap():
    images = [photo(30 + index, 50, seed=index) for index in range(3)]
    assert_same(np.asarray(jax.jit(SHRINK)(images)), [resized(image, (24, 20)) for image in images])
    batch = noise(3, 31, 47, 3)
    assert_same(np.asarray(jax.vmap(SHRINK)(jnp.asarray(batch))), [resized(image, (24, 20)) for image in batch])


def test_values_for_each_image_may_be_traced_or_on_the_host():
    batch = noise(2, 9, 11, 3)
    function = jax.jit(lambda images, flags: gi.flip("x", flags)(images))
    for flags in ([True, False], [False, True], [True, True]):
        expected = [image[:, ::-1] if flag else image for image, flag in zip(batch, flags, strict=True)]
        assert_same(np.asarray(function(batch, np.array(flags))), expected)
        assert_same(np.asarray(gi.flip("x", flags)(jnp.asarray(batch))), expected)


def test_measures_and_scratch_under_jit():
    mask = (photo(channels=1) > 110).astype(np.uint8)
    labels, count, total, least = jax.jit(
        lambda image: (gi.label(image)[0], gi.label(image)[1].count, gi.sum(image), gi.min_max(image).min_at)
    )(mask)
    expected, regions = scipy.ndimage.label(mask, np.ones((3, 3)))
    assert_same(np.asarray(labels), expected)
    assert (int(count), int(total), tuple(least.tolist())) == (regions, mask.sum(), cv2.minMaxLoc(mask)[2])


def test_a_measure_feeds_a_step_under_jit():
    image = photo().astype(np.float32)
    result = jax.jit(lambda image: gi.normalize(*gi.mean_deviation(image))(image))(image)
    exact = image.astype(np.float64)
    np.testing.assert_allclose(result, (exact - exact.mean((0, 1))) / exact.std((0, 1)), atol=1e-5)


def test_an_array_in_another_order():
    torch = pytest.importorskip("torch")
    planes = torch.from_numpy(noise(3, 35, 41)).to("cuda" if jax.default_backend() == "gpu" else "cpu")
    image = jax.dlpack.from_dlpack(planes.permute(1, 2, 0))
    assert_same(np.asarray(SHRINK(image)), resized(noise(3, 35, 41).transpose(1, 2, 0), (24, 20)))


def test_a_wrong_value_is_refused_while_tracing():
    with pytest.raises(ValueError, match="crop"):
        jax.jit(gi.crop((0, 0, 999, 5))).lower(photo())


def test_a_strided_array_of_another_library_is_refused():
    with pytest.raises(TypeError, match="contiguous and on the host"):
        gi.blend(photo()[::-1], 0.5)(jnp.asarray(photo()))


def test_a_later_call_does_not_wait_for_the_gpu():
    if jax.default_backend() != "gpu":
        pytest.skip("there is no GPU")

    @jax.jit
    def slowly(image, matrix):
        for _ in range(60):
            matrix = jnp.tanh(matrix @ matrix)
        return image + (matrix[0, 0] > 0).astype(jnp.uint8)

    image, matrix = jnp.asarray(photo() // 2), jnp.ones((8192, 8192))
    for _ in range(3):
        late = slowly(image, matrix)
        start = time.perf_counter()
        result = SHRINK(late)
        queued = time.perf_counter() - start
        result.block_until_ready()
        finished = time.perf_counter() - start
        assert_same(np.asarray(result), resized(photo() // 2 + 1, (24, 20)))
    assert queued < finished / 4


def test_bfloat16_under_jit():
    result = jax.jit(gi.convert("bfloat16"))(photo())
    assert_same(np.asarray(result), (photo() / np.float32(255)).astype(jnp.bfloat16))


def test_an_array_of_jax_beside_those_of_numpy():
    over = jax.device_put(photo(seed=1), jax.devices("cpu")[0])
    assert_same(gi.blend(over, 1.0)(photo()), photo(seed=1))
