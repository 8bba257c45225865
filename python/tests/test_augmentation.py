"""Random recipes beside torchvision: their pixels for the same draws, their distributions, and what follows them."""

import multiprocessing
import pickle

import gpuimg as gi
import numpy as np
import pytest
from pictures import assert_same, photo
from PIL import Image
from scipy import ndimage, stats

torch = pytest.importorskip("torch")
v1 = pytest.importorskip("torchvision.transforms")
v2 = pytest.importorskip("torchvision.transforms.v2")
tv_tensors = pytest.importorskip("torchvision.tv_tensors")

PHOTOS = [photo(50 + 3 * index, 90 - 2 * index, seed=index) for index in range(16)]
BILINEAR, BICUBIC = v2.InterpolationMode.BILINEAR, v2.InterpolationMode.BICUBIC
TO_FLOATS = [v2.PILToTensor(), v2.ToDtype(torch.float32, scale=True)]


def corners_of(width, height):
    return [[0, 0], [width - 1, 0], [width - 1, height - 1], [0, height - 1]]


def replayed(transform, draws, index, given):
    """What torchvision makes of one image or annotation, with that image's draws."""
    if isinstance(transform, v2.Compose):
        each = iter(draws)
        for own in transform.transforms:
            is_random = type(own).__name__.startswith(("Rand", "Color", "Gauss", "Auto", "Trivial"))
            given = replayed(own, next(each), index, given) if is_random else own(given)
        return given
    if isinstance(transform, v2.RandomApply | v2.RandomChoice):
        options = [[], transform.transforms] if isinstance(transform, v2.RandomApply) else zip(transform.transforms)
        choice = draws["choice"][index]
        chosen = list(options)[choice]
        return replayed(v2.Compose(chosen), draws["each"][choice]["each"], index, given) if chosen else given
    own = {name: values[index].tolist() for name, values in draws.items()}
    if "operation" in own:
        for operation in zip(own["operation"], own["magnitude"], strict=True):
            given = transform._apply_image_or_video_transform(
                given, *operation, transform.interpolation, transform._fill
            )
        return given
    if not own.pop("applies", True):
        return given
    if isinstance(transform, v2.RandomPerspective):
        size = v2.functional.get_size(given)[::-1]
        return v2.functional.perspective(given, corners_of(*size), own["endpoints"], transform.interpolation)
    if isinstance(transform, v2.RandomErasing):
        area = [own[name] for name in ("top", "left", "height", "width")]
        return v2.functional.erase(given, *area, torch.tensor(transform.value)[:, None, None])
    if isinstance(transform, v2.GaussianBlur):
        own["sigma"] = [own["sigma"]] * 2
    unset = {name: None for name, value in own.items() if name == "hue_factor" and value == 0}
    return transform.transform(
        given,
        transform.make_params([given]) | own | unset | {"needs_crop": True}
        if isinstance(transform, v2.RandomCrop | v2.RandomGrayscale)
        else own | unset,
    )


def pairs_of(place, transforms, photos=PHOTOS, seed=1):
    """Our result and torchvision's, for each photograph."""
    transform = v2.Compose(transforms)
    augment = gi.from_torchvision(transform)
    draws = augment.draw(photos, seed)
    got = augment([place(one) for one in photos], seed=seed)
    for index, one in enumerate(photos):
        expected = replayed(transform, draws, index, Image.fromarray(one))
        yield place.back(got[index]), np.asarray(expected.permute(1, 2, 0) if torch.is_tensor(expected) else expected)


