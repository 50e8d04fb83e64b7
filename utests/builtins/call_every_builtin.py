"""Writes a kernel that calls every function in clang's opencl-c.h: call_every_builtin.py HEADER OUTPUT.

The header's conditions are kept, so the device's own feature macros choose the calls.
"""

import re
import sys
from pathlib import Path

ACCESSES = ("read_only", "write_only", "read_write")
IMAGES = ("image1d_t", "image1d_buffer_t", "image1d_array_t", "image2d_t", "image2d_array_t", "image3d_t")
CONDITION = re.compile(r"#\s*(if|el|endif)")
DECLARATION = re.compile(r"(\w+)\s*\(([^()]*)\)\s*;")


def argument(parameter: str) -> str:
    """Images and samplers can only be the kernel's own parameters."""
    words = parameter.replace("__", "").split()
    image = next((word for word in words if re.fullmatch(r"image\w+_t", word)), None)
    if image:
        return f"{words[0] if words[0] in ACCESSES else 'read_only'}_{image}"
    if "sampler_t" in words:
        return "sampler"
    if "*" in parameter:
        return f"({parameter[:parameter.rindex('*') + 1]})memory"
    name = next(word for word in words if word != "const").replace("unsigned", "uint")
    return "0" if name == "event_t" else f"*({name} *)memory"


def call(declaration: re.Match[str]) -> str:
    parameters = [text for text in declaration[2].split(",") if text.strip() not in ("", "void")]
    if "block_write" in declaration[1]:  # a few of these are declared with the wrong access
        parameters[0] = parameters[0].replace("read_only", "write_only")
    return f"{declaration[1]}({', '.join(map(argument, parameters))});"


def main(header: str, output: str) -> None:
    text = re.sub(r"/\*.*?\*/|//[^\n]*|\\\n", "", Path(header).read_text(), flags=re.S)
    images = [f"{access} {image} {access}_{image}" for access in ACCESSES for image in IMAGES]
    lines = [
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable",
        f"kernel void call_all(ulong memory, sampler_t sampler, {', '.join(images)})",
        "{",
    ]
    for piece in re.split(r"(^[ \t]*#.*$)", text, flags=re.M):
        if CONDITION.match(piece.strip()):
            lines.append(piece)
        elif not piece.lstrip().startswith("#"):
            lines.extend(map(call, DECLARATION.finditer(piece)))
    Path(output).write_text("\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
