import pytest

import purereg as pr


def test_names_head_the_columns_and_the_title_counts_rows(gala):
    fits = pr.lm("Species ~ Area", gala), pr.lts("Species ~ Area", gala[1:])
    table = pr.compare(*fits, names=["all", "trimmed"])
    assert table.columns == ("all", "all_se", "trimmed")
    assert table.title == "all: n = 30\ntrimmed: n = 29"
    for names, message in ((["a"], "one name for each"), ("ab", "a list"), (["a", "a_se"], "two")):
        with pytest.raises(pr.PureregError, match=message):
            pr.compare(*fits, names=names)


def test_aic_is_shown_for_fits_of_the_same_numbers(gala):
    small, large = pr.lm("Species ~ Area", gala), pr.lm("Species ~ Elevation + Scruz", gala)
    lines = pr.compare(small, pr.rlm("Species ~ Area", gala), large).title.splitlines()
    assert lines == [
        f"lm: n = 30, AIC = {small.aic:.1f}",
        "rlm: n = 30",
        f"lm_2: n = 30, AIC = {large.aic:.1f}",
    ]
    reml = pr.gls("Species ~ Area", gala)
    assert pr.compare(small, reml).title.count(f"AIC = {reml.aic:.1f} by REML") == 2


def test_aic_is_withheld_where_it_would_mislead(gala):
    for other in (
        pr.lm("log(Species) ~ Area", gala),
        pr.lm("Species ~ Area", gala[1:]),
        pr.lm("Species ~ Area", gala, weights="1/Elevation"),
        pr.gls("Species ~ Elevation", gala),
    ):
        assert "AIC" not in pr.compare(pr.lm("Species ~ Area", gala), other).title
