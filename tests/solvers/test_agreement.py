"""Every path against the explicit solve."""

import explicit
import numpy as np
import pytest

import kronlink as kl

KINDS = ["bipartite", "undirected", "directed"]


def similarity(rng, size):
    w = rng.random((size, size)) * (rng.random((size, size)) < 0.7) + np.eye(size)
    if size > 2:
        isolated = rng.integers(size)
        w[isolated] = w[:, isolated] = 0
    return w


def assert_paths_agree(kind, links, similarities, given=None, **settings):
    expected = explicit.solve(links, similarities, **settings)
    net = explicit.network(kind, *(given or (links, *similarities)))
    paths = [{"solver": "cg"}, {"backend": "reference"}]
    closed = settings["kronecker"] == "sum" or settings["laplacian"] == "normalized"
    if settings["mu"] == 1 and closed:
        paths.append({"solver": "spectral"})
    for path in paths:
        model = kl.LinkPropagation.paper(tol=1e-11, **settings, **path).fit(net)
        assert model.residual_ <= 1e-11
        assert model.solver_ == path.get("solver", "cg")
        assert model.solver_ == "cg" or model.n_iter_ == 0  # the closed form needed no polish
        np.testing.assert_allclose(model.scores(), expected, atol=1e-7)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("laplacian", ["combinatorial", "normalized"])
@pytest.mark.parametrize("kronecker", ["sum", "product"])
@pytest.mark.parametrize("kind", KINDS)
def test_random_cases(kind, kronecker, laplacian, seed):
    rng = np.random.default_rng([seed, KINDS.index(kind), len(kronecker), len(laplacian)])
    m, n, t = rng.integers(3, 17), rng.integers(3, 17), 1 + seed % 3
    rows = similarity(rng, m)
    cols = similarity(rng, n) if kind == "bipartite" else rows
    assert_paths_agree(
        kind,
        explicit.random_links(rng, (m, len(cols), t), kind),
        [rows, cols, similarity(rng, t)],
        kronecker=kronecker,
        laplacian=laplacian,
        sigma=10 ** rng.uniform(-2, 1),
        mu=[1, 0.01, 1, 10, 1, 0.3][seed],
        targets=["fisher", "binary"][seed // 3],
    )


@pytest.mark.parametrize("shape", [(1, 9, 2), (9, 1, 1), (65, 3, 1), (2, 449, 1), (33, 17, 3)])
@pytest.mark.parametrize("kronecker", ["sum", "product"])
def test_single_nodes_and_sizes_that_straddle_a_tile(shape, kronecker):
    rng = np.random.default_rng(1)
    links = explicit.random_links(rng, shape, "bipartite")
    similarities = [similarity(rng, size) for size in shape]
    assert_paths_agree(
        "bipartite", links, similarities,
        kronecker=kronecker, laplacian="normalized", sigma=0.5, mu=1,
    )  # fmt: skip


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    "form",
    [
        np.asfortranarray,
        read_only,
        lambda a: np.repeat(a, 2, axis=1)[:, ::2],
        lambda a: a.astype(np.float32),
        lambda a: a.astype(np.int16),
        lambda a: a.astype(">f8"),
    ],
)
@pytest.mark.parametrize("kind", KINDS)
def test_forms_of_input(kind, form):
    rng = np.random.default_rng(2)
    links = np.nan_to_num(explicit.random_links(rng, (7, 7, 2), kind))
    nodes, types = np.round(9 * similarity(rng, 7)), np.array([[2.0, 1], [1, 3]])
    given = [form(array) for array in (links, nodes, nodes, types)]
    before = [array.copy() for array in given]
    assert_paths_agree(
        kind, links if kind == "bipartite" else explicit.without_diagonal(links),
        [nodes, nodes, types], given,
        kronecker="sum", laplacian="combinatorial", sigma=0.1, mu=1,
    )  # fmt: skip
    for array, original in zip(given, before, strict=True):
        np.testing.assert_array_equal(array, original)


@pytest.mark.parametrize("kronecker", ["sum", "product"])
def test_paper_takes_identity_for_nodes_and_ones_for_types(kronecker):
    rng = np.random.default_rng(3)
    links, rows = explicit.random_links(rng, (6, 5, 3), "bipartite"), similarity(rng, 6)
    expected = explicit.solve(
        links, [rows, np.eye(5), np.ones((3, 3))], kronecker, "combinatorial", 0.001, 1
    )
    model = kl.LinkPropagation.paper(kronecker, tol=1e-12).fit(kl.Network.bipartite(links, rows))
    np.testing.assert_allclose(model.scores(), expected, atol=1e-10)