EXACT = {
    "imagenet": [
        *(v2.RandomResizedCrop(32), v2.RandomHorizontalFlip(), v2.RandAugment(), *TO_FLOATS),
        *(v2.Normalize((0.5, 0.4, 0.3), (0.2, 0.3, 0.4)), v2.RandomErasing(0.7, value=(1, 2, 3))),
    ],
    "trivial_on_a_list": [v2.TrivialAugmentWide(fill=(9, 8, 7)), v2.RandomVerticalFlip()],
    "cifar": [v2.RandomCrop((60, 70), (1, 2, 3, 4), True, padding_mode="reflect"), v2.AutoAugment()],
    "simclr": [
        *(
            v2.RandomResizedCrop((30, 40), interpolation=BICUBIC),
            v2.RandomApply([v2.ColorJitter(0.4, 0.4, 0.4, 0.1)], 0.6),
        ),
        *(v2.RandomGrayscale(0.3), v2.RandomSolarize(100, 0.4)),
    ],
    "choices": [
        v2.Resize(40),
        v2.RandomChoice(
            [v2.RandomRotation(40, center=(9, 5)), v2.RandomAffine(20, (0.1, 0.2), (0.7, 1.2), (-9, 9, 0, 20))]
        ),
    ],
    "flags": [
        *(v2.RandomInvert(), v2.RandomPosterize(3), v2.RandomAutocontrast(), v2.RandomEqualize(0.3)),
        v2.RandomAdjustSharpness(2),
    ],
}


@pytest.mark.parametrize("name", EXACT)
def test_the_same_draws_give_torchvisions_pixels(place, name):
    for got, expected in pairs_of(place, EXACT[name], PHOTOS * 4):
        assert_same(got, expected)


def test_a_tensors_brightness_has_its_fraction_cut_off(place):
    for got, expected in pairs_of(place, [v2.PILToTensor(), v2.ColorJitter(0.4)]):
        assert_same(got, expected)


@pytest.mark.parametrize(
    "transform",
    [
        v2.RandomPerspective(0.4, 0.8),
        v2.RandomAffine(30, shear=9, interpolation=BILINEAR),
        v2.RandomRotation(50, BICUBIC),
    ],
    ids=repr,
)
def test_smooth_warps_are_within_one_away_from_the_edges(place, transform):
    for got, expected in pairs_of(place, [transform]):
        is_inner = ndimage.binary_erosion(expected.any(2), np.ones((3, 3)), 4)
        assert is_inner.mean() > 0.15
        assert_same(got[is_inner], expected[is_inner], 1)


def test_a_blur_differs_only_at_ties(place):
    differences = np.concatenate(
        [(got != expected).ravel() for got, expected in pairs_of(place, [v2.GaussianBlur((5, 9))])]
    )
    assert differences.mean() < 1e-4


def assert_alike(ours, theirs):
    ours, theirs = np.reshape(ours, (len(ours), -1)), np.reshape(theirs, (len(theirs), -1))
    for column in range(ours.shape[1]):
        assert stats.ks_2samp(ours[:, column], theirs[:, column], method="asymp").pvalue > 1e-4


@pytest.mark.parametrize(
    "transform",
    [
        *(v2.RandomResizedCrop(9), v2.RandomResizedCrop(9, (0.8, 1), (0.5, 1.7)), v2.RandomCrop((70, 20), 2, True)),
        *(v2.RandomRotation((-9, 50)), v2.RandomAffine(20, (0.1, 0.2), (0.7, 1.2), (-9, 9, 0, 20))),
        *(v2.ColorJitter(0.4, 2, (0.1, 0.3), 0.1), v2.GaussianBlur(3), v2.RandomErasing(1, (0.1, 0.6))),
    ],
    ids=lambda own: type(own).__name__,
)
def test_draws_have_torchvisions_distributions(transform):
    torch.manual_seed(0)
    theirs = [transform.make_params([torch.empty(3, 50, 90)]) for _ in range(3000)]
    (ours,) = gi.from_torchvision(transform).draw([PHOTOS[0]] * 20000, 0)
    if "applies" in ours:
        ours = {
            name[0] if name in ("width", "height") else {"top": "i", "left": "j"}[name]: own[ours["applies"]]
            for name, own in ours.items()
            if name != "applies"
        }
        theirs = [own for own in theirs if own["v"] is not None]
    for name, values in ours.items():
        assert_alike(values, [np.ravel(own[name])[: values[0].size] for own in theirs])


def test_a_perspective_has_torchvisions_corners():
    torch.manual_seed(0)
    theirs = [v1.RandomPerspective.get_params(90, 50, 0.3)[1] for _ in range(3000)]
    (ours,) = gi.from_torchvision(v2.RandomPerspective(0.3, 0.2)).draw([PHOTOS[0]] * 20000, 0)
    assert_alike(ours["endpoints"], theirs)
    assert ours["applies"].mean() == pytest.approx(0.2, abs=0.01)


