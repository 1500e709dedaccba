"""What does a search remember about each candidate? Where it has been, and where it goes next.

>>> b, Q = np.array([[5.0], [7.0], [5.0], [9.0]]), np.array([1.0, 3.0, 1.0, 2.0])
>>> candidates, _ = Candidates.starting_at(b).moved_if_lower(b, Q, refit=b)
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
    next_coef: Floats  # the refit, whose objective is not yet known

    @classmethod
    def starting_at(cls, b: Floats) -> "Candidates":
        """Candidates with no history."""
        return cls([], [], b)

    @property
    def coef(self) -> Floats:
        """Where each candidate is now."""
        return self.coefs[-1]

    @property
    def objective(self) -> Floats:
        """The objective there."""
        return self.objectives[-1]

    def moved_if_lower(self, b: Floats, Q: Floats, refit: Floats) -> tuple["Candidates", Bools]:
        """The candidates after each has moved to its b if Q is lower there, and which did."""
        if not self.coefs:
            return Candidates([b], [Q], refit), np.ones(Q.shape, dtype=bool)
        fell = self.objective * (1 - SAME) > Q
        coefs = [*self.coefs, np.where(fell[..., None], b, self.coef)]
        objectives = [*self.objectives, np.where(fell, Q, self.objective)]
        return Candidates(coefs, objectives, np.where(fell[..., None], refit, self.next_coef)), fell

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
        return Candidates(coefs, objectives, self.next_coef[chosen])

    def history(self) -> tuple[Floats, Floats]:
        """The first candidate's coefficients and objectives, over the steps in which it moved."""
        coefs, objectives = np.array(self.coefs)[:, 0], np.array(self.objectives)[:, 0]
        moved = np.append(True, objectives[1:] < objectives[:-1])
        return coefs[moved], objectives[moved]
