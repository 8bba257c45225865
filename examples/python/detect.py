"""Finds objects in photographs with DETR, and saves each with its boxes as a JPEG file.

With a GPU, the pixels stay there from decoding to encoding. It prints what it finds.
"""

import argparse
from pathlib import Path

import gpuimg as gi
import torch
from transformers import AutoImageProcessor, AutoModelForObjectDetection


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="+")
    parser.add_argument("--out", type=Path, required=True, help="the folder to save in")
    parser.add_argument("--model", default="facebook/detr-resnet-50")
    parser.add_argument("--score", type=float, default=0.5)
    arguments = parser.parse_args()
    names = [path.with_suffix(".boxes.jpg").name for path in arguments.photos]
    if len(set(names)) < len(names):
        parser.error("two photographs have one name")

    device = "cuda" if torch.cuda.is_available() else "cpu"
    model = AutoModelForObjectDetection.from_pretrained(arguments.model).to(device).eval()
    processor = AutoImageProcessor.from_pretrained(arguments.model)
    prepare = gi.from_huggingface(processor)
    labels = [model.config.id2label[number] for number in range(model.config.num_labels)]

    photos = gi.decode(arguments.photos, like=torch.empty(0, device=device))
    arguments.out.mkdir(parents=True, exist_ok=True)
    # One at a time, since padding them to one size moves DETR's boxes a little.
    for name, photo in zip(names, photos, strict=True):
        with torch.inference_mode():
            output = model(**prepare.inputs(photo))
        (found,) = processor.post_process_object_detection(output, arguments.score, [photo.shape[:2]])
        gi.draw_boxes(photo, found["boxes"], classes=found["labels"], scores=found["scores"], labels=labels)
        (arguments.out / name).write_bytes(gi.encode_jpeg(photo))
        for label, score, box in zip(*(found[key].tolist() for key in ("labels", "scores", "boxes")), strict=True):
            print(name, labels[label], f"{score:.4f}", *map(int, box), sep="\t")


if __name__ == "__main__":
    main()
