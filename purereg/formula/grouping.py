"""How does a formula make a factor, and choose its baseline?

The baseline is the first level, so both come down to listing the levels. The list that
a fit used is remembered, and new data is matched against it by name.

>>> from purereg.formula import model_frame
>>> data = {"y": [1, 2, 4], "dose": [10, 2, 5]}
>>> model_frame("y ~ factor(dose)", data).design.names
('(Intercept)', 'factor(dose)5', 'factor(dose)10')
"""

import numpy as np

from purereg.arrays import Floats
from purereg.data import Factor
from purereg.data.factors import nest
from purereg.formula.calls import Call
from purereg.formula.coding import CONTRASTS
from purereg.formula.nodes import Node
from purereg.formula.scope import did_you_mean
from purereg.formula.values import drop_unused, is_constant, recode, to_factor, to_level, to_numbers


def factor(call: Call) -> Factor:
    """factor, ordered, as.factor and as.ordered. A value outside given levels is missing."""
    f = _groups(call.named["x"], call)
    ordered = call.remember("ordered", lambda: "ordered" in call.node.value or f.ordered)
    if "levels" in call.named:
        levels = tuple(map(to_level, call.items(call.named["levels"])))
        if len(set(levels)) < len(levels):
            raise call.named["levels"].error(f"{call.node.text} lists a level twice")
        f = Factor(recode(f, levels), levels)
    else:
        kept = call.node.value.startswith("as.")  # as.factor keeps the levels that no row has
        f = call.scope.with_fitted_levels(f if kept else drop_unused(f), call.named["x"], call.node)
    f = relabel(f, call)
    return Factor(f.codes, f.levels, call.flag("ordered", ordered))


def relabel(f: Factor, call: Call) -> Factor:
    """A factor under the call's `labels`, if it has any. Levels with one label become one."""
    if "labels" not in call.named:
        return f
    labels = tuple(map(to_level, call.items(call.named["labels"])))
    if len(labels) != len(f.levels):
        cause = f"{call.node.value}() has {len(labels)} labels for {len(f.levels)} levels"
        raise call.named["labels"].error(cause)
    merged = tuple(dict.fromkeys(labels))
    return Factor(recode(Factor(f.codes, labels), merged), merged)


def interaction(call: Call) -> Factor:
    """One factor of the combinations that occur, such as a.u, the first running fastest."""
    mark = "".join(map(to_level, call.items(call.named["sep"]))) if "sep" in call.named else "."
    f = _groups(call.named["x"], call)
    for arg in call.rest:
        f = nest(_groups(arg, call), f, mark, inner_first=True)
    if len(set(f.levels)) < len(f.levels):  # R merges a.b and c with a and b.c
        raise call.node.error(f"two combinations in {call.node.text} have one name; add sep = '/'")
    return f


def with_contrasts(call: Call) -> Factor:
    """C(f, contr.sum): a factor, and a note of the contrasts that are to code it."""
    if call.named["object"] is not call.node.args[0]:
        raise call.node.error("C() takes the factor first, as in C(f, contr.sum)")
    f = _groups(call.named["object"], call)
    if (arg := call.named.get("contr")) is not None:
        kind = str(arg.value).removeprefix("contr.")
        if kind not in CONTRASTS or arg.kind not in ("name", "constant"):
            choices = ", ".join(f"contr.{name}" for name in CONTRASTS)
            raise arg.error(f"the contrasts of C() must be one of {choices}")
        call.remember("contrasts", lambda: kind)
    return f


def relevel(call: Call) -> Factor:
    """Make one level the baseline: by its name, or, as in R, by its place if it is a number."""
    value, arg = call.value(call.named["x"]), call.named["ref"]
    if not isinstance(value, Factor):
        name = call.named["x"].text
        raise call.node.error(f"relevel() needs a factor; write relevel(factor({name}), ...)")
    f = call.scope.with_fitted_levels(value, call.named["x"], call.node)
    if f.ordered:
        raise call.node.error("an ordered factor has no baseline for relevel() to change")
    ref = call.value(arg)
    if not isinstance(ref, str):
        place = call.number(arg)
        if place not in range(1, len(f.levels) + 1):
            cause = f"ref = {arg.text} is a place among {len(f.levels)} levels"
            raise arg.error(f'{cause}; for the level of that name, write "{arg.text}"')
        ref = f.levels[int(place) - 1]
    if ref not in f.levels:
        cause = f"{ref!r} is not a level of {call.named['x'].text}"
        raise arg.error(cause + did_you_mean(ref, f.levels))
    levels = (ref, *(level for level in f.levels if level != ref))
    return Factor(recode(f, levels), levels)


def as_numeric(call: Call) -> Floats:
    """Numbers as they are, text such as "10" as what it spells, and other levels as 1, 2, ..."""
    arg, scope = call.named["x"], call.scope

    def is_numerals() -> bool:
        is_text = arg.kind == "name" and scope.source.is_text(arg.value)
        return is_text and _spelled(scope.lookup_factor(arg)) is not None

    if call.remember("numerals", is_numerals):
        numbers = _spelled(scope.lookup_factor(arg))
        if numbers is None:
            raise arg.error(f"{arg.text} held only numbers in the fit, but has other text here")
        return numbers
    value = call.value(arg)
    if not isinstance(value, Factor):
        return to_numbers(value, arg)
    codes = scope.with_fitted_levels(value, arg, call.node).codes
    return np.where(codes < 0, np.nan, codes + 1.0)


def _spelled(f: Factor) -> Floats | None:
    """The number that each row's level spells, if all of the levels are numbers."""
    try:
        return np.array([*map(float, f.levels), np.nan])[f.codes]
    except ValueError:
        return None


def _groups(arg: Node, call: Call) -> Factor:
    """An argument as a factor. A bare column may hold anything: that is the caller's wish."""
    f = call.scope.lookup_factor(arg) if arg.kind == "name" else to_factor(call.value(arg), arg)
    if is_constant(f):
        raise arg.error(f"{call.node.value}() needs a column, and {arg.text} is a constant")
    return f
