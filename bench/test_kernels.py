"""Microbenchmarks: pytest bench."""

import numpy as np
import pytest
import workloads

from kronlink import _core
from kronlink._native import serial_blas, thread_count
from kronlink.solvers import Factor, Graph

SHAPE = (1000, 16, 1000)


def factor_of(kind, size):
    points = np.random.default_rng(0).random((size, min(20, size // 4)))
    if kind == "low-rank":
        return Factor.of(Graph(root=points), False)
    if kind == "sparse":
        return Factor.of(Graph(workloads.nearest_neighbors(points, 1 + size // 100)), False)
    return Factor.of(Graph(workloads.gaussian_kernel(points)), False)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("kind", ["dense", "sparse", "low-rank"])
@pytest.mark.parametrize("mode", [0, 1, 2])
def test_mode_product(benchmark, mode, kind, dtype):
    tensor, factor = np.ones(SHAPE, dtype), factor_of(kind, SHAPE[mode])
    with serial_blas():
        result = benchmark(_core.mode_product, tensor, factor, mode, thread_count())
    np.testing.assert_allclose(np.moveaxis(result, mode, 0)[:, 0, 0], factor.degrees, rtol=1e-4)


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("kronecker", ["sum", "product"])
@pytest.mark.parametrize("kind", ["dense", "sparse"])
def test_fused_iterations(benchmark, kind, kronecker, count):
    """One iteration is the difference of the two counts: both pay for set-up and the check."""
    rng = np.random.default_rng(0)
    points = rng.random((1500, 20))
    make = workloads.gaussian_kernel if kind == "dense" else workloads.nearest_neighbors
    links = workloads.partly_known(np.eye(1500, k=1) + np.eye(1500, k=-1), 0.5)
    work = workloads.Workload(links, make(points), None, kronecker, sigma=0.1)
    assert benchmark(work.iterations(count)) == count
