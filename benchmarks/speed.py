"""Time purereg beside its peers: the same data, the same work and the same run.

    python benchmarks/speed.py targets [NAME ...]    the jobs that have a target
    python benchmarks/speed.py survey [NAME ...]     every function, at three sizes

Each job's rows and columns are drawn from its ranges. A ratio is the fastest peer's time over ours
on one such shape, and the tables give the median and the worst. If a job fails, or its answers
disagree, its row says so, the others still run, and the exit status is 1.
"""

import argparse
import compileall
import cProfile
import csv
import importlib.metadata
import os
import platform
import pstats
import subprocess
import sys
import tempfile
import time
import warnings
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from statistics import median

import numpy as np
from jobs import Job, targets
from peers import R, Skipped, Stopwatch, Timing, python_scope, reason, time_limit
from samples import INTERFACES, Columns, formula
from survey import SIZES, survey

import purereg as pr

LIMIT = 60  # seconds for one call


@dataclass(frozen=True)
class Trial:
    """One shape through one interface."""

    shape: str
    interface: str
    seconds: float
    peer: str
    peer_seconds: float

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.seconds


@dataclass
class Runner:
    stopwatch: Stopwatch
    options: argparse.Namespace
    r: R = field(default_factory=R)
    faulty: bool = False

    def run(self, job: Job) -> tuple[list[Trial], list[str]]:
        """A job's trials, and remarks on whatever went wrong."""
        trials: list[Trial] = []
        remarks: list[str] = []
        try:
            for shape, d in draw(job, self.options.seed):
                if "data.csv" in job.ours.code:
                    write_csv(d, "data.csv")
                ours = {name: self.time_ours(job, name, d) for name in job.interfaces}
                peers = self.time_peers(job, d, remarks)
                if not peers:
                    continue
                for name, theirs in peers.items():
                    if not all(agrees(job, mine.answer, theirs.answer) for mine in ours.values()):
                        remarks.append(f"{name} DISAGREES at {shape}")
                        self.faulty = True
                peer = min(peers, key=lambda name: peers[name].seconds)
                least = peers[peer].seconds
                trials += [Trial(shape, name, ours[name].seconds, peer, least) for name in ours]
                # A peer that is this far behind will not lead on the next shape.
                behind = [name for name in peers if peers[name].seconds > 3 * least]
                job = replace(job, peers=[call for call in job.peers if call.peer not in behind])
        except Exception as error:
            remarks.append(f"FAILED: {reason(error)}")
            self.faulty = True
        if self.options.profile and trials:
            profile(job, trials, self.options.seed)
        return trials, list(dict.fromkeys(remarks))

    def time_ours(self, job: Job, interface: str, d: Columns) -> Timing:
        with time_limit(LIMIT):
            return self.stopwatch.least(job.ours, **INTERFACES[interface](d))

    def time_peers(self, job: Job, d: Columns, remarks: list[str]) -> dict[str, Timing]:
        timings = {}
        for call in job.peers:
            try:
                with time_limit(LIMIT):
                    if call.peer.startswith("R"):
                        timings[call.peer] = self.r.least(call, self.stopwatch, d, formula(d))
                    else:
                        timings[call.peer] = self.stopwatch.least(call, d=d, f=formula(d))
            except Exception as error:
                remarks.append(f"{call.peer} skipped: {reason(error)}")
        return timings


def draw(job: Job, seed: int) -> Iterator[tuple[str, Columns]]:
    """The job's data sets, which depend on nothing but the seed and the job's own name.

    Each range is cut into as many parts as there are shapes, on a log scale, and every part is
    drawn from once (a Latin hypercube). So even a few shapes span the ranges.
    """
    rng = np.random.default_rng([seed, zlib.crc32(job.name.encode()), job.rows[0]])
    sizes = []
    for low, high in (job.rows, job.columns):
        share = (rng.permutation(job.shapes) + rng.random(job.shapes)) / job.shapes
        sizes.append((low * ((high + 1) / low) ** share).astype(int).tolist())
    for n, p in zip(*sizes, strict=True):
        yield f"{n:,} × {p:,}", job.sample(rng, n, p)


