import networkx as nx
import numpy as np
import pytest
from catalogue import random_network
from sklearn.metrics.pairwise import cosine_similarity

import kronlink as kl
from kronlink.baselines import Heuristic, NearestNeighbor

GRAPH = nx.gnp_random_graph(40, 0.1, seed=1)
PAIRS = list(nx.non_edges(GRAPH))
NET = kl.Network.undirected(GRAPH)


def shared(graph, pairs):
    return [(a, b, len(list(nx.common_neighbors(graph, a, b)))) for a, b in pairs]


def paths_of_three(graph, pairs):
    for a, b in pairs:
        inner = [path[1:3] for path in nx.all_simple_paths(graph, a, b, 3) if len(path) == 4]
        yield a, b, sum((graph.degree[c] * graph.degree[d]) ** -0.5 for c, d in inner)


@pytest.mark.parametrize(
    ("method", "independent"),
    [
        ("common_neighbors", shared),
        ("adamic_adar", nx.adamic_adar_index),
        ("resource_allocation", nx.resource_allocation_index),
        ("degree_product", nx.preferential_attachment),
        ("l3", paths_of_three),
    ],
)
def test_matches_networkx(method, independent):
    expected = [score for *_, score in independent(GRAPH, PAIRS)]
    model = Heuristic(method).fit(NET)
    np.testing.assert_allclose(model.predict(PAIRS), expected)
    np.testing.assert_allclose(model.scores()[tuple(np.transpose(PAIRS))], expected)


@pytest.mark.parametrize("kind", ["undirected", "bipartite"])
def test_katz_is_the_resolvent(kind):
    net = random_network(kind)
    links = square = np.nan_to_num(net.to_array())
    if kind == "bipartite":
        square = np.block([[0 * links @ links.T, links], [links.T, 0 * links.T @ links]])
    step = 0.8 * square / np.linalg.eigvalsh(square)[-1]
    expected = np.linalg.solve(np.eye(len(step)) - step, step)[: len(links), -links.shape[1] :]
    np.testing.assert_allclose(
        Heuristic("katz", damping=0.8).fit(net).scores(), expected, atol=1e-9
    )


def test_shared_neighbours_are_refused_for_a_bipartite_network():
    with pytest.raises(ValueError, match=r"bipartite network\) must be one of 'l3'"):
        Heuristic("adamic_adar").fit(random_network("bipartite"))


def test_nearest_neighbour_by_brute_force():
    links = nx.to_numpy_array(GRAPH)
    kernel, (c, d) = cosine_similarity(links), np.nonzero(links)
    nearest_link = [(kernel[a, c] * kernel[b, d]).max() for a, b in PAIRS]
    np.testing.assert_allclose(NearestNeighbor().fit(NET).predict(PAIRS), nearest_link)
    alike = [kernel[pair] for pair in PAIRS]
    np.testing.assert_allclose(NearestNeighbor("similarity").fit(NET).predict(PAIRS), alike)
