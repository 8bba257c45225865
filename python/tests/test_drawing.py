import tracemalloc

import cv2
import gpuimg as gi
import numpy as np
import pytest
from pictures import assert_same, noise, photo
from PIL import Image, ImageDraw, ImageFont, features

BOXES = np.float32([[4, 30, 30, 50], [20, 35, 70, 55], [0, 0, 9, 9]])
PALETTE = [(255, 0, 0), (0, 0, 255)]


def test_boxes_equal_pillows(place):
    canvas = place(photo())
    gi.draw_boxes(canvas, place(BOXES), classes=place([1, 0, 0]), palette=PALETTE, thickness=3, count=place(2))
    expected = Image.fromarray(photo())
    for box, colour in zip(BOXES[:2], PALETTE[::-1], strict=True):
        ImageDraw.Draw(expected).rectangle([*box[:2], *box[2:] - 1], outline=colour, width=3)
    assert_same(place.back(canvas), expected)


def test_labels_and_scores_stand_on_their_boxes(place):
    def width_of_plate(**text):
        canvas = place(np.zeros((60, 200, 3), np.uint8))
        gi.draw_boxes(canvas, place(BOXES[:1]), **text)
        return place.back(canvas)[:30].any((0, 2)).sum()

    length = ImageFont.load_default(16).getlength
    assert width_of_plate() == 0
    short = width_of_plate(labels=["cat"])
    assert width_of_plate(labels=["catalogue"]) - short == pytest.approx(length("alogue"), abs=2)
    assert width_of_plate(labels=["cat"], scores=place([0.25])) - short == pytest.approx(length(" 0.25"), abs=2)


@pytest.mark.quick
def test_figures(place):
    white = gi.Pen((255, 255, 255), filled=True)

    def drawn(*figures):
        canvas = place(np.zeros((60, 120), np.uint8))
        gi.draw_figures(canvas, figures, font_size=20)
        return place.back(canvas) / 255

    assert drawn(gi.Figure.circle((40, 30), 20, white)).sum() == pytest.approx(np.pi * 400, rel=0.01)
    assert drawn(gi.Figure.rectangle((30, 20, 70, 40), white, 90))[10:50, 40:60].all()
    assert drawn(gi.Figure.line((10, 5), (50, 5), gi.Pen(white.colour, 3)))[4:7, 10:51].all()
    triangles = [gi.Figure.polygon([(x, 5), (x + 40, 5), (x, 45)], white) for x in (5, 60)]
    assert drawn(*triangles).sum() == pytest.approx(1600, rel=0.02)
    assert drawn(gi.Figure.polyline([(5, 5), (45, 5), (45, 45)], white)).sum() == pytest.approx(81, abs=2)
    assert drawn().sum() == 0

    expected = Image.new("L", (120, 60))
    ImageDraw.Draw(expected).text((5, 5), "Hg±", 255, ImageFont.load_default(20))
    text = drawn(gi.Figure.text((5, 5), "Hg±", gi.Pen(white.colour)))
    assert text.sum() == pytest.approx(np.sum(expected) / 255, rel=0.02)
    assert cv2.matchTemplate(np.float32(text), np.float32(expected)[5:35, 3:60], cv2.TM_CCOEFF_NORMED).max() > 0.9


@pytest.mark.parametrize("text", ["שלום עולם", "سلام", "Bär", "e\u0301te\u0301", "10\u00a0km"])
def test_a_label_is_pillows_whole_line(place, text):
    try:
        face = ImageFont.truetype("DejaVuSans.ttf", 20)
    except OSError:
        pytest.skip("the font DejaVu Sans is not installed")
    if not features.check("raqm"):
        pytest.skip("Pillow cannot shape text here")
    expected = Image.new("L", (160, 60))
    ImageDraw.Draw(expected).text((5, 5), text, 255, face)
    canvas = place(np.zeros((60, 160), np.uint8))
    font = None if "ä" in text else "DejaVuSans.ttf"
    gi.draw_figures(canvas, [gi.Figure.text((5, 5), text, gi.Pen((255, 255, 255)))], font=font, font_size=20)
    got = Image.fromarray(place.back(canvas))
    assert_same(np.asarray(got.crop(got.getbbox())), expected.crop(expected.getbbox()))


def test_new_captions_take_bounded_memory():
    def draw(numbers):
        for number in numbers:
            gi.draw_boxes(canvas, BOXES[:1], labels=[f"caption {number}"])
        return tracemalloc.get_traced_memory()[0]

    canvas = photo()
    tracemalloc.start()
    try:
        before = draw(range(10000, 12500))
        assert draw(range(12500, 15000)) < before + 300_000
    finally:
        tracemalloc.stop()


def test_masks_and_classes(place):
    canvas = place(photo())
    gi.draw_masks(canvas, place(BOXES[:2]), place(np.float32([np.ones((4, 4)), -np.ones((4, 4))])), 0, opacity=1)
    expected = photo()
    expected[30:50, 4:30] = (0, 255, 0)
    assert_same(place.back(canvas), expected)

    classes = noise(61, 83) % 2
    gi.draw_classes(canvas, place(classes), [(0, 0, 0, 0), (9, 8, 7, 255)])
    expected[classes == 1] = (9, 8, 7)
    assert_same(place.back(canvas), expected)


def test_redaction_on_a_video_frame(place):
    frame = noise(90, 80)
    canvas = place(frame)
    gi.redact(gi.yuv_view(canvas, "nv12", "bt709_full"), [(10, 20, 50, 40)], "pixelate", 1)
    luma = place.back(canvas)[:60]
    assert len(np.unique(luma[20:40, 10:50])) == 1
    assert luma[20, 10] == pytest.approx(frame[20:40, 10:50].mean(), abs=3)
    assert_same(luma[:20], frame[:20])


def test_no_detections_draw_nothing(place):
    canvas, none = place(photo()), place(np.zeros(0, np.float32))
    gi.draw_boxes(canvas, none.reshape(0, 4), classes=none, scores=none, labels=["cat"])
    gi.draw_boxes(canvas, [])
    gi.draw_masks(canvas, none.reshape(0, 4), place(np.ones((3, 4, 4), np.float32))[:0], 0)
    assert_same(place.back(canvas), photo())
