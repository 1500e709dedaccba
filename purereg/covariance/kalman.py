"""How do we whiten an ARMA series with gaps in O(n)? Predict each row from those before it.

All that the past says of the future fits in a state x of r = max(p, q + 1) numbers, the first of
which is the error itself. Over the gap before row t it becomes Fₜx, plus noise of covariance Qₜ.
Let aₜ be its prediction from the earlier rows z, and Pₜ the covariance of what that misses. Then

    (zₜ - aₜ[0]) / √Pₜ[0, 0]

are the whitened rows. Seeing zₜ corrects aₜ by the gain kₜ = Pₜ[:, 0] / Pₜ[0, 0] times that
surprise. With bₜ = Fₜkₜ₋₁, and Aₜ = Fₜ less bₜ in its first column, Kalman's filter is

    aₜ = Aₜ aₜ₋₁ + bₜ zₜ₋₁,    Pₜ = Aₜ Pₜ₋₁ Aₜᵀ + Qₜ.

P does not depend on the data, and soon forgets where it began. So the series is cut into short
stretches that are filtered side by side, and those with the same gaps only once. The recurrence for
a is linear, and needs no loop over the rows (numerics/recurrence.py). As there, time is the
last axis of every array.

Kalman (1960), J. Basic Eng. 82, 35. Jones (1980), Technometrics 22, 389.

>>> from purereg.covariance.rows import Rows
>>> root = KalmanRoot.of(np.array([0.6]), np.zeros(0), Timeline.of(None, None, Rows(3)))
>>> root.whiten(np.array([[1.0, 1.0, 3.0]])).round(12)
array([[1. , 0.5, 3. ]])
"""

import math
from dataclasses import dataclass

import numpy as np

from purereg.arrays import Floats, Ints
from purereg.covariance.structure import InverseRoot
from purereg.covariance.timeline import Timeline
from purereg.numerics.recurrence import Apply, congruence, linear_recurrence, product

FORGOTTEN = 1e-9  # F's share of the stationary covariance is then below rounding
CAUGHT_UP = 1e-13
FIRST_RUN_UP = 16  # rows; enough for any autoregression, and a moving average's θ up to 0.4


def filter_covariances(F: Floats, Q: Floats, stretches: Ints) -> tuple[Floats, Floats]:
    """bₜ and Pₜ[0, 0] along each stretch of gaps, from a start with no past.

    F and Q are (..., r, r, gaps). The results end in the two axes of `stretches`.
    """
    b = np.empty((*F.shape[:-2], 1, *stretches.shape))
    P, variance = Q[..., -1:], np.empty((*F.shape[:-3], *stretches.shape))
    for t, gaps in enumerate(stretches):
        A = F.take(gaps, axis=-1)
        b[..., t, :] = product(A, P[..., :1, :] / P[..., :1, :1, :])
        A[..., :1, :] -= b[..., t, :]
        P = congruence(A, P) + Q.take(gaps, axis=-1)
        variance[..., t, :] = P[..., 0, 0, :]
    return b, variance


