"""Whole programs under `chronocl sim`: the tool's own subcommands, and Intel's driver beside ours."""
import difflib
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
PIGLIT = str(HERE.parent / "piglit/run")
CHRONOCL = os.environ["CHRONOCL"]
DEVICES = ("skl", "icl", "tgl")
DRIVERS = {"intel": os.environ["INTEL_ICD"], "ours": os.environ["OCL_ICD_VENDORS"]}

# Between them: barriers and local memory, atomics, calls, divergent loops and 64-bit integers.
PIGLIT_SAMPLE = {
    "skl": ["local-memory", "calls", "atomic_int64_add-local", "scalar-arithmetic-long", "sha256-ch"],
    "icl": ["local-memory", "for-loop", "atomic_cmpxchg-global-return", "scalar-comparison-float"],
    "tgl": ["local-memory", "calls", "switch-case", "atomic_add-local", "scalar-arithmetic-long"],
}

# The dwords that hold addresses or offsets, and the bits of each that do not.
ADDRESSES = {
    "PIPE_CONTROL": {2: 0, 3: 0},
    "MI_BATCH_BUFFER_START": {1: 0, 2: 0},
    "MI_STORE_REGISTER_MEM": {2: 0, 3: 0},
    "STATE_BASE_ADDRESS": {low + i: (0xfff, 0)[i] for low in (1, 4, 6, 8, 10, 16) for i in (0, 1)},
    "GPGPU_CSR_BASE_ADDRESS": {1: 0, 2: 0},
    "STATE_SIP": {1: 0, 2: 0},
    "GPGPU_WALKER": {3: 0},
    "INTERFACE_DESCRIPTOR_DATA": {0: 0},
}

Done = subprocess.CompletedProcess[str]


def run(*command: str, **environment: str) -> Done:
    """An empty value unsets its variable."""
    kept = {name: value for name, value in {**os.environ, **environment}.items() if value}
    return subprocess.run(command, env=kept, capture_output=True, text=True, timeout=240)


def simulate(options: list[str], *command: str, **environment: str) -> Done:
    return run(CHRONOCL, "sim", *options, "--", *command, **environment)


class Case(unittest.TestCase):
    def succeeded(self, done: Done) -> str:
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertNotIn("software i915:", done.stderr)
        return done.stdout