@pytest.mark.parametrize(
    "transform", [v2.RandAugment(3, 20), v2.TrivialAugmentWide(), v2.AutoAugment()], ids=lambda own: type(own).__name__
)
def test_policies_have_torchvisions_distributions(transform, monkeypatch):
    torch.manual_seed(0)
    theirs = []
    monkeypatch.setattr(
        transform, "_apply_image_or_video_transform", lambda image, *drawn, **_: theirs.append(drawn) or image
    )
    for _ in range(6000):
        transform(torch.empty(3, 50, 90))
    (ours,) = gi.from_torchvision(transform).draw([PHOTOS[0]] * 60000, 0)
    assert set(ours["operation"].flat) == {name for name, _ in theirs} | {"Identity"}
    for name in {name for name, _ in theirs}:
        magnitudes = [magnitude for own, magnitude in theirs if own == name]
        assert (
            stats.binomtest(
                len(magnitudes), 6000 * len(ours["operation"][0]), (ours["operation"] == name).mean()
            ).pvalue
            > 1e-4
        )
        assert_alike(ours["magnitude"][ours["operation"] == name].round(3), np.round(magnitudes, 3))


def test_choices_have_their_weights_and_the_first_version_is_read_alike():
    weighted = v2.RandomChoice([v2.RandomInvert(0.25), v2.Identity(), v2.RandomInvert()], [2, 1, 5])
    (draws,) = gi.from_torchvision(weighted).draw([PHOTOS[0]] * 20000, 0)
    assert np.bincount(draws["choice"]) / 20000 == pytest.approx([0.25, 0.125, 0.625], abs=0.01)
    assert draws["each"][0]["each"][0]["applies"].mean() == pytest.approx(0.25, abs=0.01)

    def recipe(module):
        steps = module.RandomCrop(9, (1, 2, 3, 4)), module.RandomAffine(9, shear=5), module.RandomErasing(value=3)
        return gi.from_torchvision(module.Compose([*steps, module.RandomApply([module.GaussianBlur(3)])]))

    assert repr(recipe(v1)) == repr(recipe(v2))


FLIPS = gi.from_torchvision(v2.RandomHorizontalFlip())


def flips_of_a_worker(_):
    return FLIPS.draw([PHOTOS[0]] * 64)[0]["applies"].tobytes()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_seed_repeats_and_forked_workers_differ():
    assert_same(FLIPS.draw(PHOTOS, 3)[0]["applies"], pickle.loads(pickle.dumps(FLIPS)).draw(PHOTOS, 3)[0]["applies"])
    FLIPS.draw(PHOTOS)
    with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
        assert len(set(pool.map(flips_of_a_worker, range(4), 1))) == 4


MOVES = [
    *(v2.Resize(64), v2.RandomHorizontalFlip(), v2.RandomApply([v2.RandomAffine(25, (0.1, 0.1), shear=9)])),
    *(v2.RandomCrop(56, 5), v2.ColorJitter(0.3), v2.RandomResizedCrop(48, (0.4, 1)), v2.CenterCrop((41, 52))),
]


def test_boxes_follow_as_in_torchvision():
    random = np.random.default_rng(0)
    boxes = [np.sort(random.uniform(0, 50, (index, 2, 2)), 1).reshape(-1, 4) for index in range(len(PHOTOS))]
    made = gi.from_torchvision(v2.Compose(MOVES))(PHOTOS, boxes=[torch.from_numpy(own) for own in boxes], seed=2)
    for index, own in list(enumerate(boxes))[1:]:
        given = tv_tensors.BoundingBoxes(own, format="xyxy", canvas_size=PHOTOS[index].shape[:2], clamping_mode="hard")
        expected = replayed(v2.Compose(MOVES), made.draws, index, given).numpy()
        is_left = (expected[:, 2:] > expected[:, :2] + 1e-6).all(1)
        assert_same(made.kept_boxes[index].numpy(), is_left)
        assert_same(made.boxes[index].numpy(), (expected * is_left[:, None]).astype(np.float32), 1e-3)
    assert 0.2 < torch.cat(made.kept_boxes).float().mean() < 0.95


