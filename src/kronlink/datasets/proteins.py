"""Protein interaction networks, and what is known of yeast proteins."""

import csv
from collections.abc import Iterable
from typing import Any

import pandas as pd
from scipy import sparse
from scipy.io import loadmat

from kronlink.datasets.download import fetch
from kronlink.io import read_sequences
from kronlink.network import Edges, Features, Network, Sequences

_ENDS = ["source", "target"]


def yeast_features(orfs: Iterable[str] | None = None) -> dict[str, Features | Sequences]:
    """Return yeast node information by ORF name, ready to pass as ``nodes=``.

    Parameters
    ----------
    orfs : iterable of str, optional
        Keep only these proteins. A protein that is in no link would be a new node of the network.

    Returns
    -------
    dict
        ``"expression"``, 36 time points, each gene standardised so that the cosine is Pearson's
        correlation (GEO GSE3431); ``"localisation"``, a 0/1 column a compartment (Huh et al.
        2003); and ``"sequences"`` (SGD).
    """
    path = fetch("yeast_features/GSE3431_setA_family.pcl")
    levels = pd.read_csv(path, sep="\t", index_col=0).drop("EWEIGHT").filter(regex=r"^T\d+$")
    levels = levels.sub(levels.mean(axis=1), axis=0).div(levels.std(axis=1), axis=0)

    lines = fetch("yeast_features/huh_loc_070804.txt").read_text("ascii").splitlines()[1:]
    places = pd.Series(dict(line.split(" ", 1) for line in lines)).str.get_dummies(",")

    sequences = dict(read_sequences(fetch("yeast_features/orf_trans.fasta.gz")).mapping)
    if orfs is not None:
        kept = set(orfs)
        levels, places = levels[levels.index.isin(kept)], places[places.index.isin(kept)]
        sequences = {orf: sequence for orf, sequence in sequences.items() if orf in kept}
    return {
        "expression": Features(levels, metric="cosine"),
        "localisation": Features(places, metric="cosine"),
        "sequences": Sequences(sequences),
    }


def von_mering() -> Network:
    """Return the yeast network whose similarity is the number of shared functions."""
    arrays = loadmat(fetch("yeast_vonmering/protein.mat"), variable_names=["D", "A"])
    functions = Features(arrays["A"] == 1, metric="inner")
    return Network.undirected(sparse.csr_array(arrays["D"]), nodes=functions)


def two_hybrid() -> Network:
    """Return three yeast two-hybrid screens as the link types of one network."""
    files = {"Ito": "Ito_core", "Uetz": "Uetz_screen", "CCSB": "CCSB-Y2H"}
    screens = [_pairs(f"yeast_y2h/{file}.txt").assign(type=name) for name, file in files.items()]
    return _undirected(pd.concat(screens, ignore_index=True))


def biogrid() -> Network:
    """Return seven layers of yeast interactions. Which protein was the bait is not kept."""
    stem = "yeast_biogrid_multiplex/sacchcere_genetic"
    genes, layers = (
        _table(f"{stem}_{part}.txt", sep=" ", index_col=0, header=0).iloc[:, 0]
        for part in ("nodes", "layers")
    )
    ids = pd.read_csv(fetch(f"{stem}_multiplex.edges"), sep=" ", header=None)
    named = {"source": ids[1].map(genes), "target": ids[2].map(genes), "type": ids[0].map(layers)}
    return _undirected(pd.DataFrame(named))


def dip_yeast() -> Network:
    """Return DIP's yeast network, by ORF name."""
    return _undirected(_pairs("dip_yeast/ppi_network.txt", sep=" "))


def dip_release(file: str, header: bool) -> Network:
    """Return a DIP download, with each protein called by its DIP id."""
    pairs = _pairs(file, skiprows=int(header))
    return _undirected(pairs.replace(r"\|.*", "", regex=True))


def guo_fly() -> Network:
    """Return a fly network with sequences. The file's own non-links are biased, and left out."""
    folder = "ppi_fly_guo_sequences"
    proteins = _table(f"{folder}/D.melanogaster_uniprot.txt", index_col=0)[1]
    sequences = fetch(f"{folder}/D.melanogaster_sequence.txt").read_text("ascii").split()
    rows = _table(f"{folder}/Orig_network.txt")
    links = rows[rows[2] == 1]
    pairs = pd.DataFrame({"source": links[0].map(proteins), "target": links[1].map(proteins)})
    return _undirected(pairs, Sequences(dict(zip(proteins, sequences, strict=True))))


def _table(file: str, sep: str = "\t", header: int | None = None, **options: Any) -> pd.DataFrame:
    # One gene's name opens a quote that never closes.
    return pd.read_csv(
        fetch(file), sep=sep, header=header, na_filter=False, quoting=csv.QUOTE_NONE, **options
    )


def _pairs(file: str, **options: Any) -> pd.DataFrame:
    return _table(file, usecols=[0, 1], **options).set_axis(_ENDS, axis=1)


def _undirected(pairs: pd.DataFrame, nodes: Sequences | None = None) -> Network:
    link_type = "type" if "type" in pairs else None
    return Network.undirected(Edges(pairs, source="source", target="target", type=link_type), nodes)
