"""The extension itself: bad arguments raise and never crash, and Ctrl-C stops long calls."""

import dataclasses
import signal
import threading
from types import SimpleNamespace

import numpy as np
import pytest
from catalogue import random_network
from scipy import sparse

import kronlink as kl
from kronlink import _core
from kronlink._native import native_csr
from kronlink.solvers.pair_learner import Rule


def csr(rows, cols, dtype=np.float64, density=0.5):
    matrix = sparse.random_array((rows, cols), density=density, format="csr", random_state=0)
    return native_csr(matrix, dtype)


def opened(value, *extra):
    """Copy an object's fields to a namespace, where they can be spoiled one by one."""
    names = [*(field.name for field in dataclasses.fields(value)), *extra]
    return SimpleNamespace(**{name: getattr(value, name) for name in names})


def valid_calls():
    at, ones, tensor = np.arange(3), np.ones(3), np.ones((20, 1, 15))
    pairs = SimpleNamespace(rows=at, cols=at, labels=ones, scales=ones, squares=ones)
    learning = False, pairs, Rule(False, 1.0, 5), 1
    series = [csr(6, 6, np.float32), csr(6, 5, np.float32), csr(5, 5, np.float32), np.ones((3, 3))]
    floats = np.ones((6, 6), np.float32), np.ones((5, 5), np.float32)
    trees = np.zeros((2, 6), np.int64), np.zeros((2, 6), np.float32), np.zeros((2, 64), np.float32)
    system = kl.LinkPropagation().fit(random_network("bipartite", 20))._equation.system()
    factors, cells = [opened(f) for f in system.factors], opened(system.cells, "one_set")
    sparse_factor = SimpleNamespace(kind="sparse", csr=csr(20, 20))
    for factor, real in zip(factors, system.factors, strict=True):
        factor.csr = real.csr if real.kind == "sparse" else None
    system = opened(system, "flat")
    system.cells = system.targets = cells
    system.factors = factors
    masks = [np.ones(size, bool) for size in tensor.shape]
    return {
        "mean_with_transpose": (np.ones((4, 4)), 1),
        "slices_are_symmetric": (np.ones((4, 2, 4)), 1),
        "list_exceptions": (np.ones(5), False, 1),
        "mode_product": (tensor, sparse_factor, 0, 1),
        "solve": (system, None, 0 * tensor, False, 1e-6, 5, 1, float),
        "TopK": (cells, 3, (True, False, False), *masks, False, False, 0.0),
        "chain_at": ([csr(6, 4), csr(4, 7)], csr(5, 7), at, at, 1),
        "dots_at": (floats[0], floats[0], at, at, 1),
        "nearest_of_product": (csr(6, 4), csr(4, 6), 2, 4, 1),
        "learn_on_features": (csr(6, 4, np.float32), csr(5, 3, np.float32), *learning),
        "learn_on_product": (*floats, *learning),
        "learn_on_sum": (*floats, *learning),
        "series_rows": (series, 2, at, 1),
        "series_cells": (series, 2, at, csr(3, 5, np.float32), 1),
        "series_best": (series, 2, at, 2, np.ones(5, bool), series[1], 1),
        "boost": (np.zeros((2, 3), np.uint8), at > 0, ones, 2, 0.1, 1.0, 1, 0, 1),
        "sum_trees": (floats[0], *trees, 1),
    }


def spoiled(value):
    """Yield copies of nested arguments, each with one array or number changed."""
    if isinstance(value, np.ndarray) and value.size:
        yield from (value[:-1].copy(), value[..., :-1].copy(), value[:0], value[None], None)
        yield from (value.astype(np.float16), np.repeat(value, 2, axis=-1)[..., ::2])
        for wrong in (
            (-1, 10**6) if value.dtype.kind == "i" else (np.nan,) * (value.dtype.kind == "f")
        ):
            for place in (0, value.size // 2, -1):
                changed = value.copy()
                changed.flat[place] = wrong
                yield changed
    elif isinstance(value, tuple | list):
        for place, part in enumerate(value):
            yield from ((*value[:place], new, *value[place + 1 :]) for new in spoiled(part))
        yield value[:-1]
    elif isinstance(value, SimpleNamespace):
        for name, part in vars(value).items():
            yield from (SimpleNamespace(**vars(value) | {name: new}) for new in spoiled(part))
    elif isinstance(value, bool):
        yield not value
    elif isinstance(value, int):
        yield from (-1, 0, value + 1)


def test_every_kernel_is_tried():
    settings = {"instruction_sets", "use_instruction_set", "openmp_threads"}
    assert {name for name in dir(_core) if name[0] != "_"} == {*valid_calls(), *settings}


@pytest.mark.parametrize("name", valid_calls())
def test_spoiled_arguments_raise_or_stay_in_bounds(name):
    """Some changes leave a valid call. The sanitizers' build checks those for stray accesses."""
    function, arguments, refused = getattr(_core, name), valid_calls()[name], 0
    function(*arguments)
    for changed in spoiled(arguments):
        try:
            function(*changed)
        except (TypeError, ValueError, RuntimeError):
            refused += 1
    assert refused >= 5


@pytest.mark.parametrize(
    ("part", "place", "wrong", "message"),
    [(1, 0, -1, "indices"), (1, -1, 4, "indices"), (0, 1, 99, "starts"), (0, -1, 1, "starts")],
)
def test_bad_sparse_indices_are_named(part, place, wrong, message):
    matrix = csr(4, 4)
    matrix[part][place] = wrong
    with pytest.raises(ValueError, match=f"left {message} must"):
        _core.nearest_of_product(matrix, csr(4, 4), 1, 1, 1)


def endless_calls():
    rng, many = np.random.default_rng(0), 10**6
    at, labels = rng.integers(50, size=200), rng.choice([-1.0, 1.0], 200)
    pairs = SimpleNamespace(rows=at, cols=at, labels=labels, scales=labels**2, squares=labels**2)
    kernel, graph = np.eye(50, dtype=np.float32), csr(2000, 2000, np.float32, 0.05)
    bins, rows = rng.integers(32, size=(8, many), dtype=np.uint8), np.zeros(many, np.int64)
    series = graph, graph, graph, np.full((9, 9), 1e-20)
    return {
        "learn_on_product": (kernel, kernel, False, pairs, Rule(True, 1.0, 10**15), 2),
        "series_best": (series, 2000, rows, 1, np.ones(2000, bool), graph, 2),
        "boost": (bins, bins[0] > 9, np.zeros(many), 10**5, 0.1, 1.0, 8, 0, 2),
    }


@pytest.mark.parametrize("name", ["learn_on_product", "series_best", "boost"])
def test_ctrl_c_stops_a_call_that_would_take_hours(name):
    arguments = endless_calls()[name]
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        getattr(_core, name)(*arguments)