def write_csv(d: Columns, path: str) -> None:
    with open(path, "w", newline="") as file:
        rows = zip(*(column.tolist() for column in d.values()), strict=True)
        csv.writer(file, lineterminator="\n").writerows([d, *rows])


def agrees(job: Job, ours: np.ndarray, theirs: np.ndarray) -> bool:
    if job.lower_wins:
        return bool((ours <= theirs + job.rtol * abs(theirs)).all())
    return ours.shape == theirs.shape and np.allclose(ours, theirs, rtol=job.rtol, atol=1e-300)


def profile(job: Job, trials: list[Trial], seed: int) -> None:
    """List the trials on standard error, and show where the worst one's time goes."""
    for t in trials:
        times = f"{figure(1000 * t.seconds)} ms, {t.peer} {figure(1000 * t.peer_seconds)} ms"
        print(f"{t.shape}, {t.interface}: {times}, {figure(t.ratio)}×", file=sys.stderr)
    worst = min(trials, key=lambda trial: trial.ratio)
    d = next(d for shape, d in draw(job, seed) if shape == worst.shape)
    if "data.csv" in job.ours.code:
        write_csv(d, "data.csv")
    scope, profiler = python_scope(**INTERFACES[worst.interface](d)), cProfile.Profile()
    code, calls = compile(job.ours.code, "<job>", "exec"), 1 + min(int(0.1 / worst.seconds), 199)
    for _ in range(calls):
        exec(job.ours.setup, scope)
        profiler.runctx(code, scope, scope)
    print(f"\n{calls} calls at {worst.shape}, {worst.interface}:", file=sys.stderr)
    pstats.Stats(profiler, stream=sys.stderr).strip_dirs().sort_stats("cumtime").print_stats(35)


def targets_table(jobs: list[Job], runner: Runner) -> Iterator[list[str]]:
    ways = [name for name in INTERFACES if any(name in job.interfaces for job in jobs)]
    yield [
        "Job",
        "Rows × predictors",
        "Fastest peer",
        "Its ms",
        "Our ms",
        *ways,
        "Target",
        "Remarks",
    ]
    yield ["---"] * 3 + ["--:"] * (len(ways) + 3) + ["---"]
    for job in jobs:
        trials, remarks = runner.run(job)
        cells = [""] * (3 + len(ways))
        if trials:
            peers = ", ".join(dict.fromkeys(trial.peer for trial in trials))
            theirs = figure(1000 * median(trial.peer_seconds for trial in trials))
            by_way = [ratios([t for t in trials if t.interface == name]) for name in ways]
            cells = [peers, theirs, milliseconds(trials), *by_way]
            worst = min(trials, key=lambda trial: trial.ratio)
            if worst.ratio < job.target:
                remarks.append(f"**missed** at {worst.shape}")
        shapes = f"{span(*job.rows)} × {span(*job.columns)}"
        yield [job.name, shapes, *cells, f"{job.target:g}×", "; ".join(remarks)]


def survey_table(jobs: list[Job], runner: Runner) -> Iterator[list[str]]:
    sizes = [rows for rows in SIZES.values() if any(job.rows == rows for job in jobs)]
    yield ["Job", *(f"{span(*rows)} rows" for rows in sizes), "Remarks"]
    yield ["---", *["--:"] * len(sizes), "---"]
    for name, same_name in groupby(jobs, lambda job: job.name):
        cells, all_remarks = dict.fromkeys(sizes, ""), []
        for job in same_name:
            trials, remarks = runner.run(job)
            all_remarks += remarks
            if trials:
                slow = any(trial.ratio < 1 and trial.seconds > 1e-3 for trial in trials)
                cell = f"{milliseconds(trials)} ms, {ratios(trials)}"
                cells[job.rows] = f"**{cell}**" if slow else cell
        yield [name, *cells.values(), "; ".join(dict.fromkeys(all_remarks))]


