"""A queue and buffers for C libraries that take OpenCL objects."""
from ctypes import c_void_p

import numpy
import pyopencl

from harness import Array


class Device:
    def __init__(self) -> None:
        self.context = pyopencl.Context(pyopencl.get_platforms()[0].get_devices()[:1])
        self.queue = pyopencl.CommandQueue(self.context)
        self.queue_handle = c_void_p(self.queue.int_ptr)
        self.buffers: dict[int | None, object] = {}

    def put(self, array: Array) -> c_void_p:
        buffer = pyopencl.Buffer(self.context, pyopencl.mem_flags.COPY_HOST_PTR, hostbuf=array)
        self.buffers[buffer.int_ptr] = buffer
        return c_void_p(buffer.int_ptr)

    def get(self, handle: c_void_p, like: Array) -> Array:
        array = numpy.empty_like(like)
        pyopencl.enqueue_copy(self.queue, array, self.buffers[handle.value])
        return array
