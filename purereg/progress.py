"""Work that takes more than a moment shows how far it has come, on a terminal only."""

import sys
from collections.abc import Iterator, Sequence
from time import monotonic
from typing import TypeVar

T = TypeVar("T")

PATIENCE = 2.0  # seconds before anything is shown


def with_progress(steps: Sequence[T], task: str) -> Iterator[T]:
    """The steps, one by one. If they prove slow, a line such as "bootstrap: 40%" counts them."""
    start, line = monotonic(), ""
    try:
        for done, step in enumerate(steps):
            if monotonic() - start > PATIENCE and sys.stderr is not None and sys.stderr.isatty():
                line = f"{task}: {done / len(steps):.0%}"
                print(f"\r{line}", end="", file=sys.stderr, flush=True)
            yield step
    finally:
        if line:
            print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)
