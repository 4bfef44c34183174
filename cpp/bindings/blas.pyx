# cython: language_level=3
"""Hand SciPy's BLAS to the kernels, so that the wheel ships none of its own."""

from scipy.linalg.cython_blas cimport dgemm, sgemm


def gemm_addresses():
    """Return the addresses of sgemm and dgemm."""
    return <size_t>sgemm, <size_t>dgemm
