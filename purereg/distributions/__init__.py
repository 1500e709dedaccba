"""Densities (d), probabilities (p) and quantiles (q), with R's names and argument order.

    norm (mean, sd)     t (df)           f (df1, df2)
    chisq (df)          beta (shape1, shape2)            cauchy (location, scale)
    tukey (nmeans, df), the studentized range, which has no density here

Arguments broadcast; numbers in give a float out. `lower_tail=False` means P(X > q), which is
computed directly, so a tiny p-value keeps its digits. Degrees of freedom may be fractional or
infinite. NaN gives NaN, and an invalid parameter gives NaN with a PureregWarning.

For 0.5 to 1e4 degrees of freedom, the relative error is below 1e-12 for densities and
probabilities down to 1e-300, and below 1e-10 for quantiles. Up to 1e7 it is below 1e-9.
With far fewer than 0.5, a tail whose size is about df has an absolute error of about 1e-14.

>>> print(f"{2 * pt(2.5, 28, lower_tail=False):.6f}")
0.018551
>>> qt([0.025, 0.975], 28).round(4)
array([-2.0484,  2.0484])
"""

from purereg.distributions.beta import dbeta, pbeta, qbeta
from purereg.distributions.location_scale import dcauchy, dnorm, pcauchy, pnorm, qcauchy, qnorm
from purereg.distributions.student import dt, pt, qt
from purereg.distributions.studentized_range import ptukey, qtukey
from purereg.distributions.variances import dchisq, df, pchisq, pf, qchisq, qf

__all__ = [
    "dbeta", "dcauchy", "dchisq", "df", "dnorm", "dt",
    "pbeta", "pcauchy", "pchisq", "pf", "pnorm", "pt", "ptukey",
    "qbeta", "qcauchy", "qchisq", "qf", "qnorm", "qt", "qtukey",
]  # fmt: skip
