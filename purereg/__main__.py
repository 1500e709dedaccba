"""The command line: fit a model to a CSV file, and print its summary and its diagnosis."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from typing import NoReturn

import purereg as pr
from purereg.data import BUNDLED
from purereg.fits.fit import Fit

# Each is the option of the same name in `read_csv`.
FILE_OPTIONS = {
    "encoding": ("NAME", "of the file, if not UTF-8; cp1252 is usual on Windows"),
    "labels": ("COL", "the column that names the rows"),
    "sep": ("CHAR", "between cells (\\t for a tab), if the file leaves doubt"),
    "decimal": ("CHAR", "the decimal mark, if the file leaves doubt"),
    "dates": ("ORDER", "dmy, mdy or ymd, if the file leaves doubt"),
    "skip": ("N", "lines above the header, if the file leaves doubt"),
    "missing": ("TEXT", "a spelling of a missing value, in place of the usual ones; repeatable"),
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command. Bad input gives one line on standard error and the exit status 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # the user's names may not be ASCII
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", pr.PureregWarning)
            for section in report(build_parser().parse_args(argv), caught):
                for message in dict.fromkeys(str(warning.message) for warning in caught):
                    print(f"purereg: warning: {message}", file=sys.stderr)
                caught.clear()
                print(section, flush=True)
    except BrokenPipeError:  # as after `| head`; keep Python from flushing into it again
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (pr.PureregError, OSError) as error:
        print(f"purereg: error: {str(error).splitlines()[0]}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def report(options: argparse.Namespace, caught: list[warnings.WarningMessage]) -> Iterator[str]:
    """The sections of the output. What may be refused comes before anything is printed."""
    fit = fit_model(options)
    caught[:] = [w for w in caught if str(w.message) not in fit.warnings()]  # the summary has those
    if options.plot is not None:
        save_plot(fit, options.plot)
    draws = None if options.bootstrap is None else pr.bootstrap(fit, draws=options.bootstrap)
    yield fit.summary()
    if draws is not None:
        yield f"\n{draws}"
    yield f"\n{pr.diagnose(fit)}"


def fit_model(options: argparse.Namespace) -> Fit:
    serial = options.time is not None or options.group is not None
    method = options.method or ("gls" if serial else "lm")
    if serial and method != "gls":
        raise pr.PureregError(f"--time and --group are for --method gls, not {method}")
    if options.weights is not None and method == "lts":
        raise pr.PureregError("--method lts takes no --weights; use rlm")

    formula, data = options.formula, read_data(options)
    if method == "lts":
        return pr.lts(formula, data)
    if method == "gls":
        correlation = pr.AR1(options.time, options.group)
        return pr.gls(formula, data, correlation=correlation, weights=options.weights)
    return (pr.lm if method == "lm" else pr.rlm)(formula, data, weights=options.weights)


def read_data(options: argparse.Namespace) -> pr.Table:
    given = {name: value for name in FILE_OPTIONS if (value := getattr(options, name)) is not None}
    if given.get("sep") == r"\t":  # a tab is hard to type in a shell
        given["sep"] = "\t"
    if options.data == "-":
        if sys.stdin is None:
            raise pr.PureregError("cannot read -: standard input is closed")
        return pr.read_csv(sys.stdin.buffer, **given)
    if options.data in BUNDLED and not os.path.isfile(options.data):
        if given:
            raise pr.PureregError(f"--{next(iter(given))} is for files, not for bundled data")
        return pr.load(options.data)
    return pr.read_csv(options.data, **given)


def save_plot(fit: Fit, path: str) -> None:
    os.environ["MPLBACKEND"] = "agg"  # we open no window
    from purereg import plots

    figure = plots.diagnostics(fit)
    formats = figure.canvas.get_supported_filetypes().keys() - {"pgf"}  # which needs LaTeX
    if os.path.splitext(path)[1][1:].lower() not in formats:
        raise pr.PureregError(f"--plot needs a name that ends in .png, .pdf or .svg, not {path!r}")
    figure.savefig(path, dpi=150)


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise pr.PureregError(f"{message} (see purereg --help)")


def build_parser() -> Parser:
    parser = Parser(
        prog="purereg",
        description="Fit a linear model, and check its errors.",
        epilog='Example: purereg "Species ~ Area" gala --method rlm',
    )
    add = parser.add_argument
    add("formula", metavar="FORMULA", help='in the notation of R, such as "log(y) ~ x + group"')
    add("data", metavar="DATA", help=f"a CSV file, - for standard input, or {', '.join(BUNDLED)}")
    add(
        "--method",
        choices=("lm", "gls", "rlm", "lts"),
        help="least squares (the default), AR(1) errors, Huber's method or trimmed squares",
    )
    add("--weights", metavar="EXPR", help='inverse variances, such as "1/sd^2"')
    add("--time", metavar="COL", help="the column of times, for gls; by default the row order")
    add("--group", metavar="COL", help="the column that tells series apart, for gls")
    add("--bootstrap", metavar="N", type=int, help="add intervals from N draws of the residuals")
    add("--plot", metavar="FILE", help="save the diagnostic plots as .png, .pdf or .svg")
    add("--version", action="version", version=f"purereg {pr.__version__}")
    files = parser.add_argument_group("reading the file")
    for name, (metavar, meaning) in FILE_OPTIONS.items():
        action, kind = "append" if name == "missing" else "store", int if name == "skip" else str
        files.add_argument(f"--{name}", metavar=metavar, help=meaning, action=action, type=kind)
    return parser


if __name__ == "__main__":
    sys.exit(main())
