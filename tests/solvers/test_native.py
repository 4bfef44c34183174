"""The native solver's fast paths, precision, threads and interruption."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import explicit
import numpy as np
import pytest
from scipy import sparse
from scipy.linalg import block_diag
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_info

import kronlink as kl
from kronlink import _core
from kronlink.solvers import Factor, Graph, reference, solve


def similarity(form, size, seed=0):
    rng = np.random.default_rng(seed)
    if form == "low-rank":
        root = rng.random((size, 9)) * (rng.random((size, 9)) < 0.3)
        return root @ root.T
    if form == "sparse":
        w = rng.random((size, size)) * (rng.random((size, size)) < 3 / size)
        return w + w.T + np.diag(rng.random(size) < 0.5)
    points = rng.standard_normal((size, 30))
    squares = (points**2).sum(axis=1)
    return np.exp((2 * points @ points.T - squares - squares[:, None]) / 30)


def problem(kind, form, size=331):
    rows = similarity(form, size)
    cols = similarity(form, size - 14, 1) if kind == "bipartite" else rows
    links = explicit.random_links(np.random.default_rng(0), (size, len(cols)), kind)
    return explicit.network(kind, links, rows, cols), (links, rows, cols)


def solve_directly(model, net):
    """The solver's own account of a fit."""
    return solve(model.fit(net)._equation.system(), "cg", model.tol, model.max_iter, None)


@pytest.fixture(params=_core.instruction_sets())
def instruction_set(request):
    _core.use_instruction_set(request.param)
    yield request.param
    _core.use_instruction_set(_core.instruction_sets()[-1])


@pytest.mark.parametrize(
    ("kronecker", "laplacian"), [("sum", "combinatorial"), ("product", "normalized")]
)
@pytest.mark.parametrize("form", ["dense", "sparse", "low-rank"])
@pytest.mark.parametrize("kind", ["bipartite", "undirected", "directed"])
def test_each_kind_of_factor_meets_tol(kind, form, kronecker, laplacian, instruction_set):
    net, arrays = problem(kind, form)
    settings = {"kronecker": kronecker, "laplacian": laplacian, "sigma": 0.7, "mu": 0.2}
    model = kl.LinkPropagation.paper(**settings).fit(net)
    assert [factor.kind for factor in model._equation.system().factors[::2]] == [form, form]
    residual = explicit.residual(model.scores(), *arrays, **settings)
    assert residual <= 1e-6
    assert model.residual_ == pytest.approx(residual, rel=1e-3)


@pytest.mark.parametrize("kronecker", ["sum", "product"])
def test_undirected_tensor_across_tiles_matches_the_reference(kronecker):
    links = explicit.random_links(np.random.default_rng(0), (150, 150, 3), "undirected")
    net = kl.Network.undirected(links, sparse.csr_array(similarity("sparse", 150)))
    native, slow = (
        kl.LinkPropagation.paper(kronecker, sigma=0.3, mu=0.1, tol=1e-10, backend=backend)
        .fit(net)
        .scores()
        for backend in ("native", "reference")
    )
    np.testing.assert_allclose(native, slow, atol=1e-7)
    np.testing.assert_array_equal(native, native.swapaxes(0, 1))


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-5), (np.float64, 1e-13)])
@pytest.mark.parametrize("form", ["dense", "sparse", "low-rank"])
@pytest.mark.parametrize("mode", range(3))
def test_mode_products(mode, form, dtype, tolerance, instruction_set):
    w = similarity(form, 301)
    factor = Factor.of(Graph(w), normalized=False)
    assert factor.kind == form
    shape = np.roll([301, 3, 67], mode)
    tensor = np.random.default_rng(0).random(shape).astype(dtype)
    result = _core.mode_product(tensor, factor, mode, 2)
    assert result.dtype == dtype
    np.testing.assert_allclose(result, reference.mode_product(tensor, w, mode), rtol=tolerance)


@pytest.mark.parametrize("size", [1e-3, 1e-9])
@pytest.mark.parametrize("where", ["one pair", "diagonal", "everywhere"])
def test_nearly_low_rank_is_not_taken_for_low_rank(where, size):
    w = similarity("low-rank", 400) + 1
    assert Factor.of(Graph(w), normalized=False).kind == "low-rank"
    if where == "one pair":
        w[[17, 311], [311, 17]] += size
    else:
        w += size * (np.eye(400) if where == "diagonal" else similarity("dense", 400))
    assert Factor.of(Graph(w), normalized=False).kind == "dense"


@pytest.mark.parametrize("kronecker", ["sum", "product"])
@pytest.mark.parametrize("smooth", [True, False])
def test_a_sketch_is_corrected_to_tol_however_poor(kronecker, smooth):
    rng = np.random.default_rng(0)
    rows = similarity("dense", 1003) if smooth else rng.random((1003, 1003)) ** 40 + 1e-9
    rows, cols = rows + rows.T + np.eye(1003), similarity("dense", 20)
    links = explicit.random_links(rng, (1003, 20), "bipartite")
    model = kl.LinkPropagation.paper(kronecker, sigma=0.05, solver="cg")
    solution = solve_directly(model, kl.Network.bipartite(links, rows, cols))
    assert solution.steps[0] > 0
    arrays = links, rows, cols
    assert explicit.residual(model.scores(), *arrays, kronecker, "combinatorial", 0.05, 1) <= 1e-6


