"""Run a peer, R or Python, and measure it in the same way as purereg."""

import json
import shutil
import subprocess
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

BUDGET = 0.6  # seconds of repeats for each measurement; the least time counts


class Skipped(Exception):
    """A peer is not installed, or cannot do the job."""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    megabytes: float  # the peak of what the call allocates; for R, uncollected garbage too
    answer: np.ndarray


def measure(call: Callable[[], Any], answer: Callable[[Any], Any]) -> Measurement:
    times: list[float] = []
    while sum(times) < BUDGET or len(times) < 3:  # a first call also pays for fresh memory
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    tracemalloc.start()
    result = call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return Measurement(min(times), peak / 2**20, np.ravel(answer(result)).astype(float))


class R:
    """One R process, in which the data frame is `d` and the last result `result`."""

    def __init__(self) -> None:
        command = ["Rscript", str(Path(__file__).with_suffix(".R"))]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen(command, **pipes) if shutil.which("Rscript") else None

    def ask(self, **request: Any) -> dict[str, Any]:
        if self.process is None:
            raise Skipped("R is not installed")
        print(json.dumps(request), file=self.process.stdin, flush=True)
        reply = json.loads(self.process.stdout.readline() or '{"error": ["R needs jsonlite"]}')
        if "error" in reply:
            raise Skipped(reply["error"][0])
        return reply

    def run(self, code: str) -> Any:
        return self.ask(run=code)["value"]

    def send(self, columns: Mapping[str, np.ndarray]) -> None:
        """Make `d` from numeric columns, bit for bit."""
        with tempfile.TemporaryDirectory() as folder:
            path, values = Path(folder, "columns"), np.array(list(columns.values()), dtype=float)
            values.tofile(path)
            self.ask(path=str(path), rows=values.shape[1], names=list(columns), run="0")

    def measure(self, code: str, answer: str) -> Measurement:
        reply = self.ask(time=code, budget=BUDGET)
        value = np.array(self.run(f"as.numeric(unlist({answer}))"), dtype=float)
        return Measurement(reply["seconds"][0], reply["megabytes"][0], value)
