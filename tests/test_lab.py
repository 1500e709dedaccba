"""A course's examples, all drawn from one of R's random streams."""

import numpy as np

import purereg as pr


def test_one_stream_gives_rs_results_from_first_to_last(golden, gala):
    rng = pr.RRandom(514, sample_kind="rounding")
    x, noise = rng.runif(40, 0, 10), rng.rnorm(40)
    rng.rnorm(40), rng.rcauchy(40), rng.sample(81, 40)
    u = np.round(np.arange(1, 11) + rng.rnorm(10, 0, 0.2), 1)
    v = u + rng.rnorm(10)

    data = {"x": x, "noise": noise}
    golden("lab/straight").check(pr.var_test(pr.lm("I(1 + x/2 + noise) ~ x", data)))
    golden("lab/curved").check(pr.var_test(pr.lm("exp(0.1 + 0.3 * x + noise) ~ x", data)))

    for point, key in (((17, 17), "leverage"), ((5.5, 12), "studentized")):
        fit = pr.lm("v ~ u", {"u": [*u, point[0]], "v": [*v, point[1]]})
        golden("lab/unusual").check(pr.influence(fit), [key])

    samples = pr.bootstrap(pr.lts("Species ~ Area", gala, method="mass"), seed=rng).samples
    golden("lab/bootstrap").check({"quantiles": np.quantile(samples, [0.025, 0.5, 0.975], axis=0)})
