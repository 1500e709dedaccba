"""What does the command print? A report for people, or tables for people and programs."""

import json
import math
import os
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import purereg as pr
from purereg.command.model import command_for
from purereg.fits.fit import Fit


def sections(fit: Fit, options: Namespace) -> Iterator[str]:
    """The output, as it becomes ready. What may be refused comes before anything is printed."""
    if options.bootstrap is not None and options.table not in (None, "coefficients"):
        raise pr.PureregError(f"--bootstrap adds to the coefficients, not to the {options.table}")
    if options.plot is not None:
        save_plot(fit, options.plot)
    if options.table is None and options.format == "text":
        draws = None if options.bootstrap is None else pr.bootstrap(fit, draws=options.bootstrap)
        yield fit.summary()
        if draws is not None:
            yield f"\n{draws}"
        yield f"\n{pr.diagnose(fit).report(partial(command_for, options=options))}"
    elif options.table is None and options.format == "json":
        result = {"formula": fit.formula, "fitter": fit.fitter, "nobs": fit.nobs}
        for name in ("coefficients", "parameters", "findings"):
            result[name] = records(*TABLES[name](fit, options))
        yield as_json(result)
    else:
        yield FORMATS[options.format](*TABLES[options.table or "coefficients"](fit, options))


# Each table comes with the heading of its labels.
def coefficients(fit: Fit, options: Namespace) -> tuple[pr.Table, str]:
    table = fit.coef_table()
    if options.bootstrap is not None:
        draws = pr.bootstrap(fit, draws=options.bootstrap)
        lower, upper = draws.interval().T
        more = {"boot_std_error": draws.std_error, "boot_lower": lower, "boot_upper": upper}
        table = pr.Table(table.to_dict() | more, labels=table.labels)
    return table, "term"


def parameters(fit: Fit, options: Namespace) -> tuple[pr.Table, str]:
    """Those of the model of the errors, which only gls has."""
    none = pr.Table({name: np.empty(0) for name in ("estimate", "lower", "upper")})
    return getattr(fit, "parameters", none), "parameter"


def findings(fit: Fit, options: Namespace) -> tuple[pr.Table, str]:
    found = pr.diagnose(fit).findings
    columns: dict[str, Any] = {
        name: np.array([getattr(finding, name) for finding in found], dtype=object)
        for name in ("evidence", "advice", "remedy")
    }
    outcomes = [finding.outcome for finding in found]
    commands = [outcome and command_for(outcome.call, options) for outcome in outcomes]
    columns["command"] = np.array(commands, dtype=object)
    columns["bic_gain"] = np.array([o.bic_gain if o else np.nan for o in outcomes])
    return pr.Table(columns, labels=[finding.kind for finding in found]), "kind"


def rows(fit: Fit, options: Namespace) -> tuple[pr.Table, str]:
    return fit.row_table(), "row"


def records(table: pr.Table, heading: str) -> list[dict[str, Any]]:
    """A dictionary for each row. JSON has no NaN or infinity, so those are None."""
    columns = {heading: table.labels, **{name: table[name] for name in table}}
    cells = [
        [None if isinstance(x, float) and not math.isfinite(x) else x for x in column.tolist()]
        for column in columns.values()
    ]
    return [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True)]


def as_json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False)


TABLES = {table.__name__: table for table in (coefficients, parameters, findings, rows)}
FORMATS: dict[str, Callable[[pr.Table, str], str]] = {
    "text": lambda table, heading: str(table),
    "csv": lambda table, heading: table.to_csv(labels=heading).removesuffix("\n"),
    "json": lambda table, heading: as_json(records(table, heading)),
    "markdown": lambda table, heading: table.to_markdown(labels=heading),
}


def save_plot(fit: Fit, path: str) -> None:
    os.environ["MPLBACKEND"] = "agg"  # we open no window
    from purereg import plots

    figure = plots.diagnostics(fit)
    formats = figure.canvas.get_supported_filetypes().keys() - {"pgf"}  # which needs LaTeX
    if os.path.splitext(path)[1][1:].lower() not in formats:
        raise pr.PureregError(f"--plot needs a name that ends in .png, .pdf or .svg, not {path!r}")
    figure.savefig(path, dpi=150)
