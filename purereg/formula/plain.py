"""How is a Frame stored, so that it can be read back when our classes have moved?

As dicts, tuples, text, numbers and numpy arrays, and nothing else. The formula is stored as its
text, and parsed again. The table is not stored.

>>> from purereg.formula import model_frame
>>> frame = model_frame("y ~ scale(x)", {"y": [1, 2, 4], "x": [10, 20, 30]})
>>> frame_from_plain(frame_to_plain(frame)).design.matrix({"x": [50]})[0]
array([[1., 3.]])
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from purereg.data import Column, Factor, Logical, RowLabels
from purereg.formula.coding import Part
from purereg.formula.design import Design
from purereg.formula.frame import Frame
from purereg.formula.terms import read_formula

_ALREADY_PLAIN = [
    "X",
    "y",
    "offset",
    "weights",
    "weights_text",
    "rows",
    "n_missing",
    "n_zero_weight",
]


def frame_to_plain(frame: Frame) -> dict[str, Any]:
    """A frame as builtins and arrays, which are not copied."""
    labels = frame.row_labels.values
    if isinstance(labels, np.ndarray) and labels.dtype == object:  # these might be of any class
        labels = frame.row_labels.take(np.arange(len(labels)))
    return {
        **{name: getattr(frame, name) for name in _ALREADY_PLAIN},
        "design": _design_to_plain(frame.design),
        "row_labels": None if frame.row_labels.are_numbers else labels,
        "extras": {name: _column_to_plain(column) for name, column in frame.extras.items()},
        "raw": {name: _column_to_plain(column) for name, column in frame.raw.items()},
    }


def frame_from_plain(plain: Mapping[str, Any]) -> Frame:
    """The frame that `frame_to_plain` stored, without its table."""
    return Frame(
        **{name: plain[name] for name in _ALREADY_PLAIN},
        design=_design_from_plain(plain["design"]),
        row_labels=RowLabels() if plain["row_labels"] is None else RowLabels(plain["row_labels"]),
        extras={name: _column_from_plain(column) for name, column in plain["extras"].items()},
        raw={name: _column_from_plain(column) for name, column in plain["raw"].items()},
    )


def _design_to_plain(design: Design) -> dict[str, Any]:
    variables = design.expanded.variables.values()
    return {
        "formula": design.formula,
        "columns": [node.value for node in variables if node.kind == "name"],  # for a `.`
        "names": design.names,
        "parts": [[tuple(part) for part in term] for term in design._parts],
        "levels": dict(design._levels),
        "memory": dict(design._memory),
    }


def _design_from_plain(plain: Mapping[str, Any]) -> Design:
    parts = [[Part(*part) for part in term] for term in plain["parts"]]
    # The order of the terms that `.` stood for came from the table, so the stored order counts.
    terms = tuple(tuple(part.variable for part in term) for term in parts)
    expanded = read_formula(plain["formula"], tuple(plain["columns"]))
    variables = {name: expanded.variables[name] for term in terms for name in term}
    expanded = replace(expanded, terms=terms, variables=variables)
    names = tuple(plain["names"])
    return Design(plain["formula"], names, expanded, parts, plain["levels"], plain["memory"])


def _column_to_plain(column: Column) -> Any:
    """An array as itself, and a Factor or a Logical as a dict of its fields."""
    return column if isinstance(column, np.ndarray) else dict(vars(column))


def _column_from_plain(plain: Any) -> Column:
    if isinstance(plain, np.ndarray):
        return plain
    return Factor(**plain) if "codes" in plain else Logical(**plain)
