"""Trains a small network on a folder that has a folder of photographs for each class.

The loader's workers only decode. torchvision's recipe then runs on the whole batch, on the GPU if there is one.
"""

import argparse
from typing import Any

import gpuimg as gi
import numpy as np
import torch
from torch import nn
from torchvision import datasets
from torchvision.transforms import v2

RECIPE = v2.Compose(
    [
        v2.RandomResizedCrop(224),
        v2.RandomHorizontalFlip(),
        v2.RandAugment(),
        v2.ToImage(),
        v2.ToDtype(torch.float32, scale=True),
        v2.Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
        v2.RandomErasing(),
    ]
)


def collate(samples: list[Any]) -> tuple[list[torch.Tensor], torch.Tensor]:
    """The photographs differ in size, so they stay a list."""
    return [photo for photo, _ in samples], torch.tensor([label for _, label in samples])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--epochs", type=int, default=3)
    arguments = parser.parse_args()

    torch.manual_seed(1)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    dataset = datasets.ImageFolder(arguments.folder, v2.PILToTensor())
    loader = torch.utils.data.DataLoader(
        dataset, 64, shuffle=True, num_workers=2, collate_fn=collate, pin_memory=device == "cuda"
    )
    augment, random = gi.from_torchvision(RECIPE), np.random.default_rng(1)
    layers = nn.Conv2d(3, 16, 8, 8), nn.ReLU(), nn.AdaptiveAvgPool2d(1), nn.Flatten()
    model = nn.Sequential(*layers, nn.Linear(16, len(dataset.classes))).to(device)
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    for epoch in range(arguments.epochs):
        for photos, labels in loader:
            on_device = [photo.to(device, non_blocking=True) for photo in photos]
            inputs = augment(on_device, seed=random, layout="chw", out_layout="chw")
            loss = nn.functional.cross_entropy(model(inputs), labels.to(device))
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            optimizer.step()
        print(f"epoch {epoch}: loss {loss.item():.3f}")


if __name__ == "__main__":
    main()
