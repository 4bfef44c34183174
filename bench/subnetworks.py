"""Parts of an undirected network, as the latent feature slides take them."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

import kronlink as kl


def adjacency_of(network):
    rows, cols, _ = network.cells.unravel(network.cells.keys[network.cells.values > 0])
    return sparse.csr_array((np.ones(len(rows)), (rows, cols)), shape=network.shape)


def connected_part(network, min_degree):
    """Drop the nodes of degree below `min_degree`, then keep the largest connected part.

    Degrees are those of the whole network, so a node may end with fewer links. Names are kept,
    node information is not.
    """
    adjacency = adjacency_of(network)
    kept = np.flatnonzero(adjacency.sum(axis=1) >= min_degree)
    _, part = connected_components(adjacency[kept][:, kept], directed=False)
    kept = kept[part == np.bincount(part).argmax()]
    return kl.Network.undirected(adjacency[kept][:, kept], names=list(network.row_names[kept]))
