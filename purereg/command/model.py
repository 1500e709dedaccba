"""Which fit do the options ask for? And the other way: which options give a remedy's fit?"""

import os
import re
import shlex
import sys
from argparse import Namespace
from typing import Any

import purereg as pr
from purereg.advice.calls import Call
from purereg.command.error_models import read_model, write_model
from purereg.command.options import FILE_OPTIONS, METHODS
from purereg.data import BUNDLED
from purereg.fits.fit import Fit

GLS_OPTIONS = ("correlation", "variance", "time", "group", "inference")


def fit_model(options: Namespace) -> Fit:
    """Options that conflict are refused before the file is read."""
    for_gls = given(options, GLS_OPTIONS)
    fitter, method = METHODS[options.method or ("gls" if for_gls else "lm")]
    if for_gls and fitter != "gls":
        raise pr.PureregError(f"--{next(iter(for_gls))} is for --method gls, not {options.method}")
    if options.weights is not None and fitter == "lts":
        raise pr.PureregError("--method lts takes no --weights; use MM")

    keywords = given(options, ("weights", "inference")) | ({"method": method} if method else {})
    if fitter == "gls":
        keywords |= error_models(options)
    return getattr(pr, fitter)(options.formula, read_data(options), **keywords)


def given(options: Namespace, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(options, name)) is not None}


def error_models(options: Namespace) -> dict[str, Any]:
    """The correlation is AR1 unless it is named, or only a variance is asked for."""
    models, where = {}, given(options, ("time", "group"))
    if options.correlation or where or not options.variance:
        text, *others = options.correlation or ["AR1"]
        if others:
            raise pr.PureregError("a model has only one --correlation")
        models["correlation"] = read_model("correlation", text, **where)
    if options.variance:
        variances = [read_model("variance", text) for text in options.variance]
        models["variance"] = variances if len(variances) > 1 else variances[0]
    return models


def read_data(options: Namespace) -> pr.Table:
    keywords = given(options, tuple(FILE_OPTIONS))
    if options.data in BUNDLED and not os.path.isfile(options.data):
        if keywords or options.no_header:
            name = next(iter(keywords), "no-header")
            raise pr.PureregError(f"--{name} is for files, not for bundled data")
        return pr.load(options.data)
    if keywords.get("sep") == r"\t":  # a tab is hard to type in a shell
        keywords["sep"] = "\t"
    if options.no_header:
        keywords["header"] = False
    if options.data != "-":
        return pr.read_csv(options.data, **keywords)
    if sys.stdin is None:
        raise pr.PureregError("cannot read -: standard input is closed")
    return pr.read_csv(sys.stdin.buffer, **keywords)


def command_for(call: Call, options: Namespace) -> str | None:
    """The shell command that makes this call on the same data, if there is one."""
    keywords = dict(call.options)
    method = keywords.pop("method", None)
    names = [name for name, meaning in METHODS.items() if meaning == (call.fitter, method)]
    has_errors = bool(keywords.keys() & {"correlation", "variance"})
    if (
        not names
        or keywords.keys() - {"weights", *GLS_OPTIONS}
        or not isinstance(keywords.get("weights", ""), str)
        or (call.fitter == "gls" and not has_errors)  # here that would mean AR1
    ):
        return None

    words = [] if names[0] in ("lm", "gls") else ["--method", names[0]]
    for name, values in (keywords | given(options, tuple(FILE_OPTIONS))).items():
        for value in values if isinstance(values, list | tuple) else [values]:
            text = write_model(value) if name in ("correlation", "variance") else str(value)
            # What starts with a dash would be taken for the next option.
            words += [f"--{name}={text}"] if text.startswith("-") else [f"--{name}", text]
    words += ["--no-header"] if options.no_header else []
    what = [call.formula, options.data]
    dashed = any(re.match("-.", word) for word in what)
    words = [*words, "--", *what] if dashed else [*what, *words]
    return " ".join([options.program, *map(quote, words)])


def quote(word: str) -> str:
    """One word for a POSIX shell; where that is safe, in the double quotes that Windows takes too.

    >>> print(*map(quote, ["gala", "y ~ x", "y ~ `cost $`"]))
    gala "y ~ x" 'y ~ `cost $`'
    """
    quoted = shlex.quote(word)
    return quoted if quoted == word or re.search(r'["$`\\!]', word) else f'"{word}"'
