"""A plain number that is out of range is refused before anything compiles, and the C++ would refuse it too."""

import math

import gpuimg as gi
import numpy as np
import pytest
from gpuimg import _cache, _numbers
from pictures import photo

GREY, FLOATS = photo(channels=1), np.float32(photo())

# Each lies just past a limit.
MISTAKES = [
    ("size", lambda: gi.resize((-1, 3))(GREY)),
    ("size", lambda: gi.pad((2**24 + 1, 1), (0, 0))(GREY)),
    ("cubic", lambda: gi.resize((9, 9), ("cubic", 0.01))(GREY)),
    ("area", lambda: gi.crop((0, 0, -1, 3))(GREY)),
    ("turn", lambda: gi.orient(9)(GREY)),
    ("scale", lambda: gi.rotate(3, scale=0)(GREY)),
    ("degrees", lambda: gi.rotate(math.nan)(GREY)),
    ("matrix", lambda: gi.warp((9, 9), [[1, 0, math.inf], [0, 1, 0]])(GREY)),
    ("stride", lambda: gi.letterbox((9, 9), stride=-1)(GREY)),
    ("side", lambda: gi.resize_centre_crop((9, 9), 0)(GREY)),
    ("size", lambda: gi.gaussian_blur((4, 3))(GREY)),
    ("sigma", lambda: gi.gaussian_blur((3, 3), -0.01)(GREY)),
    ("size", lambda: gi.gaussian_blur((65, 3), np.ones(1))(GREY)),
    ("side", lambda: gi.median_blur(4)(GREY)),
    ("taps", lambda: gi.filter_2d(np.ones((16, 3)))(GREY)),
    ("across", lambda: gi.separable_filter([1] * 64, [1])(GREY)),
    ("diameter", lambda: gi.bilateral_blur(32, 1, 1)(GREY)),
    ("sigma", lambda: gi.unsharp_mask(500.01)(GREY)),
    ("side", lambda: gi.sobel("x", 9)(GREY)),
    ("side", lambda: gi.adaptive_threshold(1, 0)(GREY)),
    ("neighbours", lambda: gi.boundary(6)(GREY)),
    ("exponent", lambda: gi.gamma(64.01)(GREY)),
    ("offset", lambda: gi.cast("float32", 1, 3.5e38)(GREY)),
    ("deviation", lambda: gi.normalize(0, (1, 0, 1))(FLOATS)),
    ("scale", lambda: gi.quantize("int8", 0)(FLOATS)),
    ("weights", lambda: gi.grey((0, 32.01, 0))(photo())),
    ("opacity", lambda: gi.over(photo(channels=4), opacity=1.01)(photo())),
    ("factor", lambda: gi.adjust_brightness(-0.01)(GREY)),
    ("turn", lambda: gi.adjust_hue(0.51)(photo())),
    ("order", lambda: gi.colour_jitter((1, 1, 1, 0), (1, 1, 2, 3))(photo())),
    ("tiles", lambda: gi.clahe(2, (65, 1))(GREY)),
    ("range", lambda: gi.histogram(GREY, 4, (3, 3))),
    ("blocks", lambda: gi.redact(GREY.copy(), [(2, 2, 9, 9)], blocks=33)),
    ("opacity", lambda: gi.draw_boxes(GREY.copy(), [(2, 2, 9, 9)], opacity=1.01)),
]


@pytest.mark.quick
@pytest.mark.parametrize(("name", "mistake"), MISTAKES)
def test_python_refuses_it_at_once(name, mistake, monkeypatch):
    monkeypatch.setattr(_cache, "load", lambda *_: pytest.fail("it was compiled"))
    with pytest.raises(ValueError, match=f"{name} is .*; it must be"):
        mistake()


@pytest.mark.parametrize(("name", "mistake"), MISTAKES)
def test_so_does_the_library(name, mistake, monkeypatch):
    monkeypatch.setattr(_numbers.require, "__code__", (lambda holds, name, given, rule: None).__code__)
    with pytest.raises(ValueError):
        mistake()
