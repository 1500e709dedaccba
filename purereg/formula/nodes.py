"""What does a parsed formula look like, and how does an error point into it?

It is a tree of nodes. Each knows where it stands in the text, so that any later
stage can underline it, and how R would spell it, which is what names a coefficient.

>>> node = Node("name", "Depth", "y ~ Depth", 4, 9, "Depth")
>>> print(node.error("there is no column 'Depth'"))
there is no column 'Depth'
  y ~ Depth
      ^^^^^
>>> quote_name("depth"), quote_name("depth (m)")
('depth', '`depth (m)`')
"""

import unicodedata
from collections.abc import Iterator
from typing import Any, NamedTuple

from purereg.data.spelling import one_line
from purereg.errors import PureregError

RESERVED = frozenset(
    {"TRUE", "FALSE", "NA", "NaN", "Inf", "NULL", ".", "..."}
    | {"if", "else", "for", "in", "while", "repeat", "next", "break", "function"}
)
ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
CONTEXT = 36  # characters shown on each side of a fault


class Node(NamedTuple):
    """One piece of a formula.

    kind        example       value             args      labels
    "name"      depth         column's name
    "constant"  2, "a", TRUE  float, str, bool
    "dot"       .
    "brackets"  (a)                             a
    "prefix"    -a            "-"               a
    "call"      f(a, n = b)   "f"               a, b      "", "n"
    "chain"     a + b - c     "+", the first    a, b, c   "+", "-"

    A run of operators of one precedence is one chain, so a sum of thousands is a flat tree.
    """

    kind: str
    text: str  # as R would write it
    source: str  # the whole formula, in which this node is source[start:end]
    start: int
    end: int
    value: Any = None
    args: tuple["Node", ...] = ()
    labels: tuple[str, ...] = ()
    depth: int = 0

    def error(self, cause: str) -> PureregError:
        """An error that underlines this node."""
        return underlined(cause, self.source, self.start, self.end)

    def names(self) -> Iterator["Node"]:
        """The column names in this node, from left to right."""
        if self.kind == "name":
            yield self
        is_c = self.kind == "call" and self.value == "C"  # in C(f, contr.sum), only f is data
        for arg in self.args[:1] if is_c else self.args:
            yield from arg.names()

    def unbracketed(self) -> "Node":
        """This node without the brackets around it."""
        return self.args[0].unbracketed() if self.kind == "brackets" else self


def underlined(cause: str, source: str, start: int, end: int) -> PureregError:
    """An error whose first line is the cause, and whose next two point at source[start:end]."""
    end = min(end, start + 2 * CONTEXT)
    before = "..." * (start > CONTEXT) + source[max(0, start - CONTEXT) : start]
    after = source[end : end + CONTEXT] + "..." * (end + CONTEXT < len(source))
    shown = "".join(c if c.isprintable() else " " for c in before + source[start:end] + after)
    carets = " " * _width(before) + "^" * max(1, _width(source[start:end]))
    return PureregError(f"{one_line(cause)}\n  {shown}\n  {carets}")


def _width(text: str) -> int:
    """Cells on a terminal, where Chinese characters take two and combining accents none."""
    wide = sum(unicodedata.east_asian_width(c) in "WF" for c in text)
    return len(text) + wide - sum(unicodedata.combining(c) > 0 for c in text)


def quote_name(name: str) -> str:
    """A column's name as a formula spells it: in backticks, unless R takes it as it is."""
    starts_well = name[:1].isalpha() or (name[:1] == "." and not name[1:2].isdigit())
    if starts_well and name.replace(".", "_").isidentifier() and name not in RESERVED:
        return name
    return quote(name, "`")


def quote(text: str, mark: str) -> str:
    """Text between two marks, with backslashes where the parser needs them."""
    return mark + text.translate(str.maketrans({**ESCAPES, mark: "\\" + mark})) + mark
