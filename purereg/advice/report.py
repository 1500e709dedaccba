"""How does a diagnosis fit on one screen, with remedies that still run when pasted?

Inside brackets Python ignores line breaks, and joins adjacent strings. So a long call can be
broken after any comma, and in the middle of a formula.

>>> print(*fold("pr.lm('y ~ first + second + third', data, weights='1/n')", 30), sep="\\n")
pr.lm('y ~ first + second '
    '+ third', data,
    weights='1/n')
"""

import ast
import re
import textwrap
from dataclasses import dataclass

from purereg.advice.evidence import Check
from purereg.printing import WIDTH, Text, paragraph

STRING_OR_WORD = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")|[^\s'"]+\s*|\s+"""
QUOTES = "'\""
MARGIN = 26


@dataclass(frozen=True)
class Finding:
    """One thing that looks wrong.

    kind       "variance", "normality", "autocorrelation", "nonlinearity", "outlier",
               "influence" or "collinearity"
    evidence   the statistic, the size of the effect, and the rows or predictors concerned
    remedy     one Python expression. It runs given `import purereg as pr`, the table as `data`
               and the fit as `fit`.
    advice     what the remedy does, in a few words
    """

    kind: str
    evidence: str
    remedy: str
    advice: str


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """The result of `diagnose`: `findings`, the likeliest cause first, and all the `checks`."""

    title: str
    checks: tuple[Check, ...]
    findings: list[Finding]
    remarks: tuple[str, ...]

    def __repr__(self) -> str:
        lines = [*paragraph(self.title, "  "), ""]
        for check in self.checks:
            head = f"{check.kind:<17}{'FINDING' if check.found else check.status}"
            body = textwrap.wrap(check.evidence, WIDTH - MARGIN, break_on_hyphens=False)
            lines += [f"{head if i == 0 else '':<{MARGIN}}{line}" for i, line in enumerate(body)]
        lines += ["", *paragraph(" ".join([*self.remarks, self.outlook()]))]
        for i, remedy in enumerate(dict.fromkeys(f.remedy for f in self.findings), 1):
            served = [finding for finding in self.findings if finding.remedy == remedy]
            kinds = ", ".join(finding.kind for finding in served)
            lines += paragraph(f"{i}. {kinds}: {served[0].advice}", "   ")
            lines += ["   " + line for line in fold(remedy, WIDTH - 3)]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return Text(self)._repr_html_()

    def outlook(self) -> str:
        if not self.findings:
            return "No findings at the 1% level, which does not prove the model right."
        names = "`import purereg as pr`, with your table as `data` and this fit as `fit`"
        if len({finding.remedy for finding in self.findings}) == 1:
            return f"To run a remedy, {names}:"
        order = "One fault can trip several checks, so try 1 and diagnose again."
        return f"{order} To run a remedy, {names}:"


def fold(source: str, width: int) -> list[str]:
    """One call as lines of at most this width, which mean the same to Python."""
    pieces: list[str] = []
    for piece in re.findall(STRING_OR_WORD, source):
        if piece[0] in QUOTES and len(piece) > width - 8:
            pieces += split_string(ast.literal_eval(piece), width - 8)
        else:
            pieces.append(piece)
    lines, word = [""], ""
    for piece, following in zip(pieces, [*pieces[1:], " " * width], strict=True):
        word += piece
        between_strings = piece[0] in QUOTES and following[0] in QUOTES
        if piece[-1].isspace() or between_strings or len(word + following) > width - 4:
            if len((lines[-1] + word).rstrip()) > width:
                lines.append("    ")
            lines[-1] += word
            word = ""
    return [line.rstrip() for line in lines]


def split_string(text: str, width: int) -> list[str]:
    """Adjacent literals that spell the text, broken after spaces where there are any."""
    chunks = [""]
    for word in re.findall(r"\S{1,12} ?|\s", text):
        if len(repr(chunks[-1] + word)) > width:
            chunks.append("")
        chunks[-1] += word
    return [repr(chunk) for chunk in chunks if chunk]
