"""CLBlast with its default parameters. The native code is OpenBLAS, through NumPy."""
from ctypes import CDLL, byref, c_double, c_float, c_size_t

import numpy

from harness import RANDOM, Array, Times, require, require_close, shortest

ROW_MAJOR, AS_IT_IS = 101, 111
# The routine, and the matrix's side.
WORKLOADS = [("Sgemm", 1280), ("Sgemm", 256), ("Dgemm", 640), ("Sgemv", 3072)]


def time_routine(routine: str, matrix: Array, operand: Array) -> float:
    from device import Device
    device, library, side = Device(), CDLL("libclblast.so.1"), c_size_t(len(matrix))
    real = c_float if matrix.dtype == numpy.float32 else c_double
    is_square = operand.ndim == 2
    pitch, start = side if is_square else c_size_t(1), c_size_t(0)
    product = device.put(numpy.zeros_like(operand))
    arguments = [ROW_MAJOR, *[AS_IT_IS] * (1 + is_square), *[side] * (2 + is_square), real(1),
                 device.put(matrix), start, side, device.put(operand), start, pitch, real(0),
                 product, start, pitch, byref(device.queue_handle), None]

    def multiply() -> None:
        require(getattr(library, f"CLBlast{routine}")(*arguments) == 0, f"{routine} failed")
        device.queue.finish()

    seconds = shortest(multiply)
    require_close(routine, device.get(product, operand), matrix @ operand, 1e-5)
    library.CLBlastClearCache()
    return seconds


def measure(native: bool) -> Times:
    for routine, side in WORKLOADS:
        real = numpy.float32 if routine.startswith("S") else numpy.float64
        matrix = RANDOM.standard_normal((side, side)).astype(real)
        operand = RANDOM.standard_normal((side, side) if routine.endswith("mm") else side).astype(real)
        seconds = shortest(lambda: matrix @ operand) if native else time_routine(routine, matrix, operand)
        yield f"{routine.lower()}-{side}", seconds
