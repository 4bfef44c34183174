"""Type aliases shared by the whole package."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
# SciPy ships no annotations, so these two only tell the reader what to expect.
Sparse: TypeAlias = Any
Matrix: TypeAlias = Any  # a dense array or a CSR array
# What a saved model is made of: JSON scalars, arrays, CSR arrays, and lists and dicts of these.
State: TypeAlias = dict[str, Any]
