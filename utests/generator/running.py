"""Compares a launch in the reference mode with the same launch in other modes."""
import os
import re
from dataclasses import dataclass, field

from launches import KERNEL_NAME, Buffer, Launch
from planting import has_happened, planted_lines
from worker import Outcome, Worker

STEERING = ("CHRONOCL_CPU_REFERENCE", "CHRONOCL_CPU_TARGET", "CHRONOCL_CPU_WIDTH", "CHRONOCL_CPU_DISABLE",
            "CHRONOCL_CHECK")
# What the checker prints: a heading, and then lines of which some name a place.
CHECKERS_FINDING = re.compile(r"^chronocl: ([\w-]+) in kernel .*\n(?:  .*\n)*", re.MULTILINE)


@dataclass(frozen=True)
class Mode:
    target: str  # or native, reference or peer
    width: int = 0
    disabled: tuple[str, ...] = ()

    @property
    def settings(self) -> dict[str, str]:
        if self.target == "reference":
            return {"CHRONOCL_CPU_REFERENCE": "1"}
        settings = {"CHRONOCL_CPU_TARGET": "" if self.target in ("native", "peer") else self.target,
                    "CHRONOCL_CPU_WIDTH": str(self.width or ""),
                    "CHRONOCL_CPU_DISABLE": ",".join(self.disabled)}
        return {name: text for name, text in settings.items() if text}

    def __str__(self) -> str:
        return self.target + f", width {self.width}" * bool(self.width) + \
            f", without {' '.join(self.disabled)}" * bool(self.disabled)


REFERENCE = Mode("reference")
PEER = Mode("peer")


@dataclass(frozen=True)
class Finding:
    mode: Mode
    problem: str  # begins with its kind and, if there is more, a colon
    log: str

    @property
    def kind(self) -> str:
        return self.problem.partition(":")[0]


@dataclass
class Verdict:
    finding: Finding | None = None
    in_lanes: list[bool] = field(default_factory=list)  # for each mode that ran
    transforms: set[str] = field(default_factory=set)
    has_bug: bool = False  # one was planted, and happened


def difference(launch: Launch, expected: dict[str, bytes], found: dict[str, bytes]) -> str:
    for buffer in launch.arguments:
        if isinstance(buffer, Buffer) and expected.get(buffer.memory) != found.get(buffer.memory):
            right, wrong = (side.get(buffer.memory) or buffer.contents() for side in (expected, found))
            low, high = 0, len(right)
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (middle, high) if right[low:middle] == wrong[low:middle] else (low, middle)
            index, size = low // buffer.type.size, buffer.type.size
            shown = [side[index * size:(index + 1) * size][::-1].hex() for side in (wrong, right)]
            return f"wrong result: {buffer.name}[{index}] is 0x{shown[0]} and not 0x{shown[1]}"
    return ""


def ran_in_lanes(log: str) -> bool:
    return bool(re.search(rf"\b{KERNEL_NAME}: \d+ lanes", log))


class Runner:
    """Runs one launch at a time."""

    def __init__(self, cache: str, verify: bool, peer: str | None, checks: str | None) -> None:
        for name in STEERING:
            os.environ.pop(name, None)
        # Through the cache, all modes share one run of the front end.
        environment = {"CHRONOCL_CACHE_DIR": cache, "CHRONOCL_CACHE_MB": "64", "CHRONOCL_DEBUG": "build",
                       "CHRONOCL_COMPILER_SECONDS": "120"}
        environment |= {"CHRONOCL_CPU_VERIFY": "1"} if verify else {}
        self.worker = Worker(environment)
        self.checker = Worker(environment | {"CHRONOCL_CHECK": checks}) if checks else None
        self.peer = Worker({"OCL_ICD_VENDORS": peer}) if peer else None

    def stop(self) -> None:
        for worker in filter(None, (self.worker, self.peer, self.checker)):
            worker.stop()

    def findings(self) -> list[re.Match[str]]:
        """Of the latest launch under the checker."""
        return list(CHECKERS_FINDING.finditer(self.checker.printed(-1))) if self.checker else []

    def run(self, launch: Launch, mode: Mode) -> Outcome:
        if self.checker and mode not in (PEER, REFERENCE):
            problem, log, buffers = self.checker.run(launch, mode.settings)
            findings = "".join(match[0] for match in self.findings())
            return problem or "false finding" * bool(findings), log + findings, buffers
        if mode != PEER:
            return self.worker.run(launch, mode.settings)
        assert self.peer
        problem, log, buffers = self.peer.run(launch, {})
        # That is where a checker, such as Oclgrind, reports.
        printed = self.peer.printed()
        return problem or "complaint" * bool(printed), log + printed, buffers

    def judge(self, launch: Launch, modes: list[Mode]) -> Verdict:
        problem, log, expected = self.run(launch, REFERENCE)
        if problem:
            return Verdict(Finding(REFERENCE, problem, log))
        verdict = Verdict()
        for mode in modes:
            problem, log, found = self.run(launch, mode)
            verdict.in_lanes.append(ran_in_lanes(log))
            for names in re.findall(rf"\b{KERNEL_NAME}: applied:(.*)", log):
                verdict.transforms.update(names.split())
            problem = problem or difference(launch, expected, found)
            if problem:
                verdict.finding = Finding(mode, problem, log)
                break
        return verdict

    def judge_planted(self, launch: Launch, mode: Mode, bug: str) -> Verdict:
        problem, log, buffers = self.run(launch, mode)
        verdict = Verdict(in_lanes=[ran_in_lanes(log)], has_bug=has_happened(bug, buffers))
        if problem in ("", "false finding") and verdict.has_bug:
            lines = {int(line) for match in self.findings() if match[1] == bug
                     for line in re.findall(r"#0 .*:(\d+)", match[0])[:1]}
            problem = "" if lines & planted_lines(launch) else "the bug was not found at its line"
        elif problem == "false finding" and bug == "race":
            # An item alone may read what only its partner would have written.
            problem *= any(match[1] != "uninitialised" for match in self.findings())
        verdict.finding = Finding(mode, problem, log) if problem else None
        return verdict
