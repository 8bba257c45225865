"""Other libraries' recipes give the same values."""

import json
import pickle

import gpuimg as gi
import numpy as np
import pytest
from conftest import place_named
from pictures import assert_same, photo, resized
from PIL import Image

PHOTOS = [photo(375, 500), photo(481, 333, seed=1), photo(150, 701, seed=2)]
MEAN, DEVIATION = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
MODELS = {
    "google/vit-base-patch16-224": "ViT",
    "microsoft/resnet-50": "ConvNext",
    "facebook/dinov2-small": "Bit",
    "facebook/detr-resnet-50": "Detr",
}


def assert_matches(place, chain, processor, images=PHOTOS):
    expected = processor([Image.fromarray(image) for image in images], return_tensors="np")["pixel_values"]
    assert_same(place.back(chain([place(image) for image in images], out_layout="chw")), expected)


@pytest.mark.parametrize("model", MODELS)
def test_published_processors(place, model):
    transformers = pytest.importorskip("transformers")
    try:
        file = pytest.importorskip("huggingface_hub").hf_hub_download(model, "preprocessor_config.json")
        pytest.importorskip("huggingface_hub").hf_hub_download(model, "config.json")  # Some name only their model.
    except OSError as error:
        pytest.skip(f"{model} cannot be fetched: {type(error).__name__}")
    processor = getattr(transformers, f"{MODELS[model]}ImageProcessorPil").from_pretrained(model)
    assert_matches(place, gi.from_huggingface(processor), processor)
    assert_matches(place, pickle.loads(pickle.dumps(gi.from_huggingface(file))), processor)


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        *[(family, {}) for family in ("CLIP", "Siglip", "ViT", "ConvNext", "Bit", "Detr")],
        ("CLIP", {"size": 100, "crop_size": {"height": 121, "width": 90}}),
        ("CLIP", {"do_resize": False, "crop_size": 161, "rescale_factor": 0.01}),
        ("CLIP", {"do_normalize": None, "size": {"shortest_edge": 100}, "crop_size": 90}),
        ("ConvNext", {"size": 100, "do_center_crop": True, "crop_size": 71}),
        ("Detr", {"size": 200, "max_size": 300, "pad_size": {"height": 300, "width": 310}}),
    ],
)
def test_classes_and_their_defaults(place, family, settings):
    processor = getattr(pytest.importorskip("transformers"), f"{family}ImageProcessorPil")(**settings)
    assert_matches(place, gi.from_huggingface(processor), processor)
    assert_matches(
        place, gi.from_huggingface({"image_processor_type": f"{family}ImageProcessor", **settings}), processor
    )


def test_grey_becomes_colours_where_the_processor_says_so():
    processor = pytest.importorskip("transformers").SiglipImageProcessorPil()
    grey = photo(channels=1)
    expected = processor(Image.fromarray(grey), return_tensors="np")["pixel_values"][0]
    assert_same(gi.from_huggingface(processor)(grey, out_layout="chw"), expected)
    with pytest.raises(TypeError, match="uint8 images of grey, RGB or RGBA"):
        gi.from_huggingface(processor)(photo(channels=2))


def assert_same_inputs(place, given, expected, within=0):
    assert given.keys() == expected.keys()
    for key, value in given.items():
        assert_same(place.back(value), expected[key], within)


SMALL_TILES = {"size": 32, "crop_size": 32, "image_grid_pinpoints": [[32, 64], [64, 32], [64, 64], [96, 32], [32, 96]]}
WHOLE_INPUTS = [
    ("Qwen2VL", {}),
    # Without a size of its own, transformers 5.17 writes these limits into the default that all its processors share.
    ("Qwen2VL", {"patch_size": 16, "min_pixels": 200_000, "max_pixels": 210_000, "size": {"shortest_edge": 9}}),
    ("Siglip2", {}),
    ("LlavaNext", {"size": 336, "crop_size": 336}),
    ("GotOcr2", {"crop_to_patches": True, "size": {"height": 100, "width": 112}}),
    ("Gemma3", {}),
    ("Sam", {}),
    ("RTDetr", {}),
    ("Detr", {"size": 200, "max_size": 300}),
    ("DPT", {"ensure_multiple_of": 14, "size": 100}),
]


