"""What does a search remember about each candidate? Where it has been, and where it goes next.

>>> candidates = Candidates.starting_at(np.array([[5.0], [7.0], [5.0], [9.0]]))
>>> candidates, _ = candidates.advanced(np.array([1.0, 3.0, 1.0, 2.0]), refit=np.zeros((4, 1)))
>>> candidates.best(2).coef
array([[5.],
       [9.]])
"""

from dataclasses import dataclass

import numpy as np

from purereg.arrays import Bools, Floats

SAME = 1e-10  # objectives that differ by a smaller share are equal


@dataclass(frozen=True, eq=False)
class Candidates:
    """Each array has a row for each candidate, and then, in a batch, an axis for the data sets."""

    coefs: list[Floats]  # after each step
    objectives: list[Floats]  # at each of those
    next: Floats  # the refit, whose objective is not yet known

    @classmethod
    def starting_at(cls, b: Floats) -> "Candidates":
        """Candidates with no history."""
        return cls([], [], b)

    def __len__(self) -> int:
        return len(self.next)

    @property
    def coef(self) -> Floats:
        """Where each candidate is now."""
        return self.coefs[-1]

    @property
    def objective(self) -> Floats:
        """The objective there."""
        return self.objectives[-1]

    def advanced(self, objective: Floats, refit: Floats) -> tuple["Candidates", Bools]:
        """The candidates after a step to `next`, which has this objective and this refit."""
        return self.replaced_by_better(Candidates([self.next], [objective], refit))

    def replaced_by_better(self, rivals: "Candidates") -> tuple["Candidates", Bools]:
        """The candidates after each has moved to its rival if that is lower, and which did."""
        if not self.coefs:
            return rivals, np.ones(rivals.objective.shape, dtype=bool)
        fell = rivals.objective < self.objective * (1 - SAME)
        moved = fell[..., None]
        return Candidates(
            [*self.coefs, np.where(moved, rivals.coef, self.coef)],
            [*self.objectives, np.where(fell, rivals.objective, self.objective)],
            np.where(moved, rivals.next, self.next),
        ), fell

    def best(self, count: int) -> "Candidates":
        """The lowest candidates. Many starts arrive at the same fit, which counts only once."""
        sets = np.indices(self.objective.shape[1:], sparse=True)
        order = self.objective.argsort(axis=0)
        ranked = self.objective[(order, *sets)]
        repeated = np.zeros(ranked.shape, dtype=bool)
        repeated[1:] = ranked[:-1] >= ranked[1:] * (1 - SAME)
        # A stable sort on that flag moves the repeats to the back, and keeps the rest in order.
        chosen = (order[(repeated.argsort(axis=0, kind="stable")[:count], *sets)], *sets)
        coefs, objectives = [b[chosen] for b in self.coefs], [Q[chosen] for Q in self.objectives]
        return Candidates(coefs, objectives, self.next[chosen])

    def history(self) -> tuple[Floats, Floats]:
        """The first candidate's coefficients and objectives, over the steps in which it moved."""
        coefs, objectives = np.array(self.coefs)[:, 0], np.array(self.objectives)[:, 0]
        moved = np.append(True, objectives[1:] < objectives[:-1])
        return coefs[moved], objectives[moved]
