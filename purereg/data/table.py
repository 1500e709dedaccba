"""Named columns of equal length."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from purereg.data.containers import unwrap
from purereg.data.labels import RowLabels


class Table:
    def __init__(
        self, columns: Mapping[str, Any], *, labels: Any = None, title: str | None = None
    ) -> None:
        self._columns = {name: unwrap(values, name) for name, values in columns.items()}
        self._labels = RowLabels() if labels is None else RowLabels.of(labels)
        self.title = title

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self._columns)

    @property
    def labels(self) -> Any:
        return self._labels.take(np.arange(len(self)))

    def __len__(self) -> int:
        return len(next(iter(self._columns.values()), ()))

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            return np.asarray(self._columns[key])
        rows = np.arange(len(self))[key]
        return Table({n: self[n][rows] for n in self.columns}, labels=self._labels.subset(rows))

    def to_dict(self) -> dict[str, Any]:
        return dict(self._columns)
