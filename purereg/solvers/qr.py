"""How do we turn a matrix into a triangle without changing a length? Householder QR.

Write X = QR, where Q has orthonormal columns and R is upper triangular. Since Q changes no length
or angle, ‖y - Xb‖ is least at the same b as ‖Qᵀy - Rb‖, and in a triangle that b is easy to find.
The normal equations would get there too, but forming XᵀX squares the condition of the problem.

Q is a product of Householder reflections. If ‖v‖² = 2, then H = I - v vᵀ reflects space in the
plane at right angles to v. To send a column a onto the first axis, reflect it in the plane halfway
between the two:

    α = -sign(a₁) ‖a‖,    u = a - α e₁,    v = u / √(-α u₁),    and then  H a = α e₁.

Either sign would do, but with this one u₁ is a sum, so nothing cancels; and ‖u‖² = -2α u₁. One
reflection thus clears one column below its first entry. The next leaves the first row alone and
clears the second column, and so on.

Householder (1958), J. ACM 5, 339. Elmroth and Gustavson (2000), IBM J. Res. Dev. 44, 605.

>>> factors = qr([[3, 1], [4, 3]])
>>> factors.R.round(12)
array([[-5., -3.],
       [ 0., -1.]])
>>> (factors.Q @ factors.R).round(12)
array([[3., 1.],
       [4., 3.]])

Below, a matrix is held as `columns`, its transpose, so that columns[j] is column j and lies in one
piece in memory. Any leading axes, written `...`, hold a batch of matrices.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from purereg.arrays import Floats, row_blocks
from purereg.numerics.elementwise import choose
from purereg.numerics.scaling import binary_scale
from purereg.numerics.triangular import invert
from purereg.progress import with_progress
from purereg.solvers.inputs import as_matrix, check_finite

NEGLIGIBLE = 1e-292  # a smaller sum of squares may have lost digits to underflow
NARROW = 16  # columns; on 30 to 10,000 rows, the plain loop is quickest up to about this many
WIDEST = 256  # columns of a panel; on 800 columns, wider ones gained nothing


def householder(a: Floats) -> Floats:
    """Overwrite the vector a with the v whose reflection sends it to α e₁, and return α."""
    a1 = a.take(0, axis=-1)
    alpha = -np.copysign(np.vecdot(a, a) ** 0.5, a1)
    a[..., 0] = u1 = a1 - alpha  # a is now u
    half_square = -alpha * u1
    # A column of zeros needs no reflection: 1/∞ gives v = 0, and so H = I. `choose` is np.where.
    a *= (choose(half_square > NEGLIGIBLE, half_square, np.inf) ** -0.5)[..., None]
    return alpha


def reflect(columns: Floats, v: Floats) -> None:
    """Replace each column a by H a = a - (a·v) v."""
    columns -= (columns @ v[..., :, None]) * v[..., None, :]


def triangularise(columns: Floats, R: Floats) -> None:
    """Clear the columns one by one, and fill in R. Each column is replaced by its v."""
    for j in range(R.shape[-2]):
        # The rows above j are finished, so this reflection works on the rows from j down.
        v, later = columns[..., j, j:], columns[..., j + 1 :, j:]
        R[..., j, j] = householder(v)
        if later.size:
            reflect(later, v)
            R[..., j, j + 1 :] = later[..., 0]  # no later reflection will touch row j,
            later[..., 0] = 0  # so the later v's are 0 there


def qr(X: ArrayLike) -> "QR":
    """Factor an n × p matrix as X = QR. The result has `R`, and works out `Q` if asked for it.

    A column that depends on earlier ones is no failure: its entry on R's diagonal is about 0.
    The sign of each row of R is arbitrary, and may differ from another program's.
    """
    X = as_matrix(X)
    check_finite(X=X)
    columns = X.T.copy()
    scale = binary_scale(columns.T)  # so that no square overflows; a power of two changes no digit
    columns /= scale[:, None]
    R = factor(columns)  # `triangularise`, but quicker for many columns
    return QR(R * scale, columns[: len(R)])


@dataclass(frozen=True, eq=False, repr=False)
class QR:
    """The result of `qr`, with k = min(n, p). It unpacks as `Q, R = qr(X)`.

    R             the triangle, k × p
    reflections   the v of each reflection, k × n
    """

    R: Floats
    reflections: Floats

    @cached_property
    def Q(self) -> Floats:
        """The thin Q, n × k: the reflections, last to first, applied to the first k axes."""
        axes = np.eye(*self.reflections.shape)
        reflect_by_all(axes, self.reflections[::-1].copy())
        return axes.T

    def __iter__(self) -> Iterator[Floats]:
        return iter((self.Q, self.R))

    def __repr__(self) -> str:
        return f"Q:\n{self.Q}\nR:\n{self.R}"


# The rest gives the same R sooner: for many columns, and then for many rows.


def factor(columns: Floats) -> Floats:
    """R, as `triangularise` finds it. More than NARROW columns are taken a panel at a time.

    That loop rewrites all the later columns at every step. It is far quicker to finish a panel
    first, by this same function, and then to pass the rest through all its reflections at once.
    """
    *batch, p, n = columns.shape
    R = np.zeros((*batch, k := min(n, p), p))
    if k <= NARROW:
        triangularise(columns, R)
        return R
    panels = row_blocks(k, min((k + 1) // 2, WIDEST))  # two halves, unless those are too wide
    for panel in with_progress(panels, "QR"):
        V, later = columns[..., panel, panel.start :], columns[..., panel.stop :, panel.start :]
        R[..., panel, panel] = factor(V)  # which leaves the panel's v's in V
        if later.size:
            reflect_by_all(later, V)
            R[..., panel, panel.stop :] = columns[..., panel.stop :, panel].mT  # finished rows
            columns[..., panel.stop :, panel] = 0
    return R


def reflect_by_all(columns: Floats, V: Floats) -> None:
    """`reflect` by each row v of V in turn, in a few matrix products.

    Reflection j takes wⱼ vⱼ from a column a, where wⱼ is vⱼ times what the earlier ones have left:
    wⱼ = a·vⱼ - Σ_{i<j} wᵢ (vᵢ·vⱼ). That is a triangular system, w S = a Vᵀ.
    """
    S = np.eye(V.shape[-2]) + np.triu(V @ V.mT, 1)
    columns -= columns @ V.mT @ invert(S) @ V


def triangular_factor(A: Floats) -> Floats:
    """R alone, for matrices (..., n, p) whose squares do not overflow, at any number of rows."""
    return factor_of_blocks(A.mT[..., rows].copy().mT for rows in row_blocks(A.shape[-2]))


def factor_of_blocks(blocks: Iterable[Floats]) -> Floats:
    """R of blocks of rows stacked on each other, holding one at a time and overwriting it.

    A block and its own R have the same sums of squares, so one can stand in for the other.
    """
    triangles = [factor(np.ascontiguousarray(block.mT)) for block in blocks]
    if len(triangles) == 1:
        return triangles[0]
    return factor(np.concatenate(triangles, axis=-2).mT.copy())
