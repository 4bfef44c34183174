import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import cosine_similarity, linear_kernel, rbf_kernel
from sklearn.preprocessing import StandardScaler

from kronlink.network import Distances, Edges, Features, Network, Sequences, strongest
from kronlink.network.arrays import as_dense

X = np.random.default_rng(0).normal(size=(30, 6)) * [1, 2, 3, 4, 5, 6]
BITS = (X > -0.5).astype(float)


def source(data, nodes):
    """Return the similarity of rows, and their names. `nodes` is a count or names."""
    if isinstance(nodes, int):
        net = Network.bipartite(np.ones((nodes, 1)), data)
    else:
        net = Network.bipartite(Edges([(node, "x") for node in nodes]), data)
    return next(iter(net.information[0].values())), net.names[0]


def assert_is(similarity, expected):
    whole = as_dense(similarity.matrix())
    assert_allclose(whole, expected, atol=1e-11)
    assert_array_equal(whole, whole.T)
    assert_allclose(similarity.block([2, 0]), whole[[2, 0]], atol=1e-11)
    i, j = np.indices(whole.shape).reshape(2, -1)
    assert_allclose(similarity.pairs(i, j), whole.ravel(), atol=1e-11)
    if similarity.factor is not None:
        assert_allclose(as_dense(similarity.factor @ similarity.factor.T), whole, atol=1e-11)
    others = np.round(whole, 10) * (1 - np.eye(len(whole)))
    kept = (others >= np.sort(others)[:, [-2]]) & (others > 0)
    assert_allclose(similarity.neighbors(2).toarray(), whole * kept, atol=1e-9)


def standard_rbf(a, b):
    scale = StandardScaler().fit(b).transform
    return rbf_kernel(scale(a), scale(b), gamma=1 / (2 * b.shape[1]))


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix, pd.DataFrame])
@pytest.mark.parametrize(
    ("metric", "table", "kernel"),
    [
        ("cosine", X, cosine_similarity),
        ("inner", X, linear_kernel),
        (None, X, standard_rbf),
        (None, BITS, lambda a, b: 1 - cdist(a, b, "jaccard")),
        (None, sparse.block_diag([abs(X[:2])] * 15).toarray(), cosine_similarity),
        ("gower", BITS, lambda a, b: 1 - cdist(a, b, "hamming")),
    ],
)
def test_metrics_match_independent_ones(form, metric, table, kernel):
    known = table[:27]
    similarity, names = source(Features(form(known), metric), 27)
    assert_is(similarity, kernel(known, known))
    for new_form in (np.array, sparse.csr_array):
        _, new = similarity.to_new(new_form(table[27:]), names)
        assert_allclose(new, kernel(table[27:], known), atol=1e-11)


@pytest.mark.parametrize("metric", ["cosine", "rbf", "tanimoto", "gower"])
def test_uncovered_nodes_are_similar_to_nothing(metric):
    features = Features(abs(X[:3]), metric, names=list("abc"))
    expected = np.pad(source(features, "abc")[0].matrix(), (1, 0))
    assert_is(source(features, "qabc")[0], expected)


def test_traits_with_categories_and_gaps():
    traits = pd.DataFrame(
        {"mass": [0, 10, None], "diet": ["seed", "seed", "fish"], "flies": [True, None, True]},
        index=list("abc"),
    )
    similarity, names = source(Features(traits), "abc")
    assert_is(similarity, [[1, 0.5, 0.5], [0.5, 1, 0], [0.5, 0, 1]])
    new = pd.DataFrame({"flies": [None], "diet": ["moss"], "mass": [12]}, index=["d"])
    index, values = similarity.to_new(new, names)
    assert list(index) == ["d"]
    assert_allclose(values, [[0, 0.4, 0]])
    assert_allclose(similarity.to_new(new.iloc[0], names)[1], values)


def test_sequences_match_counted_kmers():
    texts = ["MKVLAMKV", "mkv la*", "GGGGVLA", "MK", "MKVWWWW"]
    clean = [text.replace(" ", "").strip("*") for text in texts]
    counts = CountVectorizer(analyzer="char", ngram_range=(3, 3)).fit_transform(clean)
    similarity, names = source(Sequences(dict(zip("abcd", texts, strict=False))), "abcd")
    assert_is(similarity, cosine_similarity(counts[:4]))
    _, new = similarity.to_new({"e": texts[4]}, names)
    assert_allclose(new, cosine_similarity(counts[4], counts[:4]))


@pytest.mark.parametrize("form", [np.array, np.asfortranarray, sparse.coo_array])
def test_a_matrix_is_averaged_with_its_transpose(form):
    matrix = np.random.default_rng(0).normal(size=(270, 270))
    similarity, _ = source(form(matrix), 270)
    assert_is(similarity, (matrix + matrix.T) / 2)
    assert sparse.issparse(similarity.matrix()) or similarity.matrix().flags.c_contiguous


