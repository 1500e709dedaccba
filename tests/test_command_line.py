import os
import subprocess
import sys

import pytest

import purereg as pr
from purereg.command import main

from golden_files import GOLDEN

HILLS = str(GOLDEN / "data" / "hills.csv")


def run(*arguments, stdin=b"", **environment):
    command = [sys.executable, "-m", "purereg", *arguments]
    env = os.environ | environment
    return subprocess.run(command, input=stdin, capture_output=True, env=env, cwd=GOLDEN.parent)


@pytest.mark.parametrize("method", ["lm", "rlm", "lts"])
def test_it_prints_the_summary_and_the_diagnosis(capsys, method):
    assert main(["time ~ dist", HILLS, "--method", method]) == 0
    fit = getattr(pr, method)("time ~ dist", pr.read_csv(HILLS))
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
        (["Species ~ Area", "gala", "--method", "glm"], "glm"),
        (["Species ~ Area", "gala", "--weights=-Area"], "negative"),
        (["Species ~ Area", "gala", "--method", "lts", "--weights", "Area"], "--weights"),
        (["Species ~ Area", "gala", "--method", "rlm", "--time", "Area"], "--time"),
        (["Species ~ Area", "gala", "--bootstrap", "0"], "draws"),
        (["Species ~ Area", "gala", "--plot", "panel.doc"], "panel.doc"),
        (["Species ~ Area", "gala", "--plot", "nowhere/panel.png"], "nowhere"),
        (["Species ~ Area", "gala", "--sep", ";"], "--sep"),
        (["time ~ dist", HILLS, "--encoding", "klingon"], "klingon"),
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
