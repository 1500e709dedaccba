import csv
import io
import json
import os
import re
import shlex
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import purereg as pr
from purereg.advice.calls import Call
from purereg.command import main
from purereg.command.error_models import read_model, write_model
from purereg.command.model import command_for, fit_model, quote
from purereg.command.options import parse_options

from golden_files import GOLDEN

HILLS, ORTHODONT = (str(GOLDEN / "data" / f"{name}.csv") for name in ("hills", "Orthodont"))
posix = pytest.mark.skipif(os.name != "posix", reason="it needs sh and signals")


def run(*arguments, stdin=b"", **environment):
    command = [sys.executable, "-m", "purereg", *arguments]
    env = os.environ | environment
    return subprocess.run(command, input=stdin, capture_output=True, env=env, cwd=GOLDEN.parent)


def fit_of(*arguments):
    return fit_model(parse_options(arguments, "purereg"))


@pytest.mark.parametrize(
    ("method", "fitter", "options"),
    [("lm", pr.lm, {}), ("rlm", pr.rlm, {}), ("lts", pr.lts, {}), ("mm", pr.rlm, {"method": "MM"})],
)
def test_it_prints_the_summary_and_the_diagnosis(capsys, method, fitter, options):
    assert main(["log(Species) ~ log(Area)", "gala", "--method", method]) == 0
    fit = fitter("log(Species) ~ log(Area)", pr.load("gala"), **options)
    assert capsys.readouterr() == (f"{fit.summary()}\n\n{pr.diagnose(fit)}\n", "")


@pytest.mark.parametrize("options", [["--time", "year"], ["--method", "gls"]])
def test_a_time_means_gls_and_gls_means_ar1(capsys, options):
    main(["nhtemp ~ wusa", "globwarm", *options])
    assert "Phi: 0.7460783" in capsys.readouterr().out


def test_weights_bootstrap_and_plot(capsys, tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    path = tmp_path / "panel.png"
    main(
        [
            "offspring ~ parent",
            "galton",
            "--weights",
            "1/n",
            "--bootstrap",
            "50",
            "--plot",
            str(path),
        ]
    )
    output = capsys.readouterr().out
    assert "0.85291" in output
    assert "50 draws, 0 failed" in output
    assert path.read_bytes().startswith(b"\x89PNG")


def test_standard_input_in_another_encoding_on_an_ascii_console():
    text = "Höhe;x\n1,5;1\n2,5;2\n2,9;3\n4,4;4\n".encode("cp1252")
    result = run("Höhe ~ x", "-", "--encoding", "cp1252", stdin=text, PYTHONIOENCODING="ascii")
    assert (result.returncode, result.stderr) == (0, b"")
    assert b"H\\xf6he ~ x" in result.stdout
    assert b"0.9100" in result.stdout
    assert b"--encoding" in run("Höhe ~ x", "-", stdin=text).stderr


def test_each_doubt_is_shown_once(capsys):
    main(["sqrt(Species - 3) ~ Area + I(2 * Area)", "gala"])
    output, errors = capsys.readouterr()
    assert errors.startswith("purereg: warning: ")
    assert (errors.count("\n"), "aliased" in errors, "Note: aliased" in output) == (1, False, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["y ~ x", "nowhere.csv"], "nowhere.csv"),
        (["Species ~ area", "gala"], "Area"),
        (["Species ~ (Area", "gala"], "expected ')'"),
        (["Species ~ Area"], "DATA"),
        (["gala", "Species ~ Area"], "comes first"),
        (["Species", "~", "Area", "gala"], "in quotes"),
        (["Species ~ Area", "gala", "--json"], "--json"),
        (["Species ~ Area", "gala", "--correlation", "AR1", "--correlation", "AR1"], "only one"),
        (["Species ~ Area", "gala", "--variance", "VarExp(Area) * VarPower()"], "repeat"),
        (["Species ~ Area", "gala", "--method", "glm"], "glm"),
        (["Species ~ Area", "gala", "--weights=-Area"], "negative"),
        (["Species ~ Area", "gala", "--method", "lts", "--weights", "Area"], "--weights"),
        (["Species ~ Area", "gala", "--method", "rlm", "--time", "Area"], "--time"),
        (["Species ~ Area", "gala", "--bootstrap", "0"], "draws"),
        (["Species ~ Area", "gala", "--plot", "panel.doc"], "panel.doc"),
        (["Species ~ Area", "gala", "--plot", "nowhere/panel.png"], "nowhere"),
        (["Species ~ Area", "gala", "--sep", ";"], "--sep"),
        (["time ~ dist", HILLS, "--encoding", "klingon"], "klingon"),
        (["Species ~ Area", "gala", "--no-header"], "--no-header"),
        (["Species ~ Area", "gala", "--method", "MM", "--variance", "VarPower"], "--variance"),
        (["Species ~ Area", "gala", "--correlation", "corAR1"], "CompSymm"),
        (["Species ~ Area", "gala", "--correlation", "VarPower"], "CompSymm"),
        (["Species ~ Area", "gala", "--correlation", "AR1(Area"], "brackets"),
        (["Species ~ Area", "gala", "--correlation", "ARMA(1)"], "'q'"),
        (["Species ~ Area", "gala", "--correlation", "AR1(tim=Area)"], "AR1(time, group"),
        (["Species ~ Area", "gala", "--correlation", "AR1(time=Area)", "--time", "Area"], "'time'"),
        (["Species ~ Area", "gala", "--variance", "VarPower(area)"], "`Area`"),
        (["Species ~ Area", "gala", "--table", "rows", "--bootstrap", "9"], "--bootstrap"),
    ],
)
def test_bad_input_is_one_line_that_names_the_cause(capsys, monkeypatch, arguments, cause):
    monkeypatch.setenv("MPLBACKEND", "agg")
    assert main(arguments) == 2
    output, errors = capsys.readouterr()
    assert (output, errors.count("\n")) == ("", 1)
    assert cause in errors


