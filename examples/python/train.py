"""Trains a small network on a folder that has a folder of photographs for each class.

The loader's workers only decode and draw random numbers. One chain then augments the whole batch, on the GPU if there
is one.
"""

import argparse
from typing import Any

import gpuimg as gi
import torch
from PIL import Image
from torch import nn
from torchvision import datasets, transforms
from torchvision.transforms import functional

TO_INPUT = gi.convert("float32") | gi.normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))


def with_draws(photo: Image.Image) -> tuple[torch.Tensor, ...]:
    """The photograph as CHW, and what RandomResizedCrop, RandomHorizontalFlip and ColorJitter would draw for it."""
    top, left, height, width = transforms.RandomResizedCrop.get_params(photo, [0.08, 1], [3 / 4, 4 / 3])
    order, *factors = transforms.ColorJitter.get_params([0.6, 1.4], [0.6, 1.4], [0.6, 1.4], [-0.1, 0.1])
    box = torch.tensor([left, top, left + width, top + height], dtype=torch.float32)
    return functional.pil_to_tensor(photo), box, torch.rand(()) < 0.5, torch.tensor(factors), order


def collate(samples: list[Any]) -> tuple[Any, ...]:
    """The photographs differ in size, so they stay a list."""
    photos, *draws = zip(*[sample for sample, _ in samples], strict=True)
    return list(photos), [torch.stack(draw) for draw in draws], torch.tensor([label for _, label in samples])


def augmented(photos: list[torch.Tensor], draws: list[torch.Tensor]) -> Any:
    boxes, flips, factors, orders = draws
    augment = gi.crop_resize((224, 224), boxes, "pillow_bilinear") | gi.flip("x", flips)
    augment |= gi.colour_jitter(factors, orders)
    return (augment | TO_INPUT)(photos, layout="chw", out_layout="chw")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--epochs", type=int, default=3)
    arguments = parser.parse_args()

    torch.manual_seed(1)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    dataset = datasets.ImageFolder(arguments.folder, with_draws)
    loader = torch.utils.data.DataLoader(
        dataset, 64, shuffle=True, num_workers=2, collate_fn=collate, pin_memory=device == "cuda"
    )
    layers = nn.Conv2d(3, 16, 8, 8), nn.ReLU(), nn.AdaptiveAvgPool2d(1), nn.Flatten()
    model = nn.Sequential(*layers, nn.Linear(16, len(dataset.classes))).to(device)
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    for epoch in range(arguments.epochs):
        for photos, draws, labels in loader:
            inputs = augmented([photo.to(device, non_blocking=True) for photo in photos], draws)
            loss = nn.functional.cross_entropy(model(inputs), labels.to(device))
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            optimizer.step()
        print(f"epoch {epoch}: loss {loss.item():.3f}")


if __name__ == "__main__":
    main()
