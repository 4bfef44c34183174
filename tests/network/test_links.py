import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from kronlink.network import Edges, Network

NAN = np.nan
LINKS = np.array([[1, 0, 1], [0, 1, 0]])
PATH = np.array([[NAN, 1, 0], [1, NAN, 1], [0, 1, NAN]])


@pytest.mark.parametrize(
    "form",
    [
        np.asfortranarray,
        lambda a: a.astype(bool),
        lambda a: a.astype(np.float32),
        lambda a: a.tolist(),
        lambda a: pd.DataFrame(a, dtype="Int64"),
        sparse.csc_matrix,
        sparse.lil_array,
    ],
)
def test_every_form_of_matrix_gives_the_same_cells(form):
    net = Network.bipartite(form(LINKS))
    assert_array_equal(net.to_array(), LINKS)
    assert (net.shape, net.n_links, net.type_names) == ((2, 3), 3, None)
    assert list(net.col_names) == [0, 1, 2]


def test_typed_links_keep_their_shape():
    tensor = np.random.default_rng(0).choice([0, 1, NAN], (4, 3, 2))
    net = Network.bipartite(tensor, type_names=["binds", "inhibits"])
    assert_array_equal(net.to_array(), tensor)
    assert_array_equal(net.cells.at(net.keys_of([(3, "1", "inhibits")])), tensor[3, 1, 1])


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("part", [np.triu, np.tril, np.array])
def test_one_triangle_is_mirrored(form, part):
    net = Network.undirected(form(part(np.nan_to_num(PATH, nan=1))))
    assert_array_equal(net.to_array(), PATH)
    assert net.n_links == 2
    assert "self-loops dropped: 3" in repr(net)


@pytest.mark.parametrize("blank", [0, NAN])
def test_an_empty_triangle_is_not_read_by_the_rule(blank):
    affinity = np.array([[99, 5, 80], [blank, 99, 7], [blank, blank, 99]])
    assert_array_equal(Network.undirected(affinity, link_if="<=30").to_array(), PATH)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_other_asymmetry_names_a_pair(form):
    links = np.zeros((300, 300))
    links[0, 1] = links[1, 0] = links[290, 7] = 1
    with pytest.raises(ValueError, match=r"\(7, 290\) differs"):
        Network.undirected(form(links))
    assert Network.directed(form(links)).n_links == 3


def test_columns_are_put_in_the_order_of_the_rows():
    frame = pd.DataFrame(PATH, list("abc"), list("abc"))
    assert_array_equal(Network.undirected(frame[list("cab")]).to_array(), PATH)


def test_edges_keep_first_appearance_and_merge():
    net = Network.undirected(Edges([("b", 1), ("007", "1"), (1.0, "b"), (7, 7)]))
    assert list(net.row_names.astype(str)) == ["b", "1", "007", "7"]
    assert net.n_links == 2
    assert net.notes == ["links: self-loops dropped: 1", "links: repeats merged: 1"]


def test_labels_make_unlisted_pairs_unknown():
    edges = Edges([("a", "x", 1), ("b", "y", 0)], label=2)
    assert_array_equal(Network.bipartite(edges).to_array(), [[1, NAN], [NAN, 0]])
    assert_array_equal(Network.bipartite(edges, unlisted="nonlink").to_array(), [[1, 0], [0, 0]])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"values": "weights"}, [[50, 0], [0, 0]]),
        ({"values": "real"}, [[50, NAN], [NAN, 0]]),
        ({"link_if": " <= 3e1"}, [[0, 0], [0, 1]]),
        ({"link_if": ">30", "unlisted": "unknown"}, [[1, NAN], [NAN, 0]]),
    ],
)
def test_values_mean_what_the_user_says(options, expected):
    edges = Edges([("a", "x", 50), ("b", "y", 0)], weight=2)
    for links in (edges, sparse.coo_array(([50, 0], ([0, 1], [0, 1])))):
        assert_array_equal(Network.bipartite(links, **options).to_array(), expected)


def test_a_threshold_holds_in_single_precision():
    assert Network.bipartite(np.float32([[0.3, 0.4]]), link_if="<=0.3").n_links == 1


def test_graphs():
    graph = nx.karate_club_graph()
    graph.add_node("alone")
    net = Network.undirected(graph, values="weights")
    assert_array_equal(np.nan_to_num(net.to_array()), nx.to_numpy_array(graph))
    assert (Network.undirected(graph).n_links, Network.directed(graph).n_links) == (78, 156)
    two_sets = nx.davis_southern_women_graph()
    net = Network.bipartite(two_sets)
    expected = nx.bipartite.biadjacency_matrix(two_sets, list(net.row_names), list(net.col_names))
    assert_array_equal(net.to_array(), expected.toarray())


def test_a_huge_sparse_network_stays_sparse():
    links = sparse.coo_array(([1, 1], ([0, 5], [999_999, 3])), shape=(10**6, 10**6))
    net = Network.directed(links)
    assert net.frame_of(net.cells.keys).to_numpy().tolist() == [[0, 999_999], [5, 3]]
    with pytest.raises(MemoryError):
        net.to_array()


@pytest.mark.parametrize(
    ("links", "options", "message"),
    [
        (LINKS * 0, {}, "no links"),
        (Edges(pd.DataFrame({"a": [], "b": []})), {}, "no links"),
        (LINKS, {"link_if": ">5"}, "no value meets"),
        (LINKS * 2 - 1, {}, "got -1.0.*link_if"),
        (-LINKS, {"values": "weights"}, "from 0 up"),
        ([[1, np.inf]], {"values": "real"}, "infinite"),
        (LINKS, {"link_if": "30"}, "comparison"),
        (LINKS, {"link_if": ">0", "values": "real"}, "not both"),
        (LINKS, {"unlisted": "unknown"}, "put NaN"),
        (LINKS, {"types": np.eye(2)}, "M×N×T"),
        (LINKS[0], {}, "shape"),
        (pd.DataFrame({"drug": ["a"], "target": ["x"]}), {}, "Edges"),
        (pd.DataFrame(LINKS, index=[1, "1"]), {}, "duplicate"),
        (Edges([("a", "x", 1), ("a", "x", 0)], label=2), {}, r"\(a, x\).*contradictory"),
        (Edges([("a", "x", "high")], weight=2), {}, "must hold numbers"),
        (Edges([("a", "x"), ("b", None)]), {}, "lacks a name in entry 2"),
        (Edges([("a", "x")]), {"link_if": "<3"}, "weight="),
        (nx.path_graph(3), {}, "attribute 'bipartite'"),
    ],
)
def test_bad_links_name_the_cause(links, options, message):
    with pytest.raises(ValueError, match=message):
        Network.bipartite(links, **options)
