"""Write the saved files that are missing: ``python tests/io/saved/keep.py``.

A file that a release wrote is never rewritten: it proves that later releases still read it.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone

import kronlink as kl
from kronlink.models.archive import FORMAT_VERSION

FOLDER = Path(__file__).parent / f"format-{FORMAT_VERSION}"


def every_input():
    """Return a typed network with each form of node information, and such data on a new row."""
    rng, rows = np.random.default_rng(0), ["NA", "007", '"', 7]
    links = (rng.random((4, 3, 2)) < 0.5) * 2.0
    links[0, 0, 0] = np.nan
    traits = pd.DataFrame({"mass": [1, 2, None, 4], "group": list("aabb")}, rows)
    known = {
        "traits": kl.Features(traits),
        "sequence": kl.Sequences(dict(zip(rows, ["MKV", "MKL", "AKV", "AAL"], strict=True)), k=2),
        "distance": kl.Distances(np.abs(np.subtract.outer(range(4), range(4)))),
    }
    options = {"row_names": rows, "col_names": [30, 20, 10], "values": "weights"}
    network = kl.Network.bipartite(links, known, sparse.csr_array(np.eye(3) + 0.5), **options)
    new = {
        "traits": pd.DataFrame({"mass": [3], "group": ["b"]}, ["new"]),
        "sequence": {"new": "MKA"},
        "distance": pd.DataFrame([[0.5, 1, 2, 3]], ["new"], rows),
    }
    return network, new


def answers(model):
    """Return what a kept file must give."""
    network = model.network_
    given = {"rows": network.row_names, "cols": network.col_names, "scores": model.scores()}
    if "traits" in network.information[0]:
        given["new scores"] = model.predict_new(every_input()[1]).to_numpy()
    return {key: value.tolist() for key, value in given.items()}


def keep(name, model, network):
    path = FOLDER / f"{name}.kronlink"
    if not path.exists():
        fitted = clone(model).fit(network)
        fitted.save(path)
        path.with_suffix(".json").write_text(json.dumps(answers(fitted)) + "\n")
        print(f"wrote {path.name}, {path.stat().st_size:,} bytes")


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parents[2]))
    from catalogue import MODELS, name_of, random_network

    FOLDER.mkdir(exist_ok=True)
    keep("every-input", kl.LinkPropagation(), every_input()[0])
    keep("paper", kl.LinkPropagation.paper(), random_network("undirected", 8, 2, density=0.4))
    for model in MODELS:
        keep(name_of(model), model, random_network(model._kinds[0], size=12, density=0.4))
