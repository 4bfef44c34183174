"""Drug-target networks."""

import numpy as np
import pandas as pd

from kronlink.datasets.download import fetch
from kronlink.network import Network


def yamanishi(family: str) -> Network:
    """Return targets × drugs, with sequence and chemical similarities."""
    links, targets, drugs = (
        pd.read_csv(fetch(f"yamanishi2008/{family}_{part}.txt"), sep="\t", index_col=0)
        for part in ("admat_dgc", "simmat_dg", "simmat_dc")
    )
    return Network.bipartite(links, rows=targets, cols=drugs)


def davis(affinity: bool) -> Network:
    """Return drugs × kinases, as pKd or as links where Kd is at most 30 nM."""
    nanomolar, drugs, kinases = (
        np.loadtxt(fetch(f"davis/{file}.txt"))
        for file in (
            "drug-target_interaction_affinities_Kd__Davis_et_al.2011v1",
            "drug-drug_similarities_2D",
            "target-target_similarities_WS",
        )
    )
    if affinity:
        return Network.bipartite(9 - np.log10(nanomolar), drugs, kinases, values="real")
    return Network.bipartite(nanomolar, drugs, kinases, link_if="<=30")
