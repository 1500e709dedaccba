"""Tests, intervals and comparisons that start from a fit."""

from purereg.inference.anova import anova, drop1
from purereg.inference.boxcox import boxcox
from purereg.inference.compare import compare
from purereg.inference.contrast import contrast
from purereg.inference.means import means, pairs
from purereg.inference.sandwich import coef_test

__all__ = ["anova", "boxcox", "coef_test", "compare", "contrast", "drop1", "means", "pairs"]
