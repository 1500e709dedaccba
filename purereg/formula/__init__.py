"""From a formula and a table to a design matrix, remembered for prediction.

parser        text -> a tree of `nodes`
terms         the tree -> terms, by the algebra of + - : * ^ /
expressions   a variable such as log(x) -> its `values`, in a `scope`
    functions     what it may call, with `calls`, `grouping` and `bases`
coding        a term -> its columns
design        all the columns, for this data and for new data
frame         the rows that can be used; start reading here
"""

from purereg.formula.design import Design
from purereg.formula.frame import Frame, evaluate_weights, model_frame
from purereg.formula.nodes import quote_name

__all__ = ["Design", "Frame", "evaluate_weights", "model_frame", "quote_name"]