class Tool(Case):
    def test_clinfo_lists_the_gpu(self) -> None:
        for device, name in zip(DEVICES, ("Skylake", "Ice Lake", "Tiger Lake")):
            report = self.succeeded(simulate(["--device", device], "clinfo", OCL_ICD_VENDORS=""))
            self.assertRegex(report, f"Device Name +Intel {name} GPU")
            self.assertNotRegex(report, r"<.*error")

    def test_the_example_runs(self) -> None:
        self.succeeded(simulate([], os.environ["EXAMPLE"]))

    def test_the_users_variables_and_exit_status_are_kept(self) -> None:
        done = simulate([], "sh", "-c", 'echo "$CHRONOCL_DEVICES $OCL_ICD_VENDORS"; exit 7',
                        CHRONOCL_DEVICES="cpu", OCL_ICD_VENDORS="mine")
        self.assertEqual((done.stdout, done.returncode), ("cpu mine\n", 7))

    def test_both_loaders_are_pointed_at_the_library(self) -> None:
        done = subprocess.run(["env", "-u", "OCL_ICD_VENDORS", CHRONOCL, "sim", "--", "printenv",
                               "OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"], capture_output=True, text=True)
        self.assertEqual([Path(line).name for line in done.stdout.splitlines()], ["libchronocl.so"] * 2)

    def test_a_log_that_cannot_be_opened_is_a_failure(self) -> None:
        done = simulate(["--log", "/dev/null/log"], "true")
        self.assertEqual(done.returncode, 1)
        self.assertIn("cannot write", done.stderr)

    def test_bad_usage_is_refused(self) -> None:
        for options in (["--device", "bdw"], ["--skew", "fast"], ["--hang", "0"], ["--fail-call", "2"]):
            done = simulate(options, "true")
            self.assertEqual(done.returncode, 2)
            self.assertIn(options[0], done.stderr)
        self.assertEqual(simulate([], "no-such-program").returncode, 127)
        self.assertIn("no ioctl called OOPS", simulate(["--fail-ioctl", "OOPS"], CHRONOCL, "info").stderr)

    def test_info_describes_both_devices(self) -> None:
        report = json.loads(self.succeeded(simulate(["--device", "tgl"], CHRONOCL, "info", "--json",
                                                    CHRONOCL_DEVICES="cpu,intel")))
        cpu, gpu = report["devices"]
        self.assertEqual((cpu["type"], cpu["simulated"], report["missing"]), ("cpu", False, []))
        self.assertEqual((gpu["simulated"], gpu["compute_units"], gpu["fp64"]), (True, 96, False))
        self.assertLess(gpu["global_memory_bytes"], 4 << 30)

    def test_info_says_why_the_gpu_is_missing(self) -> None:
        self.assertIn("No intel device: not enabled", self.succeeded(run(CHRONOCL, "info")))
        for options, reason in ((["--deny-node"], "no permission"),
                                (["--pci-id", "0x1616"], "unsupported generation"),
                                (["--fail-ioctl", "VERSION"], "no i915 render node"),
                                (["--fail-ioctl", "QUERY"], "no topology"),
                                (["--fail-allocation", "1"], "no userptr"),
                                (["--fail-ioctl", "GEM_CONTEXT_CREATE_EXT"], "no context")):
            done = simulate(options, CHRONOCL, "info")
            self.assertEqual(done.returncode, 1)
            self.assertRegex(done.stdout, f"No intel device: .*{reason}")

    def test_info_says_that_ocloc_is_missing(self) -> None:
        done = simulate([], CHRONOCL, "info", LD_PRELOAD=os.environ["HIDE_OCLOC"])
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stdout, "No intel device: no ocloc, .*intel-opencl-icd")

    def test_the_build_log_says_that_oclocs_library_does_not_load(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "libocloc.so").touch()
            done = simulate([], os.environ["VECTOR_ADD"], LD_LIBRARY_PATH=folder, CHRONOCL_CACHE_DIR=folder)
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stdout + done.stderr, "error: ocloc is missing .*intel-opencl-icd.*libocloc.so")

    def test_selftest_finds_right_results_on_both_devices(self) -> None:
        done = simulate(["--wrap-in", "1500"], CHRONOCL, "selftest", "--json", CHRONOCL_DEVICES="cpu,intel")
        devices = json.loads(done.stdout)["devices"]
        # This one compares with the wall clock, which a loaded machine spoils.
        failed = [check for device in devices for check in device["checks"]
                  if not check["passed"] and check["name"] != "duration"]
        self.assertEqual((len(devices), failed), (2, []))

    def test_selftest_finds_a_hang_and_a_wrong_frequency(self) -> None:
        done = simulate(["--hang", "1", "--skew", "40000"], CHRONOCL, "selftest")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stdout, r"transfers +FAILED")
        self.assertRegex(done.stdout, r"clock_rate +FAILED")
        self.assertRegex(done.stdout, r"atomics +ok")


def without_addresses(line: str) -> str:
    name, *dwords = line.split()
    kept = ADDRESSES.get(name, {})
    values = [f"{int(dword, 16) & kept.get(i, 0xffffffff):x}" for i, dword in enumerate(dwords)]
    while values[-1] == "0" and len(values) > 1:
        values.pop()
    return " ".join([name, *values])


@unittest.skipUnless(os.path.exists(DRIVERS["intel"]), "Intel's driver is not installed")
class Witness(Case):
    def first_batch(self, device: str, driver: str) -> list[str]:
        with tempfile.NamedTemporaryFile("r") as log:
            self.succeeded(simulate(["--device", device, "--log", log.name], os.environ["VECTOR_ADD"],
                                    OCL_ICD_VENDORS=DRIVERS[driver]))
            packets = [without_addresses(line) for line in log]
        return packets[:packets.index("MI_BATCH_BUFFER_END 5000000") + 1]

    def test_batches_differ_only_as_the_manual_explains(self) -> None:
        lines = []
        for device in DEVICES:
            intel, ours = (self.first_batch(device, driver) for driver in ("intel", "ours"))
            differences = difflib.unified_diff(intel, ours, n=1000, lineterm="")
            lines += [f"# {device}", *list(differences)[3:]]
        self.maxDiff = None
        self.assertEqual("\n".join(lines) + "\n", (HERE / "vector-add.diff").read_text())

    def test_both_drivers_pass_a_sample_of_piglit(self) -> None:
        for device, names in PIGLIT_SAMPLE.items():
            for driver, icd in DRIVERS.items():
                with self.subTest(device=device, driver=driver):
                    report = self.succeeded(run(sys.executable, PIGLIT, "--icd", icd, "--wrapper",
                                                f"'{CHRONOCL}' sim --device {device} --",
                                                *(f"program@execute@{name}" for name in names)))
                    self.assertRegex(report, f"piglit: {len(names)} tests; [0-9]+ pass; 0 unexpected")


if __name__ == "__main__":
    unittest.main()
