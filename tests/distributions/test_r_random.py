import pickle
import string

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from purereg.distributions.r_random import RRandom, drawn_from_pool
from purereg.errors import PureregError

from golden_files import cases

seeds = st.integers(-(2**31) + 1, 2**31 - 1)
kinds = st.sampled_from(["rejection", "rounding"])
LAST_DIGITS = 1e-13  # our normal quantile and tangent round differently from R's


@pytest.mark.parametrize("name", cases("r_random"))
def test_an_interleaved_stream_is_that_of_r(golden, name):
    stored = golden(name)
    r = RRandom(**stored.given)
    powers = [2, 33, 32768, 32769, 65536, 65537, 2147483647]
    drawn = {
        "uniform": r.runif(5),
        "permutation": r.sample(10),
        "normal": r.rnorm(9),
        "of_one": r.sample(1, 3, True),
        "cauchy": r.rcauchy(4, 2, 3),
        "letters": r.sample(list(string.ascii_lowercase), 6),
        "nothing": np.r_[
            r.runif(0), r.rnorm(0), r.sample(5, 0),
            r.runif(2, 3, 3), r.rnorm(1, 4, 0), r.rcauchy(1, 5, 0),
        ],
        "varying": r.rnorm(4, [1, 2, 3, 4], [1, 0, 2, 0]),
        "ranges": r.runif(3, [-1, 0, 2], 2),
        "around_powers": np.transpose([r.sample(m, 4, replace=True) for m in powers]),
        "one_distinct": r.sample(100, 1),
        "long_permutation": r.sample(70000)[-5:],
        "dense": r.sample(10**7, 4),
        "sparse": r.sample(10**7 + 1, 20000)[-4:],
        "many_indices": r.indices(30, 50000)[-5:],
        "many_normals": np.sort(r.rnorm(30000))[[0, -1]],
        "last": r.runif(2),
    }  # fmt: skip
    for key, got in drawn.items():
        if key in ("normal", "cauchy", "varying", "many_normals"):
            assert_allclose(got, stored[key], rtol=LAST_DIGITS, err_msg=key)
        else:
            assert_array_equal(got, stored[key], err_msg=key)


@given(seeds, kinds, st.integers(1, 100_000), st.integers(0, 50))
def test_drawing_in_pieces_changes_nothing(seed, kind, m, first):
    whole, pieces = RRandom(seed, kind), RRandom(seed, kind)
    joined = np.r_[pieces.indices(m, first), pieces.indices(m, 50 - first)]
    assert_array_equal(whole.indices(m, 50), joined, strict=True)
    assert joined.dtype == np.intp
    assert whole.runif(1) == pieces.runif(1)


@given(seeds, kinds, st.integers(0, 300))
def test_a_full_sample_is_a_permutation(seed, kind, m):
    assert sorted(RRandom(seed, kind).sample(m)) == list(range(1, m + 1))


@given(st.data(), st.integers(1, 40))
def test_drawing_all_at_once_equals_moving_one_value_at_a_time(data, m):
    picks = [data.draw(st.integers(0, m - 1 - i)) for i in range(data.draw(st.integers(0, m)))]
    pool, expected = list(range(m)), []
    for pick in picks:
        expected.append(pool[pick])
        pool[pick] = pool[-1]
        pool.pop()
    assert drawn_from_pool(m, np.array(picks, dtype=np.intp)).tolist() == expected


def test_a_sequence_of_one_number_is_that_number():
    assert RRandom(1).sample([10]).tolist() == [10]


def test_numpy_integers_do_not_overflow():
    got = RRandom(np.int32(514)).sample(np.uint8(200), np.uint8(150), replace=True)
    assert_array_equal(got, RRandom(514).sample(200, 150, replace=True))


def test_a_pickled_stream_goes_on_from_the_same_place():
    stream = RRandom(3)
    stream.rnorm(5)
    assert_array_equal(pickle.loads(pickle.dumps(stream)).runif(3), stream.runif(3))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: RRandom(1.5), "seed"),
        (lambda: RRandom(2**31), "seed"),
        (lambda: RRandom(1, "Rounding"), "sample_kind"),
        (lambda: RRandom(1).runif(-1), "n must"),
        (lambda: RRandom(1).runif(2, 1, 0), "high - low"),
        (lambda: RRandom(1).rnorm(2, sd=-1), "sd"),
        (lambda: RRandom(1).rnorm(2, np.nan), "mean"),
        (lambda: RRandom(1).rnorm(4, [1, 2]), "mean"),
        (lambda: RRandom(1).sample(3, 4), "replace=True"),
        (lambda: RRandom(1).sample(3, 1.5), "size"),
        (lambda: RRandom(1).sample([], 1, True), "to sample from"),
        (lambda: RRandom(1).sample(np.eye(2)), "one-dimensional"),
        (lambda: RRandom(1).indices(2**31, 1), "at most"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(PureregError, match=message):
        call()
