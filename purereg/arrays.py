"""Names for the kinds of array that the package passes around."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.intp]
Bools: TypeAlias = NDArray[np.bool_]

EPS = 2.0**-52  # the gap between 1 and the next double

# glibc gives freed memory back to the system until it has once freed a large block, and fetching
# it again for every temporary doubles the time of a medium fit. So we free one, untouched.
np.empty(2**20)
