"""Models of the errors: arrays in, a whitener out.

whitener      what every fit has: the L that makes its errors independent and alike
structure     the interface of a model of the errors; start reading here
    rows          where a structure finds its times, groups and covariates
    parameters    what the search needs to know of each parameter
error_model   any variance functions and a correlation, joined; their whitener is `composed`

Variances: var_ident, var_exp, var_power, var_const_power.
Correlations: ar1 and arma (on a `timeline`; arma by `kalman`), comp_symm, spatial.
"""

from typing import Any

from purereg.covariance.ar1 import AR1
from purereg.covariance.arma import ARMA
from purereg.covariance.comp_symm import CompSymm
from purereg.covariance.spatial import Spatial
from purereg.covariance.structure import Structure
from purereg.covariance.var_const_power import VarConstPower
from purereg.covariance.var_exp import VarExp
from purereg.covariance.var_ident import VarIdent
from purereg.covariance.var_power import VarPower

__all__ = ["AR1", "ARMA", "CompSymm", "Spatial", "VarConstPower", "VarExp", "VarIdent", "VarPower"]


def from_plain(name: str, stored: dict[str, Any]) -> Structure:
    """The inverse of `Structure.to_plain`."""
    options = dict(stored)
    structure: Structure = globals()[name](*options.pop("coordinates", ()), **options)
    return structure
