"""How large may a model be? Far beyond real use, yet a slip is refused before it costs memory."""

MAX_LENGTH = 500_000  # characters in a formula
MAX_DEPTH = 100  # brackets, calls and operators inside one another; `a + b + c ...` counts once
MAX_TERMS = 10_000  # terms, once `*`, `^` and `.` are expanded
MAX_PRODUCTS = 1_000_000  # terms formed on the way there, repeats included
MAX_ITEMS = 10_000  # constants in `c(...)` or `a:b`
MAX_DEGREE = 100  # of `poly`, or its number of variables; and of an ordered factor's contrasts
MAX_COLUMNS = 10_000  # columns of the design matrix
MAX_CELLS = 1_000_000_000  # its rows times its columns: 8 GB
REMEMBERED = 32  # formulas that are kept parsed and laid out: a simulation fits a few many times
