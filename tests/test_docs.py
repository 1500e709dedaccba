"""Every example in the README and the docs runs, and prints what its page shows.

A page's blocks run in order, in one namespace and an empty folder. A `text` block is the output
of the block before it, and a block with none must print nothing. In a shell block, each `purereg`
command runs. Other commands install things or take minutes, and R blocks need R, so there we
check only that the scripts and extras that they name exist.

    python tests/test_docs.py             redraws docs/figures by running the pages
    python tests/test_docs.py --outputs   rewrites the `text` blocks too; read the diff

Name pages, as in `docs/tutorial.md`, to refresh only those.
"""

import contextlib
import io
import os
import re
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import pytest
from PIL import Image

import purereg as pr
from purereg import plots
from purereg.command import build_parser, main

matplotlib.use("Agg")

ROOT = Path(__file__).resolve().parent.parent
FIGURES = ROOT / "docs" / "figures"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(
    r"^```(?P<language>\w*)\n(?P<code>.*?)^```\n(?:\n?```text\n(?P<output>.*?)^```\n)?", re.M | re.S
)
PATH = re.compile(r"(?<![\w/.])(?:purereg|tests|golden|benchmarks|docs|\.ci)/[\w/.-]*[\w/]")

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def read(path):
    return path.read_text(encoding="utf-8")


def commands(code):
    return [part for line in code.replace("\\\n", " ").splitlines() for part in line.split(" && ")]


def run(block, namespace):
    """What a block prints, on either stream."""
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
        if block["language"] == "python":
            exec(block["code"], namespace)
        elif block["language"] == "sh":
            for command in commands(block["code"]):
                if command.startswith("purereg "):
                    main(shlex.split(command, comments=True)[1:])
        plt.close("all")
    return printed.getvalue()


def start_page():
    """Put the docs' data files in the current folder, and give an empty namespace."""
    for path in ROOT.glob("docs/*.csv"):
        shutil.copy(path, ".")
    return {}


def links(page):
    found = re.findall(r"\]\(([^)\s]+)\)", BLOCK.sub("", read(page)))
    return [link for link in found if "://" not in link]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", read(page)), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@every_page
def test_examples_print_and_draw_what_the_page_shows(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = start_page()
    for block in BLOCK.finditer(read(page)):
        assert block["language"] in ("python", "sh", "r"), block[0]
        printed = run(block, namespace)
        if "pip install" in block["code"] and "purereg " in block["code"]:
            assert "Coefficients:" in printed  # pip's own output would come first, so none is shown
        else:
            assert printed == (block["output"] or ""), block["code"]
    shown = {Path(link).name for link in links(page) if link.endswith(".png")}
    assert shown == {path.name for path in tmp_path.glob("*.png")}


@every_page
def test_links_lead_somewhere(page):
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@every_page
def test_the_files_and_extras_that_a_page_names_exist(page):
    assert [path for path in PATH.findall(read(page)) if not (ROOT / path).exists()] == []
    for module in re.findall(
        r"`((?:numerics|covariance|solvers|distributions|data|formula|fits|models|inference|diagnostics|advice)/.*?)`",
        read(page),
    ):
        assert (ROOT / "purereg" / module).exists()
    for extra in re.findall(r'pip install .*"\.\[(\w+)\]"', read(page)):
        assert f"\n{extra} = [" in read(ROOT / "pyproject.toml")


def test_the_readmes_test_command_is_the_one_that_ci_runs():
    (code,) = [b["code"] for b in BLOCK.finditer(read(PAGES[0])) if "pytest" in b["code"]]
    in_ci = read(ROOT / ".ci/run").replace(" --quiet", "").replace('"$venv"', ".venv")
    assert set(commands(code)) <= set(in_ci.splitlines())


def test_the_readme_lists_every_page_and_every_figure_is_shown():
    linked = {page: {(page.parent / link).resolve() for link in links(page)} for page in PAGES}
    assert set(PAGES[1:]) <= linked[PAGES[0]]
    assert set(FIGURES.iterdir()) <= set().union(*linked.values())


def test_the_reference_names_everything_public():
    pages = {path.stem: read(path) for path in PAGES}
    for names, text in (
        (pr.__all__, "".join(pages[name] for name in pages if name not in ("README", "CHANGELOG"))),
        (plots.__all__, pages["plots"]),
        (re.findall(r"--[\w-]+", build_parser().format_help()), pages["command-line"]),
    ):
        assert [name for name in names if not re.search(rf"[`.]{name}\b", text)] == []


def refresh(page, *, outputs):
    """Run a page in the current folder, and keep its figures, and perhaps its outputs."""
    namespace = start_page()

    def with_new_output(block):
        printed = run(block, namespace)
        if block["output"] is None:
            return block[0]
        return f"{block[0][: block.start('output') - block.start()]}{printed}```\n"

    text = BLOCK.sub(with_new_output, read(page))
    if outputs and text != read(page):
        page.write_text(text, encoding="utf-8")
    for path in Path().glob("*.png"):
        Image.open(path).convert("RGB").quantize(128).save(FIGURES / path.name, optimize=True)
        path.unlink()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        named = [arg for arg in sys.argv[1:] if arg.endswith(".md")]
        for page in [ROOT / name for name in named] or PAGES:
            refresh(page, outputs="--outputs" in sys.argv)
        os.chdir(ROOT)
