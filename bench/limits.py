"""How near the machine's limits the solver runs, and how it scales: python bench/limits.py."""

import time
from concurrent.futures import ThreadPoolExecutor

import matplotlib.pyplot as plt
import numpy as np
import workloads
from common import describe_machine, growth_in_gigabytes, in_new_process, print_table, save_figure
from scipy import sparse

import kronlink as kl

# What the three passes of a symmetric sum read and write, for each cell of the upper triangle.
BYTES_A_STORED_CELL = 72


def fastest(*calls, repeats=7):
    """Time calls in turn, so that a slow spell of the machine hits them all."""
    best = [np.inf] * len(calls)
    for _ in range(repeats):
        for i, call in enumerate(calls):
            time.sleep(0.2)  # idle threads of the last call spin for a while
            start = time.perf_counter()
            call()
            best[i] = min(best[i], time.perf_counter() - start)
    return best


def iteration_beside(work, limit):
    short, long, other = fastest(work.iterations(1), work.iterations(5), limit)
    return (long - short) / 4, other


def dense_shares():
    for kronecker, products in (("sum", 1), ("product", 1.5)):
        work = workloads.full_rank(kronecker)
        w = work.rows.astype(np.float32)
        step, gemm = iteration_beside(work, lambda w=w, b=w.copy(): w @ b)  # noqa: B008
        yield {"workload": f"fullrank-{kronecker}", "share of sgemm": products * gemm / step}


def sparse_shares():
    halves = np.ones((2, 2, 1 << 26), np.float32)
    for name in ("sparse", "tensor"):
        work = workloads.WORKLOADS[name]()
        with ThreadPoolExecutor(2) as pool:
            step, copy = iteration_beside(work, lambda: list(pool.map(np.copyto, *halves)))
        rate = BYTES_A_STORED_CELL * work.links.size / 2 / step
        yield {"workload": name, "GB/s": rate / 1e9, "share of copy": rate * copy / halves.nbytes}


def thread_gains():
    for name in ("vonmering-sum", "vonmering-product", "fullrank-sum", "fullrank-product"):
        work = workloads.WORKLOADS[name]()
        net, models = work.network(), [work.model(n_threads=n) for n in (1, 2)]
        one, two = fastest(*(lambda m=m, net=net: m.fit(net) for m in models), repeats=5)
        same = np.array_equal(models[0].scores(), models[1].scores())
        yield {"workload": name, "two threads over one": one / two, "same bits": same}


def solve_at_size(size, form):
    """Fit a bipartite network whose similarities cost the same a cell at any size, unless dense."""
    rng = np.random.default_rng(0)
    links = sparse.random_array((size, size), density=10 / size, random_state=rng).sign()
    points = rng.random((size, 20))
    if form == "sparse":
        similarity, sigma = workloads.nearest_neighbors(points), 0.1
    else:
        similarity = kl.Features(points, metric="inner") if form == "low-rank" else None
        similarity, sigma = similarity or workloads.gaussian_kernel(points), 1 / size
    net = kl.Network.bipartite(links, similarity, similarity)
    model = kl.LinkPropagation.paper(sigma=sigma, solver="cg")
    gigabytes = growth_in_gigabytes(lambda: model.fit(net))
    (seconds,) = fastest(lambda: model.fit(net), repeats=3)
    return {
        "similarity": form,
        "cells": size**2,
        "iterations": model.n_iter_,
        "seconds": seconds,
        "float64 tensors": gigabytes * 1e9 / (8 * size**2),
    }


def scaling():
    figure, axes = plt.subplots(figsize=(5, 3.5))
    for form in ("dense", "low-rank", "sparse"):
        rows = [in_new_process(solve_at_size, size, form) for size in (1000, 2000, 3500, 6325)]
        axes.loglog(
            *zip(*((r["cells"], r["seconds"]) for r in rows), strict=True), "o-", label=form
        )
        yield from rows
    axes.set(xlabel="cells", ylabel="seconds a fit")
    axes.legend(title="similarities")
    save_figure(figure, "solver-scaling.png")


if __name__ == "__main__":
    describe_machine()
    for table in (dense_shares, sparse_shares, thread_gains, scaling):
        print_table(list(table()))
