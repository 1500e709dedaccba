"""Which terms does a formula ask for?

A *variable* is a column, or an expression such as `log(x)`. A *term* is a set of
variables, to be multiplied together. The operators of a formula act on lists of terms
(Wilkinson and Rogers 1973, "Symbolic description of factorial models"):

    A + B      the terms of A, then those of B
    A - B      the terms of A that are not in B
    A:B        a ∪ b, for each a in A and b in B
    A * B      A + B + A:B
    A^k        A:A:...:A, k times
    A %in% B   A:(all the variables of B)
    A / B      A + B %in% A

A term is a set, so x:x is x, and `x^2` squares nothing. At the end, the terms are
sorted by their number of variables.

>>> read_formula("y ~ (a + b + c)^2 - b:c", []).terms
(('a',), ('b',), ('c',), ('a', 'b'), ('a', 'c'))
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from purereg.formula.limits import MAX_PRODUCTS, MAX_TERMS, REMEMBERED
from purereg.formula.nodes import Node, quote_name
from purereg.formula.parser import parse

Terms = dict[frozenset[str], None]  # a set of terms that keeps their order


@dataclass(frozen=True, eq=False)
class Formula:
    """A formula, expanded. A variable is known by its text."""

    response: Node
    intercept: bool
    terms: tuple[tuple[str, ...], ...]
    variables: dict[str, Node]  # those in the terms
    offsets: tuple[Node, ...]
    removed: list[Node]  # variables that are mentioned but end up in no term
    powers: list[tuple[str, Node]]  # ("x", node) for each x^2, which may be a slip for I(x^2)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The names in the variables and the offsets."""
        nodes = [*self.variables.values(), *self.offsets]
        return tuple(dict.fromkeys(name.value for node in nodes for name in node.names()))

    @cached_property
    def alone(self) -> dict[str, int]:
        """For each column that is a term by itself, the place of that term."""
        nodes = (
            (k, self.variables[term[0]]) for k, term in enumerate(self.terms) if len(term) == 1
        )
        return {node.value: k for k, node in nodes if node.kind == "name"}


def read_formula(text: str, columns: Sequence[str]) -> Formula:
    """Parse and expand a formula. `columns` are the data's, for `.` to stand for."""
    return _read_formula(text, tuple(columns) if "." in text else ())


@lru_cache(maxsize=REMEMBERED)
def _read_formula(text: str, columns: tuple[str, ...]) -> Formula:
    tree = parse(text)
    if tree.kind != "chain" or tree.labels != ("~",):
        raise tree.error("a formula has the form response ~ terms, with one '~'")
    response = tree.args[0].unbracketed()
    algebra = _Algebra(response, columns)
    found = sorted(algebra.expand(tree.args[1], True), key=len)

    # Inside a term, variables stand in the order in which the formula first mentions them.
    position = {name: i for i, name in enumerate(algebra.variables)}
    terms = tuple([tuple(sorted(term, key=position.__getitem__)) for term in found])
    variables = {name: algebra.variables[name] for term in terms for name in term}
    if response.text in variables:  # R drops it, with a warning
        cause = f"the response {response.text} is also on the right of the formula"
        raise variables[response.text].error(cause)
    removed = [node for name, node in algebra.variables.items() if name not in variables]
    offsets = tuple(algebra.offsets.values())
    return Formula(response, algebra.intercept, terms, variables, offsets, removed, algebra.powers)


