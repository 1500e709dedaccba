"""What may be typed after `purereg`? Each option has the name that it has in Python."""

import argparse
import io
import re
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

import purereg as pr
from purereg.command.error_models import MODELS
from purereg.data import BUNDLED

# Each --method as a fitter, and the `method` that this is given.
METHODS = {
    "lm": ("lm", None),
    "gls": ("gls", None),
    "REML": ("gls", "REML"),
    "ML": ("gls", "ML"),
    "rlm": ("rlm", None),
    "MM": ("rlm", "MM"),
    "lts": ("lts", None),
}

# The options of `read_csv` that take a value.
FILE_OPTIONS = {
    "encoding": ("NAME", "of the file, if not UTF-8; cp1252 is usual on Windows"),
    "labels": ("COL", "the column that names the rows"),
    "sep": ("CHAR", "between cells (\\t for a tab), if the file leaves doubt"),
    "decimal": ("CHAR", "the decimal mark, if the file leaves doubt"),
    "dates": ("ORDER", "dmy, mdy or ymd, if the file leaves doubt"),
    "skip": ("N", "lines above the header, if the file leaves doubt"),
    "missing": ("TEXT", "a spelling of a missing value, in place of the usual ones; repeatable"),
}

EXAMPLES = """examples:
  purereg "Species ~ Area" gala
  purereg "Species ~ Area" gala --method MM --format csv
  purereg "Species ~ Area" gala --variance "VarPower(Area)"
  purereg "nhtemp ~ wusa" globwarm --correlation "ARMA(2, 0, time=year)"
"""


def parse_options(argv: Sequence[str] | None, program: str) -> argparse.Namespace:
    parser = build_parser()
    options, unknown = parser.parse_known_args(argv, argparse.Namespace(program=program))
    if "~" not in options.formula:
        parser.error(
            f'the formula comes first, in quotes, as in "y ~ x"; {options.formula!r} is none'
        )
    if unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # People read in the console's encoding, whatever it lacks. Programs get every name intact.
        encoding = None if options.format == "text" else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    return options


def with_options(message: str) -> str:
    """A message, and the options for any keywords of `read_csv` that it advises.

    >>> with_options("pass read_csv header=False, or skip=2")
    'pass read_csv header=False, or skip=2 (here, --no-header or --skip)'
    """
    flags = {name: f"--{name}" for name in FILE_OPTIONS} | {"header": "--no-header"}
    keywords = re.findall(r"(\w+)=", message.partition("read_csv")[2])
    advised = dict.fromkeys(flags[name] for name in keywords if name in flags)
    return f"{message} (here, {' or '.join(advised)})" if advised else message


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise pr.PureregError(f"{message} (see purereg --help)")


def one_of(*choices: str) -> dict[str, Any]:
    """An option's choices, to be typed in either case."""
    spellings = {choice.lower(): choice for choice in choices}
    return {"choices": choices, "type": lambda text: spellings.get(text.lower(), text)}


def build_parser() -> Parser:
    parser = Parser(
        prog="purereg",
        usage="purereg FORMULA DATA [options]",
        description="Fit a linear model, and check its errors.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("formula", metavar="FORMULA", help='in the notation of R, such as "log(y) ~ x + group"')
    add("data", metavar="DATA", help=f"a CSV file, - for standard input, or {', '.join(BUNDLED)}")
    add("--version", action="version", version=f"purereg {pr.__version__}")
    add_model_options(parser.add_argument_group("the model").add_argument)
    add_error_options(
        parser.add_argument_group(
            "the errors (each of these implies gls)",
            'A MODEL is written as in Python, but needs no quotes inside: "AR1(year, site)".',
        ).add_argument
    )
    add_output_options(parser.add_argument_group("the output").add_argument)
    add_file_options(parser.add_argument_group("reading the file").add_argument)
    return parser


def add_model_options(add: Any) -> None:
    methods = (
        "lm: least squares, the default; gls (or REML) and ML: a model of the errors, by default "
        "AR1; rlm: Huber's method; MM: it resists leverage too; lts: trimmed squares"
    )
    add("--method", metavar="NAME", help=methods, **one_of(*METHODS))
    add("--weights", metavar="EXPR", help='known inverse variances, such as "1/sd^2"')


def add_error_options(add: Any) -> None:
    correlations = "AR1(time, group), ARMA(p, q, time, group), CompSymm(group) or Spatial(x, y)"
    variances = ", ".join(
        f"{name}({'group' if name == 'VarIdent' else 'of, group'})" for name in MODELS["variance"]
    )
    add("--correlation", metavar="MODEL", action="append", help=correlations)
    add("--variance", metavar="MODEL", action="append", help=f"{variances}; repeat it to multiply")
    add("--time", metavar="COL", help="the correlation's times; by default the row order")
    add("--group", metavar="COL", help="the groups within which errors are correlated")
    inference = "small-sample, the default, or nlme for its p-values and intervals"
    add("--inference", metavar="NAME", help=inference, **one_of("small-sample", "nlme"))


def add_output_options(add: Any) -> None:
    formats = "text, the default; csv or markdown, of the coefficients; json, of the whole result"
    tables = "only this: coefficients, findings, parameters (of the errors) or rows"
    forms = one_of("text", "csv", "json", "markdown")
    add("--format", metavar="NAME", default="text", help=formats, **forms)
    names = one_of("coefficients", "findings", "parameters", "rows")
    add("--table", metavar="NAME", help=tables, **names)
    add("--bootstrap", metavar="N", type=int, help="add intervals from N draws of the residuals")
    add("--plot", metavar="FILE", help="save the diagnostic plots as .png, .pdf or .svg")


def add_file_options(add: Any) -> None:
    for name, (metavar, meaning) in FILE_OPTIONS.items():
        action, kind = "append" if name == "missing" else "store", int if name == "skip" else str
        add(f"--{name}", metavar=metavar, help=meaning, action=action, type=kind)
    add("--no-header", action="store_true", help="the first line is data; columns are V1, V2, ...")
