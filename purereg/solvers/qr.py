"""How do we solve least squares without squaring the problem's condition?

An orthogonal matrix Q changes no length, so ‖y - Xb‖ = ‖Qᵀy - QᵀXb‖. Choose the Q that makes
[X y] = QR with R a triangle. The last column of R is then Qᵀy. Its last entry is, up to sign, the
length of the residual, and b follows from the others by back substitution. Q is never formed.

Householder builds Q from mirrors. For a column a, take v = a + sign(a₁)‖a‖e₁ and τ = 2/vᵀv. Then

    (I - τ v vᵀ) a = -sign(a₁)‖a‖ e₁,

so one mirror clears one column below the diagonal. The next mirror leaves the first row alone
and clears the second column, and so on.

The rest is for speed. Several mirrors in a row are I - V T Vᵀ, where the columns of V are their
vectors and T is a small triangle, so applying them all takes three matrix products. We therefore
take the columns in panels, and the rows of a tall matrix in blocks.

Householder (1958), J. ACM 5, 339. Schreiber and Van Loan (1989), SIAM J. Sci. Stat. Comput. 10, 53.

>>> triangular_factor(np.array([[3.0, 1.0], [4.0, 3.0]])).round(12)
array([[-5., -3.],
       [ 0., -1.]])
"""

from collections.abc import Iterable

import numpy as np

from purereg.arrays import Floats, row_blocks

PANEL_COLUMNS = 16
NEGLIGIBLE = 1e-292  # a smaller sum of squares may have lost digits to underflow
TINY = 1e-308  # keeps a divisor from being 0, and is lost in rounding beside NEGLIGIBLE


def triangular_factor(A: Floats) -> Floats:
    """R of A = QR. Shapes: A (..., n, p) -> R (..., min(n, p), p).

    The squares of A's entries must not overflow. A dependent column is no failure: it gets a
    diagonal entry that is zero up to rounding.
    """
    return factor_of_blocks(A.mT[..., rows].copy().mT for rows in row_blocks(A.shape[-2]))


def factor_of_blocks(blocks: Iterable[Floats]) -> Floats:
    """R of the blocks stacked on each other, holding one at a time and overwriting it.

    Each block may be replaced by its own R, since that changes no sum of squares.
    """
    factors = [householder(block) for block in blocks]
    return factors[0] if len(factors) == 1 else householder(np.concatenate(factors, axis=-2))


def householder(A: Floats) -> Floats:
    """R of one block, a panel of columns at a time."""
    *batch, n, p = A.shape
    # We work on the transpose, so that columns[k] is contiguous in memory.
    # The arrays `columns` and `V` therefore hold each vector as a row.
    columns = np.ascontiguousarray(A.mT)
    R = np.zeros((*batch, min(n, p), p))

    for panel in row_blocks(min(n, p), PANEL_COLUMNS):
        V = columns[..., panel, panel.start :]
        T = clear_panel(V, R[..., panel, panel])
        if panel.stop < p:
            reflect(columns[..., panel.stop :, panel.start :], V, T)
            R[..., panel, panel.stop :] = columns[..., panel.stop :, panel].mT
    return R


def clear_panel(columns: Floats, R: Floats) -> Floats:
    """Fill the panel's triangle R, overwrite each column with its mirror's v, and return T.

    A column meets the earlier mirrors only when its turn comes. That takes matrix-vector
    products alone; mirroring all later columns at each step would rewrite them p times.
    """
    T = np.zeros(R.shape)
    for k in range(R.shape[-1]):
        a, V = columns[..., k, :], columns[..., :k, :]
        if k:
            reflect(a[..., None, :], V, T[..., :k, :k])
            R[..., :k, k] = a[..., :k]  # these entries are final: later mirrors leave them alone
            a[..., :k] = 0
        R[..., k, k], T[..., k, k] = make_mirror(a[..., k:])
        if k:  # (I - V T Vᵀ)(I - τ v vᵀ) gives T the new column -τ T Vᵀv
            T[..., :k, k, None] = T[..., :k, :k] @ (V @ a[..., None]) * -T[..., k, k, None, None]
    return T


def make_mirror(a: Floats) -> tuple[Floats, Floats]:
    """Overwrite a with the v that mirrors it onto its first axis; return its image and τ."""
    length = np.copysign(np.sqrt(np.vecdot(a, a)), a[..., 0])  # this sign avoids cancellation
    a[..., 0] = first = a[..., 0] + length
    half_square = length * first  # vᵀv / 2
    # A zero column needs no mirror, so its τ is 0. On plain numbers, np.where would be slower.
    tau = 1 / (half_square + TINY) * (half_square > NEGLIGIBLE)
    return -length, tau


def reflect(columns: Floats, V: Floats, T: Floats) -> None:
    """Pass the columns through the mirrors, in place: aᵀ becomes aᵀ(I - V T Vᵀ)."""
    columns -= columns @ V.mT @ T @ V
