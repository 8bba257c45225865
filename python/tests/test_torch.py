"""Streams, graphs and torch.compile."""

import os
import subprocess
import sys
import time

import gpuimg as gi
import numpy as np
import pytest
from pictures import assert_same, noise, photo, resized

SHRINK = gi.resize((24, 20), "pillow_bicubic")
BATCH = noise(2, 61, 83, 3)


@pytest.fixture(params=["cpu", "cuda"])
def batch(request):
    torch = pytest.importorskip("torch")
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    torch.compiler.reset()
    return torch.from_numpy(BATCH).to(request.param)


def test_a_chain_is_part_of_a_compiled_graph(batch):
    import torch

    @torch.compile(fullgraph=True)
    def brighter(images, chain):
        return chain(images // 2, out_layout="chw") + 1

    for images, size in [(batch, (24, 20)), (batch, (9, 7)), (batch[:1, :30], (9, 7))]:
        expected = np.stack([resized(image // 2, size) for image in images.cpu().numpy()]).transpose(0, 3, 1, 2) + 1
        assert_same(brighter(images, gi.resize(size, "pillow_bicubic")).cpu().numpy(), expected)


def test_other_calls_run_between_compiled_graphs(batch):
    import torch

    @torch.compile(backend="eager")
    def total(images, flags):
        flipped = gi.flip("x", flags)(images // 2)
        return flipped + 1, gi.sum(flipped) + 1

    for flags in ([True, False], [False, True]):
        flipped, sums = total(batch, torch.tensor(flags, device=batch.device))
        expected = [image[:, :: -1 if flag else 1] // 2 for image, flag in zip(BATCH, flags, strict=True)]
        assert_same(flipped.cpu().numpy() - 1, expected)
        assert_same(sums.cpu().numpy() - 1, np.sum(expected, (1, 2), np.int64))


def test_a_gradient_is_not_dropped_in_silence(batch):
    with pytest.raises(ValueError, match="requires a gradient"):
        SHRINK(batch.float().requires_grad_())
    with pytest.raises(ValueError, match="requires a gradient"):
        SHRINK([batch[0].float(), batch[1].float().requires_grad_()])


def test_nor_under_torch_compile(batch):
    import torch

    with pytest.raises(Exception, match="requires a gradient"):
        torch.compile(lambda images: SHRINK(images * 2), backend="aot_eager")(batch.float().requires_grad_())


def test_tracers_that_would_miss_the_work_are_refused(batch):
    import torch
    from torch.fx.experimental.proxy_tensor import make_fx

    class Shrink(torch.nn.Module):
        def forward(self, images):
            return SHRINK(images)

    traces = [
        lambda: torch.export.export(Shrink(), (batch,)),
        lambda: torch.export.export(Shrink(), (batch,), strict=True),
        lambda: make_fx(Shrink())(batch),
    ]
    if hasattr(torch.jit, "trace"):  # PyTorch 2.16 has none.
        traces.append(lambda: torch.jit.trace(Shrink(), batch))
    for trace in traces:
        with pytest.raises(Exception, match="cannot record gpuimg's work"):
            trace()


def test_importing_does_not_start_the_driver(gpu):
    program = """
import os, torch, gpuimg
if os.fork() == 0:
    os._exit(int(torch.ones(1, device="cuda").item() != 1))
assert os.wait()[1] == 0
os.environ["CUDA_VISIBLE_DEVICES"] = ""
assert not torch.cuda.is_available()
"""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_graph_holds_a_list_scratch_and_values_from_the_host(gpu):
    import torch

    chain = gi.flip("x", np.array([True, False])) | gi.median_blur(3) | SHRINK
    images = [gpu(photo()), gpu(photo(30, 40))]
    chain(images)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = chain(images)
    new = [photo(seed=1), photo(30, 40, seed=1)]
    for image, values in zip(images, new, strict=True):
        image.copy_(gpu(values))
    graph.replay()
    assert_same(gpu.back(result), chain(new))


def test_work_joins_pytorchs_current_stream_and_does_not_wait(gpu):
    import torch

    image, later = gpu(photo() * 0), gpu(photo())
    SHRINK(image)
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        SHRINK(image)  # So that the stream's pool has the memory.
        torch.cuda._sleep(500_000_000)
        image.copy_(later)
        result = SHRINK(image)
        assert not stream.query()
    stream.synchronize()
    assert_same(gpu.back(result), resized(photo(), (24, 20)))


def test_cupy_captures_it_on_its_current_stream(gpu):
    cupy = pytest.importorskip("cupy")
    image, out = cupy.asarray(photo()), cupy.zeros((20, 24, 3), np.uint8)
    SHRINK(image, out=out.copy())
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        SHRINK(image, out=out)
        graph = stream.end_capture()
        assert not out.any()
        graph.launch()
        assert_same(out.get(), resized(photo(), (24, 20)))


def test_what_a_cupy_graph_uses_lives_as_long_as_the_graph(gpu):
    cupy = pytest.importorskip("cupy")
    mirror, pool = gi.flip("x", np.array([True, False])), cupy.get_default_memory_pool()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        images, out = cupy.asarray(BATCH), cupy.zeros(BATCH.shape, np.uint8)
        mirror(images, out=out)
        used = pool.used_bytes()
        stream.begin_capture()
        mirror(images, out=out)
        graph = stream.end_capture()
        others = [cupy.full(16, 7, np.uint8) for _ in range(50)]
        out.fill(0)
        graph.launch()
        assert_same(out.get(), [BATCH[0, :, ::-1], BATCH[1]])
        assert all((other == 7).all() for other in others)

        del graph, others
        for _ in range(100):  # CUDA says on a thread of its own that the graph is gone.
            time.sleep(0.01)
            mirror(images, out=out)
            if pool.used_bytes() <= used:
                return
        pytest.fail("the graph's memory was never let go")
