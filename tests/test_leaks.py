"""Three proofs that hidden labels reach no model, and that each can catch a leak."""

import dataclasses

import numpy as np
import pytest
from catalogue import MODELS, random_network, spied, supports

import kronlink as kl
from kronlink.network.cells import Cells

NETWORKS = {
    "bipartite": {"kind": "bipartite"},
    "undirected": {"kind": "undirected"},
    "typed": {"kind": "directed", "types": 2},
    "labelled": {"kind": "bipartite", "unknown": 0.55, "density": 0.4},
}
BLIND_SPLITS = [
    *[("bipartite", split) for split in ("pairs", "rows", "cols", "both")],
    *[(name, split) for name in ("undirected", "typed") for split in ("pairs", "nodes")],
    ("labelled", "pairs"),
]
TUNED = kl.tune(kl.LinkPropagation(), {"sigma": [0.1, 1.0]}, folds=2)
every_model = pytest.mark.parametrize(
    "model", [*MODELS, TUNED], ids=lambda model: type(model).__name__
)


def network_for(model, name, **options):
    network = random_network(**NETWORKS[name], **options)
    if not supports(model, network):
        pytest.skip("the model does not serve this kind of network")
    return network


def one_fit(model, network, **options):
    spy, fits = spied(model)
    kl.evaluate(spy, network, folds=1, baselines=False, metrics="auc", **options)
    return fits[0]


def check_flipping(model, network, split):
    train, fitted = one_fit(model, network, split=split, test_share=0.3)
    cells = network.cells
    hidden = np.flatnonzero(np.isnan(train.cells.dense()) & ~np.isnan(cells.dense()))
    assert len(hidden), "nothing is hidden"
    flipped = network.with_cells(cells.assign(hidden, 1 - cells.at(hidden)))
    _, refitted = one_fit(model, flipped, split=split, test_share=0.3)
    np.testing.assert_array_equal(fitted.scores(), refitted.scores())


def check_training_links_alone(model, network):
    train, fitted = one_fit(model, network, split="links", test_share=0.3)
    cells = network.cells
    kept = train.cells.links()[0]
    assert 0 < len(kept) < cells.counts.links
    rebuilt = Cells.from_entries(cells.shape, cells.kind, 0.0, kept)
    np.testing.assert_equal(dataclasses.astuple(train.cells), dataclasses.astuple(rebuilt))
    # The same training links, with quite other links held out, must give the same model.
    others = np.flatnonzero(cells.dense() == 0)[::7]
    grown = network.with_cells(rebuilt.assign(others, 1))
    again, refitted = one_fit(model, grown, test=network.frame_of(others))
    np.testing.assert_equal(dataclasses.astuple(again.cells), dataclasses.astuple(rebuilt))
    np.testing.assert_array_equal(fitted.scores(), refitted.scores())


def check_chance(model, network, split):
    folds = kl.evaluate(model, network, split, 2, baselines=False, metrics="auc").folds
    # Four standard errors of the AUC of independent labels (Mann and Whitney).
    error = np.sqrt((1 / folds["links"] + 1 / folds["nonlinks"]).mean() / 12)
    assert abs(folds["auc"].mean() - 0.5) < 4 * error / np.sqrt(2), "better or worse than chance"


@every_model
@pytest.mark.parametrize(("name", "split"), BLIND_SPLITS)
def test_flipping_hidden_labels_changes_no_score(model, name, split):
    check_flipping(model, network_for(model, name), split)


@every_model
@pytest.mark.parametrize("name", ["bipartite", "undirected", "typed"])
def test_fit_sees_the_training_links_alone(model, name):
    check_training_links_alone(model, network_for(model, name))


@every_model
@pytest.mark.parametrize(("name", "split"), BLIND_SPLITS + [(name, "links") for name in NETWORKS])
def test_a_random_network_scores_chance(model, name, split):
    check_chance(model, network_for(model, name, size=60), split)


class Snoop:
    """Likes a cell for being unknown, or for being a link."""

    def fit(self, network):
        self.network = network
        return self

    def scores(self):
        return np.nan_to_num(self.network.to_array(), nan=0.5)

    def predict(self, pairs):
        return np.nan_to_num(self.network.cells.at(self.network.keys_of(pairs)), nan=0.5)


@pytest.mark.parametrize(("name", "split"), BLIND_SPLITS + [(name, "links") for name in NETWORKS])
def test_the_state_of_a_test_cell_says_nothing(name, split):
    report = kl.evaluate(Snoop(), random_network(**NETWORKS[name]), split, 3, baselines=False)
    assert (report.folds["auc"] == 0.5).all()


def test_marking_held_out_links_unknown_is_caught(monkeypatch):
    network, assign = random_network("undirected"), Cells.assign

    def leaky(cells, keys, values):
        return assign(cells, keys, np.nan if np.array_equal(values, 0) else values)

    monkeypatch.setattr(Cells, "assign", leaky)
    with pytest.raises(AssertionError, match="better or worse than chance"):
        check_chance(Snoop(), network, "links")
    with pytest.raises(AssertionError, match="not equal"):
        check_training_links_alone(kl.baselines.Degree(), network)


def test_hiding_a_pair_but_not_its_mirror_is_caught(monkeypatch):
    network, assign = random_network("undirected"), Cells.assign

    def leaky(cells, keys, values):
        if not np.isnan(values).all():
            return assign(cells, keys, values)
        one_way = assign(dataclasses.replace(cells, kind="directed"), keys, values)
        return dataclasses.replace(one_way, kind=cells.kind)

    monkeypatch.setattr(Cells, "assign", leaky)
    with pytest.raises(AssertionError, match="not equal"):
        check_flipping(Snoop(), network, "pairs")


def test_a_model_that_knows_the_answers_is_caught():
    network = random_network("bipartite")

    class Cheat(Snoop):
        def fit(self, train):
            return super().fit(network)

    with pytest.raises(AssertionError, match="better or worse than chance"):
        check_chance(Cheat(), network, "pairs")
