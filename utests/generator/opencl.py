"""Runs a launch through the ICD loader, with each buffer beside pages that may not be touched."""
import ctypes
import mmap
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p

from launches import KERNEL_NAME, Buffer, Launch, LocalSpace, Number, pack

CL_DEVICE_TYPE_CPU = 1 << 1
CL_DEVICE_GLOBAL_MEM_CACHE_SIZE = 0x101E
CL_MEM_USE_HOST_PTR = 1 << 3
CL_PROGRAM_BUILD_LOG = 0x1183

GUARD_BYTES = 1 << 33  # further than a 32-bit offset reaches
PROT_NONE = 0
CANARY = b"\xa5"

# A buffer's handle, its address and its first contents.
Memory = tuple[c_void_p, int, bytes]

libc = ctypes.CDLL(None, use_errno=True)
libc.mmap.restype = c_void_p


class Failure(Exception):
    pass


@contextmanager
def guarded(size: int, at_end: bool) -> Iterator[int]:
    """The address of memory that touches a guard at one end. The rest of the page at the other is checked."""
    slack = -size % mmap.PAGESIZE
    usable = c_size_t(size + slack)
    whole = c_size_t(usable.value + 2 * GUARD_BYTES)
    base = libc.mmap(None, whole, PROT_NONE, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS, -1, c_size_t(0))
    if base == c_void_p(-1).value:
        raise OSError(ctypes.get_errno(), "cannot reserve a buffer's guard pages")
    try:
        first = base + GUARD_BYTES
        if libc.mprotect(c_void_p(first), usable, mmap.PROT_READ | mmap.PROT_WRITE):
            raise OSError(ctypes.get_errno(), "cannot map a buffer")
        start, spare = (first + slack, first) if at_end else (first, first + size)
        ctypes.memmove(spare, CANARY * slack, slack)
        yield start
        if ctypes.string_at(spare, slack) != CANARY * slack:
            raise Failure("memory beside a buffer was written")
    finally:
        libc.munmap(c_void_p(base), whole)


def sizes(numbers: tuple[int, ...] | None) -> object:
    return (c_size_t * len(numbers))(*numbers) if numbers else None


class Device:
    """The first CPU device of the first platform."""

    def __init__(self) -> None:
        self.library = ctypes.CDLL("libOpenCL.so.1")
        platform, self.device = c_void_p(), c_void_p()
        self.call("clGetPlatformIDs", 1, byref(platform), None)
        self.call("clGetDeviceIDs", platform, c_uint64(CL_DEVICE_TYPE_CPU), 1, byref(self.device), None)
        self.context = self.create("clCreateContext", None, 1, byref(self.device), None, None)
        self.queue = self.create("clCreateCommandQueue", self.context, self.device, c_uint64(0))

    def call(self, name: str, *arguments: object) -> None:
        status = getattr(self.library, name)(*arguments)
        if status:
            raise Failure(f"{name} returned {status}")

    def create(self, name: str, *arguments: object) -> c_void_p:
        function, status = getattr(self.library, name), c_int()
        function.restype = c_void_p
        handle = function(*arguments, byref(status))
        if status.value:
            raise Failure(f"{name} returned {status.value}")
        return c_void_p(handle)

    def cache_bytes(self) -> int:
        size = c_uint64()
        self.call("clGetDeviceInfo", self.device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, c_size_t(8), byref(size),
                  None)
        return size.value

    def build_log(self, program: c_void_p) -> str:
        size = c_size_t()
        query = ("clGetProgramBuildInfo", program, self.device, CL_PROGRAM_BUILD_LOG)
        self.call(*query, c_size_t(0), None, byref(size))
        text = ctypes.create_string_buffer(size.value + 1)
        self.call(*query, size, text, None)
        return text.value.decode(errors="replace")

    def run(self, launch: Launch, keep_log: Callable[[str], None]) -> dict[str, bytes]:
        """Returns the contents of the buffers that the kernel changed."""
        with ExitStack() as stack:
            program = self.create("clCreateProgramWithSource", self.context, 1,
                                  byref(c_char_p(launch.source.encode())), None)
            stack.callback(self.call, "clReleaseProgram", program)
            stack.callback(lambda: keep_log(self.build_log(program)))
            self.call("clBuildProgram", program, 0, None, f"-w {launch.options}".encode(), None, None)
            kernel = self.create("clCreateKernel", program, KERNEL_NAME.encode())
            stack.callback(self.call, "clReleaseKernel", kernel)
            buffers = self.set_arguments(stack, kernel, launch)
            range_ = launch.range
            self.call("clEnqueueNDRangeKernel", self.queue, kernel, len(range_.size), sizes(range_.offset),
                      sizes(range_.size), sizes(range_.group), 0, None, None)
            self.call("clFinish", self.queue)
            changed = {}
            for name, (handle, address, before) in buffers.items():
                self.call("clEnqueueReadBuffer", self.queue, handle, 1, c_size_t(0), c_size_t(len(before)),
                          c_void_p(address), 0, None, None)
                if libc.memcmp(c_void_p(address), before, c_size_t(len(before))):
                    changed[name] = ctypes.string_at(address, len(before))
        return changed

    def new_buffer(self, stack: ExitStack, buffer: Buffer) -> Memory:
        address = stack.enter_context(guarded(buffer.size, at_end=buffer.seed % 3 > 0))
        size, contents = c_size_t(buffer.size), buffer.contents()
        is_written = buffer.filling != "none"
        flags = buffer.flags | CL_MEM_USE_HOST_PTR * is_written
        handle = self.create("clCreateBuffer", self.context, c_uint64(flags), size,
                             c_void_p(address * is_written))
        stack.callback(self.call, "clReleaseMemObject", handle)
        if is_written:
            self.call("clEnqueueWriteBuffer", self.queue, handle, 1, c_size_t(0), size, contents, 0, None,
                      None)
        return handle, address, contents

    def set_arguments(self, stack: ExitStack, kernel: c_void_p, launch: Launch) -> dict[str, Memory]:
        buffers: dict[str, Memory] = {}
        for index, argument in enumerate(launch.arguments):
            data: object
            match argument:
                case Number():
                    size, data = argument.type.size, pack(argument.type, [argument.value])
                case LocalSpace():
                    size, data = argument.size, None
                case Buffer():
                    if argument.memory not in buffers:
                        buffers[argument.memory] = self.new_buffer(stack, argument)
                    size, data = ctypes.sizeof(c_void_p), byref(buffers[argument.memory][0])
            self.call("clSetKernelArg", kernel, index, c_size_t(size), data)
        return buffers
