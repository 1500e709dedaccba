"""Which argument is which in `poly(x, 2, raw = TRUE)`?

As in R, named arguments are matched first, by a name or the start of one. The others
then fill the free parameters in order. A parameter "..." takes all that are left, and
one marked "?" may be left out. Those after "..." or "*" can only be given by name.

>>> from purereg.formula.parser import parse
>>> named, rest = match_arguments(parse("log(b = 2, w)"), "x base?")
>>> named["x"].text, named["base"].text, rest
('w', '2', [])
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from purereg.arrays import Floats
from purereg.data import Factor
from purereg.formula.nodes import Node
from purereg.formula.scope import Scope
from purereg.formula.values import Value, is_constant, to_numbers

T = TypeVar("T")


def match_arguments(node: Node, signature: str) -> tuple[dict[str, Node], list[Node]]:
    """A call's arguments by parameter, and those that "..." takes."""
    parameters = signature.replace("?", "").replace("*", "").split()
    usage = f"{node.value}({', '.join(parameters)})"
    named: dict[str, Node] = {}
    rest = []
    for label, arg in zip(node.labels, node.args, strict=True):
        if not label:
            rest.append(arg)
            continue
        matches = [name for name in parameters if name.startswith(label) and name != "..."]
        if len(matches) != 1:
            raise node.error(f"{usage} has no argument {label!r}")
        if matches[0] in named:
            raise node.error(f"{usage} is given {matches[0]!r} twice")
        named[matches[0]] = arg
    for parameter in signature.split():
        name = parameter.removesuffix("?")
        if name == "...":
            return named, rest
        if name == "*":
            break
        if name not in named and rest:
            named[name] = rest.pop(0)
        elif name not in named and name == parameter:
            raise node.error(f"{usage} is missing its argument {name!r}")
    if rest:
        raise rest[0].error(f"too many arguments for {usage}")
    return named, rest


class Call(NamedTuple):
    """A call in progress. The function evaluates each argument as the kind that it needs."""

    node: Node
    named: dict[str, Node]
    rest: list[Node]
    scope: Scope
    evaluate: Callable[[Node, Scope], Value]

    def value(self, arg: Node) -> Value:
        return self.evaluate(arg, self.scope)

    def numbers(self, parameter: str, *, matrix: bool = False) -> Floats:
        arg = self.named[parameter]
        return to_numbers(self.value(arg), arg, matrix=matrix)

    def items(self, arg: Node) -> tuple[Any, ...]:
        """An argument that is a constant, or several in c()."""
        value = self.value(arg)
        if isinstance(value, Factor) and is_constant(value):
            value = value.levels[value.codes] if value.codes >= 0 else np.array(np.nan)
        if not is_constant(value):
            raise arg.error(f"{self.node.value}() needs constants here, and {arg.text} is a column")
        return value if isinstance(value, tuple) else (value,)

    def number(self, arg: Node) -> float:
        """An argument that is one number."""
        x = to_numbers(self.value(arg), arg)
        if x.ndim or np.isnan(x):
            raise arg.error(f"{self.node.value}() needs a single value here, not {arg.text}")
        return float(x)

    def list_of_numbers(self, arg: Node) -> Floats:
        """An argument that is one number, or several in c()."""
        return np.array([to_numbers(item, arg) for item in self.items(arg)])

    def known(self, x: Floats, advice: str = "") -> Floats:
        """The values of x to learn from. With `advice` to give, a missing one is an error."""
        arg, absent = self.named["x"], np.isnan(x)
        if x.ndim == 0 or absent.all():
            raise arg.error(
                f"{self.node.value}() needs a column of values, and {arg.text} has none"
            )
        if advice and absent.any():
            row = self.scope.first(absent)
            raise self.node.error(f"{self.node.text} meets a missing value in {row}; {advice}")
        if self.node.value not in ("median", "min", "max"):
            self.scope.refuse_infinite(x, arg)
        return x[~absent]

    def flag(self, parameter: str, default: bool = False) -> bool:
        return self.number(self.named[parameter]) != 0 if parameter in self.named else default

    def remember(self, what: str, compute: Callable[[], T]) -> T:
        """What `compute` gave for this call when the model was fitted."""
        return self.scope.remember((what, self.node.text), compute)