def test_version():
    assert run("--version").stdout.decode().split() == ["purereg", pr.__version__]


def test_a_plot_format_that_needs_latex_is_refused(capsys, tmp_path):
    assert main(["Species ~ Area", "gala", "--plot", str(tmp_path / "a.pgf")]) == 2
    assert "ends in .png" in capsys.readouterr().err


def test_a_tab_can_be_typed_as_backslash_t(capsys, tmp_path):
    (path := tmp_path / "a.txt").write_text("y\tx\n1\t2\n2\t5\n4\t6\n")
    assert main(["y ~ x", str(path), "--sep", r"\t"]) == 0
    assert pr.lm("y ~ x", {"y": [1, 2, 4], "x": [2, 5, 6]}).summary() in capsys.readouterr().out


def test_closed_standard_input_is_one_line(capsys, monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    assert main(["y ~ x", "-"]) == 2
    assert capsys.readouterr().err == "purereg: error: cannot read -: standard input is closed\n"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("--time age --group Subject", {"correlation": pr.AR1("age", "Subject")}),
        (
            "--correlation 'ar1(age, Subject, phi=0.5)' --method ml --inference nlme",
            {"correlation": pr.AR1("age", "Subject", phi=0.5), "method": "ML", "inference": "nlme"},
        ),
        (
            "--correlation 'ARMA(0, 1)' --group Sex/Subject",
            {"correlation": pr.ARMA(0, 1, group="Sex/Subject")},
        ),
        (
            "--correlation 'Spatial(age, kind=gaussian, nugget=TRUE, group=Subject)'",
            {"correlation": pr.Spatial("age", kind="gaussian", nugget=True, group="Subject")},
        ),
        ("--method gls --variance VarPower", {"variance": pr.VarPower()}),
        ("--variance \"pr.VarIdent('Sex')\"", {"variance": pr.VarIdent("Sex")}),
        (
            "--correlation CompSymm --group Subject --weights age "
            "--variance 'VarExp(log(age, 2), Sex)' --variance 'VarIdent(age)'",
            {
                "correlation": pr.CompSymm("Subject"),
                "weights": "age",
                "variance": [pr.VarExp("log(age, 2)", "Sex"), pr.VarIdent("age")],
            },
        ),
    ],
)
@pytest.mark.filterwarnings("ignore::purereg.PureregWarning")
def test_a_model_of_the_errors_is_the_same_typed_in_python_and_written_back(typed, meant):
    expected = pr.gls("distance ~ age", pr.read_csv(ORTHODONT), **meant).summary()
    options = parse_options(["distance ~ age", ORTHODONT, *shlex.split(typed)], "purereg")
    assert fit_model(options).summary() == expected
    command = command_for(Call("gls", "distance", "age", meant), options)
    assert fit_of(*shlex.split(command)[1:]).summary() == expected


@given(st.text(min_size=1), st.sampled_from(["True", "None", "2020", "a, b", "a=b", "it's", "("]))
def test_any_name_survives_being_written_and_read(time, group):
    model = read_model("correlation", write_model(pr.AR1(time, group)))
    assert (model.time, model.group) == (time, group)


@posix
def test_the_shell_leaves_a_quoted_word_as_it_is():
    words = [
        "",
        "y ~ x",
        "it's",
        'a "b"',
        "$HOME",
        "`echo a` ~ x",
        "a\\",
        "a\nb",
        "*",
        "~",
        "a != b",
    ]
    script = " ".join(["printf '%s\\0'", *map(quote, words)])
    assert subprocess.check_output(["sh", "-c", script], text=True).split("\0")[:-1] == words


