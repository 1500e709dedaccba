"""The command line: fit a model to a CSV file, and print its summary and its diagnosis."""

import sys

from purereg.command import build_parser, main

__all__ = ["build_parser", "main"]

if __name__ == "__main__":
    sys.exit(main())