@pytest.mark.parametrize(("family", "settings"), WHOLE_INPUTS)
def test_whole_inputs(place, family, settings):
    processor = getattr(pytest.importorskip("transformers"), f"{family}ImageProcessorPil")(**settings)
    images = [*PHOTOS, photo(90, 100, seed=3)]
    expected = processor(list(map(Image.fromarray, images)), return_tensors="np")
    for source in (processor, {"image_processor_type": f"{family}ImageProcessor", **settings}):
        recipe = pickle.loads(pickle.dumps(gi.from_huggingface(source)))
        assert_same_inputs(place, recipe.inputs([place(image) for image in images]), expected)


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        pytest.param("Qwen2VL", {"min_pixels": 3136, "max_pixels": 20000}, marks=pytest.mark.quick),
        ("Siglip2", {"max_num_patches": 50}),
        ("LlavaNext", SMALL_TILES),
        ("GotOcr2", {"crop_to_patches": True, "size": {"height": 32, "width": 32}, "min_patches": 2}),
        ("Sam", {"size": {"longest_edge": 50}, "pad_size": {"height": 50, "width": 50}}),
        ("DPT", {"keep_aspect_ratio": True, "ensure_multiple_of": 7, "size": 90, "do_pad": True, "size_divisor": 16}),
    ],
)
def test_size_rules_at_random_sizes(family, settings):
    processor = getattr(pytest.importorskip("transformers"), f"{family}ImageProcessorPil")(**settings)
    recipe = gi.from_huggingface(processor)
    for height, width in np.random.default_rng(1).integers(30, 300, (150, 2)):
        picture = Image.fromarray(photo(height, width))
        assert_same_inputs(place_named("numpy"), recipe.inputs(picture), processor(picture, return_tensors="np"))


def test_a_batch_of_bgr_planes_to_tiles_of_halves(any_place):
    processor = pytest.importorskip("transformers").LlavaNextImageProcessorPil(**SMALL_TILES)
    images = np.stack([photo(), photo(seed=1)])
    expected = processor(list(map(Image.fromarray, images)), return_tensors="np")["pixel_values"]
    recipe = gi.pick_channels(2, 1, 0) | gi.from_huggingface(processor)
    planes = any_place(np.ascontiguousarray(images[..., ::-1].transpose(0, 3, 1, 2)))
    assert_same(
        any_place.back(recipe.inputs(planes, layout="chw", dtype="float16")["pixel_values"]), np.float16(expected)
    )


def test_dinov3_resizes_floats(place):
    pytest.importorskip("torchvision")
    processor = pytest.importorskip("transformers").DINOv3ViTImageProcessor()
    given = gi.from_huggingface(processor).inputs([place(image) for image in PHOTOS])
    assert_same_inputs(place, given, processor(list(map(Image.fromarray, PHOTOS)), return_tensors="np"), 1e-4)


def test_recipes_convert_any_mode_as_the_processor_does():
    processor = pytest.importorskip("transformers").SiglipImageProcessorPil(size={"height": 256, "width": 256})
    colours, alphas = np.mgrid[:256, :256].astype(np.uint8)
    every_pair = Image.fromarray(np.dstack([colours, colours, colours, alphas]))
    pictures = [Image.fromarray(photo(channels=4)).convert(mode) for mode in ("RGB", "L", "1", "P", "LA", "CMYK")]
    pictures += [every_pair, Image.fromarray(np.uint16(photo(channels=1)) * 2)]
    expected = processor(pictures, return_tensors="np")
    assert_same_inputs(place_named("numpy"), gi.from_huggingface(processor).inputs(pictures), expected)


