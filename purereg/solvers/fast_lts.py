"""Which h rows can a plane fit best? FAST-LTS.

Least trimmed squares minimises the sum of the h smallest squared residuals, so the other n - h
rows may be anywhere. There are far too many subsets to try, but any fit can be improved:

    keep the h rows closest to the plane, and refit to those by least squares.

The refit cannot raise their sum of squares, and choosing the closest h again cannot either. So
this concentration step only goes downhill, and ends at a local minimum. To find the lowest:

1. Start from hundreds of planes through p rows (elemental.py).
2. Good starts show themselves early. Take two steps from each, and go on with only the best.
3. With many rows, hold those heats in small subsamples, and let in more rows as the field thins.

All candidates move at once: their residuals are one matrix product, and so are their refits.
The search asks only for a criterion that turns residuals into an objective and row weights, so
it also finds the S-estimate. A `Problem` (reweighting.py) holds a batch of data sets and
does the weighted refits. A candidate's position is its coefficients, and a `Field` is all the
candidates that are still in the race.

Rousseeuw and Van Driessen (2006), Data Min. Knowl. Discov. 12, 29.

>>> Z = np.column_stack([np.ones(7), np.arange(7.0)])
>>> problem = Problem(Z, y=np.array([[1.0, 3, 5, 7, 9, -40, -50]]))
>>> search(problem, trimming(5, 7), np.random.default_rng(0)).best(1).position.round(9)
array([[[1., 2.]]])
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from purereg.arrays import Bools, Floats, Ints, row_blocks
from purereg.errors import PureregError
from purereg.solvers.robust.elemental import all_subsets, planes_through
from purereg.solvers.robust.reweighting import Problem

# Residuals (batch, candidates, n) -> their objective (batch, candidates), and the rows' weights.
Criterion: TypeAlias = Callable[[Floats], tuple[Floats, Floats]]

# The numbers of starts, subsamples, their rows and their winners are the paper's.
STARTS = 500
SUBSAMPLES, SUBSAMPLE_ROWS = 5, 300
HEAT_WINNERS = 50  # from all the subsamples together
MAX_STEPS = 500
SAME = 1e-10  # objectives that differ by a smaller share are equal
CACHE_CELLS = 2**16  # so many residuals stay in the processor's cache
MAX_COLUMNS = 200  # each start costs p³, and the chance of a clean one vanishes long before


def search(
    problem: Problem, criterion: Criterion, rng: "np.random.Generator", starts: int = STARTS
) -> "Field":
    """The best local minima that we can find for each data set."""
    n, p = problem.Z.shape[-2:]
    size = max(SUBSAMPLE_ROWS, 10 * p)
    if n <= 2 * size:
        return converge(problem, criterion, heats(problem, criterion, starts, rng).best(places(n)))

    order = rng.permutation(n)
    count = min(SUBSAMPLES, n // size)
    winners, admitted = [], count * size
    for rows in order[:admitted].reshape(count, size):
        field = heats(problem.rows(rows), criterion, starts // count, rng)
        field = field.best(HEAT_WINNERS // count)
        if 2 * admitted <= n:
            # The paper pools the subsamples here, and all then drift to that pool's own optimum.
            # Fresh rows for each heat keep the finalists apart, which halves the mean shortfall.
            stage = problem.rows(rng.choice(n, admitted, replace=False))
            field = advance(stage, criterion, Field.at(field.position), steps=3)
            field = field.best(HEAT_WINNERS // count // 2)
        winners.append(field.position)

    # The winners meet on ten times the rows, and so on, and at last on all.
    positions, admitted = np.concatenate(winners, axis=1), 10 * admitted
    while 2 * admitted <= n:
        stage = problem.rows(order[:admitted])
        positions = knock_out(stage, criterion, Field.at(positions)).position
        admitted *= 10
    return converge(problem, criterion, knock_out(problem, criterion, Field.at(positions)))


def places(n: int) -> int:
    """How many candidates go on. Local minima differ less and less as the rows grow many."""
    wanted = min(max(10, n // 3), 30)
    affordable = max(1, 36_000 // n)  # so that a step handles about that many residuals
    return min(wanted, affordable)


def heats(
    problem: Problem, criterion: Criterion, starts: int, rng: "np.random.Generator"
) -> "Field":
    """Elemental starts, and two steps from each. With few rows, every start there is."""
    n, p = problem.Z.shape[-2:]
    exhaustive = math.comb(n, p) <= starts
    proposed = all_subsets(n, p) if exhaustive else rng.integers(n, size=(starts, p))
    # If a set of rows determines no plane, a random ranking of all rows supplies substitutes.
    positions = planes_through(problem, proposed, lambda: rng.random((len(proposed), n)))
    return advance(problem, criterion, Field.at(positions), steps=2)


def knock_out(problem: Problem, criterion: Criterion, field: "Field") -> "Field":
    """Rounds of three steps, of which a third of the field survives, until few are left."""
    last = places(problem.y.shape[1])
    while True:
        survivors = max(last, field.objective.shape[1] // 3)
        field = advance(problem, criterion, field, steps=3).best(survivors)
        if survivors == last:
            return field


def concentrate(problem: Problem, criterion: Criterion, b: Floats) -> tuple[Floats, Floats]:
    """One concentration step: the objective at b, and the refit that lowers it."""
    residuals = problem.residuals(b)
    objective, weights = criterion(residuals)
    return objective, b + problem.step_to_full_rank(b, weights, residuals)


def trimming(h: int, n: int) -> Criterion:
    """The LTS criterion. In a subsample it keeps the same share of the rows."""

    def criterion(residuals: Floats) -> tuple[Floats, Floats]:
        count = math.ceil(h * residuals.shape[-1] / n)
        size = np.abs(residuals)
        smallest = np.partition(size, count - 1, axis=-1)[..., :count]
        cut = smallest[..., -1:]
        weights = np.less_equal(size, cut, out=size)  # 1.0 or 0.0, in the memory of `size`
        # Rows that tie at the cut share the places that are left.
        surplus = weights @ np.ones(size.shape[-1]) - count  # a product is quicker than a sum
        if (crowded := surplus > 0).any():
            ties = np.abs(residuals[crowded]) == cut[crowded]
            cutback = surplus[crowded] / ties.sum(axis=-1)
            weights[crowded] -= np.where(ties, cutback[:, None], 0)
        return np.vecdot(smallest, smallest), weights

    return criterion


def advance(problem: Problem, criterion: Criterion, field: "Field", steps: int) -> "Field":
    """So many steps for every candidate, and then its objective; a cacheful of them at a time."""
    trail = [*field.trail, *(np.empty(field.position.shape) for _ in range(steps))]
    objective: Floats = np.empty(field.objective.shape)
    for some in row_blocks(objective.shape[1], 1 + CACHE_CELLS // problem.y.size):
        for t in range(len(field.trail), len(trail)):
            trail[t][:, some] = concentrate(problem, criterion, trail[t - 1][:, some])[1]
        objective[:, some] = criterion(problem.residuals(trail[-1][:, some]))[0]
    return Field(trail, objective)


def converge(problem: Problem, criterion: Criterion, field: "Field") -> "Field":
    """Step until no objective falls any further."""
    members = np.arange(len(field.objective))
    # A step yields the objective where it starts, so each one judges the proposal of the last.
    proposal = concentrate(problem, criterion, field.position)[1]
    for _ in range(MAX_STEPS):
        objective, following = concentrate(problem, criterion, proposal)
        field, better = field.offered(members, proposal, objective)
        going = better.any(axis=1)  # a data set with no better candidate is finished
        if not going.any():
            break
        proposal = np.where(better[..., None], following, proposal)[going]
        problem, members = problem.members(going), members[going]
    return field


@dataclass(frozen=True, eq=False)
class Field:
    """The candidates in the race, with the positions that each has passed through."""

    trail: list[Floats]  # each (batch, candidates, p)
    objective: Floats  # at the last of them

    @classmethod
    def at(cls, positions: Floats) -> "Field":
        """Candidates at their starts, with no objective yet."""
        return cls([positions], np.full(positions.shape[:2], np.inf))

    @property
    def position(self) -> Floats:
        """Where each candidate is now."""
        return self.trail[-1]

    def offered(self, members: Ints, positions: Floats, objective: Floats) -> tuple["Field", Bools]:
        """The field after some data sets' candidates take any better position, and which did."""
        better = objective < self.objective[members] * (1 - SAME)
        moved, lowered = self.position.copy(), self.objective.copy()
        moved[members] = np.where(better[..., None], positions, moved[members])
        lowered[members] = np.where(better, objective, lowered[members])
        return Field([*self.trail, moved], lowered), better

    def best(self, count: int) -> "Field":
        """The lowest candidates. Many starts arrive at the same fit, which counts only once."""
        member, order = np.arange(len(self.objective))[:, None], self.objective.argsort(axis=1)
        ranked = self.objective[member, order]
        repeated = np.diff(ranked, prepend=-np.inf) <= SAME * ranked
        # A stable sort on that flag moves the repeats to the back, and keeps the rest in order.
        chosen = order[member, repeated.argsort(axis=1, kind="stable")[:, :count]]
        return Field([b[member, chosen] for b in self.trail], self.objective[member, chosen])


def check_searchable(p: int, method: str) -> None:
    """Refuse a model that has too many coefficients for the search, or none."""
    if not 0 < p <= MAX_COLUMNS:
        raise PureregError(f"{method} needs from 1 to {MAX_COLUMNS} coefficients, not {p}")


def search_cells(n: int, p: int, own_X: bool) -> int:
    """About how many numbers the search holds for each data set of a batch."""
    return STARTS * p * (p if own_X else 1) + places(n) * n
