"""From a formula and a table to a design matrix, remembered for prediction.

parser        text -> a tree of `nodes`
terms         the tree -> terms, by the algebra of + - : * ^ /
expressions   a variable such as log(x) -> its `values`, in a `scope`
    functions     what it may call, with `calls`, `grouping`, `intervals` and `bases`
coding        a term -> its columns
design        all the columns, for this data and for new data
frame         the rows that can be used; start reading here
    weights       what stands beside the formula
    inputs        the table's own columns behind them, for a reference grid
    plain         all of that as builtins and arrays, to be stored
"""

from purereg.formula.design import Design
from purereg.formula.frame import Frame, model_frame
from purereg.formula.inputs import Input
from purereg.formula.nodes import quote_name
from purereg.formula.plain import frame_from_plain, frame_to_plain
from purereg.formula.weights import evaluate_numbers, evaluate_weights

__all__ = [
    "Design",
    "Frame",
    "Input",
    "evaluate_numbers",
    "evaluate_weights",
    "frame_from_plain",
    "frame_to_plain",
    "model_frame",
    "quote_name",
]
