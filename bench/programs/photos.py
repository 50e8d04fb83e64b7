"""darktable's modules, as timed by its own log, and checked against its native code."""
import os
import re
import struct
import subprocess
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, register_namespace, tostring

import numpy

from harness import Array, Times, require, require_close, draw_card

WIDTH, HEIGHT = 1200, 800
# By the name in the log: the operation, the version of its parameters, and those.
MODULES = {
    "astrophoto denoise": ("nlmeans", 2, struct.pack("4f", 1, 80, 0.4, 0.8)),
    "lowpass": ("lowpass", 4, struct.pack("i4f2i", 0, 2, 1, 0, 1, 0, 1)),
    "soften": ("soften", 1, struct.pack("4f", 30, 100, 0.2, 40)),
    "bloom": ("bloom", 1, struct.pack("3f", 15, 80, 20)),
    "vignetting": ("vignette", 4, struct.pack("6fi2f2i", 70, 50, -0.5, -0.5, 0, 0, 0, 1, 1, 0, 1)),
}
NAMESPACES = {"x": "adobe:ns:meta/", "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
              "darktable": "http://darktable.sf.net/"}


def write_inputs() -> None:
    def own(**values: object) -> dict[str, str]:
        return {f"{{{NAMESPACES['darktable']}}}{key}": str(value) for key, value in values.items()}

    for prefix, address in NAMESPACES.items():
        register_namespace(prefix, address)
    meta, rdf = Element(f"{{{NAMESPACES['x']}}}xmpmeta"), f"{{{NAMESPACES['rdf']}}}"
    description = SubElement(SubElement(meta, f"{rdf}RDF"), f"{rdf}Description", own(
        xmp_version=4, iop_order_version=2, auto_presets_applied=1, history_end=len(MODULES)))
    history = SubElement(SubElement(description, f"{{{NAMESPACES['darktable']}}}history"), f"{rdf}Seq")
    for number, (operation, version, parameters) in enumerate(MODULES.values()):
        SubElement(history, f"{rdf}li", own(num=number, operation=operation, enabled=1, modversion=version,
                                            params=parameters.hex(), multi_name="", multi_priority=0))
    Path("card.xmp").write_bytes(tostring(meta))
    heading = f"PF\n{WIDTH} {HEIGHT}\n-1.0\n"
    Path("card.pfm").write_bytes(heading.encode() + draw_card(WIDTH, HEIGHT).tobytes())


def develop(*settings: str) -> tuple[Array, str]:
    result = Path("developed.pfm")
    result.unlink(missing_ok=True)
    options = [word for setting in settings for word in ("--conf", setting)] or ["--disable-opencl"]
    done = subprocess.run(["darktable-cli", "card.pfm", "card.xmp", result, "--core", "--configdir", ".",
                           "-d", "perf", "-d", "opencl", *options], env=dict(os.environ, LC_ALL="C"),
                          text=True, errors="replace", stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    require(not done.returncode and result.exists(), done.stdout)
    return numpy.frombuffer(result.read_bytes()[-WIDTH * HEIGHT * 12:], numpy.float32), done.stdout


def settings_for_device() -> list[str]:
    """darktable switches a CPU device off. These switch it on, and make each module wait for its kernels."""
    log = develop("opencl=TRUE")[1]
    names = re.findall(r"CANONICAL NAME:\s*(\S+)", log)
    require(names, log)
    return ["opencl=TRUE", "opencl_device_priority=*/*/+*/*/*",
            f"cldevice_v4_{names[0]}=0 0 0 16 16 1024 0 0 0.01 0.0"]


def measure(native: bool) -> Times:
    write_inputs()
    settings = [] if native else settings_for_device()
    runs = [develop(*settings) for _ in range(3)]
    require_close("the picture", runs[-1][0], develop()[0], 0.02)
    for label, (operation, _, _) in MODULES.items():
        pattern = rf"took (\S+) secs .* processed `{label}' on {'CPU' if native else 'GPU'}"
        seconds = [float(text) for _, log in runs for text in re.findall(pattern, log)]
        require(len(seconds) == len(runs), f"{operation} ran elsewhere:\n{runs[-1][1]}")
        yield operation, min(seconds)
