"""A process that runs launches, so that one that crashes or hangs ends only that process."""
import os
import pickle
import resource
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress

from launches import Launch
from opencl import Device, Failure

# Processor time, so that a busy machine is not taken for a hang. The clock catches a deadlock.
CPU_SECONDS = 20
CLOCK_SECONDS = 300

# What went wrong or else "", the build log, and the buffers that changed.
Outcome = tuple[str, str, dict[str, bytes]]


class Worker:
    """Starts the process on demand, and again after it has died."""

    def __init__(self, environment: dict[str, str]) -> None:
        self.environment = os.environ | environment
        self.process: subprocess.Popen[bytes] | None = None
        self.errors = tempfile.TemporaryFile(buffering=0)

    def printed(self, most: int = 4000) -> str:
        """What the latest launch wrote to standard error."""
        self.errors.seek(0)
        return self.errors.read(most).decode(errors="replace")

    def run(self, launch: Launch, settings: dict[str, str]) -> Outcome:
        self.errors.seek(0)
        self.errors.truncate()
        if not self.process:
            self.process = subprocess.Popen([sys.executable, __file__], stdin=subprocess.PIPE,
                                            stdout=subprocess.PIPE, stderr=self.errors, env=self.environment)
        assert self.process.stdin and self.process.stdout
        try:
            pickle.dump((launch, settings), self.process.stdin)
            self.process.stdin.flush()
            outcome: Outcome = pickle.load(self.process.stdout)
            return outcome
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            status = self.stop()
        if -status in (signal.SIGPROF, signal.SIGALRM):
            return "hang", self.printed(), {}
        cause = signal.Signals(-status).name if status < 0 else f"exit status {status}"
        return f"crash: {cause}", self.printed(), {}

    def stop(self) -> int:
        process, self.process = self.process, None
        if not process:
            return 0
        with suppress(BrokenPipeError):
            process.communicate()
        return process.wait()


def serve() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    device = Device()
    while sys.stdin.buffer.peek(1):  # type: ignore[attr-defined]
        launch, settings = pickle.load(sys.stdin.buffer)
        os.environ.update(settings)
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        signal.alarm(CLOCK_SECONDS)
        logs: list[str] = []
        try:
            problem, buffers = "", device.run(launch, logs.append)
        except Failure as failure:
            problem, buffers = f"error: {failure}", {}
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.alarm(0)
        for name in settings:
            del os.environ[name]
        pickle.dump((problem, "".join(logs), buffers), answers)
        answers.flush()


if __name__ == "__main__":
    serve()
