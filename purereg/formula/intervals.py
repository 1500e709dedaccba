"""How does `cut` turn numbers into groups, and what are the groups called?

Each number goes to the interval (a, b] between two breaks, and is missing if it is outside them
all. Breaks that come from the data, as in `cut(x, 3)`, are remembered, so that a prediction
uses the fit's intervals. (R makes new ones.)

>>> from purereg.formula import model_frame
>>> model_frame("y ~ 0 + cut(x, c(0, 2, 10))", {"y": [1, 2, 4], "x": [1, 2, 3]}).design.names
('cut(x, c(0, 2, 10))(0,2]', 'cut(x, c(0, 2, 10))(2,10]')
"""

import math
from itertools import pairwise

import numpy as np

from purereg.arrays import Floats
from purereg.data import Factor, Logical
from purereg.formula.calls import Call
from purereg.formula.grouping import relabel
from purereg.formula.limits import MAX_ITEMS


def cut(call: Call) -> Factor | Floats:
    """The interval that each number is in: as a level, or with labels = FALSE as 1, 2, ..."""
    x = call.numbers("x")
    breaks = call.remember("breaks", lambda: _breaks(x, call))
    right, lowest = call.flag("right", True), call.flag("include.lowest")
    codes = np.searchsorted(breaks, x, "left" if right else "right") - 1
    codes = np.where(codes < len(breaks) - 1, codes, -1)
    if lowest:  # the one end that would be open is closed
        end, code = (breaks[0], 0) if right else (breaks[-1], len(breaks) - 2)
        codes = np.where(x == end, code, codes)
    labels = call.value(call.named["labels"]) if "labels" in call.named else None
    if isinstance(labels, Logical) and not call.flag("labels"):
        return np.where(codes < 0, np.nan, codes + 1.0)
    digits = (
        int(np.clip(call.number(call.named["dig.lab"]), 1, 17)) if "dig.lab" in call.named else 3
    )
    f = relabel(Factor(codes, _names(breaks, digits, right=right, lowest=lowest)), call)
    return Factor(f.codes, f.levels, call.flag("ordered_result"))


def _breaks(x: Floats, call: Call) -> Floats:
    """The breaks given; or for a count, equal steps with both ends moved out by 0.1%, as in R."""
    arg = call.named["breaks"]
    breaks = np.sort(call.list_of_numbers(arg))
    if len(breaks) == 1:
        if not 2 <= breaks[0] <= MAX_ITEMS:
            raise arg.error(f"cut() needs the breaks, or a count of 2 to {MAX_ITEMS:,} intervals")
        known = call.known(x)
        low, high = known.min(), known.max()
        breaks = np.linspace(low, high, int(breaks[0]) + 1)
        breaks[[0, -1]] += (low - high) / 1000, (high - low) / 1000
    if len(breaks) < 2 or not (breaks[1:] > breaks[:-1]).all():
        raise arg.error(f"the breaks of {call.node.text} must be numbers that all differ")
    return breaks


def _names(breaks: Floats, digits: int, *, right: bool, lowest: bool) -> tuple[str, ...]:
    """The intervals, with as many digits as it takes to tell the breaks apart."""
    for shown in range(digits, 18):
        texts = [f"{b + 0.0:.{shown}g}".replace("inf", "Inf") for b in breaks]
        if len(set(texts)) == len(texts):
            break
    texts[-1] = " Inf" if breaks[-1] == math.inf else texts[-1]  # R leaves room for a sign
    names = [f"({a},{b}]" if right else f"[{a},{b})" for a, b in pairwise(texts)]
    if lowest:
        end = 0 if right else -1
        names[end] = f"[{names[end][1:-1]}]"
    return tuple(names)


def seq(call: Call) -> tuple[Floats, ...]:
    """Numbers from one to another in equal steps, as for breaks."""
    first, last = call.number(call.named["from"]), call.number(call.named["to"])
    step = call.number(call.named["by"]) if "by" in call.named else math.copysign(1, last - first)
    count = (last - first) / step if step else math.nan
    if not 0 <= count < MAX_ITEMS:
        raise call.node.error(f"{call.node.text} must reach its end in under {MAX_ITEMS:,} steps")
    values = first + step * np.arange(int(count + 1e-10) + 1)  # 0.3 / 0.1 is just under 3
    return tuple(np.clip(values, min(first, last), max(first, last)))


def quantile(call: Call) -> Floats | tuple[Floats, ...]:
    """The quantiles of a column: by default, its least value, quartiles and greatest."""

    def compute() -> Floats:
        given = call.named.get("probs")
        probs = np.arange(5) / 4 if given is None else call.list_of_numbers(given)
        if not ((probs >= 0) & (probs <= 1)).all():
            raise call.node.error("quantile() needs probabilities between 0 and 1")
        advice = "" if call.flag("na.rm") else "add na.rm = TRUE"
        x = np.sort(call.known(call.numbers("x"), advice))
        rank = (len(x) - 1) * probs
        low, high, h = x[np.floor(rank).astype(int)], x[np.ceil(rank).astype(int)], rank % 1
        return np.where(low == high, low, (1 - h) * low + h * high)  # rounds as R's does

    values = call.remember("quantiles", compute)
    return np.array(values[0]) if len(values) == 1 else tuple(values)
