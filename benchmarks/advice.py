"""Is the first remedy of `diagnose` one that a regression course would give, on public data?

    python benchmarks/advice.py [--part working|held-out|all] [--data FOLDER]

advice_labels.csv has a formula for each data set, and the first remedies that would be accepted.
The labels are model-labelled, from the data's documentation and the books that use it, and were
fixed before `diagnose` saw the data. Every third line is held out: the method was developed on
the others. The data belong to the R packages named there, and R exports them for each run.

A label lists alternatives; `&` joins what one remedy must do at once. The target is nine in ten.
"""

import argparse
import csv
import re
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import purereg as pr

HERE = Path(__file__).parent
LABELS = HERE / "advice_labels.csv"

# What each label asks of a remedy's text. {} is the column after the label's colon.
PATTERNS = {
    "none": r"^$",
    "log": r"\('log(1p)?\([^~]*~",
    "root": r"\('(sqrt\(|[^~]*\^\(1/3\))[^~]*~",
    "reciprocal": r"\('(I\()?-?1/[^~]*~",
    "curve": r"~.*((log|log1p|sqrt|poly|factor)\({0}\b|\b{0}\)?\^2)",
    "interaction": r"~[^']*:",
    "variance": r"pr\.Var",
    "time": r"pr\.(AR1|ARMA)\(",
    "uses": r"(~[^']*|(CompSymm\(|group=)'[^']*)\b{0}\b",
    "robust": r"pr\.(rlm|lts)\(",
}


def accepts(label: str, finding: object) -> bool:
    if label == "drop":
        return finding is not None and finding.kind == "collinearity"
    if "&" in label:
        return all(accepts(part, finding) for part in label.split("&"))
    name, _, column = label.partition(":")
    remedy = finding.remedy if finding else ""
    return bool(re.search(PATTERNS[name].format(re.escape(column)), remedy))


def score(part: str, cases: list[dict[str, str]], folder: Path) -> float:
    """Print the misses and the tally, and return the share accepted."""
    accepted = 0
    for case in cases:
        data = pr.read_csv(folder / f"{case['package']}.{case['data']}.csv")
        fit = pr.lm(case["formula"], data)
        findings = pr.diagnose(fit).findings
        for finding in findings:  # every remedy must run as printed
            eval(finding.remedy, {"pr": pr, "data": data, "fit": fit})
        first = findings[0] if findings else None
        if any(accepts(label, first) for label in case["accepted"].split()):
            accepted += 1
        else:
            print(f"  {case['data']} ({case['why']}): {first.remedy if first else 'no finding'}")
    print(f"{part}: {accepted} of {len(cases)} first remedies accepted")
    return accepted / len(cases)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--part", choices=["working", "held-out", "all"], default="all")
    parser.add_argument("--data", type=Path, help="a folder that advice_data.R has filled")
    options = parser.parse_args()
    warnings.simplefilter("ignore", pr.PureregWarning)
    cases = list(csv.DictReader(LABELS.read_text().splitlines()))
    parts = {"working": [c for i, c in enumerate(cases) if i % 3 != 2], "held-out": cases[2::3]}
    with tempfile.TemporaryDirectory() as scratch:
        if options.data is None:
            subprocess.run(["Rscript", HERE / "advice_data.R", LABELS, scratch], check=True)
        folder = options.data or Path(scratch)
        shares = [score(p, parts[p], folder) for p in parts if options.part in (p, "all")]
    return int(min(shares) < 0.9)


if __name__ == "__main__":
    sys.exit(main())
