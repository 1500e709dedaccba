"""Linear models, their diagnostics and their remedies, from scratch on numpy.

Fit with `lm`, check with `diagnose`, and mend with weights, `gls`, `rlm` or `lts`.
Figures are in `purereg.plots`, and the d, p and q functions in `purereg.distributions`.

>>> import purereg as pr
>>> pr.lm("Species ~ Area", pr.load("gala")).names
['(Intercept)', 'Area']
"""

from importlib import import_module

__version__ = "0.2.0"

# The names are in public.py, and load on first use. So one solver can be imported alone, and the
# command line is ready for Ctrl-C before numpy loads.
TYPE_CHECKING = False  # type checkers take this name as true; `typing` is slow to import
if TYPE_CHECKING:
    from purereg.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        if name == "plots":  # not among them, because it needs matplotlib
            return import_module("purereg.plots")
        try:
            globals()[name] = getattr(import_module("purereg.public"), name)
        except AttributeError:
            raise AttributeError(f"module 'purereg' has no attribute {name!r}") from None
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__getattr__("__all__"), "plots", "__version__"]
