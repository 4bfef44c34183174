import numpy as np
import pytest
from numpy.testing import assert_array_equal

from kronlink.network import Cells

KINDS = ["bipartite", "undirected", "directed"]


def random_tensor(kind, unknown):
    rng = np.random.default_rng(0)
    shape = (6, 2, 5 if kind == "bipartite" else 6)
    known = (1 - unknown) / 2
    tensor = rng.choice([0, 1, np.nan], shape, p=[known, known, unknown])
    if kind == "undirected":
        tensor = np.where(np.tri(6, dtype=bool)[:, None], tensor, tensor.T)
    if kind != "bipartite":
        tensor[range(6), :, range(6)] = np.nan
    return tensor


def assert_holds(cells, tensor):
    assert_array_equal(cells.dense(), tensor)
    assert_array_equal(cells.at(np.arange(tensor.size)), tensor.ravel())
    assert cells.counts == ((tensor == 1).sum(), (tensor == 0).sum(), np.isnan(tensor).sum())
    assert_array_equal(cells.adjacency().toarray(), np.nansum(tensor, axis=1))
    assert_array_equal(cells.adjacency(1).toarray(), np.nan_to_num(tensor[:, 1]))


@pytest.mark.parametrize("unknown", [0.1, 0.7])
@pytest.mark.parametrize("kind", KINDS)
def test_every_edit_agrees_with_a_dense_array(kind, unknown):
    tensor = random_tensor(kind, unknown)
    cells = Cells.from_dense(tensor, kind)
    assert_holds(cells, tensor)

    chosen = np.zeros(tensor.shape, bool)
    chosen[[0, 1, 3], [0, 1, 1], [2, 4, 0]] = True
    keys = cells.key([0, 1, 3], [2, 4, 0], [0, 1, 1])
    if kind == "undirected":
        chosen = chosen | chosen.T
    for state in (0, 1, np.nan):
        assert_holds(cells.assign(keys, state), np.where(chosen, state, tensor))
    assert_holds(cells.keep_only(keys), np.where(chosen, tensor, np.nan))

    hidden = tensor.copy()
    hidden[2] = np.nan
    if kind == "undirected":
        hidden[:, :, 2] = np.nan
    assert_holds(cells.hide_nodes(rows=[2]), hidden)
    assert_holds(cells, tensor)


def test_a_removed_link_leaves_no_trace():
    cells = Cells.from_entries((4, 1, 4), "undirected", 0.0, [1, 2, 7])
    never = Cells.from_entries((4, 1, 4), "undirected", 0.0, [1, 7])
    assert_array_equal(cells.assign([2], 0).keys, never.keys)


def test_a_measured_zero_is_a_link():
    cells = Cells.from_dense(np.array([[[0.0, np.nan, -2.0]]]), "bipartite", real=True)
    assert cells.counts == (2, 0, 1)
