"""The pair learners against scikit-learn, the papers' formulas and the NumPy reference."""

import itertools

import numpy as np
import pytest
from catalogue import random_network
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.svm import SVC

import kronlink as kl
from kronlink.baselines import PairwisePA, PairwiseSVM
from kronlink.models.latent import latent_kernel
from kronlink.models.pairwise import training_pairs

every_kind = pytest.mark.parametrize("kind", ["bipartite", "undirected", "directed"])


def gram(net, left, right, first, second, kronecker="product"):
    """Write out (7.20) and (7.21) of Kashima et al."""
    (a, b, _), (c, d, _) = net.cells.unravel(first), net.cells.unravel(second)
    total = 0
    for p, q in [(c, d), (d, c)][: 1 + net.cells.symmetric]:
        rows, cols = left[np.ix_(a, p)], right[np.ix_(b, q)]
        in_sum = rows * (b[:, None] == q) + cols * (a[:, None] == p)
        total = total + (rows * cols if kronecker == "product" else in_sum)
    return total


def node_kernels(model, net):
    if isinstance(model, kl.LatentFeatureSVM):
        links = net.cells.adjacency()
        return cosine_similarity(links), cosine_similarity(links.T)
    return [next(iter(side.values())).matrix() for side in net.information[:2]]


def off_diagonal(net):
    rows, cols, _ = net.cells.unravel(np.arange(net.cells.size))
    return np.flatnonzero((rows != cols) | (not net.cells.one_set))


@every_kind
@pytest.mark.parametrize("model", [kl.LatentFeatureSVM(tol=1e-4), PairwiseSVM(tol=1e-4)], ids=repr)
def test_svm_matches_scikit_learn(kind, model):
    net = random_network(kind, size=40, density=0.1)
    keys, labels = training_pairs(net.cells, 1.0, 0)
    kernels, probes = node_kernels(model, net), off_diagonal(net)
    # With a mirrored copy of each example libsvm's bias is 0, and the constant feature takes over.
    train, test = (gram(net, *kernels, pairs, keys) + 1 for pairs in (keys, probes))
    svc = SVC(C=0.5, kernel="precomputed", tol=1e-6)
    svc.fit(np.block([[train, -train], [-train, train]]), np.r_[labels, -labels])
    expected = svc.decision_function(np.hstack([test, -test]))
    np.testing.assert_allclose(model.fit(net).score_cells(probes), expected, atol=5e-3)


@every_kind
@pytest.mark.parametrize("kronecker", ["product", "sum"])
def test_passive_aggressive_follows_the_paper(kind, kronecker):
    net, model = random_network(kind, size=20, unknown=0.5), PairwisePA(kronecker)
    keys, labels = training_pairs(net.cells, "all", 0)
    probes = off_diagonal(net)
    whole = gram(net, *node_kernels(model, net), probes, probes, kronecker)
    whole /= np.sqrt(np.outer(whole.diagonal(), whole.diagonal()))
    scores = np.zeros(len(probes))
    for slot, label in list(zip(np.searchsorted(probes, keys), labels, strict=True)) * 3:
        scores += label * np.clip(1 - label * scores[slot], 0, 1) * whole[slot]
    np.testing.assert_allclose(model.fit(net).score_cells(probes), scores, atol=1e-4)


@every_kind
@pytest.mark.parametrize(
    "model",
    [kl.LatentFeatureSVM(tol=1e-4), PairwiseSVM(tol=1e-4), PairwisePA(), PairwisePA("sum")],
    ids=repr,
)
def test_reference_agrees(kind, model):
    net = random_network(kind, size=16)
    native = model.set_params(backend="native").fit(net).scores()
    reference = model.set_params(backend="reference").fit(net).scores()
    np.testing.assert_allclose(native, reference, atol=5e-3)


@pytest.mark.parametrize(
    "model", [PairwiseSVM(tol=1e-4), PairwisePA(), PairwisePA("sum")], ids=repr
)
def test_features_give_what_their_kernel_gives(model):
    features = (np.random.default_rng(0).random((40, 12)) < 0.2) * 1.0
    assert not features.any(axis=1).all(), "a node without features belongs to the case"
    links = random_network("undirected", size=40).to_array()
    given = kl.Features(features, metric="inner"), features @ features.T
    first, second = (model.fit(kl.Network.undirected(links, nodes)).scores() for nodes in given)
    np.testing.assert_allclose(first, second, atol=5e-3)


def test_a_node_without_links_scores_the_intercept():
    links = np.pad(np.nan_to_num(random_network("undirected").to_array()), (0, 1))
    model = kl.LatentFeatureSVM().fit(kl.Network.undirected(links))
    np.testing.assert_array_equal(model.scores()[-1], model.intercept_)
    assert model.top_k(sources=[30]).empty


def test_a_missed_tolerance_warns():
    with pytest.warns(ConvergenceWarning, match="max_iter=1 "):
        kl.LatentFeatureSVM(max_iter=1).fit(random_network("undirected"))


def planted_kernel(features, interactions):
    """Return the node kernel of A = F W Fᵀ. Nodes and partners are two sets, so no loop is lost."""
    net = kl.Network.bipartite(features @ interactions @ features.T, values="weights")
    return latent_kernel(net.cells).rows.columns()


@pytest.mark.parametrize("seed", range(5))
def test_nodes_that_share_a_feature_have_a_positive_kernel(seed):
    rng = np.random.default_rng(seed)
    features = (rng.random((60, 12)) < 0.1) * 1.0
    upper = np.triu(rng.random((12, 12)) < 0.1) + np.eye(12)[::-1]
    kernel = planted_kernel(features, upper + upper.T)
    assert (kernel[features @ features.T > 0] > 0).all()
    assert (kernel == 0).any()


def test_more_shared_features_give_a_higher_kernel():
    """Every node has 3 of 10 features, and each feature binds one other."""
    features = np.array([np.isin(range(10), own) for own in itertools.combinations(range(10), 3)])
    features = features * 1.0
    kernel, shared = planted_kernel(features, np.eye(10)[::-1]), features @ features.T
    for count in range(3):
        assert kernel[shared == count].max() < kernel[shared == count + 1].min()


@pytest.mark.parametrize(("name", "independent"), [("dip_yeast", 0.868), ("dip_fly", 0.761)])
def test_dip(data_dir, name, independent):
    options = {"test_share": 0.1, "negatives": 1, "metrics": "auc", "baselines": False}
    report = kl.evaluate(kl.LatentFeatureSVM(), kl.datasets.load(name), "links", 1, **options)
    assert report.summary()["auc"].iloc[0] > independent - 0.015
