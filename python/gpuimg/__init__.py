"""Chains of image operations that run as one kernel, on arrays of NumPy, PyTorch, CuPy and JAX.

    import gpuimg as gi

    prepare = gi.resize((224, 224), "pillow_bicubic") | gi.convert("float32") | gi.normalize(0.5, 0.5)
    tensor = prepare(images, out_layout="chw")

A chain is compiled when it is first used, and kept on disk. Sizes are (width, height). In the examples, `np` is
NumPy and `photo` is an RGB image of 64×48.
"""

from ._adjustments import (
    adjust_brightness,
    adjust_contrast,
    adjust_hue,
    adjust_saturation,
    adjust_sharpness,
    autocontrast,
    clahe,
    colour_jitter,
    equalize,
    erase,
    gaussian_noise,
    greyscale,
    invert,
    pillow_equalize,
    posterize,
    solarize,
    stretch,
)
from ._augment.augmentation import Augmentation, Augmented
from ._augment.transform import _transform  # noqa: F401
from ._chain import Chain
from ._choosing import one_of
from ._colour import (
    brightness_contrast,
    cast,
    colour_matrix,
    convert,
    gamma,
    grey,
    hsv_to_rgb,
    in_range,
    linear_to_srgb,
    lookup,
    merge,
    normalize,
    pick_channels,
    quantize,
    rgb_to_hsv,
    rgb_to_ycbcr,
    srgb_to_linear,
    threshold,
    ycbcr_to_rgb,
)
from ._compositing import blend, over, premultiply, unpremultiply
from ._contours import (
    ContourMeasures,
    Contours,
    contours,
    convex_hulls,
    measure_contours,
    min_area_boxes,
    rectifying_homographies,
    simplify,
)
from ._detections import Detections, detections, nms
from ._drawing import Figure, Pen, draw_boxes, draw_classes, draw_figures, draw_masks, redact
from ._files import DecodeError, decode, encode_jpeg
from ._filters import (
    adaptive_threshold,
    bilateral_blur,
    black_hat,
    boundary,
    box_blur,
    closing,
    dilate,
    erode,
    filter_2d,
    gaussian_blur,
    gradient_angle,
    gradient_magnitude,
    gradients,
    laplacian,
    median_blur,
    morphological_gradient,
    opening,
    scharr,
    separable_filter,
    sobel,
    top_hat,
    unsharp_mask,
)
from ._fitting import (
    Placement,
    best_class,
    centre_crop,
    centre_crop_placement,
    letterbox,
    letterbox_placement,
    resize_centre_crop,
    unletterbox,
)
from ._formula import transform
from ._frames import bayer_view, yuv_view
from ._geometry import (
    crop,
    crop_resize,
    flip,
    orient,
    pad,
    pyramid_down,
    pyramid_up,
    remap,
    resize,
    rotate,
    transpose,
    undistort,
    warp,
)
from ._grading import (
    change_primaries,
    colour_map,
    from_linear,
    hdr_to_sdr,
    lab_to_rgb,
    lookup_3d,
    rgb_to_lab,
    to_linear,
)
from ._huggingface import from_huggingface
from ._images import Frame
from ._lenses import Lens
from ._measures import (
    Extremes,
    Moments,
    Regions,
    canny,
    copy_planes,
    count_nonzero,
    distance_transform,
    histogram,
    integral,
    label,
    match_template,
    mean_deviation,
    min_max,
    otsu_level,
    sum,
)
from ._points import distorted, homography_from_points, undistorted
from ._recipe import Recipe
from ._recipe_steps import _centre_crop, _pad_at_ends, _photo, _resize_by, _resize_short_side  # noqa: F401
from ._regions import RegionShapes, RegionValues, fill_holes, largest_region, region_shapes, region_values
from ._torchvision import from_torchvision

__version__ = "0.1.0"

# fmt: off
__all__ = [
    "Augmentation", "Augmented", "Chain", "ContourMeasures", "Contours", "DecodeError", "Detections", "Extremes",
    "Figure", "Frame", "Lens", "Moments", "Pen", "Placement", "Recipe", "RegionShapes", "RegionValues", "Regions",
    "adaptive_threshold", "adjust_brightness", "adjust_contrast", "adjust_hue", "adjust_saturation", "adjust_sharpness",
    "autocontrast", "bayer_view", "best_class", "bilateral_blur", "black_hat", "blend", "boundary", "box_blur",
    "brightness_contrast", "canny", "cast", "centre_crop", "centre_crop_placement", "change_primaries", "clahe",
    "closing", "colour_jitter", "colour_map", "colour_matrix", "contours", "convert", "convex_hulls", "copy_planes",
    "count_nonzero", "crop", "crop_resize", "decode", "detections", "dilate", "distance_transform", "distorted",
    "draw_boxes", "draw_classes", "draw_figures", "draw_masks", "encode_jpeg", "equalize", "erase", "erode",
    "fill_holes", "filter_2d", "flip", "from_huggingface", "from_linear", "from_torchvision", "gamma", "gaussian_blur",
    "gaussian_noise", "gradient_angle", "gradient_magnitude", "gradients", "grey", "greyscale", "hdr_to_sdr",
    "histogram", "homography_from_points", "hsv_to_rgb", "in_range", "integral", "invert", "lab_to_rgb", "label",
    "laplacian", "largest_region", "letterbox", "letterbox_placement", "linear_to_srgb", "lookup", "lookup_3d",
    "match_template", "mean_deviation", "measure_contours", "median_blur", "merge", "min_area_boxes", "min_max",
    "morphological_gradient", "nms", "normalize", "one_of", "opening", "orient", "otsu_level", "over", "pad",
    "pick_channels", "pillow_equalize", "posterize", "premultiply", "pyramid_down", "pyramid_up", "quantize",
    "rectifying_homographies", "redact", "region_shapes", "region_values", "remap", "resize", "resize_centre_crop",
    "rgb_to_hsv", "rgb_to_lab", "rgb_to_ycbcr", "rotate", "scharr", "separable_filter", "simplify", "sobel", "solarize",
    "srgb_to_linear", "stretch", "sum", "threshold", "to_linear", "top_hat", "transform", "transpose", "undistort",
    "undistorted", "unletterbox", "unpremultiply", "unsharp_mask", "warp", "ycbcr_to_rgb", "yuv_view",
]
# fmt: on