@pytest.mark.parametrize(("scale", "diagonal"), [(1, 1), (100, 50)])
def test_listed_pairs_are_mirrored_and_get_a_diagonal(scale, diagonal):
    rows = [("a", "b", 0.5), ("b", "c", 0.2), ("c", "b", 0.4), ("a", "c", 0.4)]
    similarity, names = source(Edges([(a, b, v * scale) for a, b, v in rows], weight=2), "abc")
    expected = np.array([[0, 0.5, 0.4], [0.5, 0, 0.3], [0.4, 0.3, 0]]) * scale
    assert_is(similarity, expected + diagonal * np.eye(3))
    assert sparse.issparse(similarity.matrix())
    _, new = similarity.to_new(Edges([("d", "c", 0.7), ("a", "d", 0.1)], weight=2), names)
    assert_allclose(new, [[0.1, 0, 0.7]])


def test_distances_in_any_form_and_unit():
    points = X[[0, 0, 1, 2, 3]]
    distances = cdist(points, points)
    expected = np.exp(-(distances**2) / np.mean(distances**2))
    similarity, names = source(Distances(distances * 1e3), 5)
    assert_is(similarity, expected)
    assert_allclose(similarity.to_new(distances[2] * 1e3, names)[1], expected[[2]])
    listed = [(i, j, distances[i, j]) for i in range(5) for j in range(i)]
    assert_is(source(Distances(Edges(listed, weight=2)), range(5))[0], expected)


@pytest.mark.parametrize("size", [8, 30])
@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "cosine", "cityblock"])
def test_distances_given_as_similarities_are_refused(metric, size):
    with pytest.raises(ValueError, match="Distances"):
        source(cdist(X[:size], X[:size], metric), size)


def test_a_few_odd_diagonal_entries_do_not_disguise_distances():
    distances = cdist(X, X) + np.diag(np.arange(30) < 3)
    with pytest.raises(ValueError, match="Distances"):
        source(distances, 30)
    assert source(Distances(distances), 30)[0].pairs([5], [5]) == 1


def test_similarities_with_a_zero_diagonal_are_usable():
    weak = 0.5 + standard_rbf(X, X) / 2  # obeys the triangle inequality
    for matrix in (weak, standard_rbf(X, X), weak > 0.6, np.ones((30, 30)), weak * (weak > 0.8)):
        hollow = matrix * (1 - np.eye(30))
        assert_allclose(source(hollow, 30)[0].matrix(), hollow)


def test_new_similarities_are_aligned_by_name():
    frame = pd.DataFrame(np.eye(3), list("abc"), list("abc"))
    similarity, names = source(frame, "cab")
    new = pd.DataFrame([[0.1, 1, 0.3]], ["d"], list("adc"))
    assert_allclose(similarity.to_new(new, names)[1], [[0.3, 0.1, 0]])
    with pytest.raises(ValueError, match="DataFrame"):
        similarity.to_new(np.ones((1, 3)), names)
    with pytest.raises(ValueError, match=r"unknown names 'A'.*letter case"):
        similarity.to_new(new.rename(columns={"a": "A"}), names)


def test_unlabelled_new_data_follow_the_matrix_as_it_was_given():
    net = Network.undirected(Edges([("c", "a")]), np.eye(3), names=list("abc"))
    _, new = net.information[0]["similarity"].to_new([[1, 2, 3]], net.names[0])
    assert_array_equal(new, [[3, 1, 2]])


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_strongest_keeps_ties_up_to_rounding(form):
    block = np.array([[0.1 + 0.2, 0.3, 0.9, 0.29], [-1, 0, 0.5, 0]])
    assert_array_equal(strongest(form(block), 2).toarray(), block * [[1, 1, 1, 0], [0, 0, 1, 0]])
    assert strongest(form(block), 9, exclude=np.array([2, 2])).nnz == 3


def test_neighbours_need_no_whole_matrix(monkeypatch):
    monkeypatch.setenv("KRONLINK_MEMORY_GB", "0.02")
    similarity, _ = source(Features(np.random.default_rng(0).normal(size=(2000, 3))), 2000)
    assert similarity.neighbors(3).nnz == 6000
    with pytest.raises(MemoryError):
        similarity.matrix()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (np.diag([1, np.nan, 1]), "1 NaN"),
        (sparse.csr_array(np.diag([1, np.inf, 1])), "1 infinite"),
        (np.ones((3, 2)), "Features"),
        (Distances(np.eye(3)), "zero diagonal"),
        (Distances(np.eye(3) - 1), "negative"),
        (Features([[1], [np.nan], [2]], "cosine"), "gower"),
        (Features([["u"], ["v"], ["u"]], "rbf"), "categories"),
        (Features([[1], [np.inf], [2]]), "infinite"),
        (Features(X[:3], "tanimoto"), "from 0 up"),
        (Sequences({"a": "MK1V"}), "'1'"),
        (Edges([("a", "b", 0.5)]), "weight="),
    ],
)
def test_bad_information_names_the_cause(data, message):
    with pytest.raises(ValueError, match=message):
        source(data, 3)
