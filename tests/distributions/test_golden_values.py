"""The distributions against R and against 50-digit values."""

import numpy as np
import pytest

from purereg import distributions

FAMILIES = ["norm", "cauchy", "t", "chisq", "f", "beta"]

# The promised relative errors, up to 1e4 degrees of freedom. We meet them up to 1e7 as well.
PROBABILITY = 1e-12
QUANTILE = 1e-10
AGAINST_R = 1e-11  # R's own errors reach 1e-12


def functions(family):
    return [getattr(distributions, prefix + family) for prefix in "dpq"]


def at_once(function, *arguments, **options):
    return function(*arguments, **options)


def one_by_one(function, *arguments, **options):
    together = np.broadcast(*arguments)
    return np.reshape([function(*values, **options) for values in together], together.shape)


both_ways = pytest.mark.parametrize("call", [at_once, one_by_one])


@both_ways
@pytest.mark.parametrize("family", FAMILIES)
def test_against_fifty_digits(golden, family, call):
    stored, (d, p, q) = golden(f"precise/{family}"), functions(family)
    x, *parameters = np.array(stored.given["arguments"]).T
    lower, upper = stored["p_lower"], stored["p_upper"]
    close = np.testing.assert_allclose
    close(call(p, x, *parameters), lower, rtol=PROBABILITY)
    close(call(p, x, *parameters, lower_tail=False), upper, rtol=PROBABILITY)
    # Below 1e-308 doubles themselves run out of digits.
    close(call(d, x, *parameters), stored["density"], rtol=PROBABILITY, atol=1e-320)
    from_below = call(q, lower, *parameters)
    from_above = call(q, upper, *parameters, lower_tail=False)
    close(np.where(lower < upper, from_below, from_above), stored["quantile"], rtol=QUANTILE)


def like_r(stored, family, call):
    """For each stored key: the key, the points, the parameters, our table and R's."""
    parameters = np.array(stored.given["parameters"], dtype=float).T[..., None]
    for key in stored.values:
        points = np.array(stored.given["p" if key.startswith("q") else "x"], dtype=float)
        options = {} if key == "density" else {"lower_tail": key.endswith("lower")}
        got = call(getattr(distributions, key[0] + family), points, *parameters, **options)
        yield key, points, parameters, got, stored[key].reshape(got.shape)


@both_ways
@pytest.mark.parametrize("family", FAMILIES)
def test_against_r(golden, family, call):
    stored = golden(f"distributions/ordinary/{family}")
    for key, _, _, got, expected in like_r(stored, family, call):
        np.testing.assert_allclose(got, expected, rtol=AGAINST_R, err_msg=key)


def corrected(family, key, x, parameters, table):
    """R's table, with our deliberate departures put in."""
    first, last = parameters[0], parameters[-1]
    if key.startswith("q") and family in ("norm", "t", "chisq"):
        invalid = (last <= 0) if family == "t" else (last < 0)
        return np.where(invalid, np.nan, table)  # R lets these pass at p = 0 and 1
    if key.startswith("q") and family == "cauchy":
        sign = np.sign(x - 0.5) * (1 if key == "q_lower" else -1)
        with np.errstate(invalid="ignore"):
            return np.where((last == np.inf) & (abs(x - 0.5) <= 0.5), first + last * sign, table)
    nothing_below = float(key == "p_upper")
    if key.startswith("p") and family == "chisq":  # R: NaN at some x for infinite df
        return np.where((last == np.inf) & np.isfinite(x), nothing_below, table)
    if key.startswith("p") and family == "beta":  # R: probability below 0 in a limit
        return np.where((x < 0) & ~np.isnan(table), nothing_below, table)
    if key == "q_upper" and family == "beta":  # R ignores lower.tail when both shapes are 0
        return np.where((first == 0) & (last == 0) & (x > 0) & (x < 1), 1 - table, table)
    if key == "density" and family == "f":  # R: NaN at infinity for some df
        return np.where((x == np.inf) & (first > 0) & (last > 0), 0, table)
    return table


@pytest.mark.filterwarnings("ignore::purereg.PureregWarning")
@both_ways
@pytest.mark.parametrize("family", FAMILIES)
def test_zeros_infinities_and_nan_against_r(golden, family, call):
    stored = golden(f"distributions/edges/{family}")
    for key, x, parameters, got, table in like_r(stored, family, call):
        expected = corrected(family, key, x, parameters, table)
        np.testing.assert_allclose(got, expected, rtol=AGAINST_R, err_msg=key)
