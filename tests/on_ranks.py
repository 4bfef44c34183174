"""What test_mpi.py runs on every rank: `mpiexec -n P python on_ranks.py FUNCTION`."""

import pickle
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kronlink as kl
from kronlink._job import _own_cores, job
from kronlink._native import thread_count
from kronlink.solvers import mpi

RANK, SIZE = job().rank, job().size
PER = ("source", "target", ("source", "type"), ("target", "type"), "type", None)


def similarity(rng, size):
    places = rng.random((size, 3))
    return np.exp(-np.linalg.norm(places[:, None] - places, axis=2))


def make_network(kind, n_rows, n_types=1, informed=True, real=False):
    rng = np.random.default_rng(0)
    n_cols = 14 if kind == "bipartite" else n_rows
    links = rng.choice([1, 0, np.nan], (n_rows, n_cols, n_types), p=[0.25, 0.55, 0.2])
    links[0, 1] = 1
    if real:
        links += rng.normal(3, 1, links.shape)
    if kind == "undirected":
        links = np.fmax(links, links.transpose(1, 0, 2))
    sides = [similarity(rng, n_rows) if informed else None]
    sides += [similarity(rng, n_cols)] if kind == "bipartite" else []
    build = getattr(kl.Network, kind)
    return build(links if n_types > 1 else links[:, :, 0], *sides, values="real" if real else None)


def fit_both(network, **settings):
    settings = {"tol": 1e-11, "type_similarity": 0.5} | settings
    spread = kl.LinkPropagation(solver="mpi", **settings).fit(network)
    alone = kl.LinkPropagation(solver="cg", **settings).fit(network)
    assert spread.solver_ == "mpi"
    assert spread.residual_ <= spread.tol
    assert_allclose(spread.scores(), alone.scores(), atol=100 * spread.tol, rtol=0)
    return spread, alone


def check_scores():
    kinds = "bipartite", "undirected", "directed"
    for kind, kronecker, (n_types, mu) in product(kinds, ("sum", "product"), [(1, 1), (3, 0.3)]):
        network = make_network(kind, 13, n_types)
        network = network.with_cells(network.cells.hide_nodes([8], [2]))
        spread, _ = fit_both(network, kronecker=kronecker, mu=mu)
        assert len(spread._solved.block) == len(np.array_split(range(13), SIZE)[RANK])
        if kind == "undirected":
            assert_array_equal(spread.scores(), spread.scores().swapaxes(0, 1))
    for kronecker in ("sum", "product"):
        fit_both(make_network("bipartite", 7, informed=False), kronecker=kronecker, topology=0)
    for kind in kinds:
        spread, alone = fit_both(make_network(kind, 2))  # a third rank has no row
        assert len(spread.top_k()) == len(alone.top_k())


def check_strong_similarities_take_no_more_steps():
    settings = {"neighbors": None, "topology": 0, "laplacian": "combinatorial", "sigma": 1000}
    spread, alone = fit_both(make_network("bipartite", 40), tol=1e-6, **settings)
    assert spread._equation.system().flat[0].any()
    assert spread.n_iter_ <= alone.n_iter_ + 1


def check_queries():
    spread, alone = fit_both(make_network("bipartite", 13, 3))
    rankings = [{"per": per} for per in PER] + [{"sources": [0, 12], "among": "unknown"}]
    for options in rankings:
        pd.testing.assert_frame_equal(spread.top_k(3, **options), alone.top_k(3, **options))
    pairs = [(12, 3, 1), (0, 0, 0), (6, 10, 2), (12, 3, 1)]
    assert_allclose(spread.predict(pairs), alone.predict(pairs), atol=1e-9)
    new = np.random.default_rng(1).random((2, 13))
    pd.testing.assert_frame_equal(spread.predict_new(new), alone.predict_new(new))
    for network in (make_network("undirected", 13), make_network("bipartite", 13, real=True)):
        spread, alone = fit_both(network, mu=0.5)
        pd.testing.assert_frame_equal(spread.top_k(5, None), alone.top_k(5, None))
        pd.testing.assert_frame_equal(spread.explain(9, 2, k=4), alone.explain(9, 2, k=4))


def check_refusals():
    network = make_network("bipartite", 13)
    with pytest.raises(ValueError, match="same settings"):
        kl.LinkPropagation(solver="mpi", sigma=1 + RANK).fit(network)
    with pytest.raises(ValueError, match="same network"):
        kl.LinkPropagation(solver="mpi").fit(make_network("bipartite", 13, informed=RANK == 0))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KRONLINK_MEMORY_GB", "5e-6")  # enough for one rank's rows, not for the host's
        with pytest.raises(MemoryError, match="more hosts"):
            kl.LinkPropagation(solver="mpi").fit(network)
    model = kl.LinkPropagation(solver="mpi", n_threads=1 + RANK).fit(network)
    with pytest.raises(ValueError, match="same arguments"):
        model.predict([(RANK, 0)])
    with pytest.raises(ValueError, match="same arguments"):
        model.top_k(among="unknown" if RANK else "unlinked")
    with pytest.raises(RuntimeError, match="same calls"):
        model.top_k() if RANK else model.scores()
    for keep in (lambda: model.save("model"), lambda: pickle.dumps(model)):
        with pytest.raises(ValueError, match="cannot be saved"):
            keep()
    assert not Path("model").exists()


def agree():
    assert thread_count() <= max(1, len(_own_cores()) // SIZE)
    mpi._CHUNK_CELLS, mpi._NARROWEST_CHUNK = 20, 5  # several chunks, some with an empty part
    check_scores()
    check_strong_similarities_take_no_more_steps()
    check_queries()
    check_refusals()
    Path(f"rank {RANK} agrees").touch()


def fail(*_):
    raise OSError("a fault on one rank")


def fail_in_solve():
    if RANK == 1:
        mpi._Peers.multiply_rows = fail
    try:
        kl.LinkPropagation(solver="mpi").fit(make_network("bipartite", 13))
    except OSError:
        job().comm.barrier()  # catching it must not leave the others waiting


def fail_in_script():
    kl.LinkPropagation(solver="mpi").fit(make_network("bipartite", 13))
    if RANK == 0:
        fail()
    job().comm.barrier()


def leave_early():
    model = kl.LinkPropagation(solver="mpi").fit(make_network("bipartite", 13))
    if RANK == 0:
        model.top_k()


if __name__ == "__main__":
    globals()[sys.argv[1]]()
