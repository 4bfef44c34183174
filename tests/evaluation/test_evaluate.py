import joblib
import numpy as np
import pandas as pd
import pytest
from catalogue import random_network, spied
from scipy import sparse
from scipy.stats import rankdata
from sklearn.metrics import average_precision_score, roc_auc_score

import kronlink as kl
from kronlink.baselines import Chance, Degree


@pytest.fixture
def net():
    return random_network("bipartite")


def some_links(network, step=5, start=0):
    return network.cells.links()[0][start::step]


def test_summary_has_the_models_in_order_then_baselines(net):
    model = kl.LinkPropagation()
    report = kl.evaluate({"z": model, "a": kl.LinkPropagation.paper()}, net, folds=3)
    summary, own = report.summary(), report.folds.query("model == 'a'")
    assert list(summary.index) == ["z", "a", "Chance", "Degree"]
    assert list(summary.columns[:4]) == ["auc", "auc_std", "ap", "ap_std"]
    assert summary.loc["a", ["ap", "ap_std"]].tolist() == pytest.approx(
        [own.ap.mean(), own.ap.std()]
    )
    assert summary.loc["Chance", "auc"] == 0.5
    assert not hasattr(model, "network_")


def test_models_of_one_class_get_different_names(net):
    models = [kl.LinkPropagation(sigma=2.0), kl.LinkPropagation(sigma=3.0), Degree(), Degree()]
    names = kl.evaluate(models, net, folds=2).summary().index
    assert list(names[:2]) == ["LinkPropagation(sigma=2.0)", "LinkPropagation(sigma=3.0)"]
    assert len(names) == 5


def test_the_papers_protocol_matches_scikit_learn():
    network = random_network("undirected")
    spy, fits = spied(Degree())
    report = kl.evaluate(spy, network, train_share=0.2, folds=3, baselines=False)
    for (train, model), row in zip(fits, report.folds.itertuples(), strict=True):
        hidden = np.triu(np.isnan(train.to_array()), 1)
        truth, scores = network.to_array()[hidden], model.scores()[hidden]
        assert hidden.sum() == 0.8 * 435
        assert row.auc == pytest.approx(roc_auc_score(truth, scores))
        assert row.ap == pytest.approx(average_precision_score(truth, scores))


@pytest.mark.parametrize("negatives", ["all", 1])
@pytest.mark.parametrize("kind", ["bipartite", "undirected", "directed"])
def test_ranks_are_filtered_and_taken_at_both_ends(kind, negatives):
    whole = random_network(kind, types=2)
    cells = whole.cells
    links = cells.links()[0]
    links = links[links < cells.mirror(links)] if cells.symmetric else links
    test, valid = links[::5], links[1::5]
    train = whole.with_cells(cells.assign(np.append(test, valid), 0))
    options = {
        "ignore": whole.frame_of(valid),
        "metrics": ["mrr", "hits@3"],
        "negatives": negatives,
    }
    report = kl.evaluate(Degree(), train, test=whole.frame_of(test), **options)
    scores, free = Degree().fit(train).scores(), whole.to_array() == 0
    ranks = np.array(
        [
            rankdata(-np.append(scores[line][free[line]], scores[row, col, link_type]))[-1]
            for row, col, link_type in zip(*cells.unravel(test), strict=True)
            for line in (np.s_[row, :, link_type], np.s_[:, col, link_type])
        ]
    )
    measured = report.summary().loc["Degree", ["mrr", "hits@3"]].tolist()
    assert measured == pytest.approx([np.mean(1 / ranks), np.mean(ranks <= 3)])


def test_test_links_may_be_in_the_network_or_not(net):
    test = net.frame_of(some_links(net))
    without = net.with_cells(net.cells.assign(some_links(net), 0))
    first, second = (kl.evaluate(Degree(), network, test=test) for network in (net, without))
    pd.testing.assert_frame_equal(first.folds[first.metrics], second.folds[first.metrics])


@pytest.mark.parametrize(
    "wrap", [lambda table: table, lambda table: kl.Edges(table, "source", "target", label="label")]
)
@pytest.mark.parametrize("unknown", [0.0, 0.6])
def test_labelled_test_pairs_are_the_negatives_and_look_like_the_links(unknown, wrap):
    network = random_network("bipartite", unknown=unknown)
    keys = np.flatnonzero(~np.isnan(network.to_array()))[::4]
    labels = network.cells.at(keys)
    spy, fits = spied(Degree())
    row = kl.evaluate(
        spy, network, test=wrap(network.frame_of(keys).assign(label=labels))
    ).folds.iloc[0]
    train, model = fits[0]
    np.testing.assert_array_equal(train.cells.at(keys), network.cells.default)
    assert row["auc"] == pytest.approx(roc_auc_score(labels, model.score_cells(keys)))


def test_test_links_of_a_new_node_do_not_stand_out(net):
    spy, fits = spied(Degree())
    kl.evaluate(spy, net.with_cells(net.cells.hide_nodes([0])), test=[(0, 1), (0, 2)])
    assert fits[0][0].cells.counts.unknown == 0


