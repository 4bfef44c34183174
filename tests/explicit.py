"""Link Propagation by its definition: the explicit Kronecker matrix and numpy.linalg.solve."""

from functools import reduce

import numpy as np

import kronlink as kl


def fisher_targets(links):
    known, ones, zeros = (~np.isnan(links)).sum(), (links == 1).sum(), (links == 0).sum()
    return np.where(links == 1, known / ones, np.where(links == 0, -known / max(zeros, 1), 0.0))


def without_diagonal(links):
    links = np.array(links, float)
    links[np.arange(len(links)), np.arange(len(links))] = np.nan
    return links


def mode_terms(w, laplacian):
    w = np.array(w, float)
    w = (w + w.T) / 2
    degrees = w.sum(axis=1)
    if laplacian == "combinatorial":
        return np.diag(degrees), w
    s = np.eye(len(w))
    linked = np.ix_(degrees > 0, degrees > 0)
    s[linked] = w[linked] / np.sqrt(np.outer(degrees, degrees)[linked])
    return np.eye(len(w)), s


def solve(links, similarities, kronecker, laplacian, sigma, mu, targets="fisher"):
    """Takes M × N × T links, and the similarities of those three axes."""
    terms = [mode_terms(w, laplacian) for w in similarities]
    if kronecker == "product":
        big = reduce(np.kron, [d for d, _ in terms]) - reduce(np.kron, [w for _, w in terms])
    else:
        big = sum(
            reduce(
                np.kron, [d - w if m == mode else np.eye(len(w)) for m, (d, w) in enumerate(terms)]
            )
            for mode in range(3)
        )
    wanted = fisher_targets(links) if targets == "fisher" else np.nan_to_num(links)
    g = np.where(np.isnan(links), mu, 1.0).ravel()
    return np.linalg.solve(sigma * big + np.diag(g), wanted.ravel()).reshape(links.shape)


def residual(scores, links, rows, cols, kronecker, laplacian, sigma, mu):
    """The true relative residual of an untyped solve that is too large for the explicit matrix."""
    (dx, wx), (dy, wy) = mode_terms(rows, laplacian), mode_terms(cols, laplacian)
    if kronecker == "sum":
        smooth = (dx - wx) @ scores + scores @ (dy - wy)
    else:
        smooth = np.outer(dx.diagonal(), dy.diagonal()) * scores - wx @ scores @ wy
    wanted = fisher_targets(links)
    error = wanted - sigma * smooth - np.where(np.isnan(links), mu, 1.0) * scores
    return np.linalg.norm(error) / np.linalg.norm(wanted)


def random_links(rng, shape, kind, unknown=0.4):
    links = (rng.random(shape) < 0.25).astype(float)
    links[rng.random(shape) < unknown] = np.nan
    links[0, -1] = 1
    if kind == "undirected":
        lower = np.tril_indices(shape[0], -1)
        links[lower] = links.swapaxes(0, 1)[lower]
    return links if kind == "bipartite" else without_diagonal(links)


def network(kind, links, rows, cols=None, types=None):
    if kind == "bipartite":
        return kl.Network.bipartite(links, rows, cols, types)
    return getattr(kl.Network, kind)(links, rows, types)
