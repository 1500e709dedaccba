"""How does the text of a formula become a tree?

One regular expression cuts the text into tokens. Then each operator takes, as its
operand, everything after it that binds more tightly than it does (Pratt 1973, "Top
down operator precedence"). The grammar is that of R's expressions; nothing is run.

The same tree serves both meanings of `x * z`: a crossing of terms in a formula, and a
product inside `I()`. Which one is meant is for `terms` and `expressions` to say.

>>> tree = parse("log(y)~x*z+I(x**2/1e3)")
>>> tree.text
'log(y) ~ x * z + I(x^2/1000)'
>>> [part.text for part in tree.args[1].args]
['x * z', 'I(x^2/1000)']
"""

import math
import re
from functools import lru_cache

from purereg.data import format_number
from purereg.data.spelling import composed
from purereg.errors import PureregError
from purereg.formula.limits import MAX_DEPTH, MAX_LENGTH, REMEMBERED
from purereg.formula.nodes import ESCAPES, Node, quote, quote_name, underlined

TOKEN = r"""(?xs)
    (?P<number>   (?: [0-9]+ \.? [0-9]* | \. [0-9]+ ) (?: [eE] [+-]? [0-9]+ )? L? )
  | (?P<name>     (?: [A-Za-z0-9_.] | [^\x00-\x7f\s] )+ )
  | (?P<quoted>   ` (?: [^`\\] | \\. )* ` )
  | (?P<string>   " (?: [^"\\] | \\. )* " | ' (?: [^'\\] | \\. )* ' )
  | (?P<symbol>   %in% | %/?% | [<>=!]= | :::? | \*\* | \S )
"""

# R's precedence, from loose to tight. A prefix operator has a place of its own.
INFIX = {
    "~": 1,
    "|": 2,
    "&": 3,
    **dict.fromkeys(["==", "!=", "<", "<=", ">", ">="], 5),
    **dict.fromkeys(["+", "-"], 6),
    **dict.fromkeys(["*", "/"], 7),
    **dict.fromkeys(["%in%", "%%", "%/%"], 8),
    ":": 9,
    "^": 11,
}
PREFIX = {"!": 4, "+": 10, "-": 10}
UNSPACED = ("/", "%%", "%/%", ":", "^")

CONSTANTS = {"TRUE": True, "FALSE": False, "NA": math.nan, "NaN": math.nan, "Inf": math.inf}
HINTS = {
    **dict.fromkeys(
        ["::", ":::"], "formulas have no packages; write poly(x, 2) for stats::poly(x, 2)"
    ),
    "$": "name the column alone, and give its table as the data",
    "[": "formulas have no indexing; put a name that holds brackets in backticks",
    "=": "write == to compare, and ~ after the response",
    "~": "a formula is written response ~ terms",
    "%": "the operators with % are %in%, %% and %/%",
    **dict.fromkeys("&|", "& and | are written once, between two conditions"),
    **dict.fromkeys("`'\"", "this quote is never closed"),
}

Token = tuple[str, str, int, int]  # its group in TOKEN, its text, its start and its end


@lru_cache(maxsize=REMEMBERED)
def parse(text: str) -> Node:
    """The tree of a formula or of an expression."""
    if len(text) > MAX_LENGTH:
        raise PureregError(f"the formula has {len(text):,} characters; the limit is {MAX_LENGTH:,}")
    parser = _Parser(text)
    tree = parser.expression(0, 0)
    parser.expect("")
    return tree


