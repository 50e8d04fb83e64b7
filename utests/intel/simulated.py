"""Whole programs under `chronocl sim`: the tool's own subcommands, and Intel's driver beside ours."""
import difflib
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PIGLIT = str(HERE.parent / "piglit/run")
CHRONOCL = os.environ["CHRONOCL"]
MODELS = {"skl": "Skylake", "apl": "Apollo Lake", "glk": "Gemini Lake", "icl": "Ice Lake",
          "jsl": "Jasper Lake",
          "tgl": "Tiger Lake", "adln": "Alder Lake-N"}
DRIVERS = {"intel": os.environ["INTEL_ICD"], "ours": os.environ["OCL_ICD_VENDORS"]}

# Between them: barriers and local memory, atomics, calls, divergent loops, 64-bit integers and images.
PIGLIT_SAMPLE = {
    "skl": ["local-memory", "calls", "atomic_int64_add-local", "scalar-arithmetic-long", "sampler"],
    "apl": ["image-read-2d"],
    "glk": ["local-memory", "image-write-2d"],
    "icl": ["local-memory", "for-loop", "atomic_cmpxchg-global-return", "image-attributes"],
    "jsl": ["sampler"],
    "tgl": ["local-memory", "calls", "switch-case", "atomic_add-local", "image-write-2d"],
    "adln": ["image-read-2d"],
}

