"""Each public name has an example, which runs."""

import doctest

import gpuimg as gi
import numpy as np
import pytest
from pictures import photo


@pytest.mark.quick
def test_each_has_one():
    assert [name for name in gi.__all__ if ">>>" not in getattr(gi, name).__doc__] == []


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.quick] * (name == "resize")) for name in gi.__all__]
)
def test_it_runs(name):
    if name == "from_torchvision":
        pytest.importorskip("torchvision")
    runner = doctest.DocTestRunner()
    for example in doctest.DocTestFinder().find(
        getattr(gi, name), name, False, {"gi": gi, "np": np, "photo": photo(48, 64)}
    ):
        runner.run(example)
    assert runner.tries > 0 and runner.failures == 0
