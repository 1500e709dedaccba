"""Random models of the errors for differential.py, and their covariance as a plain n × n matrix."""

from typing import Any

import numpy as np

import purereg as pr

Record = dict[str, Any]
CORRELATIONS = ("AR1", "ARMA", "CompSymm", "Spatial")
VARIANCES = ("VarIdent", "VarPower", "VarExp", "VarConstPower")
STRUCTURES = (*CORRELATIONS, *VARIANCES, "both")
GAPS = [[1], [1, 1, 2], [2, 3], [2, 4], [1, 5, 9], [0.3, 1.1, 2.5]]
SHAPES = {
    "exponential": lambda u: np.exp(-u),
    "gaussian": lambda u: np.exp(-u * u),
    "spherical": lambda u: np.where(u < 1, 1 - 1.5 * u + 0.5 * u**3, 0),
}


def add_errors(
    name: str, noise: np.ndarray, rng: np.random.Generator
) -> tuple[Any, Record, Record]:
    """Errors made from independent noise, the columns that their model needs, and that model."""
    n = len(noise)
    correlation, variance = (
        str(rng.choice(names)) if name == "both" else name if name in names else "none"
        for names in (CORRELATIONS, VARIANCES)
    )
    gaps = GAPS[rng.integers(2 if correlation == "ARMA" else len(GAPS))]
    p, q = [(2, 0), (0, 1), (1, 1), (2, 1), (0, 2)][rng.integers(5)]
    model = {"correlation": correlation, "variance": variance, "continuous": gaps is GAPS[-1]}
    model |= {"p": p, "q": q, "kind": str(rng.choice([*SHAPES])), "nugget": bool(rng.integers(2))}
    sites = rng.integers(4, n // 3 + 1) if correlation == "CompSymm" else rng.integers(1, 4)
    columns = {
        "t": rng.choice(gaps, n).cumsum(),
        "site": np.sort(rng.integers(sites, size=n)),
        "east": rng.uniform(0, 10, n),
        "north": rng.uniform(0, 10, n),
        "arm": rng.permutation(np.resize(["a", "b"], n)),
        "v": rng.uniform(0.5, 5, n),
    }
    truth = {
        "phi": rng.uniform(0 if model["continuous"] else -0.9, 0.95),
        **{f"{kind}{lag}": rng.uniform(-0.5, 0.5) for kind in ("phi", "theta") for lag in (1, 2)},
        **{name: rng.uniform(0, 0.8) for name in ("rho", "nugget", "expon")},
        **{name: rng.uniform(0.2, 2) for name in ("range", "ratio[b]", "power", "const")},
    }
    V = covariance(model, columns, truth)
    return np.linalg.cholesky(V + 1e-9 * np.eye(n)) @ noise, columns, model


def fit_gls(problem: Record) -> Any:
    model = problem["model"]
    structures = {
        "AR1": pr.AR1("t", "site"),
        "ARMA": pr.ARMA(model["p"], model["q"], "t", "site"),
        "CompSymm": pr.CompSymm("site"),
        "Spatial": pr.Spatial(
            "east", "north", kind=model["kind"], nugget=model["nugget"], group="site"
        ),
        "VarIdent": pr.VarIdent("arm"),
        "VarPower": pr.VarPower("v"),
        "VarExp": pr.VarExp("v"),
        "VarConstPower": pr.VarConstPower("v"),
    }
    options = {part: structures.get(model[part]) for part in ("correlation", "variance")}
    return pr.gls(
        problem["formula"], problem["data"], weights="w", method=problem["method"], **options
    )


def dense_covariance(model: Record, data: Record, fit: Any) -> np.ndarray:
    """V at the fit's parameters, with the known weights."""
    columns = {name: np.array(column) for name, column in data.items()}
    values = dict(fit.parameter_values)
    if model["correlation"] == "AR1":  # over an even step, a negative φ has no value per unit
        columns["t"], values["phi"] = columns["t"] / fit.time_step, fit.phi_step
    return covariance(model, columns, values) / np.sqrt(np.outer(columns["w"], columns["w"]))


def covariance(model: Record, columns: Record, values: Record) -> np.ndarray:
    """V by nlme's definitions of the parameters."""
    v, site = columns["v"], columns["site"]
    match model["variance"]:
        case "VarIdent":
            sd = np.array([values.get(f"ratio[{arm}]", 1.0) for arm in columns["arm"]])
        case "VarPower":
            sd = v ** values["power"]
        case "VarExp":
            sd = np.exp(values["expon"] * v)
        case "VarConstPower":
            sd = values["const"] + v ** values["power"]
        case _:
            sd = np.ones(len(v))
    C = (site[:, None] == site) * correlations(model, columns, values)
    np.fill_diagonal(C, 1)
    return C * np.outer(sd, sd)


def correlations(model: Record, columns: Record, values: Record) -> Any:
    """The correlation of each pair of distinct rows, were they of one site."""
    lag, east, north = (np.abs(columns[c][:, None] - columns[c]) for c in ("t", "east", "north"))
    match model["correlation"]:
        case "AR1":
            return values["phi"] ** lag
        case "ARMA":
            ar = [values[f"phi{i + 1}"] for i in range(model["p"])]
            ma = [values[f"theta{i + 1}"] for i in range(model["q"])]
            return autocorrelations(ar, ma, lag.max())[lag]
        case "CompSymm":
            return np.full(lag.shape, values["rho"])
        case "Spatial":
            shape = SHAPES[model["kind"]](np.hypot(east, north) / values["range"])
            return shape * (1 - values["nugget"] if model["nugget"] else 1)
    return np.zeros(lag.shape)


def autocorrelations(ar: list[float], ma: list[float], last: int) -> np.ndarray:
    """Those of an ARMA series, from its state x' = T x + b e, with covariance P = T P Tᵀ + b bᵀ."""
    size = max(len(ar), len(ma) + 1)
    T, b = np.eye(size, k=1), np.pad([1, *ma], (0, size - len(ma) - 1))
    T[: len(ar), 0] = ar
    P = np.linalg.solve(np.eye(size**2) - np.kron(T, T), np.kron(b, b)).reshape(size, size)
    return np.array([np.linalg.matrix_power(T, k)[0] @ P[0] for k in range(last + 1)]) / P[0, 0]
