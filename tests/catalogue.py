"""Every model of the package, for the tests that all must pass, and random networks to try."""

import numpy as np
from sklearn.base import clone

import kronlink as kl

MODELS = [
    kl.baselines.Chance(),
    kl.baselines.Degree(),
    kl.LinkPropagation(),
    kl.LinkPropagation.paper(),
    kl.AutoLink(),
    kl.LatentFeatureSVM(),
    kl.baselines.PairwisePA(),
    kl.baselines.PairwiseSVM(),
    kl.baselines.NearestNeighbor(),
    kl.baselines.KronRLS(),
    kl.baselines.LogisticMF(rank=5, max_iter=20),
    kl.baselines.Heuristic(),
    kl.baselines.IndianBuffet(n_sweeps=2, initial_features=3),
]
# The classes that raise ValueError on a network without node information.
NEED_INFORMATION = {kl.baselines.PairwisePA, kl.baselines.PairwiseSVM}
KINDS = ("bipartite", "undirected", "directed")


def name_of(model):
    return type(model).__name__


def assert_same_scores(actual, expected, rtol=1e-5):
    """Allow for float32, in which a score near zero has the rounding error of the largest."""
    assert np.shape(actual) == np.shape(expected)
    atol = rtol * np.abs(np.asarray(expected)).max(initial=0)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=atol, equal_nan=False)


def supports(model, network):
    return (
        network.kind in model._kinds
        and network.values in model._values
        and (model._typed or not network.typed)
    )


def random_network(kind, *args, **options):
    """Return a network whose links depend neither on each other nor on its similarities."""
    links, information = random_inputs(kind, *args, **options)
    return getattr(kl.Network, kind)(links, **information)


def random_inputs(kind, size=30, types=None, density=0.2, unknown=0.0, seed=0):
    """Return the links of `random_network`, and its similarities by the name of their argument."""
    rng = np.random.default_rng(seed)
    n_cols = size - 5 if kind == "bipartite" else size
    links = (rng.random((size, n_cols, types or 1)) < density).astype(float)
    links[rng.random(links.shape) < unknown] = np.nan
    if kind == "undirected":
        links = np.where(np.tri(size, dtype=bool)[..., None], links, links.transpose(1, 0, 2))
    if kind != "bipartite":
        links[np.arange(size), np.arange(size)] = 0
    links = links if types else links[..., 0]

    def similarity(n_nodes):
        points = rng.random((n_nodes, 3))
        return np.exp(-10 * ((points[:, None] - points) ** 2).sum(axis=2))

    if kind == "bipartite":
        return links, {"rows": similarity(size), "cols": similarity(n_cols)}
    return links, {"nodes": similarity(size)}


def spied(model):
    """Return a stand-in for `model`, and the list in which its fits leave (network, model)."""
    fits = []

    class Spy:
        def fit(self, network):
            self.model = clone(model, safe=False).fit(network)
            fits.append((network, self.model))
            return self

        def predict(self, pairs):
            return self.model.predict(pairs)

    return Spy(), fits
