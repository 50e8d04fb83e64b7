"""Runs many seeds at once, and explains those that fail."""
import argparse
import os
import queue
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from random import Random

from grammar import features_of, generate
from launches import Launch
from opencl import Device
from planting import MARK
from printing import launch_of
from running import PEER, REFERENCE, Finding, Mode, Runner, Verdict
from shrinking import Shrinker

FORCED_SHARE = 0.7
DISABLING_SHARE = 0.1
MOST_CACHE_BYTES = 128 << 20  # launches that exceed a larger cache take too long


def list_transforms(compiler: Path) -> list[str]:
    steps = subprocess.run([compiler, "steps"], capture_output=True, text=True).stdout
    return [line.split("\t")[0] for line in steps.splitlines() if "\toptional\t" in line]


class Campaign:
    def __init__(self, arguments: argparse.Namespace, cache: str) -> None:
        self.arguments = arguments
        self.cache_bytes = min(Device().cache_bytes(), MOST_CACHE_BYTES)
        self.transforms = list_transforms(arguments.compiler)
        self.runners = [Runner(cache, arguments.verify, arguments.peer, arguments.check)
                        for _ in range(arguments.jobs)]
        self.idle: queue.SimpleQueue[Runner] = queue.SimpleQueue()
        for runner in self.runners:
            self.idle.put(runner)

    def modes(self, seed: int) -> list[Mode]:
        if self.arguments.peer:
            return [PEER]
        targets = self.arguments.targets
        if self.arguments.rotate:
            targets = [targets[seed % len(targets)]]
        rng = Random(f"modes {seed}")
        width = rng.choices([4, 8, 16, 32, 64], [5, 7, 5, 2, 1])[0] if rng.random() < FORCED_SHARE else 0
        features = features_of(seed)
        if "sub-groups" in features and rng.random() < 0.5:
            width = rng.choice([16, 32, 64])  # so that a chunk has several, also where that does not pay
        if "long chains" in features:
            width = rng.choice([4, 4, 8])  # wider ones take seconds to compile
        if features.isdisjoint(("loops", "sweeps", "branches", "groups", "calls")) and rng.random() < 0.3:
            width = 1  # short items that run alone are unrolled
        count = rng.randint(1, 4) if rng.random() < DISABLING_SHARE else 0
        disabled = tuple(rng.sample(self.transforms, min(count, len(self.transforms))))
        if "many groups" in features and rng.random() < 0.7:
            disabled += ("item-lanes",)  # so that the lanes are groups, also where that does not pay
        return [Mode(target, width, disabled) for target in targets]

    def command(self, seed: int, mode: Mode) -> str:
        words = [sys.argv[0], "--seed", str(seed)] + ["--verify"] * self.arguments.verify
        words += ["--check", self.arguments.check] if self.arguments.check else []
        if mode != REFERENCE:
            words += ["--peer", self.arguments.peer] if mode == PEER else ["--targets", mode.target]
        return f"OCL_ICD_VENDORS={shlex.quote(os.environ.get('OCL_ICD_VENDORS', ''))} {shlex.join(words)}"

    def explain(self, runner: Runner, seed: int, first: Finding) -> str:
        """Shrinks a failure, and looks for the transforms that it needs."""
        mode, latest = first.mode, first

        def fails(launch: Launch) -> bool:
            nonlocal latest
            finding = runner.judge(launch, [mode] * (mode != REFERENCE)).finding
            if finding and (finding.mode, finding.kind) == (mode, first.kind):
                latest = finding
            return finding is latest

        launch = launch_of(Shrinker(generate(seed, self.cache_bytes), fails, self.arguments.shrink).shrink())
        lines = [str(launch) + latest.problem, latest.log.strip()]
        if mode not in (REFERENCE, PEER):
            cures = [name for name in self.transforms if name not in mode.disabled
                     and not runner.judge(launch, [replace(mode, disabled=(*mode.disabled, name))]).finding]
            lines.append(f"Cured by switching off: {' or '.join(cures) or 'no single transform'}")
        lines.append(f"To repeat: {self.command(seed, mode)}")
        return "\n".join(filter(None, lines)) + "\n"

    def bug_for(self, seed: int) -> str:
        bugs: list[str] = self.arguments.plant
        return bugs[seed % len(bugs)] if bugs else ""

    def attempt_planted(self, runner: Runner, seed: int, bug: str) -> Verdict:
        launch = launch_of(generate(seed, self.cache_bytes, bug))
        # The checker would take the same lines for a repeat.
        launch = replace(launch, source=launch.source.replace(MARK, f"{MARK} in {seed}"))
        verdict = runner.judge_planted(launch, self.modes(seed)[0], bug)
        if finding := verdict.finding:
            details = f"{launch}{finding.log}\n" if self.arguments.shrink else ""
            heading = f"FAILED seed {seed} ({bug}, {finding.mode}): {finding.problem}\n"
            print(heading + details, end="", flush=True)
        return verdict

    def attempt(self, seed: int) -> Verdict:
        runner = self.idle.get()
        try:
            if bug := self.bug_for(seed):
                return self.attempt_planted(runner, seed, bug)
            verdict = runner.judge(launch_of(generate(seed, self.cache_bytes)), self.modes(seed))
            if finding := verdict.finding:
                details = self.explain(runner, seed, finding) + "\n" if self.arguments.shrink else ""
                heading = f"FAILED seed {seed} ({finding.mode}): {finding.problem}\n"
                print(heading + details, end="", flush=True)
            return verdict
        finally:
            self.idle.put(runner)

    def run(self, seeds: list[int]) -> list[Verdict]:
        try:
            with ThreadPoolExecutor(self.arguments.jobs) as pool:
                return list(pool.map(self.attempt, seeds))
        finally:
            for runner in self.runners:
                runner.stop()
