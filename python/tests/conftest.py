import numpy as np
import pytest


class Place:
    """Puts NumPy's arrays in a library, and brings results back."""

    def __init__(self, put, fetch):
        self.put, self._fetch = put, fetch

    def __call__(self, array):
        return self.put(np.array(array))

    def back(self, result):
        assert type(result) is type(self(np.zeros(1, np.uint8)))
        return self._fetch(result)


def place_named(name):
    if name == "numpy":
        return Place(np.asarray, np.asarray)
    if name.startswith("torch"):
        torch = pytest.importorskip("torch")
        if name == "torch-gpu" and not torch.cuda.is_available():
            pytest.skip("there is no GPU")
        device = torch.device("cuda:0" if name == "torch-gpu" else "cpu")

        def fetch(result):
            assert result.device == device
            return result.cpu().numpy()

        return Place(lambda array: torch.from_numpy(array).to(device), fetch)
    if name == "cupy":
        cupy = pytest.importorskip("cupy")
        if not cupy.is_available():
            pytest.skip("there is no GPU")
        return Place(cupy.asarray, cupy.asnumpy)
    return Place(pytest.importorskip("jax.numpy").asarray, np.asarray)


@pytest.fixture(params=["numpy", "torch", "torch-gpu", "cupy"])
def place(request):
    return place_named(request.param)


@pytest.fixture(params=["numpy", "torch", "torch-gpu", "cupy", "jax"])
def any_place(request):
    """With JAX too, whose arrays have no strides and cannot be written."""
    return place_named(request.param)


@pytest.fixture
def gpu():
    return place_named("torch-gpu")
