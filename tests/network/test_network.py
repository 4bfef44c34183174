import json
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from kronlink.network import Distances, Edges, Features, Network, Sequences
from kronlink.network.arrays import as_dense

NODES = ["a", 2, "c"]
SOURCES = {
    "given": pd.DataFrame(np.eye(3) + 0.1, NODES, NODES),
    "far": Distances(Edges([("a", "c", 2.0), (2, "c", 1.0)], weight=2)),
    "traits": Features(pd.DataFrame({"mass": [1, None, 3], "diet": list("uvu")}, NODES)),
    "letters": Sequences({"c": "MKVL", "new": "KVLA"}),
}
NEW = {
    "given": pd.DataFrame([[0.5]], ["z"], ["c"]),
    "far": pd.DataFrame([[0.5]], ["z"], ["c"]),
    "traits": pd.DataFrame({"mass": [2], "diet": ["v"]}),
    "letters": {"z": "MKVA"},
}


def network(kind="undirected"):
    return getattr(Network, kind)(Edges([("c", "a", "t"), (2, "a", "u")], type=2), SOURCES)


def through_json(state):
    arrays = []

    def set_aside(array):
        assert as_dense(array).dtype.kind in "bif"
        arrays.append(array.copy())
        return {"array": len(arrays) - 1}

    text = json.dumps(state, default=set_aside, allow_nan=False)
    return json.loads(text, object_hook=lambda d: arrays[d["array"]] if "array" in d else d)


@pytest.mark.parametrize("kind", ["bipartite", "undirected", "directed"])
@pytest.mark.parametrize(
    "restore",
    [
        lambda net: Network.from_state(through_json(net.to_state())),
        lambda net: pickle.loads(pickle.dumps(net)),
    ],
)
def test_a_restored_network_is_the_same(kind, restore):
    net = network(kind)
    net.information[0]["given"].cache["eigenvectors"] = lambda: "cannot be pickled"
    copy = restore(net)
    assert repr(copy) == repr(net)
    assert_array_equal(copy.to_array(), net.to_array())
    assert (copy.information[0] is copy.information[1]) == (kind != "bipartite")
    for key, ours in net.information[0].items():
        theirs = copy.information[0][key]
        assert theirs.cache == {}
        assert_array_equal(as_dense(theirs.matrix()), as_dense(ours.matrix()))
        expected = ours.to_new(NEW[key], net.names[0])[1]
        assert expected.any()
        assert_array_equal(theirs.to_new(NEW[key], copy.names[0])[1], expected)


@pytest.mark.parametrize(
    "damage",
    [
        lambda s: s.pop("cells"),
        lambda s: s.update(kind="other"),
        lambda s: s.update(typed=False),
        lambda s: s["cells"].update(keys=s["cells"]["keys"] + 1000),
        lambda s: s["cells"].update(keys=s["cells"]["keys"][::-1]),
        lambda s: s["cells"].update(keys=s["cells"]["keys"][1:], values=np.ones(3)),
        lambda s: s["cells"].update(values=np.ones(1)),
        lambda s: s["nodes"]["names"]["labels"].pop(),
        lambda s: s["nodes"]["information"][0].update(matrix=np.eye(2)),
        lambda s: s["nodes"]["information"][1]["matrix"].indices.fill(99),
        lambda s: s["nodes"]["information"][2].update(scale=np.ones(5)),
    ],
)
def test_a_damaged_state_is_refused(damage):
    state = through_json(network().to_state())
    damage(state)
    with pytest.raises(ValueError, match="damaged"):
        Network.from_state(state)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array, sparse.coo_array])
def test_a_network_holds_its_own_copy(form):
    links, similarity, features = (form(np.eye(3)) for _ in range(3))
    net = Network.bipartite(links, similarity, Features(features, "inner"))
    for given in (links, similarity, features):
        (given.data if sparse.issparse(given) else given)[:] = 7
    assert_array_equal(net.to_array(), np.eye(3))
    for sources in net.information[:2]:
        assert_array_equal(as_dense(next(iter(sources.values())).matrix()), np.eye(3))
    with pytest.raises(AttributeError):
        net.cells = None


def test_with_cells_shares_information_and_drops_notes():
    net = network()
    fewer = net.with_cells(net.cells.assign(net.keys_of([("a", "c", "t")]), 0))
    assert (net.n_links, fewer.n_links) == (2, 1)
    assert net.notes
    assert not fewer.notes
    assert fewer.information[0]["given"] is net.information[0]["given"]


def test_pairs_by_name():
    net = network("directed")
    keys = np.arange(net.cells.size)
    frame = net.frame_of(keys)
    forms = frame, frame.iloc[:, ::-1], frame.to_numpy(), frame.astype(str).to_numpy().tolist()
    for pairs in (*forms, Edges(frame, type="type")):
        assert_array_equal(net.keys_of(pairs), keys)
    assert len(net.keys_of([])) == 0
    with pytest.raises(ValueError, match="target: unknown names 'q'"):
        net.keys_of([("a", "q", "t")])
    with pytest.raises(ValueError, match="source, target, type"):
        net.keys_of([("a", "c")])
