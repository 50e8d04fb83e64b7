"""clFFT's complex transforms in single precision, checked against NumPy's. It has no native code."""
from ctypes import CDLL, byref, c_size_t, c_uint, c_void_p
from math import prod

import numpy

from harness import RANDOM, Times, require, require_close, shortest

OUT_OF_PLACE, FORWARD = 2, -1
POINTS = 1 << 20
SHAPES = [(64,), (81,), (27, 27)]  # Intel's compiler rejects the kernels for many other lengths.


def measure(native: bool) -> Times:
    if native:
        return
    from device import Device
    device, library = Device(), CDLL("libclFFT.so.2")

    def call(name: str, *arguments: object) -> None:
        require(getattr(library, f"clfft{name}")(*arguments) == 0, f"clfft{name} failed")

    call("Setup", (c_uint * 8)())
    for shape in SHAPES:
        batch, plan, points = POINTS // prod(shape), c_size_t(), c_size_t(prod(shape))
        signal = RANDOM.standard_normal((batch, *shape, 2), numpy.float32).view(numpy.complex64)[..., 0]
        source, spectrum = device.put(signal), device.put(numpy.zeros_like(signal))
        call("CreateDefaultPlan", byref(plan), c_void_p(device.context.int_ptr), len(shape),
             (c_size_t * len(shape))(*shape))
        call("SetResultLocation", plan, OUT_OF_PLACE)
        call("SetPlanBatchSize", plan, c_size_t(batch))
        call("SetPlanDistance", plan, points, points)

        def transform() -> None:
            call("EnqueueTransform", plan, FORWARD, 1, byref(device.queue_handle), 0, None, None,
                 byref(source), byref(spectrum), None)
            device.queue.finish()

        name, seconds = "x".join(map(str, shape)), shortest(transform)
        expected = numpy.fft.fftn(signal, axes=range(1, signal.ndim))
        require_close(name, device.get(spectrum, signal), expected, 1e-5)
        yield name, seconds
    call("Teardown")
