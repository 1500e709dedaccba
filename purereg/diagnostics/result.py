"""What does a test have to say? Its variant, its null hypothesis, and what may be concluded.

A large p-value is a lack of evidence, not proof of the null hypothesis, and is worded so.

>>> HypothesisTest("Coin test", "z", 1.1, None, 0.27, "the coin is fair", "the coin is biased")
Coin test
z = 1.100, p-value = 0.2700
Null hypothesis: the coin is fair.
Not rejected at the 5% level: no evidence that the coin is biased.
"""

from dataclasses import dataclass

from purereg.printing import number, p_value, paragraph


@dataclass(frozen=True, eq=False, repr=False)
class HypothesisTest:
    """The result of a test. `df` is a number, a pair for an F test, or None if it has none."""

    title: str
    symbol: str
    statistic: float
    df: int | tuple[int, int] | None
    p_value: float
    null: str
    alternative: str
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        df = "" if self.df is None else f", df = {self.df}"
        if self.p_value < 0.05:
            conclusion = f"Rejected at the 5% level: there is evidence that {self.alternative}."
        elif self.p_value >= 0.05:
            conclusion = f"Not rejected at the 5% level: no evidence that {self.alternative}."
        else:
            conclusion = "No conclusion: the statistic is undefined."
        lines = [
            self.title,
            f"{self.symbol} = {number(self.statistic)}{df}, p-value = {p_value(self.p_value, 4)}",
            *self.details(),
            f"Null hypothesis: {self.null}.",
            conclusion,
            *(f"Note: {note}." for note in self.notes),
        ]
        return "\n".join(part for line in lines for part in paragraph(line, "  "))

    def details(self) -> list[str]:
        return []