# The dwords that hold addresses or offsets, and the bits of each that do not.
ADDRESSES = {
    "PIPE_CONTROL": {2: 0, 3: 0},
    "MI_BATCH_BUFFER_START": {1: 0, 2: 0},
    "MI_STORE_REGISTER_MEM": {2: 0, 3: 0},
    "STATE_BASE_ADDRESS": {low + i: (0xfff, 0)[i] for low in (1, 4, 6, 8, 10, 16) for i in (0, 1)},
    "GPGPU_CSR_BASE_ADDRESS": {1: 0, 2: 0},
    "STATE_SIP": {1: 0, 2: 0},
    "MI_STORE_DATA_IMM": {1: 0, 2: 0},
    "MEDIA_INTERFACE_DESCRIPTOR_LOAD": {3: 0},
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


def installed(library: str) -> Path:
    return next(Path("/usr/lib").glob(f"*/{library}"))


class Case(unittest.TestCase):
    def succeeded(self, done: Done) -> str:
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertNotIn("software i915:", done.stderr)
        return done.stdout


class Tool(Case):
    def test_clinfo_lists_the_gpu(self) -> None:
        for device, name in MODELS.items():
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
        self.assertTrue(gpu["images"] and gpu["svm"])

    def test_info_says_why_the_gpu_is_missing(self) -> None:
        self.assertIn("No intel device: not enabled", self.succeeded(run(CHRONOCL, "info")))
        for options, reason in ((["--deny-node"], "no permission"),
                                (["--pci-id", "0x1616"], "unsupported generation"),
                                (["--fail-ioctl", "VERSION"], "no i915 render node"),
                                (["--kernel-driver", "xe"], "the xe kernel driver"),
                                (["--fail-ioctl", "QUERY"], "no topology"),
                                (["--fail-allocation", "1"], "no userptr"),
                                (["--fail-ioctl", "GEM_CONTEXT_CREATE_EXT"], "no context")):
            done = simulate(options, CHRONOCL, "info")
            self.assertEqual(done.returncode, 1)
            self.assertRegex(done.stdout, f"No intel device: .*{reason}")

    def test_the_compiler_is_found_under_either_name(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "libocloc.so").touch()
            done = simulate([], CHRONOCL, "info", LD_LIBRARY_PATH=folder)
            self.assertEqual(done.returncode, 1)
            self.assertRegex(done.stdout, "No intel device: no ocloc, .*intel-opencl-icd")
            Path(folder, "libocloc_legacy1.so").symlink_to(installed("libocloc.so"))
            self.succeeded(simulate([], os.environ["VECTOR_ADD"], LD_LIBRARY_PATH=folder,
                                    CHRONOCL_CACHE_DIR=folder))

    def test_cached_code_does_not_outlive_a_library_behind_ocloc(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            back_end = Path(folder, "libigc.so.1")
            back_end.symlink_to(installed(back_end.name))
            settings = {"LD_LIBRARY_PATH": folder, "CHRONOCL_CACHE_DIR": folder}
            self.succeeded(simulate([], os.environ["VECTOR_ADD"], **settings))
            back_end.unlink()
            back_end.touch()
            self.assertEqual(simulate([], os.environ["VECTOR_ADD"], **settings).returncode, 1)


class Selftest(Case):
    def checks(self, options: list[str], *arguments: str, **environment: str) -> list[dict[str, Any]]:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "report.json")
            done = simulate(options, CHRONOCL, "selftest", "--json", "-o", str(path), *arguments,
                            **environment)
            report = json.loads(done.stdout)
            self.assertEqual(report, json.loads(path.read_text()))
        self.assertEqual(done.returncode, report["failed"] > 0)
        return [check for device in report["devices"] for check in device["checks"]]

    def test_results_are_right_on_both_devices(self) -> None:
        checks = self.checks(["--device", "icl", "--wrap-in", "1500"], CHRONOCL_DEVICES="cpu,intel")
        # This one compares with the wall clock, which a loaded machine spoils.
        failures = [check for check in checks if not check["passed"] and check["name"] != "duration"]
        self.assertEqual(failures, [])
        on_gpu = checks[len(checks) // 2:]
        self.assertEqual({check["name"] for check in on_gpu if check["skipped"]} - {"far_memory"},
                         {"doubles", "reset"})

    def test_a_reset_and_a_wrong_frequency_are_found(self) -> None:
        checks = self.checks(["--hang", "1", "--skew", "40000"], "transfers", "atomics", "clock_rate")
        self.assertEqual([check["passed"] for check in checks], [False, True, False])
        self.assertIn("i915 reset the GPU", checks[0]["detail"])

    def test_the_device_works_after_a_provoked_reset(self) -> None:
        check, = self.checks(["--hangcheck", "1000"], "reset")
        self.assertEqual((check["passed"], check["skipped"]), (True, False))

    def test_a_check_that_never_ends_is_given_up(self) -> None:
        self.checks([], "reset", "stamp_order", CHRONOCL_SIM_HANGCHECK_MS="500")  # Fills the kernel cache.
        stuck, after = self.checks(["--hangcheck", "900000"], "--timeout", "4", "reset", "stamp_order")
        self.assertEqual((stuck["passed"], stuck["detail"], after["passed"]),
                         (False, "no answer in 4 s", True))

    def test_a_report_that_cannot_be_written_is_a_failure(self) -> None:
        done = simulate([], CHRONOCL, "selftest", "-o", "/dev/null/report", "constants")
        self.assertEqual(done.returncode, 1)
        self.assertIn("cannot write", done.stderr)

    def test_an_unknown_check_is_refused(self) -> None:
        done = simulate([], CHRONOCL, "selftest", "atomic")
        self.assertEqual(done.returncode, 2)
        self.assertIn("did you mean 'atomics'", done.stderr)


def without_addresses(line: str) -> str:
    name, *dwords = line.split()
    kept = ADDRESSES.get(name, {})
    values = [f"{int(dword, 16) & kept.get(i, 0xffffffff):x}" for i, dword in enumerate(dwords)]
    while values[-1] == "0" and len(values) > 1:
        values.pop()
    return " ".join([name, *values])


def with_last_level_cache(line: str) -> str:
    """Intel's driver asks the host's processor for the GPU's last-level cache. Where that has no answer, as
    AMD's has none, it takes MOCS 3 on Skylake. A real Skylake gets MOCS 2."""
    return line.replace("STATE_BASE_ADDRESS 61010011 1 0 60000 1 0 1 0 1 0 61 ",
                        "STATE_BASE_ADDRESS 61010011 1 0 40000 1 0 1 0 1 0 41 ")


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
        for device in ("skl", "icl", "tgl"):
            intel, ours = (self.first_batch(device, driver) for driver in ("intel", "ours"))
            intel = [with_last_level_cache(line) for line in intel]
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
