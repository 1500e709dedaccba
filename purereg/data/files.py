"""Read a CSV file."""

import csv
from typing import Any

import numpy as np

from purereg.data.table import Table


def read_csv(path: Any, *, encoding: str = "utf-8-sig", labels: str | None = None) -> Table:
    with open(path, encoding=encoding, newline="") as file:
        header, *rows = filter(None, csv.reader(file))
    columns: dict[str, Any] = {}
    for name, cells in zip(header, zip(*rows, strict=True), strict=True):
        known = np.array([None if c.strip() in ("", "NA") else c.strip() for c in cells], object)
        try:
            columns[name] = known.astype(float)
        except ValueError:
            columns[name] = known
    own = columns.pop(labels or "", None)
    return Table(columns, labels=own)