@pytest.mark.parametrize("kronecker", ["sum", "product"])
def test_goes_on_in_float64_where_float32_stalls(kronecker):
    rng = np.random.default_rng(0)
    chain = np.diag(10 ** rng.uniform(-3, 0, 39), 1)
    chain += chain.T + np.eye(40)
    arrays = explicit.random_links(rng, (40, 40), "bipartite"), chain, chain
    model = kl.LinkPropagation.paper(kronecker, sigma=1e8, mu=0.01, solver="cg")
    _, in_float32, in_float64 = solve_directly(model, kl.Network.bipartite(*arrays)).steps
    assert in_float32 > 0
    assert in_float64 > 0
    assert explicit.residual(model.scores(), *arrays, kronecker, "combinatorial", 1e8, 0.01) <= 1e-6


def test_strong_similarities_converge_quickly_and_leave_other_components_at_zero():
    alike = block_diag(similarity("dense", 60), similarity("dense", 20, 1))
    links = np.zeros((80, 80))
    links[:60, :60] = np.random.default_rng(0).random((60, 60)) < 0.1
    model = kl.LinkPropagation.paper("product", sigma=1.0, targets="binary", solver="cg")
    scores = model.fit(kl.Network.bipartite(links, alike, alike)).scores()
    assert model._equation.system().flat[0].any()
    assert model.n_iter_ <= 10
    assert scores[:60, :60].all()
    assert not scores[60:].any()
    assert not scores[:, 60:].any()


def test_similarities_beyond_the_range_of_float32():
    _, (links, rows, cols) = problem("bipartite", "dense", 40)
    plain = kl.LinkPropagation.paper(sigma=1, mu=0.5).fit(kl.Network.bipartite(links, rows, cols))
    for scale in (1e60, 1e-60):
        net = kl.Network.bipartite(links, scale * rows, scale * cols)
        scaled = kl.LinkPropagation.paper(sigma=1 / scale, mu=0.5).fit(net)
        np.testing.assert_allclose(scaled.scores(), plain.scores(), atol=1e-4)


@pytest.mark.parametrize("backend", ["native", "reference"])
def test_a_missed_tolerance_warns_and_reports_the_true_residual(backend):
    net, arrays = problem("bipartite", "sparse", 60)
    model = kl.LinkPropagation.paper(sigma=5, mu=0.1, max_iter=3, backend=backend)
    with pytest.warns(ConvergenceWarning, match="max_iter=3"):
        model.fit(net)
    assert model.n_iter_ == 3
    residual = explicit.residual(model.scores(), *arrays, "sum", "combinatorial", 5, 0.1)
    assert model.residual_ == pytest.approx(residual)


@pytest.mark.parametrize("form", ["dense", "sparse", "low-rank"])
@pytest.mark.parametrize("kind", ["bipartite", "undirected"])
def test_bits_do_not_depend_on_threads(kind, form):
    one, two, three = (
        kl.LinkPropagation.paper("product", n_threads=threads).fit(problem(kind, form, 1001)[0])
        for threads in (1, 2, 3)
    )
    np.testing.assert_array_equal(one.scores(), two.scores())
    np.testing.assert_array_equal(one.scores(), three.scores())


def test_sweeps_and_folds_reuse_the_factorisation():
    net, _ = problem("undirected", "low-rank")
    fold = net.with_cells(net.cells.assign(net.cells.keys[:50], np.nan))
    first = kl.LinkPropagation.paper().fit(net)._equation.system().factors[0]
    assert kl.LinkPropagation.paper(sigma=2).fit(fold)._equation.system().factors[0] is first


def fit_scores(sigma=0.1):
    return kl.LinkPropagation.paper(sigma=sigma).fit(problem("bipartite", "dense", 400)[0]).scores()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_fit_in_a_forked_child():
    expected = fit_scores()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_allclose(pool.apply_async(fit_scores).get(60), expected, atol=1e-6)


def test_fits_from_several_threads_leave_blas_as_it_was():
    sigmas = [0.01, 0.03, 0.1, 0.3] * 2
    expected = [fit_scores(sigma) for sigma in sigmas]
    before = [pool["num_threads"] for pool in threadpool_info()]
    with ThreadPoolExecutor(4) as pool:
        for result, wanted in zip(pool.map(fit_scores, sigmas), expected, strict=True):
            np.testing.assert_allclose(result, wanted, atol=1e-6)
    assert [pool["num_threads"] for pool in threadpool_info()] == before


def test_ctrl_c_stops_a_solve_in_the_kernel():
    path = sparse.diags_array([np.ones(1499)] * 2, offsets=[-1, 1]) + sparse.eye_array(1500)
    net = kl.Network.bipartite(sparse.eye_array(1500), path, path)
    # Left alone, this runs for thousands of iterations and then warns, which fails the test.
    model = kl.LinkPropagation.paper(sigma=1e9, mu=0.5, tol=1e-15, max_iter=3000)
    timer = threading.Timer(0.5, signal.raise_signal, [signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt) as caught:
        model.fit(net)
    assert caught.traceback[-1].name in ("solve", "__call__", "update", "progress")
    assert not hasattr(model, "network_")
