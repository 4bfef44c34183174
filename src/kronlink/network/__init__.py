"""Networks: links, node names and node information, validated and aligned once."""

from kronlink.network.cells import Cells
from kronlink.network.inputs import Distances, Edges, Features, Sequences
from kronlink.network.names import Names
from kronlink.network.neighbors import strongest
from kronlink.network.network import Network
from kronlink.network.similarity import Similarity

__all__ = [
    "Cells",
    "Distances",
    "Edges",
    "Features",
    "Names",
    "Network",
    "Sequences",
    "Similarity",
    "strongest",
]
