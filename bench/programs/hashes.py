"""hashcat's benchmark, which first checks each kernel on a known digest. It has no native code."""
import os
import subprocess

from harness import Times, require

# The mode, and how many hashes the time is for.
WORKLOADS = {"md5": (0, 1e7), "sha3-256": (17400, 1e6), "bcrypt": (3200, 100)}


def hashes_per_second(mode: int) -> float:
    done = subprocess.run(["hashcat", "--benchmark", f"--hash-type={mode}", "--opencl-device-types=1",
                           "--machine-readable", "--hwmon-disable"],
                          env=dict(os.environ, HOME=os.getcwd()), stdin=subprocess.DEVNULL, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    rates = [line.split(":")[-1] for line in done.stdout.splitlines() if line.startswith(f"1:{mode}:")]
    require(rates and not done.returncode and "self-test failed" not in done.stdout, done.stdout)
    return float(rates[0])


def measure(native: bool) -> Times:
    for name, (mode, count) in {} if native else WORKLOADS.items():
        hashes_per_second(mode)  # Its time would include that of compiling.
        yield name, count / hashes_per_second(mode)
