import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from numpy.testing import assert_allclose

import purereg as pr
from purereg.data.calendar import count_dates

from support import seeds

MONTH_STARTS = pd.date_range("2000", periods=60, freq="MS")


def on_varying_days(seed, starts=MONTH_STARTS):
    days = np.random.default_rng(seed).integers(starts.days_in_month)
    return starts + pd.to_timedelta(days, "D")


def after(gaps):
    return np.datetime64("2001-03-09") + np.cumsum([0, *gaps]).astype("m8[D]")


SCHEDULES = {
    "quarter ends in a zone": pd.date_range("2000", periods=60, freq="QE", tz="Europe/Berlin"),
    "month ends in a zone": pd.date_range("2000", periods=60, freq="ME", tz="Asia/Tokyo"),
    "month starts on both sides of UTC": MONTH_STARTS.tz_localize("Europe/London"),
    "last working days": pd.date_range("2000", periods=60, freq="BME"),
    "last working days of years": pd.date_range("1950", periods=60, freq="BYE"),
    "first Mondays": pd.date_range("2000", periods=60, freq="WOM-1MON"),
    "varying days": on_varying_days(0),
    "varying days of each third month": on_varying_days(0, MONTH_STARTS[::3]),
    "varying days, east": on_varying_days(2).tz_localize("Pacific/Auckland"),
    "varying evenings, west": (on_varying_days(2) + pd.Timedelta(hours=20)).tz_localize("EST"),
    "nanoseconds": pd.date_range("1700", periods=320, freq="YS").as_unit("ns"),
}


@pytest.mark.parametrize("name", SCHEDULES)
def test_a_schedule_is_fitted_as_evenly_spaced(name):
    dates = SCHEDULES[name]
    data = {"y": np.diff(np.random.default_rng(0).normal(size=len(dates) + 1)), "t": dates}
    dated, numbered = (pr.gls("y ~ 1", data, correlation=pr.AR1(time)) for time in ("t", None))
    assert_allclose(dated.std_error, numbered.std_error, rtol=1e-6)


def test_a_missed_visit_leaves_its_gap():
    kept = np.delete(np.arange(60), [7, 20, 21, 40])
    time, unit = count_dates(on_varying_days(1).to_numpy()[kept])
    assert (time.tolist(), unit) == (kept.tolist(), "month")


@given(seeds)
def test_a_panel_counts_months_within_each_group_in_any_order(seed):
    dates = np.concatenate([on_varying_days([seed, g], MONTH_STARTS[g : g + 6]) for g in range(5)])
    rows = np.random.default_rng(seed).permutation(30)
    time, unit = count_dates(dates[rows], rows // 6)
    assert (time.tolist(), unit) == ((rows % 6).tolist(), "month")


def test_each_group_may_have_its_own_time_of_day():
    dates = np.array(["2024-01-01T08", "2024-01-03T08", "2024-01-01T15", "2024-01-02T15"], "M8[h]")
    time, unit = count_dates(dates, np.array([0, 0, 1, 1]))
    assert (time.tolist(), unit) == ([0, 2, 0, 1], "day")


@pytest.mark.parametrize(
    ("low", "high"), [(1, 60), (20, 45), (31, 40), (31, 60), (40, 400), (28, 28), (35, 35)]
)
def test_other_series_keep_their_days(low, high):
    for seed in range(20):
        gaps = np.random.default_rng(seed).integers(low, high + 1, 40)
        time, unit = count_dates(after(gaps))
        assert (np.diff(time).tolist(), unit) == (gaps.tolist(), "day")


def test_hours_across_summer_time_stay_evenly_spaced():
    hours = pd.date_range("2020-10-24", periods=72, freq="h", tz="Europe/Berlin")
    time, unit = count_dates(hours.tz_convert(None).to_numpy())
    assert (set(np.diff(time)), unit) == ({3600}, "second")


def test_long_spans_keep_their_fractions_of_a_second():
    dates = np.array(["1700-01-01", "1700-01-01T00:00:00.25", "2200-01-01"], "M8[ns]")
    assert count_dates(dates)[0].tolist() == [0, 0.25, 182_621 * 86400]


def test_tied_dates_stay_tied():
    assert count_dates(after([30, 0, 31]))[0].tolist() == [0, 30, 30, 61]