@pytest.mark.parametrize("least", [(1, 1), (6, 1), (2, 90)])
def test_small_boxes_are_marked_where_torchvision_drops_them(least):
    boxes = np.sort(np.random.default_rng(0).integers(-9, 70, (300, 2, 2)), 1).reshape(-1, 4) / 2
    sanitize = v2.SanitizeBoundingBoxes(*least, labels_getter=lambda given: given["labels"])
    transform = v2.Compose([v2.ConvertBoundingBoxFormat("XYXY"), v2.ClampBoundingBoxes(), v2.Resize(25), sanitize])
    given = tv_tensors.BoundingBoxes(boxes, format="xyxy", canvas_size=(50, 90))
    expected = transform({"image": Image.fromarray(PHOTOS[0]), "boxes": given, "labels": torch.arange(300)})
    made = gi.from_torchvision(transform)(PHOTOS[0], boxes=boxes)
    assert_same(np.flatnonzero(made.kept_boxes), expected["labels"].numpy())
    assert_same(made.boxes[made.kept_boxes], expected["boxes"].float().numpy(), 1e-4)
    assert 0 < made.kept_boxes.sum() < 280


def test_only_images_that_take_a_limit_lose_their_boxes():
    augment = gi.from_torchvision(v2.RandomApply([v2.SanitizeBoundingBoxes(9), v2.RandomInvert()]))
    made = augment(PHOTOS, boxes=np.tile([1, 1, 5, 5], (len(PHOTOS), 1, 1)), seed=0)
    assert_same(made.kept_boxes[:, 0], made.draws[0]["choice"] == 0)
    assert 0 < made.kept_boxes.sum() < len(PHOTOS)


