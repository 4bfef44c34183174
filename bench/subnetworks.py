"""Parts of an undirected network, as the latent feature slides take them."""

import numpy as np
from scipy.sparse.csgraph import connected_components

import kronlink as kl


def connected_part(network, min_degree):
    """Drop the nodes of degree below `min_degree`, then keep the largest connected part.

    Degrees are those of the whole network, so a node may end with fewer links. Names are kept,
    node information is not.
    """
    adjacency = network.cells.adjacency()
    kept = np.flatnonzero(adjacency.sum(axis=1) >= min_degree)
    _, part = connected_components(adjacency[kept][:, kept], directed=False)
    kept = kept[part == np.bincount(part).argmax()]
    return kl.Network.undirected(adjacency[kept][:, kept], names=list(network.row_names[kept]))
