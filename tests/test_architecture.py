"""The package is written from scratch, and each part imports only from the parts below it."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent / "purereg"
LAYERS = [
    "arrays", "errors", "printing", "progress", "numerics", "covariance", "solvers",
    "distributions", "data", "formula", "fits", "models", "inference", "diagnostics", "advice",
    "storage", "public", "__init__", "plots", "command", "__main__",
]  # fmt: skip
BORROWED = {"linalg", "polyfit", "polynomial", "poly1d", "roots", "longdouble", "float128"}
MODULES = {path.relative_to(PACKAGE).as_posix(): path for path in sorted(PACKAGE.rglob("*.py"))}


def imported(tree):
    """The dotted name of everything that a module imports."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "a relative import would hide its layer"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def faults(source, layer):
    tree = ast.parse(source)
    allowed = {"numpy", "purereg", *sys.stdlib_module_names, *["matplotlib"] * (layer == "plots")}
    for name in imported(tree):
        top, part, *_ = *name.split("."), "__init__"
        if top not in allowed or (top == "numpy" and part in BORROWED):
            yield name
        elif top == "purereg" and part not in LAYERS[: LAYERS.index(layer) + 1]:
            yield f"{name} is above {layer}"
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and node.attr in BORROWED:
            yield node.attr
        elif isinstance(node, ast.Name) and node.id in ("eval", "exec", "__import__"):
            yield node.id


@pytest.mark.parametrize("name", MODULES)
def test_a_module_keeps_to_numpy_and_to_the_layers_below_it(name):
    layer = name.split("/")[0].removesuffix(".py")
    assert list(faults(MODULES[name].read_text(encoding="utf-8"), layer)) == []


@pytest.mark.parametrize(
    "source",
    [
        "np.linalg.qr(X)",
        "from numpy import linalg",
        "from numpy.polynomial import Chebyshev",
        "import scipy.special",
        "import matplotlib",
        "from purereg.diagnostics import influence",
        "import purereg",
        "eval(text)",
    ],
)
def test_the_check_notices_a_breach(source):
    assert list(faults(source, "models"))


def test_importing_loads_no_optional_library():
    code = "import sys; from purereg import *; print(*{m.split('.')[0] for m in sys.modules})"
    output = subprocess.check_output([sys.executable, "-c", code], cwd=PACKAGE.parent, text=True)
    assert not {"matplotlib", "pandas", "polars", "pyarrow", "scipy"} & set(output.split())
