"""Which cells of a reference grid exist, when each subject belongs to only one treatment?

A factor is nested in another if each of its levels occurs with just one level of that other. The
mean of a treatment is then the average over its own subjects: the others never had it, and the
model cannot say how they would have fared. So those cells of the grid get no weight.

>>> Nest("rat", {"diet": np.array([0, 0, 1])}).weights({"rat": np.arange(3), "diet": np.zeros(3)})
array([0.5, 0.5, 0. ])
"""

import itertools
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from purereg.arrays import Floats, Ints
from purereg.data.factors import spell
from purereg.fits.fit import Fit


def find_nests(fit: Fit, axes: Mapping[str, NDArray[Any]]) -> list["Nest"]:
    """The nested factors of a grid with these values along its axes."""
    if fit.rank == len(fit.names):  # the columns of a nested factor add up to those of its outer
        return []
    inputs = fit.frame.inputs
    factors = {name: inputs[name].groups for name in axes if inputs[name].is_factor}
    nests: dict[str, Nest] = {}
    for (name, inner), (other, outer) in itertools.permutations(factors.items(), 2):
        home = np.zeros(len(inner.levels), dtype=np.intp)
        home[inner.codes] = outer.codes
        if len(inner.levels) > len(outer.levels) and (home[inner.codes] == outer.codes).all():
            homes = dict(zip(inner.levels, np.take(outer.levels, home), strict=True))
            place = {level: i for i, level in enumerate(spell(axes[other]))}
            places = np.array([place.get(homes[level], -1) for level in spell(axes[name])])
            nests.setdefault(name, Nest(name, {})).outer[other] = places
    return list(nests.values())


class Nest(NamedTuple):
    """A factor, and for each of its values the place of each outer factor's along its axis."""

    inner: str
    outer: dict[str, Ints]

    def weights(self, cells: Mapping[str, Ints]) -> Floats:
        """For some cells, 0 if there is no such cell, and else 1 over the size of its nest."""
        own, places = cells[self.inner], np.column_stack(list(self.outer.values()))
        _, nest, sizes = np.unique(places, axis=0, return_inverse=True, return_counts=True)
        exists = (places[own] == np.column_stack([cells[name] for name in self.outer])).all(axis=1)
        return exists / sizes[nest.ravel()[own]]