@dataclass(frozen=True, eq=False)
class KalmanRoot(InverseRoot):
    """The inverse of C's Cholesky factor, held as the filter's matrices."""

    A: Floats  # (..., r, r, n)
    b: Floats  # (..., r, 1, n)
    sd: Floats  # √P[0, 0]: (..., 1, n)
    log_det: Floats

    @classmethod
    def of(cls, phi: Floats, theta: Floats, timeline: Timeline) -> "KalmanRoot":
        """The filter for these coefficients, on these gaps."""
        F, Q = transitions(phi, theta, timeline.gaps)
        run_up = FIRST_RUN_UP
        while True:
            cut = timeline.cut(run_up)
            b, variance = filter_covariances(F, Q, cut.stretches)
            # Has each stretch, by the end of its run-up, caught up with the one before it?
            lag = np.abs(b[..., cut.run_up - 1, cut.which[1:]] - b[..., -1, cut.which[:-1]])
            if cut.is_exact or (worst := lag.max(initial=0, where=lag > 0)) < CAUGHT_UP:
                break
            # The lag falls geometrically, so the run-up must grow as the digits that it lacks.
            run_up *= min(math.ceil(math.log(CAUGHT_UP) / math.log(min(worst, 0.1))), 8)

        r = max(phi.shape[-1], theta.shape[-1])  # a state's last entry may be pure noise
        b = b.reshape(*b.shape[:-2], -1)[..., :r, :, :].take(cut.entry, axis=-1)
        A = F[..., :r, :r, :].take(timeline.gap_index, axis=-1)
        A[..., :1, :] -= b
        sd = np.sqrt(variance).reshape(*variance.shape[:-2], 1, -1)
        return cls(A, b, sd.take(cut.entry, axis=-1), 2 * np.log(sd[..., 0, :]) @ cut.counts)

    def whiten(self, Z: Floats) -> Floats:
        return (Z - predict(self.A, self.b, Z)) / self.sd

    def unwhiten(self, Z: Floats) -> Floats:
        F = self.A.copy()
        F[:, :1] += self.b  # aₜ = Fₜ aₜ₋₁ + bₜ · surprise
        return Z * self.sd + predict(F, self.b, Z * self.sd)

    def transpose(self, Z: Floats) -> Floats:
        inputs = np.zeros((len(self.A), *Z.shape))
        inputs[0] = Z / self.sd
        return inputs[0] - (self.later(inputs, product) * self.next_b).sum(axis=0)

    def precision(self) -> Floats:
        inputs = np.zeros(self.A.shape)
        inputs[0, 0] = self.sd[0] ** -2
        through_later = congruence(self.next_b.swapaxes(0, 1), self.later(inputs, congruence))
        return inputs[0, 0] + through_later[0, 0]

    def later(self, inputs: Floats, apply: Apply) -> Floats:
        """For each row, what the later rows pass back: the filter run backwards, with Aᵀ."""
        backwards = np.roll(self.A, -1, axis=-1).swapaxes(0, 1)[..., ::-1]
        return np.roll(linear_recurrence(backwards, inputs[..., ::-1], apply)[..., ::-1], -1, -1)

    @property
    def next_b(self) -> Floats:
        """How each row enters the next one's prediction; 0 for the last of a series."""
        return np.roll(self.b, -1, axis=-1)


def predict(A: Floats, b: Floats, Z: Floats) -> Floats:
    """aₜ[0] for each column of Z, where aₜ = Aₜ aₜ₋₁ + bₜ zₜ₋₁."""
    return linear_recurrence(A, b * np.roll(Z, 1, axis=-1)[..., None, :, :])[..., 0, :, :]


def transitions(phi: Floats, theta: Floats, gaps: Floats) -> tuple[Floats, Floats]:
    """F and Q over each gap, for errors of variance 1. The last gap must be the infinite one.

    One step has F = [φ | I] and Q = RRᵀ, where R = (1, θ). Two equal stretches make one with F² and
    Q + FQFᵀ, and any gap is a sum of such doubled stretches. If φ is not stationary, Q is NaN.
    """
    p, q, batch = phi.shape[-1], theta.shape[-1], phi.shape[:-1]
    r = max(p, q + 1)
    stretch, R = np.tile(np.eye(r, k=1), (*batch, 1, 1)), np.zeros((*batch, r, 1))
    stretch[..., :p, 0], R[..., 0, 0], R[..., 1 : q + 1, 0] = phi, 1, theta
    noise, left = R @ R.mT, gaps[:-1].astype(np.int64)
    F, Q = np.tile(np.eye(r), (*batch, len(gaps), 1, 1)), np.zeros((*batch, len(gaps), r, r))
    for _ in range(60):
        if left.any():
            odd, left, T = np.flatnonzero(left % 2), left // 2, stretch[..., None, :, :]
            Q[..., odd, :, :] = T @ Q[..., odd, :, :] @ T.mT + noise[..., None, :, :]
            F[..., odd, :, :] = T @ F[..., odd, :, :]
        elif not (np.abs(stretch) > FORGOTTEN).any():
            break
        stretch, noise = stretch @ stretch, noise + stretch @ noise @ stretch.mT
    forgets = (np.abs(stretch) <= FORGOTTEN).all(axis=(-2, -1), keepdims=True)
    F[..., -1, :, :], Q[..., -1, :, :] = 0, np.where(forgets, noise, np.nan)
    return np.moveaxis(F, -3, -1), np.moveaxis(Q / Q[..., -1:, :1, :1], -3, -1)
