"""Has a release pickle every step, and today's package load them. PYTHONPATH says which package this is."""

import argparse
import importlib
import inspect
import pickle
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gpuimg as gi
import numpy as np

Case = tuple[Any, Any, Any, float]
"""A chain, its source, the result that another library gives or None, and how far that may be off."""


def cases() -> Iterator[Case]:
    """Those of the release's own tests, and the steps and arguments that their table lacks."""
    for case in importlib.import_module("test_steps").CASES:
        chain, source, reference, within = case.values
        yield chain(np.array), source, reference(source), within
    where = gi.Placement((80, 40), (0, 10, 40, 20))
    yield gi.gaussian_noise(0.1, 7) | gi.crop_resize((8, 6), [(1, 2, 9, 9)], fractional=True), None, None, 0
    yield gi.unletterbox(where, (40, 40)), None, None, 0
    yield gi.best_class(3, where, (40, 40)), None, None, 0
    for name, resizes in (("CLIP", True), ("CLIP", False), ("ViT", True), ("Detr", True)):
        yield (
            gi.from_huggingface({"image_processor_type": name + "ImageProcessor", "do_resize": resizes}),
            None,
            None,
            0,
        )
    batch = np.arange(2 * 4 * 4 * 3, dtype=np.uint8).reshape(2, 4, 4, 3)
    yield gi.posterize([3, 6]), batch, np.stack([batch[0] & 0xE0, batch[1] & 0xFC]), 0


def write(file: Path) -> None:
    stored = [(pickle.dumps(case[0]), repr(case[0]), *case[1:]) for case in cases()]
    shown = " ".join(case[1] for case in stored)
    for name, made in vars(gi).items():
        is_step = inspect.isfunction(made) and inspect.signature(made).return_annotation is gi.Chain
        if is_step and not name.startswith("from_") and f"{name}(" not in shown:
            raise SystemExit(f"no pickle has the step {name}")
    file.write_bytes(pickle.dumps(stored))


def read(file: Path, run_every: int) -> None:
    """Running a chain takes seconds of compiling, so it may be left out for most."""
    stored = pickle.loads(file.read_bytes())
    for index, (data, shown, source, expected, within) in enumerate(reversed(stored)):
        chain = pickle.loads(data)
        if repr(chain).replace("array(", "").replace(")", "") != shown.replace("array(", "").replace(")", ""):
            raise SystemExit(f"{shown} was loaded as {chain!r}")
        if source is not None and index % run_every == 0:
            importlib.import_module("pictures").assert_same(chain(source), expected, within)
    print(f"{len(stored)} pickles were loaded")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("action", choices=("write", "read"))
parser.add_argument("file", type=Path)
parser.add_argument("--run-every", type=int, default=1)
arguments = parser.parse_args()
write(arguments.file) if arguments.action == "write" else read(arguments.file, arguments.run_every)
