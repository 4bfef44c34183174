import numpy as np
import pytest
from catalogue import random_network

import kronlink as kl
from kronlink.baselines import Chance, Degree


def test_chance_is_the_density():
    network = random_network("bipartite", unknown=0.2)
    np.testing.assert_allclose(Chance().fit(network).scores(), np.nanmean(network.to_array()))


@pytest.mark.parametrize("kind", ["bipartite", "undirected", "directed"])
def test_degree_multiplies_smoothed_degrees_within_a_type(kind):
    network = random_network(kind, types=3)
    links = np.nan_to_num(network.to_array())
    out, into = links.sum(axis=1, keepdims=True), links.sum(axis=0, keepdims=True)
    expected = (out + out.mean(axis=0) / 10) * (into + into.mean(axis=1) / 10) / out.sum(axis=0)
    model, known = Degree().fit(network), ~np.isnan(network.to_array())
    np.testing.assert_allclose(model.scores()[known], expected[known])
    keys = network.cells.key(*np.nonzero(known))
    np.testing.assert_allclose(model.score_cells(keys), expected[known])


def test_a_new_node_ranks_partners_by_their_degree():
    network = random_network("bipartite")
    network = network.with_cells(network.cells.hide_nodes([0]))
    scores = Degree().fit(network).scores()[0]
    assert np.corrcoef(scores, np.nansum(network.to_array(), axis=0))[0, 1] == pytest.approx(1)


def test_degree_recovers_additive_real_values():
    values = np.add.outer([-1.0, 2, 7], [0.5, 3, 4, 9])
    network = kl.Network.bipartite(values, values="real")
    np.testing.assert_allclose(Degree().fit(network).scores(), values)
    hidden = network.with_cells(network.cells.hide_nodes([0]))
    np.testing.assert_allclose(Degree().fit(hidden).scores()[0], values[1:].mean(axis=0))
