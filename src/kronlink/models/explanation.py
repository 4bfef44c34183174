"""The table that `explain` returns."""

from typing import Any

import numpy as np
import pandas as pd

from kronlink._checks import check_count
from kronlink._types import Floats, Ints
from kronlink.network import Network
from kronlink.network.pools import pair_keys


def cell_of(network: Network, source: Any, target: Any, link_type: Any) -> int:
    """Return the key of one named cell."""
    pair = (source, target) if link_type is None else (source, target, link_type)
    return int(network.keys_of([pair])[0])


def links_by_contribution(
    network: Network, keys: Ints, parts: Floats, k: int | None
) -> pd.DataFrame:
    """Name the `k` links with the largest parts. An undirected link's two cells are added up."""
    if k is not None:
        check_count("k", k)
    links, slots = np.unique(pair_keys(network.cells, keys), return_inverse=True)
    sums = np.bincount(slots, parts)
    order = np.argsort(-np.abs(sums), kind="stable")[: np.count_nonzero(sums)][:k]
    return network.frame_of(links[order]).assign(contribution=sums[order])
