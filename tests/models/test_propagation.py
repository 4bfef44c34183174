import explicit
import numpy as np
import pandas as pd
import pytest
from catalogue import random_network

import kronlink as kl
from kronlink import _core


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        ({"sigma": 0}, ValueError, "sigma must be a finite number above 0; got 0"),
        ({"sigma": np.nan}, ValueError, "sigma must be"),
        ({"sigma": "1"}, TypeError, "sigma must be a number"),
        ({"mu": -1}, ValueError, "mu must be a finite number above 0; got -1"),
        ({"mu": 0}, ValueError, "mu must be"),
        ({"kronecker": "prod"}, ValueError, "'sum', 'product'; got 'prod'"),
        ({"neighbors": 0}, ValueError, "neighbors must be at least 1"),
        ({"topology": 2}, ValueError, "topology must be a number from 0 to 1"),
        ({"solver": "spectral", "mu": 0.5}, ValueError, "needs mu=1"),
        ({"solver": "spectral", "kronecker": "product"}, ValueError, "laplacian='normalized'"),
        ({"solver": "spectral", "backend": "reference"}, ValueError, "backend='reference'"),
    ],
)
def test_bad_settings_never_reach_the_kernel(settings, error, message, monkeypatch):
    monkeypatch.delattr(_core, "solve")
    with pytest.raises(error, match=message):
        kl.LinkPropagation.paper(**settings).fit(random_network("bipartite"))


def test_negative_similarities_are_refused_whole_and_left_out_of_neighbour_graphs():
    rng = np.random.default_rng(0)
    links, correlations = rng.random((12, 9)) < 0.3, np.corrcoef(rng.random((12, 5)))
    signed, clipped = (kl.Network.bipartite(links, w) for w in (correlations, correlations.clip(0)))
    with pytest.raises(ValueError, match="negative entries"):
        kl.LinkPropagation.paper().fit(signed)
    np.testing.assert_allclose(*(kl.LinkPropagation().fit(n).scores() for n in (signed, clipped)))


@pytest.mark.parametrize("laplacian", ["combinatorial", "normalized"])
def test_features_give_what_their_inner_products_give(laplacian):
    rng = np.random.default_rng(0)
    links, features = rng.random((30, 9)) < 0.3, (rng.random((30, 4)) < 0.3).astype(float)
    model = kl.LinkPropagation.paper("product", sigma=0.2, laplacian=laplacian, tol=1e-10)
    model.fit(kl.Network.bipartite(links, kl.Features(features, metric="inner")))
    similarities = [features @ features.T, np.eye(9), np.eye(1)]
    expected = explicit.solve(links[..., None], similarities, "product", laplacian, 0.2, 1)
    np.testing.assert_allclose(model.scores(), expected[..., 0], atol=1e-7)


@pytest.mark.parametrize("solver", ["cg", "spectral"])
def test_pairs_that_no_link_reaches_are_not_ranked(solver):
    apart = np.kron(np.ones((3, 3)), np.eye(2)) + np.eye(6)  # even nodes and odd nodes
    net = kl.Network.bipartite(np.outer(np.eye(6)[0], np.eye(6)[1]), apart, apart)
    model = kl.LinkPropagation(topology=0, solver=solver).fit(net)
    ranked = model.top_k(100, per=None)
    expected = {(i, j) for i in (0, 2, 4) for j in (1, 3, 5)} - {(0, 1)}
    assert set(zip(ranked.source, ranked.target, strict=True)) == expected


@pytest.mark.parametrize("types", [None, 2])
@pytest.mark.parametrize("kind", ["bipartite", "undirected", "directed"])
def test_contributions_add_up_to_the_score(kind, types):
    net = random_network(kind, types=types, unknown=0.2)
    model = kl.LinkPropagation(mu=0.5, tol=1e-10).fit(net)
    pair = (7, 3, 1)[: len(net.shape)]
    parts = model.explain(*pair, k=None)
    assert parts.contribution.sum() == pytest.approx(model.predict([pair])[0])
    assert (net.cells.at(net.keys_of(parts)) == 1).all()
    pd.testing.assert_frame_equal(model.explain(*pair), parts.head(10))


def test_a_contribution_is_what_the_score_loses_without_that_link():
    net = random_network("undirected")
    model = kl.LinkPropagation(topology=0, tol=1e-10)
    score, top = model.fit(net).predict([(7, 3)])[0], model.explain(7, 3).head(1)
    without = net.with_cells(net.cells.assign(net.keys_of(top), 0))
    assert score - model.fit(without).predict([(7, 3)])[0] == pytest.approx(top.contribution[0])


def test_new_nodes_average_their_nearest_known_nodes():
    model = kl.LinkPropagation().fit(random_network("bipartite"))
    scores = model.scores()
    rows, cols = np.zeros((2, 30)), np.zeros((1, 25))
    rows[0, 4], rows[1, [5, 6]], cols[0, 9] = 0.3, (1, 0.5), 0.8
    expected = np.array([scores[4], (8 * scores[5] + scores[6]) / 9])
    np.testing.assert_allclose(model.predict_new(rows=rows), expected)
    np.testing.assert_allclose(model.predict_new(cols=cols), scores[:, [9]])
    np.testing.assert_allclose(model.predict_new(rows=rows, cols=cols), expected[:, [9]])


def test_real_values_are_completed():
    rng = np.random.default_rng(0)
    rows, cols = np.sort(rng.random(40)), np.sort(rng.random(30))
    truth = 7 + np.outer(np.sin(4 * rows), np.cos(3 * cols))
    hidden = rng.random(truth.shape) < 0.3
    net = kl.Network.bipartite(
        np.where(hidden, np.nan, truth),
        kl.Features(rows[:, None]),
        kl.Features(cols[:, None]),
        values="real",
    )
    model = kl.LinkPropagation().fit(net)
    ours, additive = (
        np.linalg.norm((fitted.scores() - truth)[hidden])
        for fitted in (model, kl.baselines.Degree().fit(net))
    )
    assert ours < additive / 2
    assert len(model.top_k(10**6, per=None)) == hidden.sum()


@pytest.mark.parametrize(("kronecker", "independent"), [("sum", 0.788), ("product", 0.669)])
def test_von_mering_as_in_the_paper(data_dir, kronecker, independent):
    report = kl.evaluate(
        kl.LinkPropagation.paper(kronecker),
        kl.datasets.load("yeast_vonmering"),
        split="pairs",
        train_share=0.1,
        folds=10,
        negatives="all",
        metrics=["auc"],
        baselines=False,
    )
    assert report.summary()["auc"].iloc[0] == pytest.approx(independent, abs=0.015)