def test_sizes_that_make_no_batch_are_refused():
    recipe = gi.from_huggingface({"image_processor_type": "DPTImageProcessor", "keep_aspect_ratio": True})
    with pytest.raises(ValueError, match="one image 512x384 and another 384x555"):
        recipe.inputs(PHOTOS)


def test_detr_without_padding_gives_a_list():
    settings = {"size": 100, "max_size": 200, "pad_and_return_pixel_mask": False}
    processor = pytest.importorskip("transformers").DetrImageProcessorPil(**settings)
    results = gi.from_huggingface({"image_processor_type": "DetrImageProcessor", **settings})(PHOTOS, out_layout="chw")
    for result, expected in zip(results, processor(list(map(Image.fromarray, PHOTOS)))["pixel_values"], strict=True):
        assert_same(result, expected)


def test_a_folder_gives_the_settings_that_transformers_loads(tmp_path):
    transformers = pytest.importorskip("transformers")
    own = {"image_processor_type": "CLIPImageProcessor", "size": 80, "crop_size": 70}
    (tmp_path / "processor_config.json").write_text(json.dumps({"image_processor": own}))
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(own | {"crop_size": 50}))
    processor = transformers.CLIPImageProcessorPil.from_pretrained(tmp_path)
    for given in (tmp_path, tmp_path / "processor_config.json"):
        assert_matches(place_named("numpy"), gi.from_huggingface(given), processor)


@pytest.mark.quick
def test_a_file_as_an_editor_saves_it(tmp_path):
    clean = {"image_processor_type": "ViTImageProcessor", "size": 224}
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(clean | {"size": 224.0}), "utf-8-sig")
    assert repr(gi.from_huggingface(tmp_path)) == repr(gi.from_huggingface(clean))


@pytest.mark.quick
@pytest.mark.parametrize("settings", [{}, {"name": "a package", "size": 3}])
def test_settings_that_name_no_processor_are_refused(settings):
    with pytest.raises(ValueError, match="names no image_processor_type"):
        gi.from_huggingface(settings)


@pytest.mark.quick
def test_a_file_that_pads_after_normalizing(tmp_path):
    settings = {"feature_extractor_type": "DetrFeatureExtractor", "size": 30, "max_size": 50, "image_std": 0.5}
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(settings))
    images = [photo(60, 80), photo(100, 40)]
    expected = np.zeros((2, 50, 40, 3), np.float32)
    for room, image, (width, height) in zip(expected, images, [(40, 30), (20, 50)], strict=True):
        room[:height, :width] = (
            resized(image, (width, height), Image.BILINEAR) / np.float32(255) - np.float32(MEAN)
        ) * 2
    assert_same(gi.from_huggingface(tmp_path)(images), expected)


@pytest.mark.quick
@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"image_processor_type": "DonutImageProcessor"}, "DonutImageProcessor"),
        ({"do_flip_channel_order": True}, "do_flip_channel_order"),
        ({"resample": 5}, "resample is 5"),
        ({"size": {"max_height": 3, "max_width": 4}}, "max_height"),
    ],
)
def test_other_processors_are_refused_by_name(settings, named):
    with pytest.raises(ValueError, match=named):
        gi.from_huggingface({"image_processor_type": "ViTImageProcessor"} | settings)


def transforms():
    import torch
    from torchvision import models
    from torchvision import transforms as v1
    from torchvision.transforms import v2

    bicubic, nearest = v2.InterpolationMode.BICUBIC, v2.InterpolationMode.NEAREST
    to_floats = [v2.ToImage(), v2.ToDtype(torch.float32, scale=True)]
    return [
        v1.Compose([v1.Resize(256), v1.CenterCrop(224), v1.ToTensor(), v1.Normalize(MEAN, DEVIATION)]),
        v2.Compose(
            [v2.Resize((100, 130), bicubic), v2.CenterCrop((91, 141)), *to_floats, v2.Normalize(MEAN, DEVIATION)]
        ),
        v1.Compose([v1.Grayscale(3), v1.CenterCrop(161), v1.PILToTensor(), v1.ConvertImageDtype(torch.float32)]),
        v2.Compose([v2.Resize(77, nearest), v2.ToImage(), v2.ToDtype(torch.float16)]),
        v1.Compose([v1.Resize(99), v1.Grayscale(), v1.CenterCrop(80), v1.ToTensor()]),
        v1.Compose([v1.Resize(9, Image.BICUBIC), v1.ToTensor()]),
        models.ResNet50_Weights.IMAGENET1K_V2.transforms(),
    ]


