"""Time purereg beside R and statsmodels, on the same data in the same run.

    python benchmarks/speed.py [targets] [survey] [--only TEXT]

Each row gives the least time of repeated calls, the ratio of the fastest peer's to ours, and the
peak memory. The answers must agree, or the row says so and the exit status is 1.
"""

import argparse
import compileall
import importlib.metadata
import os
import platform
import subprocess
import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
from jobs import Call, Columns, Job, targets
from peers import Measurement, R, Skipped, measure
from survey import survey

import purereg as pr

HEADINGS = ("Job", "purereg, ms", "MB", "Fastest peer", "ms", "MB", "Ratio", "Target", "Remarks")


def in_python(call: Call, data: Columns, path: str) -> Measurement:
    scope = {"pr": pr, "np": np, "sys": sys, "subprocess": subprocess, "Path": Path}
    scope |= {"d": data, "path": path}
    try:
        exec(call.setup, scope)
    except ImportError as error:
        raise Skipped(str(error)) from None
    code = compile(call.code, "<job>", "eval")
    return measure(
        lambda: eval(code, scope), lambda result: eval(call.answer, scope | {"result": result})
    )


def in_r(r: R, call: Call, data: Columns, path: str) -> Measurement:
    r.send(data)
    r.run(f"path <- '{Path(path).as_posix()}'; {call.setup}; 0")
    return r.measure(call.code, call.answer)


def agrees(job: Job, ours: np.ndarray, theirs: np.ndarray) -> bool:
    if job.lower_wins:
        return bool((ours <= theirs * (1 + job.rtol)).all())
    return ours.shape == theirs.shape and np.allclose(ours, theirs, rtol=job.rtol, atol=1e-300)


def run(job: Job, r: R, path: str) -> list[str]:
    """One row of the table."""
    data, peers, remarks = job.data(), {}, []
    try:
        ours = in_python(job.ours, data, path)
    except Skipped as reason:
        return [job.name, *[""] * 7, f"skipped: {reason}"]
    for call in job.peers:
        try:
            is_r = call.peer.startswith("R")
            peers[call.peer] = in_r(r, call, data, path) if is_r else in_python(call, data, path)
        except Skipped as reason:
            remarks.append(f"{call.peer} skipped: {' '.join(str(reason).split())}")
    remarks += [
        f"{name} DISAGREES" for name in peers if not agrees(job, ours.answer, peers[name].answer)
    ]
    if not peers:
        return [job.name, *cells(ours), *[""] * 5, "; ".join(remarks)]

    name = min(peers, key=lambda peer: peers[peer].seconds)
    ratio = peers[name].seconds / ours.seconds
    if ratio < job.target:  # a call that takes R microseconds need only stay under 1 ms
        remarks.append("under 1 ms" if job.target == 1 and ours.seconds < 1e-3 else "**missed**")
    ratios = [f"{figure(ratio)}×", f"{job.target:g}×"]
    return [job.name, *cells(ours), name, *cells(peers[name]), *ratios, "; ".join(remarks)]


def cells(measurement: Measurement) -> list[str]:
    return [figure(1000 * measurement.seconds), f"{measurement.megabytes:,.0f}"]


def figure(x: float) -> str:
    return f"{x:,.0f}" if x >= 9.95 else f"{x:#.2g}"


def import_time() -> str:
    """With compiled bytecode at hand, as after an installation."""
    compileall.compile_dir(Path(pr.__file__).parent, quiet=1)

    def milliseconds(statement: str) -> str:
        code = f"import numpy, time; t = time.time(); {statement}; print(time.time() - t)"
        runs = [float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(9)]
        return figure(1000 * min(runs))

    return (
        f"Beyond numpy, `import purereg` takes {milliseconds('import purereg')} ms, and loading "
        f"every public name {milliseconds('from purereg import *')} ms; the target is 50."
    )


def versions(r: R) -> str:
    found = [f"{os.cpu_count()} cores", platform.machine(), f"Python {platform.python_version()}"]
    for package in ("numpy", "scipy", "statsmodels", "pandas", "polars"):
        with suppress(ImportError):
            found.append(f"{package} {importlib.metadata.version(package)}")
    for package in ("base", "MASS", "nlme", "robustbase", "fixest", "car", "lmtest", "sandwich"):
        with suppress(Skipped):
            version = r.run(f"as.character(packageVersion('{package}'))")[0]
            found.append(f"{'R' if package == 'base' else package} {version}")
    return ", ".join(found) + "."


def main() -> int:
    suites = {"targets": targets, "survey": survey}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("suites", nargs="*", default=list(suites))
    parser.add_argument("--only", default="", help="run the jobs whose names hold this text")
    options = parser.parse_args()
    warnings.simplefilter("ignore")

    r, disagreed = R(), False
    print(versions(r), import_time(), sep="\n")
    with tempfile.TemporaryDirectory() as folder:
        for suite in options.suites:
            print(f"\n| {' | '.join(HEADINGS)} |\n|---|--:|--:|---|--:|--:|--:|--:|---|")
            for job in suites[suite]():
                if options.only in job.name:
                    row = run(job, r, os.path.join(folder, "data.csv"))
                    disagreed |= "DISAGREES" in row[-1]
                    print(f"| {' | '.join(row)} |", flush=True)
    return int(disagreed)


if __name__ == "__main__":
    sys.exit(main())
