"""How do we whiten an ARMA series with gaps in O(n)? Predict each row from those before it.

All that the past says of the future fits in a state x of r = max(p, q + 1) numbers, the first of
which is the error itself. Over the gap before row t it becomes Fₜx, plus noise of covariance Qₜ.
Let aₜ be its prediction from the earlier rows z, and Pₜ the covariance of what that misses. Then

    (zₜ - aₜ[0]) / √Pₜ[0, 0]

are the whitened rows. Seeing zₜ corrects aₜ by the gain kₜ = Pₜ[:, 0] / Pₜ[0, 0] times that
surprise. With bₜ = Fₜkₜ₋₁, and Aₜ = Fₜ less bₜ in its first column, Kalman's filter is

    aₜ = Aₜ aₜ₋₁ + bₜ zₜ₋₁,    Pₜ = Aₜ Pₜ₋₁ Aₜᵀ + Qₜ.

For given gains both are linear recurrences, which need no loop over the rows. So we guess the
gains, find every P, and take better gains from those. That is Newton's method, so it soon settles.

Arrays hold time on their last axis, as numerics/recurrence.py wants.

Kalman (1960), J. Basic Eng. 82, 35. Hewer (1971), IEEE Trans. Automat. Control 16, 382.

>>> from purereg.covariance.rows import Rows
>>> root = KalmanRoot.of(np.array([0.6]), np.zeros(0), Timeline.of(None, None, Rows(3)))
>>> root.whiten(np.array([[1.0, 1.0, 3.0]])).round(12)
array([[1. , 0.5, 3. ]])
"""

from dataclasses import dataclass

import numpy as np

from purereg.arrays import Floats
from purereg.covariance.structure import InverseRoot
from purereg.covariance.timeline import Timeline
from purereg.numerics.recurrence import Apply, congruence, linear_recurrence, product

SETTLED = 1e-7  # a round that moves the gains this little leaves an error of about its square
MAX_ROUNDS = 50  # next to a unit root, each round only halves the error
FORGOTTEN = 1e-9  # F's share of the stationary covariance is then below rounding
FIRST_MEMORY = 32  # rows; enough for a moving average's θ up to 0.6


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
        # Along a run of equal gaps the filter settles. From there on, one row stands for the rest.
        memory = FIRST_MEMORY
        while True:
            gap_index, stands_for, last = timeline.with_short_runs(memory)
            A, b, variance = settle(F[..., gap_index], Q[..., gap_index], Q[..., -1:])
            if not (np.abs(b[..., last] - b[..., last - 1]) > 1e-14).any():
                break
            memory *= 8
        log_det = np.log(variance[..., 0, :]) @ np.bincount(stands_for)
        A, b, sd = (each.take(stands_for, axis=-1) for each in (A, b, np.sqrt(variance)))
        return cls(A, b, sd, log_det)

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


def settle(F: Floats, Q: Floats, stationary: Floats) -> tuple[Floats, Floats, Floats]:
    """A, b and P[0, 0] for each row. The first gains are those of a filter with no past."""
    gain, change = np.broadcast_to(stationary[..., :1, :], (*F.shape[:-2], 1, F.shape[-1])), np.inf
    for _ in range(MAX_ROUNDS):
        A, b = F.copy(), product(F, np.roll(gain, 1, axis=-1))
        A[..., :1, :] -= b
        if not np.any(change > SETTLED):
            break
        P = linear_recurrence(A, Q, congruence)
        earlier, gain = gain, P[..., :1, :] / P[..., :1, :1, :]
        change = np.abs(gain - earlier)
    return A, b, P[..., 0, :1, :]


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
