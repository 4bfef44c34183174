"""Public benchmark networks, and seeded synthetic ones that need no download."""

from kronlink.datasets.catalog import Split, credit, load, load_split, names
from kronlink.datasets.download import fetch
from kronlink.datasets.proteins import yeast_features
from kronlink.datasets.synthetic import (
    make_bipartite,
    make_communities,
    make_latent_features,
    make_random,
    make_typed,
)

__all__ = [
    "Split",
    "credit",
    "fetch",
    "load",
    "load_split",
    "make_bipartite",
    "make_communities",
    "make_latent_features",
    "make_random",
    "make_typed",
    "names",
    "yeast_features",
]
