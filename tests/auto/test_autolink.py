import dataclasses

import numpy as np
import pandas as pd
import pytest
from catalogue import KINDS, random_network
from scipy import sparse
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import log_loss

import kronlink as kl
from kronlink.auto import autolink, known
from kronlink.auto.sides import Side
from kronlink.solvers.boosting import Combiner, Examples


def made_up_examples(rng, count):
    table = rng.standard_normal((4, count)).astype(np.float32)
    chances = expit(table[0] + 2 * table[1] * (table[2] > 0) - 2)
    return table, rng.random(count) < chances, chances


def test_the_combiner_learns_as_well_as_scikit_learn():
    rng = np.random.default_rng(0)
    (table, labels, _), (probes, truth, _) = (made_up_examples(rng, 8000) for _ in range(2))
    combiner = Combiner.fit(
        Examples(list("abcd"), table, labels, np.zeros(8000)), known.TRAINING, rng
    )
    rival = HistGradientBoostingClassifier(max_iter=60).fit(table.T, labels)
    ours, theirs = expit(combiner.log_odds(probes)), rival.predict_proba(probes.T)
    assert log_loss(truth, ours) < 1.03 * log_loss(truth, theirs)


def test_very_rare_links_do_not_make_the_trees_overshoot():
    rng = np.random.default_rng(0)
    table = rng.standard_normal((2, 40_000)).astype(np.float32)
    offsets = np.where(table[0] > 0, 0.0, 12.0)
    chances = expit(np.where(table[0] > 0, 1, -15) + table[1] + offsets)
    labels = rng.random(len(chances)) < chances
    combiner = Combiner.fit(Examples(list("ab"), table, labels, offsets), known.TRAINING, rng)
    learned = expit(combiner.log_odds(table) + offsets)
    assert np.abs(combiner.leaves).max() < 1
    assert log_loss(labels, learned) < 1.1 * log_loss(labels, chances)


def test_offsets_undo_uneven_sampling():
    rng = np.random.default_rng(0)
    table, labels, chances = made_up_examples(rng, 60_000)
    share = np.where(table[3] > 0, 0.1, 0.5)
    kept = labels | (rng.random(len(labels)) < share)
    examples = Examples(list("abcd"), table[:, kept], labels[kept], -np.log(share[kept]))
    learned = expit(Combiner.fit(examples, known.TRAINING, rng).log_odds(table))
    for side in (table[3] > 0, table[3] <= 0):
        assert learned[side].mean() == pytest.approx(chances[side].mean(), rel=0.07)


@pytest.mark.parametrize("split", ["pairs", "rows", "cols"])
def test_scores_are_probabilities_of_hidden_cells(split):
    net = kl.datasets.make_bipartite(120, 100)
    fold = next(kl.network.splits.make_folds(net.cells, split, 5, np.random.default_rng(0)))
    model = kl.AutoLink().fit(net.with_cells(fold.train))
    links, nonlinks = model.score_cells(fold.links), model.score_cells(fold.pool.all())
    assert links.mean() > 3 * nonlinks.mean()
    assert links.sum() + nonlinks.sum() == pytest.approx(len(links), rel=0.25)


@pytest.mark.parametrize("axis", [0, 1])
def test_predict_new_gives_what_a_new_node_of_the_network_gets(axis):
    net = kl.datasets.make_bipartite()
    model = kl.AutoLink().fit(net.with_cells(net.cells.hide_nodes([0, 1], [0, 1])))
    names = net.names[axis].index
    near = next(iter(net.information[axis].values())).matrix()[:2]
    table = model.predict_new(**{("rows", "cols")[axis]: pd.DataFrame(near, ["x", "y"], names)})
    own = model.scores()
    if axis:
        table, own = table.T, own.T
    np.testing.assert_allclose(table.to_numpy()[:, 2:], own[:2, 2:], rtol=1e-5)


def test_explain_names_known_links_and_scores():
    net = kl.datasets.make_bipartite()
    model = kl.AutoLink().fit(net)
    source, target = model.top_k(1, per=None).iloc[0, :2]
    table = model.explain(source, target, k=None)
    links, scores = table[table["evidence"] == "link"], table[table["evidence"] != "link"]
    assert (net.cells.at(net.keys_of(links)) == 1).all()
    assert links["contribution"].sum() == pytest.approx(1)
    assert scores["contribution"].iloc[0] > 0.1


@pytest.mark.parametrize("values", ["few", "real"])
def test_falls_back_to_propagation_and_says_so(values, tmp_path):
    if values == "few":
        net, cause = random_network("bipartite", 12, density=0.1), "links are too few"
    else:
        net, cause = (
            kl.Network.bipartite(np.random.default_rng(0).random((9, 9)), values="real"),
            "real",
        )
    with pytest.warns(UserWarning, match=f"plain LinkPropagation.*{cause}"):
        kl.AutoLink().fit(net).save(tmp_path / "model")
    model = kl.load(tmp_path / "model")
    assert cause in model.fallback_
    np.testing.assert_array_equal(model.scores(), kl.LinkPropagation().fit(net).scores())