def ratios(trials: list[Trial]) -> str:
    """The median, and in brackets the worst."""
    values = [trial.ratio for trial in trials]
    worst = f" ({figure(min(values))})" if len(values) > 1 else ""
    return f"{figure(median(values))}×{worst}" if values else ""


def milliseconds(trials: list[Trial]) -> str:
    return figure(1000 * median(trial.seconds for trial in trials))


def span(low: int, high: int) -> str:
    return f"{low:,}" if low == high else f"{low:,}–{high:,}"


def figure(x: float) -> str:
    return f"{x:,.0f}" if x >= 9.95 else f"{x:#.2g}"


def setting(r: R) -> str:
    """The machine, the versions, and what an import costs once its bytecode is compiled."""
    threads = [f"{key}={value}" for key, value in os.environ.items() if key.endswith("_THREADS")]
    found = [f"{os.cpu_count()} cores", platform.machine(), *(threads or ["default threads"])]
    found += [f"purereg {pr.__version__}", f"Python {platform.python_version()}"]
    for package in ("numpy", "scipy", "statsmodels", "pandas", "polars", "matplotlib"):
        with suppress(ImportError):
            found.append(f"{package} {importlib.metadata.version(package)}")
    for package in ("base", "MASS", "nlme", "emmeans", "robustbase", "fixest", "car", "lmtest"):
        with suppress(Skipped):
            version = r.run(f"as.character(packageVersion('{package}'))")[0]
            found.append(f"{'R' if package == 'base' else package} {version}")
    code = "import numpy, time; t = time.time(); from purereg import *; print(time.time() - t)"
    seconds = min(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(5))
    return (
        f"{', '.join(found)}.\nBeyond numpy, importing purereg takes {figure(1000 * seconds)} ms.\n"
    )


def chosen(jobs: Iterator[Job], options: argparse.Namespace) -> Iterator[Job]:
    for job in jobs:
        named = any(name in job.name for name in options.names or [""])
        interfaces = tuple(name for name in job.interfaces if name in options.through)
        if named and interfaces and (not options.size or job.rows == SIZES[options.size]):
            yield replace(job, interfaces=interfaces, shapes=options.shapes or job.shapes)


def main() -> int:
    suites = {
        "targets": (targets, targets_table, Stopwatch(budget=0.06, once=1)),
        "survey": (survey, survey_table, Stopwatch(budget=0.015, once=2)),
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("suite", choices=suites)
    add("names", nargs="*", metavar="NAME", help="run the jobs whose names hold any of these")
    add("--seed", type=int, default=0, help="of the shapes and the data")
    add("--shapes", type=int, metavar="N", help="how many to draw for each job")
    add("--through", nargs="+", choices=INTERFACES, default=INTERFACES, help="these interfaces")
    add("--size", choices=SIZES, help="one column of the survey")
    add("--cpu", action="store_true", help="count processor time, for a busy machine")
    add("--profile", action="store_true", help="list each trial, and profile each job's worst")
    options = parser.parse_args()
    warnings.simplefilter("ignore")

    suite, table, stopwatch = suites[options.suite]
    runner, start = Runner(replace(stopwatch, cpu=options.cpu), options), time.monotonic()
    jobs = list(chosen(suite(), options))
    if not jobs:
        parser.error(f"the jobs are: {'; '.join(dict.fromkeys(job.name for job in suite()))}")
    package = Path(pr.__file__).resolve().parent
    compileall.compile_dir(package, quiet=2)
    os.environ["PYTHONPATH"] = str(package.parent)  # a job's subprocess gets the same purereg
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        if not options.names:
            print(setting(runner.r))
        for row in table(jobs, runner):
            print(f"| {' | '.join(row)} |", flush=True)
        runner.r.close()
        os.chdir(package)  # out of the folder before it goes
    print(f"\nSeed {options.seed}; the run took {time.monotonic() - start:.0f} s.")
    return int(runner.faulty)


if __name__ == "__main__":
    sys.exit(main())
