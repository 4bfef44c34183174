"""top_k against a sort of all scores."""

import numpy as np
import pandas as pd
import pytest
from catalogue import random_network

import kronlink as kl


class Coarse(kl.LinkPropagation):
    """Rounded scores, so that there are ties."""

    def _score_rows(self, rows):
        return np.round(super()._score_rows(rows), 2)


def sorted_scores(model, k, per, among):
    net = model.network_
    scores, states = model.scores(), net.to_array()
    table = pd.DataFrame(np.ndindex(scores.shape), columns=["source", "target", "type"])
    table["score"] = scores.ravel()
    kept = (np.isnan(states) if among == "unknown" else states != 1).ravel() & (table.score != 0)
    groups = [] if per is None else [per] if isinstance(per, str) else list(per)
    if net.kind != "bipartite":
        kept &= table.source != table.target
    if net.kind == "undirected" and not {"source", "target"} & set(groups):
        kept &= table.source < table.target
    table = table[kept].sort_values("score", ascending=False, kind="stable")
    table = table.sort_values(groups, kind="stable")
    table["rank"] = table.groupby(groups or np.zeros(len(table))).cumcount() + 1
    return table[table["rank"] <= k].reset_index(drop=True)


@pytest.mark.parametrize("among", ["unlinked", "unknown"])
@pytest.mark.parametrize("per", ["source", "target", ("source", "type"), "type", None])
@pytest.mark.parametrize("kind", ["bipartite", "undirected", "directed"])
def test_equals_a_sort(kind, per, among):
    model = Coarse().fit(random_network(kind, types=2, unknown=0.2))
    for k in (1, 7, 10**30):
        pd.testing.assert_frame_equal(
            model.top_k(k, per, among=among), sorted_scores(model, k, per, among)
        )


def test_an_undirected_pair_comes_once_whichever_end_is_named():
    model = kl.LinkPropagation().fit(random_network("undirected"))
    everything = model.top_k(10**6, per=None)
    named = model.top_k(10**6, per=None, sources=[20, 21])
    touching = everything[everything.source.isin([20, 21]) | everything.target.isin([20, 21])]
    assert named.source.isin([20, 21]).all()
    np.testing.assert_array_equal(named.score, touching.score)


def test_new_nodes_are_ranked_only_where_named():
    net = random_network("bipartite")
    model = kl.LinkPropagation().fit(net.with_cells(net.cells.hide_nodes([3], [4])))
    ranked = model.top_k(100)
    assert 3 not in set(ranked.source)
    assert 4 not in set(ranked.target)
    assert set(model.top_k(5, sources="3").source) == {3}
    assert set(model.top_k(5, targets=[4]).target) == {4}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"k": 0}, "k must be at least 1"),
        ({"per": "row"}, "per must be one of"),
        ({"among": "all"}, "among must be one of"),
        ({"types": "a"}, "need typed links"),
        ({"sources": ["nobody"]}, "unknown names 'nobody'"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        kl.LinkPropagation().fit(random_network("bipartite")).top_k(**arguments)