@posix
def test_a_printed_remedy_runs_in_a_shell_and_gives_the_remedys_fit(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(GOLDEN.parent))
    gala = pr.load("gala")
    lines = ["the islanders' $count;km²", *map("{};{}".format, gala["Species"], gala["Area"])]
    (tmp_path / "-my data.csv").write_text("\n".join(lines), encoding="cp1252")
    arguments = ["--encoding", "cp1252", "--", "`the islanders' $count` ~ `km²`", "-my data.csv"]
    program = f"{shlex.quote(sys.executable)} -m purereg"
    main(arguments, program)
    command = re.search(f"{re.escape(program)}.*", capsys.readouterr().out)[0]

    data = pr.read_csv("-my data.csv", encoding="cp1252")
    remedy = pr.diagnose(fit_of(*arguments)).findings[0].remedy
    printed = subprocess.check_output(["sh", "-c", command], text=True)
    assert printed.startswith(eval(remedy, {"pr": pr, "data": data}).summary())


@pytest.mark.parametrize(
    ("fitter", "options"), [("lm", {"weights": [1, 2]}), ("rlm", {"psi": "hampel"}), ("gls", {})]
)
def test_a_call_that_no_options_express_has_no_command(fitter, options):
    assert command_for(Call(fitter, "y", "x", options), parse_options(["y ~ x", "-"], "")) is None


def test_json_is_strict_and_holds_the_whole_result(capsys):
    main(["Species ~ Area + I(2 * Area)", "gala", "--format", "json", "--bootstrap", "50"])
    output, errors = capsys.readouterr()
    result = json.loads(output, parse_constant=pytest.fail)
    fit = pr.lm("Species ~ Area", pr.load("gala"))
    assert [row["estimate"] for row in result["coefficients"]] == pytest.approx([*fit.coef, None])
    assert result["coefficients"][1]["boot_lower"] < fit.coef[1]
    assert (result["nobs"], result["parameters"]) == (30, [])
    assert result["findings"][0]["command"].startswith('purereg "')
    assert re.fullmatch("purereg: warning: aliased.*\n", errors)


def test_csv_has_every_digit_and_a_label_stays_text_on_any_console():
    text = "name,y,x\n=1+1,1,2\né,2,5\nc,4,6\nd,4,9\n".encode()
    options = ["--table", "rows", "--labels", "name", "--format", "csv"]
    result = run("y ~ x", "-", *options, stdin=text, PYTHONIOENCODING="ascii")
    rows = list(csv.DictReader(io.StringIO(result.stdout.decode())))
    assert [row["row"] for row in rows] == ["'=1+1", "é", "c", "d"]
    fit = pr.lm("y ~ x", {"y": [1, 2, 4, 4], "x": [2, 5, 6, 9]})
    np.testing.assert_allclose([float(row["fitted"]) for row in rows], fit.fitted, rtol=1e-14)


def test_a_table_with_no_rows_keeps_its_shape(capsys):
    for form in ("csv", "json"):
        main(["log(Species) ~ log(Area)", "gala", "--table", "findings", "--format", form])
    assert capsys.readouterr().out == "kind,evidence,advice,remedy,command,bic_gain\n[]\n"


def test_the_parameters_of_the_errors_as_a_table(capsys):
    main(["nhtemp ~ wusa", "globwarm", "--time", "year", "--table=parameters", "--format=json"])
    phi = json.loads(capsys.readouterr().out)[0]
    assert phi["lower"] < phi["estimate"] == pytest.approx(0.7460783)


def test_a_file_with_no_header(tmp_path):
    (path := tmp_path / "a.csv").write_text("1,2\n2,5\n4,6\n")
    assert fit_of("V1 ~ V2", str(path), "--no-header").nobs == 3


def run_until(module, statement):
    """Run the command in a new process, with a statement run as it first imports this module."""
    code = (
        "import os, runpy, signal, sys\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"  # even in a background job
        "def hook(event, details):\n"
        f"    if event == 'import' and details[0] == {module!r}: {statement}\n"
        "sys.addaudithook(hook)\n"
        "runpy.run_module('purereg', run_name='__main__')"
    )
    command = [sys.executable, "-c", code, "Species ~ Area", "gala"]
    result = subprocess.run(command, capture_output=True, text=True, cwd=GOLDEN.parent)
    return result.returncode, result.stderr


@posix
@pytest.mark.parametrize("module", ["numpy", "datetime", "purereg.formula"])
def test_ctrl_c_during_the_imports_is_one_line(module):
    assert run_until(module, "os.kill(os.getpid(), signal.SIGINT)") == (
        130,
        "purereg: interrupted\n",
    )


def test_running_out_of_memory_is_one_line():
    status, errors = run_until("purereg.formula", "raise MemoryError")
    assert (status, errors.count("\n"), "out of memory" in errors) == (3, 1, True)


@posix
def test_a_reader_that_goes_away_is_no_error():
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "purereg", "Species ~ Area", "gala"]
    result = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, cwd=GOLDEN.parent)
    os.close(writing)
    assert (result.returncode, result.stderr) == (1, b"")