@pytest.mark.parametrize("unknown", [0.0, 0.6])
def test_given_folds_may_be_masks_or_keys_and_make_whole_rows_new(unknown):
    network = random_network("bipartite", unknown=unknown)
    masks = [np.broadcast_to((np.arange(30) % 3 == fold)[:, None], (30, 25)) for fold in range(3)]
    spy, fits = spied(Degree())
    by_mask = kl.evaluate(spy, network, masks).folds
    by_key = kl.evaluate(spy, network, [np.flatnonzero(mask) for mask in masks]).folds
    np.testing.assert_array_equal(by_mask["ap"], by_key["ap"])
    np.testing.assert_array_equal(fits[0][0].cells.new_rows, masks[0][:, 0])
    assert not fits[0][0].cells.new_cols.any()


def test_folds_with_no_links_to_find_or_to_learn_from_are_left_out_openly(net):
    folds = [np.arange(100), np.flatnonzero(net.to_array() == 0)[:9], np.arange(750)]
    report = kl.evaluate(Degree(), net, folds)
    assert report.folds.query("fold > 0")["auc"].isna().all()
    assert report.summary().loc["Degree", ["auc", "folds"]].tolist() == [report.folds["auc"][0], 1]
    assert "2 left out" in repr(report)


def test_real_values_are_judged_by_rmse_and_concordance(tmp_path):
    values = np.add.outer(np.arange(20.0), np.arange(-7, 8))
    report = kl.evaluate([], kl.Network.bipartite(values, values="real"), folds=5)
    summary = report.summary()
    assert report.metrics == ["rmse", "concordance"]
    assert summary.loc["Chance", "rmse"] == pytest.approx(values.std(), rel=0.05)
    assert summary.loc["Degree", "concordance"] > 0.9
    assert len(report.plot(tmp_path / "folds.png").axes) == 2


def test_a_huge_graph_gets_safe_defaults():
    ends = np.arange(5000), np.arange(5000) + 7
    network = kl.Network.undirected(sparse.coo_array((np.ones(5000), ends), shape=(300_000,) * 2))
    report = kl.evaluate(Degree(), network, folds=2)
    assert (report.split, report.folds["nonlinks"][0]) == ("links", 25_000)
    for options in {"split": "pairs"}, {"negatives": "all"}, {"metrics": "mrr"}:
        with pytest.raises(MemoryError):
            kl.evaluate(Degree(), network, **options)


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_parallel_folds_give_the_same_figures(net, backend):
    serial = kl.evaluate(Degree(), net, "links", 3, negatives=2)
    with joblib.parallel_config(backend):
        parallel = kl.evaluate(Degree(), net, "links", 3, negatives=2, n_jobs=2)
    pd.testing.assert_frame_equal(serial.folds[serial.metrics], parallel.folds[serial.metrics])


def test_plot_draws_a_curve_a_model_and_keeps_names_as_text(net, tmp_path):
    names = ["_a", r"$\nope$", "Chance"]
    report = kl.evaluate(
        dict(zip(names, [Degree(), Degree(), Chance()], strict=True)), net, folds=2
    )
    figure = report.plot(tmp_path / "curves.svg")
    assert [text.get_text() for text in figure.legends[0].get_texts()] == names
    np.testing.assert_allclose(*figure.axes[0].lines[2].get_data())
    assert "<svg" in (tmp_path / "curves.svg").read_text()


def test_a_model_that_scores_nan_is_named(net):
    class Broken:
        def fit(self, network):
            pass

        def predict(self, pairs):
            return np.full(len(pairs), np.nan)

    with pytest.raises(ValueError, match="Broken scored 75 of 75 pairs as NaN"):
        kl.evaluate(Broken(), net)


def labelled(*rows):
    return pd.DataFrame(rows, columns=["source", "target", "label"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"split": "edges"}, "split must be one of"),
        ({"split": [np.ones((25, 30), bool)]}, "mask of shape"),
        ({"split": [np.array([-1, 3])]}, "from 0 to 749"),
        ({"folds": 1}, "folds must be at least 2"),
        ({"train_share": 1}, "train_share must lie between"),
        ({"train_share": 0.1, "test_share": 0.1}, "not both"),
        ({"negatives": 0}, "negatives must be"),
        ({"metrics": ["rmse"]}, "metrics for this network"),
        ({"test": [(0, 1)], "split": "rows"}, "test= is the split"),
        ({"test": labelled((0, 1, -1))}, "must be 0 or 1"),
        ({"test": labelled((0, 1, 1), (0, 1, 0))}, "two different labels"),
        ({"test": labelled((0, 1, 0))}, "links non-links"),
        ({"split": [np.array([1])]}, "no fold"),
    ],
)
def test_bad_arguments_are_named(net, options, message):
    with pytest.raises(ValueError, match=message):
        kl.evaluate(Degree(), net.with_cells(net.cells.assign([1], 1)), **options)
