import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from kronlink.network import Edges, Features, Network

NAN = np.nan
S = np.array([[1, 0.2, 0.3], [0.2, 1, 0.4], [0.3, 0.4, 1]])


def labelled(names):
    return pd.DataFrame(S, list(names), list(names))


def matrix_of(net, axis=0):
    (similarity,) = net.information[axis].values()
    return similarity.block(range(similarity.size))


def test_new_nodes_follow_and_uncovered_ones_are_kept():
    net = Network.bipartite(Edges([("c", "x"), ("q", "y"), ("a", "x")]), rows=labelled("abc"))
    assert list(net.row_names) == ["c", "q", "a", "b"]
    assert_array_equal(net.to_array(), [[1, 0], [0, 1], [1, 0], [NAN, NAN]])
    expected = labelled("abc").reindex(index=list("cqab"), columns=list("cqab"), fill_value=0)
    assert_array_equal(matrix_of(net), expected)
    assert_array_equal(net.information[0]["similarity"].covered, [True, False, True, True])
    assert "does not cover 'q'" in repr(net)


def test_each_source_sees_the_nodes_of_the_others():
    sources = {"one": labelled("abc"), "two": Features(np.eye(2), names=["d", "a"])}
    net = Network.undirected(Edges([("a", "b")]), sources)
    assert net.information[0] is net.information[1]
    assert_array_equal(net.information[0]["two"].covered, [True, False, False, True])
    assert net.cells.counts == (2, 0, 14)


def test_numbers_match_their_text():
    net = Network.undirected(Edges(np.array([[3, 1], [1, 2]])), labelled("123"))
    assert_array_equal(matrix_of(net), S[np.ix_([2, 0, 1], [2, 0, 1])])


@pytest.mark.parametrize("base", [0, 1])
@pytest.mark.parametrize("dtype", [int, float, str])
def test_ids_are_positions_with_index_base(base, dtype):
    edges = Edges((np.array([[2, 0]]) + base).astype(dtype))
    net = Network.directed(edges, S, index_base=base)
    assert list(net.row_names) == [base, base + 1, base + 2]
    assert_array_equal(net.to_array(), [[NAN, NAN, 0], [NAN] * 3, [1, NAN, NAN]])
    assert_array_equal(matrix_of(net), S)


def test_a_names_file_names_matrices_and_ids(tmp_path):
    path = tmp_path / "names.txt"
    path.write_bytes(b"\xef\xbb\xbfNA\r\n007 \r\n'c\r\n\r\n")
    pairs = Edges([(3, 1, 0.5)], weight=2)
    net = Network.undirected(Edges([(2, 1), (3, 2)]), pairs, names=path, index_base=1)
    assert list(net.row_names) == ["NA", "007", "'c"]
    assert_array_equal(matrix_of(net), [[1, 0, 0.5], [0, 0, 0], [0.5, 0, 1]])


@pytest.mark.parametrize("text", ['name\n"a"\n"b"\n"c"\n', "# ids\n2\tb\n1\ta\n3\tc\n"])
def test_a_names_file_is_read_as_the_readers_do(tmp_path, text):
    path = tmp_path / "names.txt"
    path.write_text(text)
    assert list(Network.undirected(1 - np.eye(3), names=path).row_names) == ["a", "b", "c"]


def test_names_that_differ_only_by_case_are_pointed_out():
    net = Network.undirected(Edges([("EGFR", "KIT"), ("egfr", "ABL1")]))
    assert net.shape == (4, 4)
    assert "letter case: 'EGFR', 'egfr'" in repr(net)


def test_names_align_an_unnamed_matrix_with_named_links():
    net = Network.undirected(
        Edges([("c", "a"), ("a", "b")]), sparse.csr_array(S), names=list("abc")
    )
    assert_array_equal(matrix_of(net), labelled("abc").loc[list("cab"), list("cab")])


def test_a_type_without_links_is_unknown():
    net = Network.bipartite(
        Edges([("p", "x", "b"), ("q", "x", "a")], type=2), types=labelled("abc")
    )
    assert list(net.type_names) == ["b", "a", "c"]
    assert_array_equal(net.to_array(), [[[1, 0, NAN]], [[0, 1, NAN]]])


@pytest.mark.parametrize(
    ("links", "options", "message"),
    [
        (Edges([(1, 1), (3, 1)]), {"rows": S}, "index_base"),
        (np.eye(3), {"cols": labelled("abc")}, "col_names"),
        (Edges([(1, 1), (3, 1)]), {"rows": S, "index_base": 0}, "from 0 to 2; got 1 to 3"),
        (Edges([(0, 1)]), {"rows": S, "index_base": 1}, "from 1 to 3"),
        (Edges([(1, 1)]), {"row_names": ["a", "b"]}, "index_base"),
        (np.ones((2, 3)), {"rows": S}, "2 in links, 3 in rows"),
        (np.eye(3), {"row_names": ["a", "b"]}, "2 in row_names"),
        (Edges([("A", "x")]), {"rows": labelled("abc")}, "letter case"),
        (Edges([("hsa:a", "x")]), {"rows": labelled("abc")}, "prefix"),
        (Edges([(1, "x")]), {"rows": labelled(["X1", "X2", "X3"])}, "prefix"),
        (Edges([("hsa:1", "x")]), {"rows": labelled(["hsa1", "hsa2", "hsa3"])}, "punctuation"),
        (Edges([("x", "a")]), {"rows": labelled("abc")}, "swapped"),
        (Edges([("a", "x")]), {"rows": labelled("aab")}, "duplicate names: 'a'"),
    ],
)
def test_what_cannot_be_aligned_names_the_cause(links, options, message):
    with pytest.raises(ValueError, match=message):
        Network.bipartite(links, **options)
