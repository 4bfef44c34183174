import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import roc_auc_score

from kronlink import datasets

KINDS = ["bipartite", "undirected", "directed"]
MAKERS = {
    "bipartite": datasets.make_bipartite,
    "typed": datasets.make_typed,
    "random": datasets.make_random,
    "latent": lambda **options: datasets.make_latent_features(**options)[0],
    "communities": lambda **options: datasets.make_communities(300, 900, **options),
}


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_the_seed_decides_the_network(make):
    first, again, other = (make(random_state=seed).cells.keys for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_the_bipartite_network_is_named_and_has_its_density():
    network = datasets.make_bipartite(30, 20, density=0.2)
    assert (network.shape, network.n_links) == ((30, 20), 120)
    assert (network.row_names[0], network.col_names[-1]) == ("drug_1", "target_20")


def test_similarities_say_more_of_the_bipartite_links_than_degrees_do():
    network = datasets.make_bipartite()
    links = network.to_array()
    rows, cols = (side["similarity"].matrix() for side in network.information[:2])
    np.fill_diagonal(rows := rows.copy(), 0)
    by_neighbours = rows @ links @ cols / np.outer(rows.sum(axis=1), cols.sum(axis=0))
    by_degree = (links.sum(axis=1, keepdims=True) - links) * (links.sum(axis=0) - links)
    aucs = [roc_auc_score(links.ravel(), scores.ravel()) for scores in (by_neighbours, by_degree)]
    assert aucs[0] > aucs[1] + 0.1


@pytest.mark.parametrize("make", [datasets.make_typed, datasets.make_random])
@pytest.mark.parametrize("kind", KINDS)
def test_kinds_and_types(make, kind):
    network = make(40, 3, kind=kind, density=0.2)
    assert (network.kind, network.shape) == (kind, (40, 40, 3))
    assert list(network.type_names) == ["type_1", "type_2", "type_3"]
    assert np.nanmean(network.cells.dense()) == pytest.approx(0.2, abs=0.05)


def test_the_returned_features_explain_the_links():
    network, features = datasets.make_latent_features(100, 5)
    a, b = np.triu_indices(100, 1)
    products = (features[a, :, None] & features[b, None, :]).reshape(len(a), -1)
    links = network.cells.adjacency().toarray()[a, b]
    assert roc_auc_score(links, LinearRegression().fit(products, links).predict(products)) > 0.95


def clustering(network):
    links = network.cells.adjacency()
    degrees = links.sum(axis=1)
    return (links @ links * links).sum() / (degrees * (degrees - 1)).sum()


def test_communities_have_hubs_and_triangles():
    network = datasets.make_communities(3000, 20_000)
    degrees = network.cells.adjacency().sum(axis=1)
    assert (network.shape, network.n_links) == ((3000, 3000), 20_000)
    assert degrees.max() > 8 * np.median(degrees)
    assert clustering(network) > 4 * clustering(datasets.make_communities(3000, 20_000, mixing=1))


@pytest.mark.parametrize(("n_nodes", "n_links"), [(3, 1), (10, 22), (400, 39_900)])
def test_communities_overflow_to_reach_the_links_asked_for(n_nodes, n_links):
    assert datasets.make_communities(n_nodes, n_links, mixing=0).n_links == n_links


def test_impossible_sizes_are_refused():
    with pytest.raises(ValueError, match="at most half of all pairs"):
        datasets.make_communities(10, 40)
    with pytest.raises(MemoryError, match="make_communities"):
        datasets.make_random(10**7)
    with pytest.raises(ValueError, match="density"):
        datasets.make_bipartite(density=2)
