"""What every call into the C++ kernels needs: threads, and arrays in their layout."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

from kronlink import _core
from kronlink._types import Floats, Ints, Sparse

_MOST_THREADS = 64  # SciPy's OpenBLAS has buffers for no more callers
_SERIAL_BELOW = 100_000  # cells: waking a thread takes longer than working on fewer


class _Pool:
    """The state that all Python threads share."""

    def __init__(self, forked: bool = False) -> None:
        self.forked = forked
        self.lock = threading.Lock()
        self.users = 0
        self.limiter: Any = None


_pool = _Pool()


def thread_count(n_threads: int | None = None, cells: float = np.inf) -> int:
    """Return the threads for work on this many cells; `None` follows OpenMP's own setting."""
    # libgomp hangs in the first parallel region of a forked child.
    if _pool.forked or cells < _SERIAL_BELOW:
        return 1
    return max(1, min(int(n_threads or _core.openmp_threads()), _MOST_THREADS))


@contextmanager
def serial_blas() -> Iterator[None]:
    """Hold BLAS to one thread, so that its pool and OpenMP's never fight for the cores.

    Scopes are counted: were each to restore what it found, overlapping ones would leave BLAS at one
    thread for good.
    """
    pool = _pool
    with pool.lock:
        if pool.users == 0:
            pool.limiter = _blas_libraries().limit(limits=1)
        pool.users += 1
    try:
        yield
    finally:
        with pool.lock:
            pool.users -= 1
            if pool.users == 0:
                pool.limiter.restore_original_limits()


def native_doubles(array: Floats) -> Floats:
    """Return an array as the kernels take it, copying only if it is not so already."""
    return np.require(array, np.float64, ["C_CONTIGUOUS", "ALIGNED", "ENSUREARRAY"])


def native_csr(matrix: Sparse, dtype: type = np.float64) -> tuple[Ints, Ints, Floats, int]:
    """Return a CSR array's parts in the types that the kernels take."""
    return (
        np.ascontiguousarray(matrix.indptr, np.int64),
        np.ascontiguousarray(matrix.indices, np.int32),
        np.ascontiguousarray(matrix.data, dtype),
        int(matrix.shape[1]),
    )


@cache
def _blas_libraries() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def _start_afresh_in_child() -> None:
    global _pool
    _pool = _Pool(forked=True)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh_in_child)
