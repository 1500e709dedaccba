import numpy as np
import pytest

import purereg as pr

from golden_files import dataset


def fits(count, n, p, shift=0.0, **options):
    rng = np.random.default_rng([n, p])
    for _ in range(count):
        X = np.column_stack([np.ones(n), rng.normal(size=(n, p - 1))])
        yield pr.lts("y ~ 0 + X", {"X": X, "y": rng.normal(size=n) + shift}, **options)


@pytest.mark.parametrize(
    ("count", "n", "p", "h"),
    [(150, 4, 1, None), (400, 8, 2, None), (25, 50, 10, None), (40, 24, 6, 21), (40, 40, 3, 12)],
)
def test_clean_samples_with_few_rows_get_their_scale_and_few_flags(count, n, p, h):
    scale, flagged = np.mean([(f.scale, f.is_outlier.mean()) for f in fits(count, n, p, h=h)], 0)
    assert 0.85 < scale < 1.15
    assert flagged <= 0.05


def test_the_scale_of_all_rows_is_that_of_least_squares(toy):
    assert pr.lts("y ~ x", toy, h=10).scale == pytest.approx(pr.lm("y ~ x", toy).sigma)


def test_real_outliers_are_still_found_with_few_rows():
    bad = np.arange(40) < 8
    assert np.mean([fit.is_outlier[bad] for fit in fits(10, 40, 10, shift=10.0 * bad)]) > 0.95


@pytest.mark.parametrize(
    ("name", "formula", "rows"),
    [  # the outliers that Rousseeuw and Leroy (1987) name or planted
        ("stackloss", "stack.loss ~ .", [1, 3, 4, 21]),
        ("wood", "y ~ .", [4, 6, 8, 19]),
        ("hbk", "Y ~ .", list(range(1, 11))),
    ],
)
def test_textbook_outliers_and_no_others_are_flagged(name, formula, rows):
    assert (np.flatnonzero(pr.lts(formula, dataset(name)).is_outlier) + 1).tolist() == rows


def test_a_remote_row_is_not_excused_by_its_leverage():
    x = np.append(np.arange(20.0), 1e6)
    y = np.append(0.2 * x[:20] + np.random.default_rng(0).normal(size=20), 1.7e5)
    fit = pr.lts("y ~ x", {"x": x, "y": y})
    assert fit.is_outlier[-1] == (not fit.subset[-1])