@pytest.mark.parametrize(
    "pad", [v2.Pad((1, 2, 3, 4), {tv_tensors.Image: 9, tv_tensors.Mask: 255}), v2.Pad((4, 2), padding_mode="edge")]
)
def test_a_segmentation_recipe_pads_and_gives_masks_their_dtype(place, pad):
    dtypes = {tv_tensors.Image: torch.float32, tv_tensors.Mask: torch.int64, "others": None}
    transform = v2.Compose([v2.ToImage(), pad, v2.RandomCrop((50, 60)), v2.ToDtype(dtypes, scale=True)])
    masks = [one[..., 0] // 20 for one in PHOTOS]
    made = gi.from_torchvision(transform)(list(map(place, PHOTOS)), masks=list(map(place, masks)), seed=4)
    for index, (one, mask) in enumerate(zip(PHOTOS, masks, strict=True)):
        expected = replayed(transform, made.draws, index, Image.fromarray(one))
        assert_same(place.back(made.images[index]), expected.permute(1, 2, 0).numpy())
        assert_same(
            place.back(made.masks[index]), replayed(transform, made.draws, index, tv_tensors.Mask(mask)).numpy()
        )


@pytest.mark.parametrize("side", [10, 11, 12, 13])
def test_boxes_keep_to_their_pixels_where_a_centre_crop_pads(side):
    image, crop = np.zeros((side, side, 3), np.uint8), v2.CenterCrop(15)
    image[2:5, 3:7] = 255
    made = gi.from_torchvision(crop)(image, boxes=[(3, 2, 7, 5)])
    assert tuple(made.boxes[0]) == crop(Image.fromarray(image)).getbbox()


@pytest.mark.parametrize(
    "moves", [MOVES, [v2.RandomPerspective(p=1), v2.RandAugment(3), v2.RandomVerticalFlip()]], ids=["crops", "warps"]
)
def test_points_and_masks_land_where_their_pixels_do(place, moves):
    places = [np.mgrid[: one.shape[0], : one.shape[1]][::-1].astype(np.int16) + 1 for one in PHOTOS]
    points = np.random.default_rng(0).uniform(4, 45, (len(PHOTOS), 30, 2))
    augment = gi.from_torchvision(v2.Compose(moves))
    made = augment([place(one) for one in PHOTOS], points=points, masks=[place(own) for own in places], seed=3)
    errors = []
    for before, after, kept, mask in zip(points, made.points, made.kept_points, made.masks, strict=True):
        x, y = np.abs(after[kept]).round().astype(int).T
        found = place.back(mask)[:, y, x].T - 1
        errors += list((found - before[kept])[(found >= 0).all(1)])
    assert len(errors) > 100 and np.abs(np.mean(errors, 0)).max() < 0.15 and np.abs(errors).max() < 3.5


def test_masks_keep_their_form(place):
    augment = gi.from_torchvision(v2.Compose([v2.RandomCrop(20), v2.RandomInvert()]))
    masks = [one[..., 0] > 90 for one in PHOTOS[:2]]
    draws = [{"left": np.array([1, 2]), "top": np.array([3, 4])}, {"applies": np.zeros(2, bool)}]
    photos = [place(one) for one in PHOTOS[:2]]
    made = augment(photos, masks=[place(own) for own in masks], draws=draws)
    assert_same(place.back(made.masks), [masks[0][3:23, 1:21], masks[1][4:24, 2:22]])
    made = augment(photos, masks=[place(masks[0][None][:0]), place([masks[1], ~masks[1]])], draws=draws)
    assert tuple(made.masks[0].shape) == (0, 20, 20)
    assert_same(place.back(made.masks[1][1]), ~masks[1][4:24, 2:22])
    alone = augment(photos[0], masks=place(masks[0]), boxes=[(0, 0, 5, 5)], draws=augment.draw(photos[0], 1))
    assert (
        tuple(alone.images.shape) == (20, 20, 3)
        and tuple(alone.masks.shape) == (20, 20)
        and alone.boxes.shape == (1, 4)
    )


def test_a_clips_frames_share_their_draws(place):
    clips = np.stack([[photo(seed=4 * clip + frame) for frame in range(4)] for clip in range(3)])
    augment = gi.from_torchvision(
        v2.Compose([v2.RandomResizedCrop(16), *TO_FLOATS, v2.RandomErasing(1, value="random")])
    )
    got = place.back(augment(place(clips), seed=5, out_layout="chw"))
    for frame in range(4):
        assert_same(got[:, frame], place.back(augment(place(clips[:, frame]), seed=5, out_layout="chw")))
    assert got.min() < -2
    assert_same(place.back(augment([place(clip) for clip in clips], seed=5, out_layout="chw")), got)


def test_torchvisions_video_is_one_clip():
    frames = torch.from_numpy(np.stack([photo(seed=frame) for frame in range(8)])).permute(0, 3, 1, 2).contiguous()
    video, flipped = tv_tensors.Video(frames), []
    for seed in range(4):
        (flips,) = FLIPS.draw(video, seed, layout="chw")[0]["applies"]
        expected, out = frames.flip(-1) if flips else frames, torch.empty_like(frames)
        assert_same(FLIPS(video, seed=seed, layout="chw").numpy(), expected)
        assert_same(FLIPS(video, seed=seed, layout="chw", out=out).numpy(), expected)
        flipped.append(flips)
    assert set(flipped) == {False, True}


@pytest.mark.parametrize(
    ("call", "wanted"),
    [
        (lambda boxes: FLIPS(PHOTOS[:1], boxes=[boxes]), "XYXY"),
        (lambda boxes: gi.crop_resize((4, 4), boxes)(PHOTOS[0]), "XYXY"),
        (lambda boxes: gi.draw_boxes(photo(), boxes), "XYXY"),
        (lambda boxes: gi.redact(photo(), boxes), "XYXY"),
        (lambda boxes: gi.nms(boxes, torch.ones(1)), "XYXY"),
        (lambda boxes: gi.letterbox_placement((4, 2), (4, 4)).to_source(boxes), "XYXY"),
        (lambda boxes: gi.erase(boxes)(photo()[None]), "XYWH"),
    ],
)
def test_torchvisions_boxes_are_taken_only_in_the_format_that_is_read(call, wanted):
    for format in ("XYXY", "XYWH", "CXCYWH"):
        boxes = tv_tensors.BoundingBoxes([[5, 6, 9, 12]], format=format, canvas_size=(50, 90))
        if format == wanted:
            call(boxes)
        else:
            with pytest.raises(ValueError, match=f"has the format {format}, but gpuimg reads it as {wanted}"):
                call(boxes)


def test_mixing_equals_torchvisions(place):
    mixes = {"MixUp": v2.MixUp(num_classes=5), "CutMix": v2.CutMix(num_classes=5)}
    batch, labels = (
        np.stack([photo(seed=index).transpose(2, 0, 1) for index in range(4)]) / np.float32(255),
        np.array([0, 3, 3, 4]),
    )
    augment, ways = gi.from_torchvision(v2.RandomChoice(list(mixes.values()))), set()
    for seed in range(6):
        made = augment(place(batch), labels=place(labels), seed=seed, layout="chw")
        (draws,), classes = made.draws, torch.from_numpy(labels)
        params = draws | {"lam_adjusted": draws["lam"], "labels": classes, "batch_size": 4}
        assert_same(place.back(made.images), mixes[draws["way"]].transform(torch.from_numpy(batch), params), 1e-6)
        assert_same(place.back(made.labels), mixes[draws["way"]].transform(classes, params), 1e-6)
        ways.add(draws["way"])
    assert ways == set(mixes)


def test_a_mixing_within_a_recipe_has_torchvisions_distribution():
    torch.manual_seed(0)
    cut = v2.CutMix(alpha=0.7, num_classes=16)
    augment = gi.from_torchvision(v2.Compose([v2.Resize((20, 30)), cut, v2.RandomHorizontalFlip(1)]))
    theirs = [cut.make_params([torch.empty(3, 20, 30)]) for _ in range(2000)]
    ours = [augment.draw(PHOTOS[:1], seed)[0] for seed in range(2000)]
    assert_alike([(own["lam"], *own["box"]) for own in ours], [(own["lam_adjusted"], *own["box"]) for own in theirs])
    made = augment(PHOTOS, labels=np.arange(16), seed=1)
    (left, top, right, bottom), expected = made.draws[0]["box"], gi.resize((30, 20), "pillow_bilinear")(PHOTOS)
    expected[:, top:bottom, left:right] = np.roll(expected, 1, 0)[:, top:bottom, left:right]
    assert_same(made.images, expected[:, :, ::-1])


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: FLIPS(PHOTOS, boxes=[[]]), "boxes has 1 arrays, but there are 16"),
        (lambda: FLIPS(PHOTOS[:1], boxes=[[(5, 5, 2, 2)]]), "reversed"),
        (lambda: FLIPS(PHOTOS[:2], masks=[PHOTOS[0][..., 0]] * 2), r"masks\[1\] has the shape"),
        (lambda: FLIPS(PHOTOS, draws=FLIPS.draw(PHOTOS[:3])), "draws is for 3 images"),
        (lambda: (FLIPS | gi.transpose())(PHOTOS[:1], boxes=[[]]), "cannot follow"),
        (lambda: gi.from_torchvision(v2.RandomCrop(55))(PHOTOS), "image 0 is 90x50"),
        (lambda: gi.from_torchvision(v2.MixUp(num_classes=2))(PHOTOS[:1], labels=np.array([2])), "from 0 to 1"),
        (lambda: gi.from_torchvision(v2.MixUp())(PHOTOS), "need labels"),
        (lambda: FLIPS((torch.from_numpy(PHOTOS[0]), tv_tensors.Mask(PHOTOS[0][..., 0]))), "holds torchvision's Mask"),
        (lambda: gi.from_torchvision(v2.Resize(9))([PHOTOS[0], tv_tensors.Mask(PHOTOS[0][..., 0])]), "or masks="),
        (lambda: FLIPS(PHOTOS, seed=torch.Generator()), "seed is <torch"),
        (lambda: FLIPS(PHOTOS, seed=-1), "seed is -1"),
        (lambda: gi.one_of([0], FLIPS)(PHOTOS[:1]), "must be called itself"),
    ],
)
def test_mistakes_are_named(call, words):
    with pytest.raises((TypeError, ValueError), match=words):
        call()
