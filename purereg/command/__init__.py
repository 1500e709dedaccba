"""The command line: fit a model to a file, and print its summary and diagnosis, or a table.

options.py       what may be typed, and the `--help`
model.py         from the options to a fit, and from a remedy back to options
error_models.py  AR1(year, site) and its like, read and written
output.py        the report, the tables and the plot
"""

import sys
import warnings
from collections.abc import Sequence

from purereg.command.model import fit_model
from purereg.command.options import build_parser, parse_options, with_options
from purereg.command.output import sections
from purereg.errors import PureregError, PureregWarning

__all__ = ["build_parser", "main"]


def main(argv: Sequence[str] | None = None, program: str = "purereg") -> int:
    """Run the command, and give its exit status. Only results go to standard output.

    `program` is how the command was started, and so how the remedies begin.
    """
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", PureregWarning)
            options = parse_options(argv, program)
            fit = fit_model(options)
            is_report = options.format == "text" and options.table is None
            shown = set(fit.warnings() if is_report else [])  # the summary has those
            for section in sections(fit, options):
                for message in (str(warning.message) for warning in caught):
                    if message not in shown:
                        print(f"purereg: warning: {with_options(message)}", file=sys.stderr)
                        shown.add(message)
                print(section, flush=True)
    except BrokenPipeError:
        raise
    except (PureregError, OSError) as error:
        print(f"purereg: error: {with_options(str(error).splitlines()[0])}", file=sys.stderr)
        return 2
    return 0
