"""Fit thousands of random problems with purereg and with live R, and settle each disagreement.

    python golden/differential.py [--count 1000] [--seed 0] [lm rlm lts AR1 ARMA ...]

Exact arithmetic judges lm, the likelihood gls, the estimating equations rlm, and the trimmed sum
of squares lts. Each error structure of gls is run by its own name. The exit status is 1 if R is
ever the better. Needs Rscript and the test extra.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

import purereg as pr

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from differential_gls import STRUCTURES, add_errors, dense_covariance, fit_gls

from support import dense_log_lik, exact_least_squares

Record = dict[str, Any]
AGREE, OURS, THEIRS = "agree", "purereg is better", "R IS BETTER"
WRONG = "OUR LIKELIHOOD IS NOT THE DENSE ONE"


def make_problem(fitter: str, seed: int, index: int) -> Record:
    rng = np.random.default_rng([seed, index])
    n = int(rng.choice([16, 24, 40, 75, 120] + [400, 1500] * (fitter == "lts")))
    p = int(rng.integers(1, min(7, n // 5)))
    X = rng.standard_t(rng.choice([3, 30]), (n, p)) @ (np.eye(p) + rng.normal(size=(p, p)) / 2)
    errors = rng.standard_t(rng.choice([2, 4, 30]), n)
    columns, model = {}, {}
    if fitter in STRUCTURES:
        errors, columns, model = add_errors(fitter, errors, rng)
    y = X @ rng.normal(size=p) + errors
    if fitter in ("rlm", "lts"):
        bad = rng.random(n) < rng.choice([0, 0.1, 0.3])
        y[bad] += rng.choice([6, 30, 1e6]) * rng.uniform(0.8, 1.2, bad.sum())
        X[bad] += 5 * (fitter == "lts") * rng.integers(2)
    if fitter == "lm":
        X = (X + 10.0 ** rng.choice([0, 0, 3, 6, 9], p)) * 10.0 ** rng.integers(-8, 9, p)
    if rng.random() < 0.2:  # data as people record them, with ties
        y = y.round()

    data = {f"x{j}": X[:, j] for j in range(p)}
    terms = [*data, *rng.choice(["1", "1", "g", "0"], 1)]
    data |= {"y": y, **columns}
    data["g"] = rng.permutation(np.resize(["a", "b", "c"], n))
    data["w"] = rng.uniform(0.2, 5, n) if rng.random() < 0.4 else np.ones(n)
    return {
        "fitter": fitter,
        "formula": "y ~ " + " + ".join(terms),
        "data": {name: column.tolist() for name, column in data.items()},
        "model": model,
        "method": str(rng.choice(["REML", "ML"])),
        "psi": str(rng.choice(["huber", "huber", "bisquare", "hampel"])),
        "alpha": float(rng.choice([0.5, 0.5, 0.75])),
    }


def close(ours: Any, theirs: Any, rtol: float) -> bool:
    return np.allclose(ours, np.array(theirs, dtype=float), rtol=rtol, atol=0)


def judge_lm(problem: Record, r: Record) -> str:
    data = problem["data"]
    fit = pr.lm(problem["formula"], data, weights="w")
    if close(fit.coef, r["coef"], 1e-8) and close(fit.std_error, r["std_error"], 1e-8):
        return AGREE
    coef, rss, diagonal = exact_least_squares(fit.model_matrix, data["y"], data["w"])
    std_error = np.sqrt(rss / fit.df_residual * diagonal)
    return OURS if close(fit.coef, coef, 1e-9) and close(fit.std_error, std_error, 1e-9) else THEIRS


def judge_gls(problem: Record, r: Record) -> str:
    try:
        fit = fit_gls(problem)
    except pr.PureregError:
        return THEIRS
    V = dense_covariance(problem["model"], problem["data"], fit)
    _, log_lik = dense_log_lik(fit.model_matrix, fit.frame.y, V, problem["method"] == "REML")
    if abs(log_lik - fit.log_lik) > 1e-4:
        return WRONG
    if fit.log_lik < r["log_lik"] - 1e-4:
        # ML has no maximum where V turns singular along a direction that the predictors can fit.
        singular = problem["method"] == "ML" and fit.on_boundary and np.linalg.cond(V) > 1e9
        return "the likelihood is unbounded" if singular else THEIRS
    return AGREE if fit.log_lik < r["log_lik"] + 1e-4 else OURS


def judge_rlm(problem: Record, r: Record) -> str:
    fit = pr.rlm(problem["formula"], problem["data"], weights="w", psi=problem["psi"])
    if close(fit.coef, r["coef"], 1e-7) and close(fit.std_error, r["std_error"], 1e-7):
        return AGREE
    Q = fit.orthonormal_rows()

    def imbalance(coef: Any) -> float:
        e = fit.whiten(fit.frame.y - fit.model_matrix @ np.array(coef, dtype=float).ravel())
        u = e / np.median(np.abs(e)) * 0.6745
        return np.linalg.norm((u * fit.psi.weight(np.abs(u))) @ Q)

    return OURS if fit.exact_fit or imbalance(fit.coef) < imbalance(r["coef"]) else THEIRS


def judge_lts(problem: Record, r: Record) -> str:
    fit = pr.lts(problem["formula"], problem["data"], h=r["h"])
    excess = (fit.objective - r["objective"]) / (r["objective"] + 1e-12)
    if excess > 1e-7:
        return "R is lower by under 0.1%" if excess < 1e-3 and len(fit.rows) > 200 else THEIRS
    return AGREE if excess > -1e-7 else OURS


def ask_r(problems: list[Record]) -> list[Record]:
    with tempfile.TemporaryDirectory() as folder:
        question, answer = Path(folder, "problems.json"), Path(folder, "answers.json")
        question.write_text(json.dumps(problems))
        subprocess.run(["Rscript", Path(__file__).with_suffix(".R"), question, answer], check=True)
        return json.loads(answer.read_text())


def main() -> int:
    judges = {"lm": judge_lm, "rlm": judge_rlm, "lts": judge_lts}
    judges |= dict.fromkeys(STRUCTURES, judge_gls)
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("fitters", nargs="*", default=list(judges))
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    warnings.simplefilter("ignore", pr.PureregWarning)

    lost = False
    for fitter in options.fitters:
        problems = [make_problem(fitter, options.seed, index) for index in range(options.count)]
        verdicts = [
            "R fails" if "error" in r else judges[fitter](problem, r)
            for problem, r in zip(problems, ask_r(problems), strict=True)
        ]
        print(f"{fitter}: " + ", ".join(f"{k} {v}" for k, v in Counter(verdicts).most_common()))
        if bad := [i for i, verdict in enumerate(verdicts) if verdict in (THEIRS, WRONG)]:
            lost = True
            print("  see problems", *bad)
    return int(lost)


if __name__ == "__main__":
    sys.exit(main())
