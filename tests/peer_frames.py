"""Prints tests/support/peer_frames.inc: what FFmpeg, Pillow and OpenCV give for video frames and lenses."""

import io
import subprocess

import cv2
import numpy as np
import PIL
from PIL import Image

COLOURS = np.array([[[90, 100, 171], [120, 150, 90]], [[170, 111, 140], [80, 161, 121]]], np.uint8)


def show(name, values):
    print(f'{{"{name}", {{{", ".join(str(value) for value in np.ravel(values))}}}}},')


def layouts():
    """Each colour has 2×2 pixels, and the left ones come again. Where a layout allows it, the sides are odd."""
    names = {"nv12": "nv12", "nv21": "nv21", "nv16": "nv16", "p010": "p010le", "i420": "yuv420p", "i422": "yuv422p"}
    names |= {"i444": "yuv444p", "i010": "yuv420p10le", "yuyv": "yuyv422", "uyvy": "uyvy422"}
    for ours, theirs in names.items():
        width = 6 if ours in ("yuyv", "uyvy") else 5
        planes = COLOURS[:, [0, 1, 0]].repeat(2, 0).repeat(2, 1)[:3, :width].transpose(2, 0, 1)
        deep = ours.endswith("010")
        given = ["-pix_fmt", "yuv444p10le" if deep else "yuv444p", "-s", f"{width}x3", "-i", "-"]
        wanted = ["-sws_flags", "neighbor+accurate_rnd", "-pix_fmt", theirs, "-f", "rawvideo", "-"]
        command = ["ffmpeg", "-v", "error", "-f", "rawvideo", *given, *wanted]
        data = (planes.astype("<u2") * 4 if deep else planes).tobytes()
        show(ours, list(subprocess.run(command, input=data, stdout=subprocess.PIPE, check=True).stdout))


def jpeg():
    """The best quality keeps flat blocks of 16×16 as they are. These are the pixels round where four meet."""
    picture = Image.frombytes("YCbCr", (32, 32), COLOURS.repeat(16, 0).repeat(16, 1).tobytes())
    for name, subsampling in (("jpeg i420", "4:2:0"), ("jpeg i422", "4:2:2")):
        file = io.BytesIO()
        picture.save(file, "JPEG", quality=100, subsampling=subsampling)
        show(name, np.asarray(Image.open(file))[14:18, 14:18])


def lenses():
    """Those of tests/support/lenses.cuh, at the corners of the image."""
    camera = np.array([[150, 0, 98.5], [0, 155, 52.25], [0, 0, 1]])
    turned = np.array([[0.96, 0, 0.28], [0, 1, 0], [-0.28, 0, 0.96]]), np.diag([120.0, 120, 1])
    turned[1][:2, 2] = 60, 50
    pinhole = [-0.3, 0.1, 0.004, -0.007, 0.02, 0.1, -0.03, 0.01, 0.005, -0.004, 0.003, 0.006, 0.03, -0.05]
    fisheye = [0.05, -0.02, 0.01, -0.003]
    straight = np.eye(3), camera
    cases = [(cv2, pinhole[:5], straight), (cv2, [0.3, 0.1, 0, 0], straight), (cv2, pinhole, turned)]
    cases += [(cv2.fisheye, fisheye, straight), (cv2.fisheye, fisheye, turned)]
    for index, (model, coefficients, view) in enumerate(cases):
        maps = model.initUndistortRectifyMap(camera, np.array(coefficients), *view, (201, 101), cv2.CV_32FC1)
        show(f"lens {index}", np.dstack(maps)[::100, ::200])


ffmpeg = subprocess.run(["ffmpeg", "-version"], stdout=subprocess.PIPE, text=True, check=True).stdout.split()[2]
peers = f"FFmpeg {ffmpeg}, Pillow {PIL.__version__} and OpenCV {cv2.__version__}"
print(f"// Printed by tests/peer_frames.py, with {peers}.")
layouts()
jpeg()
lenses()
