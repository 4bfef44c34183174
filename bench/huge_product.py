"""Check offsets beyond 2³¹ cells: python bench/huge_product.py. It needs 18 GB of memory."""

import numpy as np
from scipy import sparse

from kronlink import _core
from kronlink._native import serial_blas, thread_count
from kronlink.solvers import Factor, Graph

SIZE = 46_500

if __name__ == "__main__":
    rng = np.random.default_rng(0)
    left, right = rng.random((2, SIZE), np.float32)
    tensor = np.outer(left, right)[:, None]
    band = sparse.csr_array(
        sparse.diags_array([1.0, 2.0, 1.0], offsets=[-1, 0, 1], shape=(SIZE, SIZE))
    )
    root = rng.random((SIZE, 4))
    forms = [(Graph(band), band.dot), (Graph(root=root), lambda vector: root @ (vector @ root))]
    for graph, times in forms:
        factor = Factor.of(graph, False)
        for mode, (rows, cols) in {0: (times(left), right), 2: (left, times(right))}.items():
            with serial_blas():
                result = _core.mode_product(tensor, factor, mode, thread_count())
            for row in (0, 2**31 // SIZE, SIZE - 1):
                np.testing.assert_allclose(result[row, 0], rows[row] * cols, rtol=1e-3)
            print(f"{factor.kind}, mode {mode}: right at {result.size:,} cells", flush=True)
            del result