def test_listed_nonlinks_are_evidence():
    """Each row has a rate of links. Where few were tested, few links do not mean a low rate."""
    rng = np.random.default_rng(0)
    links = 1.0 * (rng.random((150, 150)) < rng.beta(1, 1, (150, 1)))
    links[rng.random(links.shape) > rng.choice([0.05, 0.6], (150, 1), p=[0.7, 0.3])] = np.nan
    summary = kl.evaluate(
        kl.AutoLink(), kl.Network.bipartite(links), test_share=0.2, folds=1
    ).summary()
    assert summary.loc["AutoLink", "auc"] > summary.loc["Degree", "auc"] + 0.03


@pytest.mark.parametrize("types", [None, 2])
@pytest.mark.parametrize("kind", KINDS)
def test_shortlists_find_nearly_the_full_ranking(kind, types, monkeypatch):
    if kind == "bipartite":
        links = kl.datasets.make_bipartite(130, 120, density=0.04).to_array()
        net = kl.Network.bipartite(np.stack([links, links[::-1]], 2) if types else links)
    else:
        net = kl.datasets.make_typed(130, types or 1, kind=kind, density=0.04)
    monkeypatch.setattr(known, "_DENSE_NODES", 10)
    monkeypatch.setattr(known, "_ENOUGH_LINKS", 3 * net.n_links)
    model = kl.AutoLink().fit(dataclasses.replace(net, information=({}, {}, {})))
    questions = [{}, {"per": "target"}, {"per": None, "k": 40}]
    questions += [{"per": ("source", "type")}, {"types": net.type_names[1]}] if types else []
    wanted = [model.top_k(**{"k": 3} | question) for question in questions]
    monkeypatch.setattr(autolink, "_ALL_CANDIDATES_UP_TO", 0)
    for question, full in zip(questions, wanted, strict=True):
        short = model.top_k(**{"k": 3} | question)
        np.testing.assert_allclose(model.predict(short), short["score"], rtol=1e-5)
        assert not short.duplicated(["source", "target", "type"][: len(net.shape)]).any()
        assert 0.95 < short["score"].sum() / full["score"].sum() <= 1 + 1e-6


@pytest.mark.parametrize(
    ("name", "metric", "floor"), [("cora", "auc", 0.96), ("umls", "mrr", 0.94)]
)
def test_published_splits(data_dir, name, metric, floor):
    train, valid, test = kl.datasets.load_split(name)
    report = kl.evaluate(kl.AutoLink(), train, test=valid, ignore=test, metrics=metric)
    assert report.summary()[metric].iloc[0] > floor


def test_new_nodes_are_learned_from_the_few_listed_nonlinks():
    rng = np.random.default_rng(0)
    places, links = rng.random(300), np.full((300, 300), np.nan)
    rows, cols = rng.integers(300, size=(2, 500))
    links[rows, cols % 5] = places[rows] > 0.15
    alike = np.exp(-20 * abs(places[:, None] - places))
    model = kl.AutoLink().fit(kl.Network.bipartite(links, alike))
    low, high = model.predict_new(rows=alike[[places.argmin(), places.argmax()]]).to_numpy()[:, 0]
    assert low < 0.5 < high


def test_a_similarity_of_types_is_used():
    links = random_network("bipartite", types=3).to_array()
    plain, informed = (
        kl.AutoLink().fit(kl.Network.bipartite(links, types=types))
        for types in (None, 0.5 + 0.5 * np.eye(3))
    )
    assert "types alike by information" in set(informed._known.scores) - set(plain._known.scores)


def test_a_shortlist_serves_nodes_that_nothing_reaches(monkeypatch):
    monkeypatch.setattr(known, "_DENSE_NODES", 10)
    monkeypatch.setattr(autolink, "_ALL_CANDIDATES_UP_TO", 0)
    net = kl.Network.undirected(sparse.eye_array(200, k=120))
    assert len(kl.AutoLink().fit(net).top_k(3)) == 3 * 200


def test_a_sample_of_the_hidden_links_gives_the_same_odds(monkeypatch):
    net = kl.datasets.make_bipartite(120, 100)
    whole = kl.AutoLink().fit(net).scores()[net.to_array() == 0].mean()
    monkeypatch.setattr(known, "_MOST_HIDDEN", 300)
    assert kl.AutoLink().fit(net).scores()[net.to_array() == 0].mean() == pytest.approx(
        whole, rel=0.2
    )


def test_categories_make_no_dense_graph():
    table = pd.DataFrame({"class": np.repeat(["a", "b"], 600)})
    net = kl.Network.undirected(sparse.eye_array(1200, k=1), kl.Features(table))
    graph = Side.of(net)[0].graph
    assert graph.nnz < 250 * 1200
    assert graph.sum() == pytest.approx(2 * 600**2, rel=0.02)
