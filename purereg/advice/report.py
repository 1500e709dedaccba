"""What does a diagnosis hold, and how does it fit on a screen?

>>> interval(0.151103, 0.107778, 0.194428)
'0.151 (0.108, 0.194)'
"""

import math
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from purereg.advice.calls import Call
from purereg.advice.checks import LEVEL, Check
from purereg.arrays import Floats
from purereg.data import Table
from purereg.errors import quiet
from purereg.fits.fit import Fit
from purereg.fits.wald import has_standard_errors
from purereg.printing import WIDTH, Text, aligned, grid, paragraph

MARGIN, INDENT, ENDS = 26, "   ", ("", "_lower", "_upper")
LEVELS = f"Each check is at the {LEVEL:.0%} level, divided among its tests."
NO_PROOF = "There are no findings, which does not prove the model right."
ORDER = "One fault can trip several checks, so apply the remedy and diagnose again."
NAMES = "In a remedy, `pr` is purereg, `data` your table and `fit` this fit."


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a remedy did when it was run."""

    call: Call  # the remedy as data
    bic_gain: float
    remaining: tuple[str, ...]  # the kinds of the findings that its own fit has
    estimates: Table  # `before` and `after`, each with its `_lower` and `_upper` 95% limit
    meaning: str  # how it changes what the coefficients mean; empty if it does not

    @quiet
    def lines(self) -> list[str]:
        gain = f"BIC {'falls' if self.bic_gain >= 0 else 'rises'} by {abs(self.bic_gain):,.1f}."
        gain = gain if math.isfinite(self.bic_gain) else "It fits exactly."
        text = f"{gain} Findings left: {', '.join(self.remaining) or 'none'}. {self.meaning}"
        shown = self.estimates[self.estimates.labels != "(Intercept)"] or self.estimates
        strength = abs(shown["after"]) / (shown["after_upper"] - shown["after_lower"])
        shown = shown[np.sort(np.argsort(-strength, kind="stable")[:4])]
        columns = {
            f" {when} (95% interval)": list(map(interval, *(shown[when + end] for end in ENDS)))
            for when in ("before", "after")
            if not np.isnan(shown[when]).all()
        }
        labels = [" ".join(label.split())[:20] for label in shown.labels]
        return textwrap.wrap(text, WIDTH - len(INDENT)) + grid(columns, labels)


@dataclass(frozen=True)
class Finding:
    """One thing that looks wrong."""

    kind: str
    evidence: str  # the test, its result, and the size of the fault
    remedy: str  # Python that runs given purereg as `pr`, the table as `data` and the fit as `fit`
    advice: str  # what the remedy does, in a few words
    outcome: Outcome | None = field(default=None, repr=False, compare=False)  # None: no refit helps


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """The result of `diagnose`: `findings`, the remedy's own first, and all the `checks`."""

    title: str
    checks: tuple[Check, ...]
    findings: list[Finding]
    remarks: tuple[str, ...]

    def report(self, word: Callable[[Call], str | None] = lambda call: None) -> Text:
        """The diagnosis as a page. `word` may spell a remedy otherwise, as a shell command does."""
        lines, steps = [*paragraph(self.title, "  "), ""], []
        for check in self.checks:
            head = f"{check.kind:<17}{check.status.replace('finding', 'FINDING')}"
            body = textwrap.wrap(check.evidence, WIDTH - MARGIN, break_on_hyphens=False)
            lines += [f"{head if i == 0 else '':<{MARGIN}}{line}" for i, line in enumerate(body)]
        outlook = ORDER if self.findings else NO_PROOF
        for finding in self.findings[:1] + [f for f in self.findings[1:] if not f.outcome]:
            same = [f for f in self.findings if f.outcome and f.advice == finding.advice]
            kinds = ", ".join(f.kind for f in same or [finding])
            remedy, outcome = finding.remedy, finding.outcome
            worded = word(outcome.call) if outcome else None
            outlook = outlook if worded else f"{ORDER} {NAMES}"
            if outcome and len(INDENT + remedy) > WIDTH:
                remedy = outcome.call.source(gap="\n" + 2 * INDENT)
            body = [worded or remedy, *(outcome.lines() if outcome else [])]
            steps += ["", *paragraph(f"For {kinds}: {finding.advice}", INDENT)]
            steps += [INDENT + line for line in body]
        remarks = paragraph(" ".join([LEVELS, *self.remarks, outlook]))
        return Text("\n".join([*lines, "", *remarks, *steps]))

    def __repr__(self) -> str:
        return str(self.report())

    def _repr_html_(self) -> str:
        return self.report()._repr_html_()


def compared(before: Fit, after: Fit) -> Table:
    """The new estimates and their limits, beside the old ones of the same name and units."""
    columns: dict[str, Floats] = {}
    for when, fit in (("before", before), ("after", after)):
        ends = fit.confint() if has_standard_errors(fit) else np.full((len(fit.coef), 2), np.nan)
        known = dict(zip(fit.names, np.column_stack([fit.coef, ends]), strict=True))
        known = known if fit.frame.design.response == after.frame.design.response else {}
        rows = np.reshape([known.get(name, [np.nan] * 3) for name in after.names], (-1, 3))
        columns |= {when + end: rows[:, j] for j, end in enumerate(ENDS)}
    return Table(columns, labels=after.names)


def interval(estimate: float, lower: float, upper: float) -> str:
    """An estimate and its limits, with the decimals that the interval's width deserves."""
    if not (margin := (upper - lower) / 2) > 0:
        return "" if math.isnan(estimate) else f"{estimate:.4g}"
    return "{} ({}, {})".format(*aligned([estimate, lower, upper, margin], 2, least=margin))