class _Algebra:
    """Expands the right-hand side, noting on the way whatever is not a term."""

    def __init__(self, response: Node, columns: Sequence[str]) -> None:
        self.response, self.columns = response, columns
        self.intercept = True
        self.variables: dict[str, Node] = {}
        self.offsets: dict[str, Node] = {}
        self.powers: list[tuple[str, Node]] = []
        self.formed = 0

    def expand(self, node: Node, adding: bool) -> Terms:
        """The terms of a node. `adding` is false after a minus, where 1 and 0 swap meanings."""
        kind, value = node.kind, node.value
        if kind == "brackets" or (kind == "prefix" and value == "+"):
            return self.expand(node.args[0], adding)
        if kind == "prefix" and value == "-":
            self.subtracted(node.args[0], adding)
            return {}
        if kind == "constant":
            if isinstance(value, str):
                raise node.error(f"{node.text} is text; as a column it is {quote_name(value)}")
            if value not in (0, 1):
                raise node.error(f"{node.text} is not a term; arithmetic goes inside I()")
            self.intercept = bool(value) == adding
            return {}
        if kind == "dot":
            return self.dot(node)
        if kind == "call" and value == "offset":
            self.offsets[node.text] = node
            return {}
        if kind == "chain":
            if value in ("+", "-"):
                return self.sum(node, adding)
            if value == "^":
                return self.power(node, adding)
            if value in ("*", "/", ":") or "%in%" in node.labels:
                return self.product(node, adding)
            if value == "|":  # R fits the logical "or", which is never what (1 | g) means
                raise node.error(
                    "formulas have no random effects; for (1 | g), give gls "
                    "correlation=CompSymm('g'), and for 'or' write I(a | b)"
                )
        self.variables.setdefault(node.text, node)
        return {frozenset([node.text]): None}

    def dot(self, node: Node) -> Terms:
        """Every column that the response does not use."""
        used = {name.value for name in self.response.names()}
        self.count(node, len(self.columns), len(self.columns) - len(used))
        terms: Terms = {}
        for column in self.columns:
            if column not in used:
                name = Node("name", quote_name(column), node.source, node.start, node.end, column)
                terms |= self.expand(name, True)
        return terms

    def sum(self, node: Node, adding: bool) -> Terms:
        terms: Terms = {}
        for operator, arg in zip(("+", *node.labels), node.args, strict=True):
            if operator == "+":
                terms |= self.expand(arg, adding)
                self.count(node, 1, len(terms))
            else:
                for term in self.subtracted(arg, adding):
                    terms.pop(term, None)
        return terms

    def product(self, node: Node, adding: bool) -> Terms:
        left = self.operand(node.args[0], adding)
        for operator, arg in zip(node.labels, node.args[1:], strict=True):
            right = self.operand(arg, adding)
            if operator == ":":
                left = self.cross(node, left, right)
            elif operator == "*":
                left = left | right | self.cross(node, left, right)
            elif operator == "/":
                left = left | self.cross(node, right, _merged(left))
            elif operator == "%in%":
                left = self.cross(node, left, _merged(right))
            else:
                raise node.error(f"{operator} is arithmetic, which goes inside I()")
            self.count(node, len(left), len(left))
        return left

    def power(self, node: Node, adding: bool) -> Terms:
        order = node.args[1].value if node.args[1].kind == "constant" else None
        if not isinstance(order, float) or not order.is_integer() or order < 2:
            cause = "^ crosses terms, and needs a whole number from 2 up"
            raise node.error(f"{cause}; for a power, write I({node.text})")
        terms = base = self.operand(node.args[0], adding)
        if len(base) == 1:
            self.powers += [(name, node) for name in sorted(*base)]
        for _ in range(min(int(order) - 1, len(base))):  # a higher power adds nothing
            terms = self.cross(node, base, terms)
        return terms

    def cross(self, node: Node, left: Terms, right: Terms) -> Terms:
        terms: Terms = {}
        for a in left:
            terms |= dict.fromkeys([a | b for b in right])
            self.count(node, len(right), len(terms))
        return terms

    def operand(self, node: Node, adding: bool) -> Terms:
        """One side of a product. R reads `1/x` as no term at all, and says nothing."""
        terms = self.without_offsets(node, adding, "part of an interaction")
        if not terms:
            cause = f"{node.text} has no terms to cross; arithmetic goes inside I(), as in I(1/x)"
            raise node.error(cause)
        return terms

    def subtracted(self, node: Node, adding: bool) -> Terms:
        """What follows a minus. R reads `- offset(z)` as `+ offset(z)`."""
        return self.without_offsets(node, not adding, "subtracted; write + offset(-z)")

    def without_offsets(self, node: Node, adding: bool, misuse: str) -> Terms:
        outside, self.offsets = self.offsets, {}
        terms = self.expand(node, adding)
        if self.offsets:
            raise self.offsets.popitem()[1].error(f"an offset cannot be {misuse}")
        self.offsets = outside
        return terms

    def count(self, node: Node, formed: int, kept: int) -> None:
        """Stop an expansion as soon as it passes a limit: a*b*c*... doubles at every step."""
        self.formed += formed
        if kept > MAX_TERMS:
            raise node.error(f"the formula has too many terms; the limit is {MAX_TERMS:,}")
        if self.formed > MAX_PRODUCTS:
            cause = f"expanding the formula forms too many terms; the limit is {MAX_PRODUCTS:,}"
            raise node.error(cause)


def _merged(terms: Terms) -> Terms:
    """The one term that holds all the variables of these."""
    return {frozenset[str]().union(*terms): None}
