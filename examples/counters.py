#!/usr/bin/env python3
"""Counts what one kernel does with cl_chronocl_counters: the counters named as arguments, or a few others.

PyOpenCL does not wrap the extension, so its functions are called through ctypes, on PyOpenCL's handles.
"""
import ctypes
import sys
from collections.abc import Sequence
from ctypes import POINTER, byref, c_char_p, c_int32, c_size_t, c_uint32, c_uint64, c_void_p
from typing import NamedTuple

import numpy as np
import pyopencl as cl

# From CL/cl.h and CL/cl_chronocl.h.
INVALID_VALUE = -30
COUNTER_NAME, COUNTER_UNIT, COUNTER_REASON = 0x11, 0x13, 0x16
NO_VALUE = 2**64 - 1


class CounterValue(ctypes.Structure):
    _fields_ = [("counter", c_uint32), ("value", c_uint64)]


PARAMETERS: dict[str, list[type]] = {
    "clFindCounterCHRONOCL": [c_void_p, c_char_p, POINTER(c_uint32)],
    "clGetCounterInfoCHRONOCL": [c_void_p, c_uint32, c_uint32, c_size_t, c_void_p, POINTER(c_size_t)],
    "clSetQueueCountersCHRONOCL": [c_void_p, c_uint32, POINTER(c_uint32), c_uint32],
    "clGetEventCountersCHRONOCL": [c_void_p, c_void_p, c_uint32, POINTER(CounterValue), POINTER(c_uint32)],
}


class CallError(Exception):
    def __init__(self, function: str, status: int) -> None:
        super().__init__(f"{function} failed with {status}; CHRONOCL_DEBUG=api says why")
        self.status = status


class Unavailable(Exception):
    """A counter cannot be measured. The text is the reason."""


class Reading(NamedTuple):
    name: str
    value: int | None  # None if it was not measured.
    unit: str


class Counters:
    """The extension, for one device."""

    def __init__(self, device: cl.Device) -> None:
        self._device = device
        # Through PyOpenCL's own module, so that the loader is the one that PyOpenCL uses.
        self._address_of = ctypes.CDLL(cl._cl.__file__).clGetExtensionFunctionAddressForPlatform
        self._address_of.argtypes = [c_void_p, c_char_p]
        self._address_of.restype = c_void_p

    def find(self, name: str) -> int:
        """Gives the id of a counter, or raises Unavailable."""
        counter = c_uint32()
        try:
            self._call("clFindCounterCHRONOCL", self._device.int_ptr, name.encode(), byref(counter))
        except CallError as error:
            if error.status != INVALID_VALUE:
                raise
            raise Unavailable("there is no such counter") from None
        if reason := self._text(counter.value, COUNTER_REASON):
            raise Unavailable(reason)
        return counter.value

    def choose(self, queue: cl.CommandQueue, counters: Sequence[int]) -> None:
        """Sets the counters of the commands that are enqueued from now on."""
        ids = (c_uint32 * len(counters))(*counters)
        self._call("clSetQueueCountersCHRONOCL", queue.int_ptr, len(ids), ids, False)

    def read(self, event: cl.Event) -> list[Reading]:
        """Waits for a command, and gives its totals in the order that they were chosen."""
        event.wait()
        count = c_uint32()
        self._call("clGetEventCountersCHRONOCL", event.int_ptr, None, 0, None, byref(count))
        values = (CounterValue * count.value)()
        self._call("clGetEventCountersCHRONOCL", event.int_ptr, None, count, values, None)
        return [Reading(self._text(one.counter, COUNTER_NAME), None if one.value == NO_VALUE else one.value,
                        self._text(one.counter, COUNTER_UNIT)) for one in values]

    def _text(self, counter: int, what: int) -> str:
        size = c_size_t()
        self._call("clGetCounterInfoCHRONOCL", self._device.int_ptr, counter, what, 0, None, byref(size))
        text = ctypes.create_string_buffer(size.value)
        self._call("clGetCounterInfoCHRONOCL", self._device.int_ptr, counter, what, size, text, None)
        return text.value.decode()

    def _call(self, name: str, *arguments: object) -> None:
        address = self._address_of(self._device.platform.int_ptr, name.encode())
        if status := ctypes.CFUNCTYPE(c_int32, *PARAMETERS[name])(address)(*arguments):
            raise CallError(name, status)


ITEMS = 1 << 20
SOURCE = """
kernel void triad(global float *out, global const float *a, global const float *b)
{
    size_t i = get_global_id(0);
    out[i] = a[i] + 3.0f * b[i];
}
"""
DEFAULT_NAMES = ["work-items", "global-load-bytes", "global-store-bytes", "flops", "task-clock",
                 "instructions"]


def find_device() -> cl.Device:
    for platform in cl.get_platforms():
        for device in platform.get_devices():
            if "cl_chronocl_counters" in device.extensions.split():
                return device
    sys.exit("no device has cl_chronocl_counters")


def main(names: Sequence[str]) -> int:
    device = find_device()
    counters = Counters(device)
    chosen = []
    for name in names:
        try:
            chosen.append(counters.find(name))
        except Unavailable as reason:
            print(f"{name:20} is not available: {reason}")
    if not chosen:
        return 1

    context = cl.Context([device])
    queue = cl.CommandQueue(context)
    ones = np.ones(ITEMS, np.float32)
    buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=ones) for _ in range(3)]
    triad = cl.Program(context, SOURCE).build().triad
    counters.choose(queue, chosen)
    for name, value, unit in counters.read(triad(queue, (ITEMS,), None, *buffers)):
        print(f"{name:20} was not measured" if value is None else f"{name:20} {value:12} {unit}")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or DEFAULT_NAMES))