@pytest.mark.parametrize("index", range(7))
def test_torchvision(place, index):
    pytest.importorskip("torchvision")
    transform = transforms()[index]
    results = gi.from_torchvision(transform)([place(image) for image in PHOTOS], out_layout="chw")
    for result, image in zip(results, PHOTOS, strict=True):
        assert_same(place.back(result), transform(Image.fromarray(image)).numpy())


@pytest.mark.parametrize(
    "settings",
    [{}, {"crop_mode": "squash"}, {"crop_mode": "border"}, {"input_size": (3, 96, 160), "interpolation": "bicubic"}],
)
def test_timm(place, settings):
    transform = pytest.importorskip("timm.data").create_transform(**{"input_size": 128, **settings})
    results = gi.from_torchvision(transform)([place(image) for image in PHOTOS], out_layout="chw")
    assert_same(place.back(results), np.stack([transform(Image.fromarray(image)) for image in PHOTOS]))


@pytest.mark.parametrize(
    ("interpolation", "antialias", "within"),
    [("bilinear", True, 1), ("bicubic", True, 2), ("bilinear", False, 1), ("bicubic", False, 2), ("nearest", True, 0)],
)
def test_to_image_first(interpolation, antialias, within):
    v2 = pytest.importorskip("torchvision.transforms.v2")
    resize = v2.Resize(111, v2.InterpolationMode(interpolation), antialias=antialias)
    transform = v2.Compose([v2.ToImage(), resize, v2.CenterCrop(100)])
    expected = np.stack([transform(Image.fromarray(image)) for image in PHOTOS])
    assert_same(gi.from_torchvision(transform)(PHOTOS, out_layout="chw"), expected, within)


def test_rgba_through_torchvision():
    v1 = pytest.importorskip("torchvision.transforms")
    transform, picture = v1.Compose([v1.Resize(40), v1.ToTensor()]), Image.fromarray(photo(channels=4))
    assert_same(gi.from_torchvision(transform)([picture], out_layout="chw")[0], transform(picture).numpy())


def test_other_transforms_are_refused_by_name():
    v2 = pytest.importorskip("torchvision.transforms.v2")
    import torch

    class Resize(v2.Resize):
        pass

    for transform, named in [
        (v2.Compose([v2.Resize(9), v2.ElasticTransform()]), "cannot match ElasticTransform"),
        (v2.RandomRotation(9, expand=True), "RandomRotation with expand"),
        (v2.Pad(4), "just before a RandomCrop"),
        (v2.Compose([v2.Pad(4), v2.RandomCrop(9, 2)]), "that does not pad"),
        (v2.ConvertBoundingBoxFormat("XYWH"), "always XYXY"),
        (v2.RandomErasing(value="random"), "floats only"),
        (v2.RandomChoice([v2.MixUp(), v2.RandomInvert()]), "beside other transforms"),
        (v2.Resize(9, antialias=False), "antialias"),
        (v2.Compose([v2.ToDtype(torch.float32, scale=True), v2.ToTensor()]), "ToDtype"),
        (v2.Resize(9, max_size=20), "max_size"),
        (v2.Resize(9, v2.InterpolationMode.HAMMING), "hamming"),
        (Resize(9), "test_recipes.Resize"),
    ]:
        with pytest.raises(ValueError, match=named):
            gi.from_torchvision(transform)
