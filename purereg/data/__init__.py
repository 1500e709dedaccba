"""Data as people keep it, turned into the four kinds of column that a model can use."""

from purereg.data.bundled import BUNDLED, load
from purereg.data.columns import Column, Logical, factor, to_column
from purereg.data.containers import check_row_order
from purereg.data.csv.reader import read_csv
from purereg.data.factors import Factor, as_factor
from purereg.data.labels import RowLabels
from purereg.data.source import Source
from purereg.data.spelling import format_number, nearest_name
from purereg.data.table import Table

__all__ = [
    "BUNDLED",
    "Column",
    "Factor",
    "Logical",
    "RowLabels",
    "Source",
    "Table",
    "as_factor",
    "check_row_order",
    "factor",
    "format_number",
    "load",
    "nearest_name",
    "read_csv",
    "to_column",
]
