"""Co-authorship, citation and social networks, and knowledge graphs."""

import json
import zipfile

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.io import loadmat

from kronlink._types import Ints, Sparse
from kronlink.datasets.download import fetch
from kronlink.network import Edges, Features, Network

_FIRST_NIPS_YEAR = 1987


def nips() -> Network:
    """Return NIPS co-authors, with the summed word counts of those whose papers have any."""
    authors = np.array(_lines("nips17/nips17.authors.key"))
    wrote = _indicator([line.split() for line in _lines("nips17/nips17.authors")])
    papers, counts = _nips_words()
    # The two collections number their authors differently, but share the names of papers.
    positions = pd.Index(_lines("nips17/nips17.docnames")).get_indexer(papers)
    words = sparse.csr_array(wrote[positions].T @ counts)
    covered = np.flatnonzero(np.diff(words.indptr))
    features = Features(words[covered], metric="inner", names=authors[covered].tolist())
    coauthors = sparse.triu(wrote.T @ wrote, k=1) > 0
    return Network.undirected(coauthors, nodes=features, names=authors.tolist())


def cora(pairs: Ints | None = None) -> Network:
    """Return Cora's papers and their words, with all citations or with just `pairs`."""
    arrays = loadmat(fetch("cora/cora.mat"))
    links = arrays["net"] if pairs is None else _adjacency(pairs, arrays["net"].shape[0])
    words = Features(sparse.csr_array(arrays["group"]), metric="cosine")
    return Network.undirected(links, nodes=words)


def cora_split() -> tuple[Network, pd.DataFrame, pd.DataFrame]:
    """Return Cora's training network, and its labelled validation and test pairs."""
    with np.load(fetch("cora/split_0.npz")) as arrays:
        train = cora(arrays["train_edges"])
        valid, test = (
            _labelled(train, arrays[f"{part}_edges"], arrays[f"{part}_edges_false"])
            for part in ("val", "test")
        )
        return train, valid, test


def knowledge_graph(name: str) -> Network:
    """Return all triples of a knowledge graph."""
    parts = [_triples(name, part) for part in ("train", "valid", "test")]
    return _directed(pd.concat(parts, ignore_index=True))


def knowledge_graph_split(name: str) -> tuple[Network, pd.DataFrame, pd.DataFrame]:
    """Return a knowledge graph's training network, and its validation and test triples."""
    return _directed(_triples(name, "train")), _triples(name, "valid"), _triples(name, "test")


def facebook() -> Network:
    """Return pages that like each other, with the words of their descriptions."""
    words = json.loads(fetch("facebook_pages/facebook.json").read_bytes())
    features = _indicator([words[str(page)] for page in range(len(words))])
    pairs = pd.read_csv(fetch("facebook_pages/facebook_edges.csv")).to_numpy()
    return Network.undirected(_adjacency(pairs, len(words)), Features(features, metric="cosine"))


def dblp() -> Network:
    """Return DBLP's co-authors."""
    return Network.undirected(sparse.load_npz(fetch("com_dblp/com-dblp.npz")))


def _nips_words() -> tuple[list[str], Sparse]:
    """Return the papers that have word counts, named as in nips17, and the counts."""
    with zipfile.ZipFile(fetch("nips12_words/nips-corpus-20111211.zip")) as archive:
        files = archive.read("corpus-example/nips.docnames").decode().split()
        corpus = archive.read("corpus-example/nips.corpus").decode().strip().splitlines()
    # nips00/0001.txt is 1987/0001.
    papers = [f"{_FIRST_NIPS_YEAR + int(file[4:6])}/{file[7:-4]}" for file in files]
    # A line is a number of words, then word:count for each.
    rows = [np.array(line.replace(":", " ").split()[1:], int).reshape(-1, 2) for line in corpus]
    words, counts = np.concatenate(rows).T
    starts = np.cumsum([0, *map(len, rows)])
    return papers, sparse.csr_array((counts.astype(float), words, starts))


def _lines(file: str) -> list[str]:
    return fetch(file).read_text("ascii").splitlines()


def _indicator(members: list[list[str]]) -> Sparse:
    """Return a 0/1 matrix with a row for each list of column numbers."""
    columns = np.concatenate(members).astype(int)
    starts = np.cumsum([0, *map(len, members)])
    return sparse.csr_array((np.ones(len(columns)), columns, starts)).sorted_indices()


def _adjacency(pairs: Ints, n_nodes: int) -> Sparse:
    ends = pairs.min(axis=1), pairs.max(axis=1)
    return sparse.csr_array((np.ones(len(pairs), bool), ends), shape=(n_nodes, n_nodes))


def _labelled(train: Network, links: Ints, nonlinks: Ints) -> pd.DataFrame:
    # Each published list of non-links has one pair that is a training link.
    nonlinks = nonlinks[train.cells.at(train.keys_of(nonlinks)) == 0]
    pairs = pd.DataFrame(np.concatenate([links, nonlinks]), columns=["source", "target"])
    return pairs.assign(label=np.repeat([1, 0], [len(links), len(nonlinks)]))


def _triples(name: str, part: str) -> pd.DataFrame:
    table = pd.read_csv(fetch(f"{name}/{part}.txt"), sep="\t", names=["source", "type", "target"])
    return table[["source", "target", "type"]]


def _directed(triples: pd.DataFrame) -> Network:
    return Network.directed(Edges(triples, source="source", target="target", type="type"))
