import numpy as np
import pytest
from numpy.testing import assert_allclose

import purereg as pr

from golden_files import DIFFERENCED, DIRECT, ITERATED, OPTIMISED, cases, dataset
from support import doubts_allowed


def fit_model(given):
    data = dataset(given["data"])
    data = data[np.delete(np.arange(len(data)), np.array(given["drop"] or [], dtype=int) - 1)]
    options = dict(given["options"] or {})
    for option in ("correlation", "variance"):
        if options.get(option):
            structure, *columns = options[option]
            options[option] = getattr(pr, structure)(*columns)
    return getattr(pr, given["fitter"])(given["formula"], data, **options)


def tolerance(given):
    if given["fitter"] == "gls" or given.get("asked", {}).get("slope"):
        return OPTIMISED
    return DIRECT if given["fitter"] == "lm" else ITERATED


@pytest.mark.parametrize("name", cases("means") + cases("pairs"))
def test_means_and_pairs_match_emmeans(golden, name):
    stored, function = golden(name), name.split("/")[0]
    given = stored.given
    options = given["asked"] | ({"adjust": given["adjust"]} if function == "pairs" else {})
    with doubts_allowed():
        table = getattr(pr, function)(fit_model(given), given["term"], **options)
    if given["fitter"] == "gls":
        stored.check(table, ["estimate", "std_error", "t_value"], rtol=OPTIMISED)
        stored.check(table, ["df", "lower", "upper"], rtol=DIFFERENCED)
        # It is the logarithm of a small p-value that is proportional to df.
        ours, theirs = (np.log(p + 1e-6) for p in (table["p_value"], stored["p_value"]))
        assert_allclose(ours, theirs, rtol=DIFFERENCED, atol=OPTIMISED)
    elif function == "pairs" and given["adjust"] == "tukey":
        # R's ptukey has an absolute error of about 1e-8, and its qtukey stops at about six digits.
        assert_allclose(table["p_value"], stored["p_value"], rtol=tolerance(given), atol=1e-8)
        stored.check(table, ["lower", "upper"], rtol=OPTIMISED)
        stored.check(table, ["estimate", "std_error", "df", "t_value"], rtol=tolerance(given))
    else:
        stored.check(table, rtol=tolerance(given))


@pytest.mark.parametrize("name", cases("type2"))
def test_type_2_tables_match_car(golden, name):
    stored = golden(name)
    with doubts_allowed():
        table = pr.anova(fit_model(stored.given), type=2)
    stored.check(table.to_dict(labels="labels"), rtol=tolerance(stored.given))


@pytest.mark.parametrize("name", cases("likelihood_ratios"))
def test_likelihood_ratios_match_nlme(golden, name):
    stored = golden(name)
    stored.check(pr.anova(*map(fit_model, stored.given["models"])), rtol=OPTIMISED)


@pytest.mark.parametrize("name", cases("gls_boxcox"))
def test_boxcox_matches_refits_by_nlme(golden, name):
    stored = golden(name)
    stored.check(pr.boxcox(fit_model(stored.given)), rtol=OPTIMISED)


@pytest.mark.parametrize("name", cases("robust_sandwich"))
def test_robust_sandwich_errors_match_r(golden, name):
    stored = golden(name)
    stored.check(pr.coef_test(fit_model(stored.given), vcov="HC0"), rtol=ITERATED)


def test_contrasts_match_car(golden):
    stored = golden("contrasts")
    stored.check(pr.contrast(fit_model(stored.given), stored.given["texts"]))