class _Parser:
    """The tokens not yet read, with the next one on top."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.tokens: list[Token] = [
            (match.lastgroup or "", "^" if match[0] == "**" else match[0], *match.span())
            for match in re.finditer(TOKEN, source)
        ]
        self.tokens.append(("end", "", len(source), len(source)))
        self.tokens.reverse()

    def expression(self, floor: int, depth: int) -> Node:
        """Read operands for as long as the operators between them bind tighter than `floor`."""
        tokens = self.tokens
        left = self.operand(depth)
        while (power := INFIX.get(tokens[-1][1], 0)) > floor:
            args, operators, text = [left], [], [left.text]
            while INFIX.get(operator := tokens[-1][1]) == power:
                tokens.pop()
                # Only ^ groups from the right: its operand swallows the next ^.
                args.append(self.expression(power - (operator == "^"), depth + 1))
                operators.append(operator)
                text += [operator if operator in UNSPACED else f" {operator} ", args[-1].text]
            span = left.start, args[-1].end
            left = self.branch("chain", "".join(text), span, operators[0], args, operators)
        return left

    def operand(self, depth: int) -> Node:
        """Read a name, a constant, a call, a bracket, or a prefix operator with its operand."""
        group, text, start, end = token = self.tokens.pop()
        if depth > MAX_DEPTH:
            raise self.too_deep(start, end)
        if group == "name" and self.tokens[-1][1] == "(":
            return self.call(text, start, depth)
        if text in PREFIX:
            inner = self.expression(PREFIX[text], depth + 1)
            return self.branch("prefix", text + inner.text, (start, inner.end), text, [inner], [])
        if text == "(":
            inner = self.expression(0, depth + 1)
            span = start, self.expect(")")
            return self.branch("brackets", f"({inner.text})", span, None, [inner], [])
        if group in ("symbol", "end"):
            raise self.unexpected(token, "a column, a number or '('")
        return self.leaf(token)

    def leaf(self, token: Token) -> Node:
        """A name or a constant, with R's spelling of it."""
        group, text, start, end = token
        kind = "constant"
        value: object
        if group == "number":
            value = number = float(text.removesuffix("L"))
            text = text[:-1] if text.endswith("L") else format_number(number)
        elif group == "string":
            value = string = self.unquote(token)
            text = quote(string, '"')
        elif text in CONSTANTS:
            value = CONSTANTS[text]
        elif text == ".":
            kind, value = "dot", None
        else:
            value = name = composed(text if group == "name" else self.unquote(token))
            kind, text = "name", quote_name(name)
        return Node(kind, text, self.source, start, end, value)

    def call(self, function: str, start: int, depth: int) -> Node:
        """Read a function's arguments, each of which may have a name."""
        tokens = self.tokens
        args: list[Node] = []
        labels = []
        tokens.pop()
        while tokens[-1][1] != ")":
            if args:
                self.expect(",", "',' or ')'")
            label = ""
            if tokens[-1][0] == "name" and tokens[-2][1] == "=":
                label, _ = tokens.pop()[1], tokens.pop()
            labels.append(label)
            args.append(self.expression(0, depth + 1))
        pairs = zip(labels, args, strict=True)
        inside = ", ".join(f"{label} = {arg.text}" if label else arg.text for label, arg in pairs)
        span = start, self.expect(")")
        return self.branch("call", f"{function}({inside})", span, function, args, labels)

    def branch(
        self,
        kind: str,
        text: str,
        span: tuple[int, int],
        value: str | None,
        args: list[Node],
        labels: list[str],
    ) -> Node:
        """A node with children. Every later stage recurses, so the depth is limited here."""
        depth = 1 + max([arg.depth for arg in args], default=0)
        if depth > MAX_DEPTH:
            raise self.too_deep(*span)
        return Node(kind, text, self.source, *span, value, tuple(args), tuple(labels), depth)

    def unquote(self, token: Token) -> str:
        """The text between a token's quotes."""
        meanings = {code: c for c, code in ESCAPES.items()} | {"\\" + c: c for c in "`'\""}

        def unescape(match: re.Match[str]) -> str:
            if match[0] not in meanings:
                cause = f"unknown escape of {match[1]!r}; write a backslash itself twice"
                raise underlined(cause, self.source, *token[2:])
            return meanings[match[0]]

        return re.sub(r"(?s)\\(.)", unescape, token[1][1:-1])

    def expect(self, text: str, wanted: str = "") -> int:
        """Read the one token that may come next, and say where it ends."""
        token = self.tokens.pop()
        if token[1] != text:
            raise self.unexpected(token, wanted or (repr(text) if text else "an operator"))
        return token[3]

    def unexpected(self, token: Token, wanted: str) -> PureregError:
        group, text, start, end = token
        found = "the end" if group == "end" else repr(text[:40])
        cause = f"malformed formula: expected {wanted}, but found {found} at character {start + 1}"
        if text in HINTS:
            cause += f" ({HINTS[text]})"
        elif group in ("name", "number"):
            cause += " (a name that has spaces or starts with a digit goes in `backticks`)"
        return underlined(cause, self.source, start, end)

    def too_deep(self, start: int, end: int) -> PureregError:
        cause = f"the formula is nested too deeply; the limit is {MAX_DEPTH} levels"
        return underlined(cause, self.source, start, end)
