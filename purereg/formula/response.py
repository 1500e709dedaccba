"""How do we get from a model of log(y) back to y?

Peel the response's expression from the outside in. log(y + 1) is a logarithm around a shift, so
its inverse is exp, and then a shift back. Each step keeps the order of the values or reverses it,
so it carries quantiles over: the ends of an interval stay its ends, and the middle of symmetric
errors becomes a median. It does not become a mean, since the mean of exp(z) exceeds exp(mean z).

Duan (1983), J. Amer. Statist. Assoc. 78, 605.

>>> back = response_scale("log10(y + 1)", np.array([0.0, 1.0]), "response")
>>> back.name, back.undo(np.array([2.0])).round(9)
('y', array([99.]))
"""

import math
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from purereg.arrays import Floats
from purereg.data import Source
from purereg.errors import PureregError, check_choice, quiet
from purereg.formula.expressions import evaluate
from purereg.formula.nodes import Node
from purereg.formula.parser import parse
from purereg.formula.scope import Scope

Step: TypeAlias = tuple[str, float]  # what was done to the values, and with which constant

FUNCTIONS: dict[str, list[Step]] = {  # outermost step first
    "I": [],
    "log": [("log", 1.0)],
    "log2": [("log", math.log(2))],
    "log10": [("log", math.log(10))],
    "log1p": [("log", 1.0), ("add", 1.0)],
    "exp": [("exp", 1.0)],
    "sqrt": [("power", 0.5)],
}


@quiet
def response_scale(response: str, y: Floats, scale: str) -> "Scale":
    """The scale that a user chose: the "model"'s own, or that of the "response" inside it."""
    check_choice("scale", scale, ("model", "response"))
    if scale == "model":
        return Scale(response, ())
    node = parse(response).unbracketed()
    steps: list[Step] = []
    while (peeled := peel(node)) is not None:
        node, steps = peeled[0].unbracketed(), steps + peeled[1]
    if node.kind == "call" and not steps:
        raise PureregError(f"scale='response' undoes a log, root or power, but not {response}")
    # 1/y has two branches. The data say on which the response lies, and so do its signs here.
    signed: list[Step] = []
    for kind, c in steps:
        negative = kind == "power" and c % 2 == 1 and Scale("", tuple(signed)).undo(y).max() < 0
        signed += [("times", -1.0), (kind, c), ("times", -1.0)] if negative else [(kind, c)]
    return Scale(node.text, tuple(signed))


def peel(node: Node) -> tuple[Node, list[Step]] | None:
    """The one argument that varies, and what this node does to it; None if we cannot undo that."""
    varying = [k for k, arg in enumerate(node.args) if any(arg.names())]
    if len(varying) != 1:
        return None
    (k,) = varying
    others = [constant(arg) for j, arg in enumerate(node.args) if j != k]
    steps = None
    if node.kind == "prefix" and node.value in "+-":
        steps = [("times", -1.0)] if node.value == "-" else []
    elif node.kind == "call" and node.value == "log" and others:
        is_x = node.labels[k] == "x" or (not node.labels[k] and (k == 0 or "base" in node.labels))
        steps = [("log", float(np.log(others[0])))] if is_x else None
    elif node.kind == "call" and not others:
        steps = FUNCTIONS.get(node.value)
    elif node.kind == "chain":
        steps = arithmetic(["", *node.labels], k, others)
    return None if steps is None else (node.args[k], steps)


def arithmetic(operators: list[str], k: int, constants: list[float]) -> list[Step] | None:
    """The steps of a sum, product or power, in which only operand k varies."""
    own, rest = operators[k], zip(operators[:k] + operators[k + 1 :], constants, strict=True)
    if set(operators) <= {"", "+", "-"}:
        total = sum(-c if operator == "-" else c for operator, c in rest)
        return [("add", total)] + [("times", -1.0)] * (own == "-")
    if set(operators) <= {"", "*", "/"}:
        product = math.prod(1 / c if operator == "/" else c for operator, c in rest)
        return [("times", product)] + [("power", -1.0)] * (own == "/")
    return [("power", constants[0])] if operators == ["", "^"] and k == 0 else None


def constant(node: Node) -> float:
    """The value of an expression that names no column."""
    return float(np.asarray(evaluate(node, Scope(Source({}), {}))))


@dataclass(frozen=True)
class Scale:
    """A scale on which to report: its `name`, and the steps that lead from it to the model's."""

    name: str
    steps: tuple[Step, ...]

    @property
    def is_median(self) -> bool:
        """Whether undoing the steps turns a mean into a median."""
        return any(kind not in ("add", "times") for kind, _ in self.steps)

    @property
    def is_log(self) -> bool:
        """Whether `undo` turns a difference on the model's scale into a ratio."""
        return [kind for kind, _ in self.steps] == ["log"]

    def undo(self, values: Floats) -> Floats:
        """Values on the model's scale, taken to this one."""
        return self.undo_with_slope(values)[0]

    def undo_interval(self, ends: Floats) -> Floats:
        """The same for rows of lower and upper ends, which a reciprocal exchanges."""
        return np.sort(self.undo(ends), axis=-1) if self.steps else ends

    @quiet
    def undo_with_slope(self, z: Floats) -> tuple[Floats, Floats]:
        """`undo`, and its derivative, by which the delta method multiplies a standard error."""
        slope = np.ones(np.shape(z))
        for kind, c in self.steps:
            if kind == "add":
                z = z - c
            elif kind == "times":
                z, slope = z / c, slope / c
            elif kind == "log":
                z = np.exp(c * z)
                slope = slope * c * z
            elif kind == "exp":
                z = np.maximum(z, 0)
                z, slope = np.log(z), slope / z
            else:
                # Only an odd power can be negative. Otherwise a line that has crossed 0 has left
                # the range, and we give the range's end: 0 for a root, and ∞ for a reciprocal.
                z = z if c > 0 and c % 2 == 1 else np.maximum(z, 0)
                z, slope = np.copysign(abs(z) ** (1 / c), z), slope * abs(z) ** (1 / c - 1) / c
        return z, slope
