"""Turns a folder of photographs into normalized tensors with Ray Data, with an actor for each GPU.

It writes a .npy file for each photograph, and reports the files that cannot be decoded.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

import gpuimg as gi
import numpy as np
import ray
import torch

Batch = dict[str, Any]


class Prepare:
    def __init__(self, chain: gi.Chain, device: str) -> None:
        self.chain, self.like = chain, torch.empty(0, device=device)

    def __call__(self, batch: Batch) -> Batch:
        try:
            photos, reasons = gi.decode(batch["bytes"], self.like), {}
        except gi.DecodeError as error:
            # A file that fails goes on as one black pixel, with the reason.
            black = self.like.new_zeros((1, 1, 3), dtype=torch.uint8)
            photos, reasons = [black if photo is None else photo for photo in error.images], error.reasons
        tensors = torch.as_tensor(self.chain(photos, out_layout="chw"))  # A model would take them from here.
        errors = [reasons.get(index, "") for index in range(len(photos))]
        return {"path": batch["path"], "error": errors, "tensor": tensors.cpu().numpy()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("tensors", type=Path)
    arguments = parser.parse_args()
    folder = arguments.photos.resolve()

    ray.init()
    gpus = int(ray.cluster_resources().get("GPU", 0))
    chain = gi.resize_centre_crop((224, 224), 256) | gi.convert("float32")
    chain |= gi.normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
    prepared = ray.data.read_binary_files(str(folder), include_paths=True).map_batches(
        Prepare,
        fn_constructor_args=(chain, "cuda" if gpus else "cpu"),
        compute=ray.data.ActorPoolStrategy(size=max(gpus, 1)),
        num_gpus=1 if gpus else 0,
        batch_size=64,
    )
    for row in prepared.iter_rows():
        name = Path(row["path"]).relative_to(folder)
        if row["error"]:
            print(f"skipped {name}: {row['error']}", file=sys.stderr)
        else:
            (arguments.tensors / name).parent.mkdir(parents=True, exist_ok=True)
            np.save(arguments.tensors / f"{name}.npy", row["tensor"])


if __name__ == "__main__":
    main()
