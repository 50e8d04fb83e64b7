"""OpenCV's transparent API on a full-HD picture, checked against its native code."""
import os
from collections.abc import Callable
from typing import Any

import cv2
import numpy

from harness import Array, Times, require, require_close, shortest, draw_card

COLOUR = (255 * draw_card(1920, 1080)).astype(numpy.uint8)
GREY = numpy.ascontiguousarray(COLOUR[..., 0])
REAL = GREY.astype(numpy.float32)
TILT = numpy.array([[1.05, 0.1, -40], [-0.04, 0.98, 25], [2e-5, 4e-5, 1]])
SHARPEN = numpy.array([[0, -1, 0], [-1, 5, -1], [0, -1, 0]], numpy.float32)

WORKLOADS: dict[str, tuple[Array, Callable[[Any], Any]]] = {
    "to-hsv": (COLOUR, lambda picture: cv2.cvtColor(picture, cv2.COLOR_RGB2HSV)),
    "box-blur": (GREY, lambda picture: cv2.blur(picture, (9, 9))),
    "sharpen": (REAL, lambda picture: cv2.filter2D(picture, -1, SHARPEN)),
    "scharr": (REAL, lambda picture: cv2.Scharr(picture, -1, 1, 0)),
    "pyramid": (COLOUR, cv2.pyrDown),
    "equalise": (GREY, cv2.equalizeHist),
    "perspective": (REAL, lambda picture: cv2.warpPerspective(picture, TILT, (1920, 1080))),
    "eigenvalues": (GREY, lambda picture: cv2.cornerMinEigenVal(picture, 5)),
    "denoise": (COLOUR[:240, :320].copy(), lambda picture: cv2.fastNlMeansDenoising(picture, None, 8, 5, 9)),
}


def measure(native: bool) -> Times:
    os.environ.update(OPENCV_OPENCL_DEVICE="disabled" if native else ":CPU:0", OPENCV_OPENCL_RAISE_ERROR="1")
    require(native or cv2.ocl.useOpenCL(), "OpenCV has no OpenCL device")
    for name, (picture, operation) in WORKLOADS.items():
        if native:
            yield name, shortest(lambda: operation(picture))
            continue
        on_device = cv2.UMat(picture)
        seconds = shortest(lambda: (operation(on_device), cv2.ocl.finish()))
        require_close(name, operation(on_device).get(), operation(picture), 0.01)
        yield name, seconds
