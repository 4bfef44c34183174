"""The compressed solution against the exact one."""

import networkx as nx
import numpy as np
import pytest
from catalogue import KINDS, random_network
from sklearn.exceptions import ConvergenceWarning

import kronlink as kl


def both(net, **settings):
    return (kl.LinkPropagation(solver=s, **settings).fit(net) for s in ("cg", "compressed"))


@pytest.mark.parametrize("kronecker", ["sum", "product"])
@pytest.mark.parametrize("kind", KINDS)
def test_scores_are_close_and_never_too_high(kind, kronecker):
    exact, compressed = both(
        random_network(kind, 90, density=0.05, unknown=0.05), kronecker=kronecker
    )
    assert (exact.exact_, compressed.exact_, compressed.solver_) == (True, False, "compressed")
    missing = exact.scores() - compressed.scores()
    assert missing.min() > -1e-5
    assert missing.sum() < 0.04 * exact.scores().sum()
    assert compressed.agreement_ > 0.95
    parts = compressed.explain(3, 7, k=None)["contribution"]
    assert parts.sum() == pytest.approx(exact.predict([(3, 7)])[0], rel=0.01)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "question",
    [
        {"k": 5},
        {"k": 5, "per": "target"},
        {"k": 30, "per": None},
        {"k": 60},
        {"k": 5, "targets": [1, 2, 3]},
        {"k": 5, "per": "target", "sources": [1, 2, 3]},
        {"k": 5, "among": "unknown"},
        {"k": 5, "sources": [0], "targets": [0, 5]},
    ],
    ids=str,
)
def test_top_k_answers_every_question_as_the_exact_model_does(kind, question):
    net = random_network(kind, 150, density=0.03, unknown=0.02)
    exact, compressed = both(net.with_cells(net.cells.hide_nodes([0], [0])))
    wanted, found = exact.top_k(**question), compressed.top_k(**question)
    assert len(found) == pytest.approx(len(wanted), rel=0.02)
    assert exact.predict(found).sum() > 0.995 * wanted["score"].sum()
    np.testing.assert_allclose(compressed.predict(found), found["score"], rtol=1e-5)


def test_a_narrow_solution_is_symmetric_saves_whole_and_admits_its_error(tmp_path):
    net = kl.datasets.make_communities(400, 1200, mixing=0.9)
    with pytest.warns(ConvergenceWarning, match="of the exact top 10"):
        model = kl.LinkPropagation(solver="compressed", sigma=5, neighbors=1, width=1).fit(net)
    scores, pairs = model.scores(), np.random.default_rng(0).integers(400, size=(500, 2))
    np.testing.assert_array_equal(scores, scores.T)
    np.testing.assert_allclose(model.predict(pairs), scores[tuple(pairs.T)], rtol=1e-5)
    model.save(tmp_path / "model")
    loaded = kl.load(tmp_path / "model")
    np.testing.assert_array_equal(loaded.scores(), scores)
    assert (loaded.agreement_, loaded.exact_) == (model.agreement_, False)


def test_auto_compresses_what_does_not_fit_and_refuses_what_it_cannot(monkeypatch):
    net = kl.datasets.make_communities(3000, 9000)
    monkeypatch.setenv("KRONLINK_MEMORY_GB", "0.1")
    assert kl.LinkPropagation().fit(net).solver_ == "compressed"
    with pytest.raises(MemoryError, match="the compressed form needs mu=1"):
        kl.LinkPropagation(mu=0.5).fit(net)


@pytest.mark.parametrize(
    "settings",
    [
        {"mu": 2},
        {"sigma": 50},
        {"laplacian": "combinatorial"},
        {"targets": "fisher"},
        {"neighbors": None},
    ],
    ids=str,
)
def test_other_settings_are_refused(settings):
    with pytest.raises(ValueError, match=f"solver='compressed' needs .*{next(iter(settings))}"):
        kl.LinkPropagation(solver="compressed", **settings).fit(random_network("undirected"))


def test_the_leaves_of_a_hub_make_no_clique():
    edges = np.column_stack([np.zeros(5000, int), np.arange(1, 5001)])
    model = kl.LinkPropagation(solver="compressed").fit(
        kl.Network.undirected(nx.Graph(edges.tolist()))
    )
    assert model._solved.series.row_graph.nnz < 100_000


def test_agrees_on_cora(data_dir):
    split = kl.datasets.load_split("cora")
    exact, compressed = both(split.train)
    wanted, found = (split.train.keys_of(model.top_k()) for model in (exact, compressed))
    assert np.isin(wanted, found).mean() >= 0.95
    areas = [
        kl.metrics.Ranking(split.valid["label"], m.predict(split.valid)).auc()
        for m in (exact, compressed)
    ]
    assert areas[1] == pytest.approx(areas[0], abs=0.005)
