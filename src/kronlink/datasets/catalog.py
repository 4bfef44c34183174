"""The public data sets by name."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import pandas as pd

from kronlink._checks import check_choice
from kronlink.datasets import drugs, graphs, proteins
from kronlink.network import Network

_DAVIS = "Davis et al. 2011"
_DIP = "Xenarios et al. 2002 (DIP)"
_KEMP = "Kemp et al. 2006"
_YAMANISHI = "Yamanishi et al. 2008"

_SETS: dict[str, tuple[Callable[[], Network], str]] = {
    "nr": (partial(drugs.yamanishi, "nr"), _YAMANISHI),
    "gpcr": (partial(drugs.yamanishi, "gpcr"), _YAMANISHI),
    "ic": (partial(drugs.yamanishi, "ic"), _YAMANISHI),
    "davis": (partial(drugs.davis, affinity=False), _DAVIS),
    "davis_affinity": (partial(drugs.davis, affinity=True), _DAVIS),
    "yeast_vonmering": (proteins.von_mering, "von Mering et al. 2002; Tsuda & Noble 2004"),
    "yeast_y2h": (proteins.two_hybrid, "Ito et al. 2001; Uetz et al. 2000; Yu et al. 2008"),
    "yeast_biogrid_multiplex": (proteins.biogrid, "De Domenico et al. 2015 (ODbL)"),
    "dip_yeast": (proteins.dip_yeast, _DIP),
    "dip_fly": (partial(proteins.dip_release, "dip_fly/Dmela20150429.csv", False), _DIP),
    "dip_hpylori_mitab": (
        partial(proteins.dip_release, "dip_hpylori_mitab/Hpylo20150429.txt", True),
        _DIP,
    ),
    "ppi_fly_guo_sequences": (proteins.guo_fly, "Guo et al. 2010"),
    "nips17": (graphs.nips, "Globerson et al. 2007; word counts by Roweis"),
    "kinship": (partial(graphs.knowledge_graph, "kinship"), _KEMP),
    "umls": (partial(graphs.knowledge_graph, "umls"), _KEMP),
    "cora": (graphs.cora, "Sen et al. 2008"),
    "facebook_pages": (graphs.facebook, "Rozemberczki et al. 2021"),
    "com_dblp": (graphs.dblp, "Yang & Leskovec 2012"),
}
_SPLITS: dict[str, Callable[[], tuple[Network, pd.DataFrame, pd.DataFrame]]] = {
    "cora": graphs.cora_split,
    "kinship": partial(graphs.knowledge_graph_split, "kinship"),
    "umls": partial(graphs.knowledge_graph_split, "umls"),
}


class Split(NamedTuple):
    """A published split of a network's links.

    Attributes
    ----------
    train : Network
        All nodes, and the training links alone. Held-out links are ordinary non-links in it.
    valid, test : DataFrame
        Columns ``source``, ``target`` and either ``type``, or ``label`` (1 for a link, 0 for a
        sampled non-link).
    """

    train: Network
    valid: pd.DataFrame
    test: pd.DataFrame


def names() -> list[str]:
    """Return the names that `load` takes."""
    return list(_SETS)


def load(name: str) -> Network:
    """Return a public network with its node information. See `fetch` for where files come from."""
    check_choice("name", name, _SETS)
    return _SETS[name][0]()


def credit(name: str) -> str:
    """Return the authors to cite for a data set."""
    check_choice("name", name, _SETS)
    return _SETS[name][1]


def load_split(name: str) -> Split:
    """Return the published split of ``"cora"``, ``"kinship"`` or ``"umls"``."""
    check_choice("name", name, _SPLITS)
    return Split(*_SPLITS[name]())
