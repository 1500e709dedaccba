"""Run a call in Python or in R, and time it by the same rule in both."""

import io
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

import purereg as pr

pr.lm  # noqa: B018  (the names load on first use, which is no part of any job)

SERVER = Path(__file__).resolve().with_suffix(".R")


@dataclass(frozen=True)
class Call:
    """Code in which `d` is the data, and `f` the formula of y on x1, x2, ..."""

    code: str
    answer: str = "0"  # an expression in `result`, to check that both sides did the same
    setup: str = "0"  # not timed
    peer: str = "R"  # a name that starts with R means that the code is R


@dataclass(frozen=True)
class Timing:
    seconds: float
    answer: np.ndarray


@dataclass(frozen=True)
class Stopwatch:
    budget: float  # seconds to spend on repeating a call
    once: float  # a call that takes longer than this is not repeated
    cpu: bool = False  # count processor time, for a busy machine

    def now(self) -> float:
        return time.process_time() + sum(os.times()[2:4]) if self.cpu else time.perf_counter()

    def is_enough(self, times: list[float], elapsed: float) -> bool:
        """The budget is counted in the least time, so that a slow first call does not use it up."""
        if len(times) == 1:
            return times[0] > self.once
        slow_setup = len(times) >= 5 and elapsed > 3 * self.budget
        return len(times) * min(times) > self.budget or slow_setup

    def least(self, call: Call, **names: Any) -> Timing:
        """The least time of a Python call. The setup is repeated too, so that no fit is reused."""
        scope = python_scope(**names)
        setup, code = compile(call.setup, "<setup>", "exec"), compile(call.code, "<job>", "eval")
        exec(setup, scope)  # its imports are no part of the budget
        times, began = [], time.perf_counter()
        while True:
            start = self.now()
            scope["result"] = eval(code, scope)
            times.append(self.now() - start)
            if self.is_enough(times, time.perf_counter() - began):
                return Timing(min(times), np.ravel(eval(call.answer, scope)).astype(float))
            exec(setup, scope)


def python_scope(**names: Any) -> dict[str, Any]:
    return {"pr": pr, "np": np, "io": io, "sys": sys, "subprocess": subprocess, **names}


@contextmanager
def time_limit(seconds: int) -> Iterator[None]:
    """Raise TimeoutError in a job that hangs, so that the others still run."""

    def give_up(*_: object) -> NoReturn:
        raise TimeoutError(f"over {seconds} s")

    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(seconds)
    try:
        yield
    finally:
        signal.alarm(0)


def reason(error: Exception) -> str:
    """Why a call failed, short enough for a table's cell."""
    return " ".join(f"{type(error).__name__}: {error}".replace("|", "/").split())[:90]


class Skipped(Exception):
    """R is not installed, or cannot do the job."""


class R:
    """One R process, started when first needed and again after it has died or hung."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[str] | None = None

    def ask(self, **request: Any) -> Any:
        if not shutil.which("Rscript"):
            raise Skipped("R is not installed")
        if self.process is None:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            self.process = subprocess.Popen(["Rscript", SERVER], **pipes)
        try:
            print(json.dumps(request), file=self.process.stdin, flush=True)
            reply = json.loads(self.process.stdout.readline())
        except BaseException:
            self.process.kill()
            self.close()
            raise
        if "error" in reply:
            raise Skipped(reply["error"][0])
        return reply["value"]

    def run(self, code: str) -> Any:
        return self.ask(run=code)

    def close(self) -> None:
        if self.process is not None:
            self.process.communicate()
            self.process = None

    def send(self, columns: Mapping[str, np.ndarray]) -> None:
        """Make the data frame `d`: numbers bit for bit, and anything else as text."""
        levels, rows = {}, len(next(iter(columns.values())))
        with tempfile.NamedTemporaryFile() as file:
            for name, column in columns.items():
                if column.dtype.kind not in "if":
                    labels, column = np.unique(column.astype(str), return_inverse=True)
                    levels[name] = labels.tolist()
                column.astype(float).tofile(file)
            file.flush()
            self.ask(
                data={"path": file.name, "rows": rows, "names": list(columns), "levels": levels}
            )

    def least(self, call: Call, stopwatch: Stopwatch, d: Mapping[str, Any], f: str) -> Timing:
        self.send(d)
        for package in set(re.findall(r"(\w+)::", call.code)):  # loading it is no part of the job
            self.run(f"loadNamespace('{package}'); 0")
        self.run(f"f <- {f}; {call.setup}; 0")
        seconds = self.ask(time={"code": call.code, **asdict(stopwatch)})[0]
        answer = self.run(f"as.numeric(unlist({call.answer}))")
        return Timing(seconds, np.array(answer, dtype=float))
