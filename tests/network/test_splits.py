import numpy as np
import pytest

from kronlink.network.cells import Cells
from kronlink.network.pools import Pool, degrees
from kronlink.network.splits import known_pairs, make_folds

SPLITS_BY_KIND = {
    "bipartite": ["pairs", "links", "rows", "cols", "both"],
    "undirected": ["pairs", "links", "nodes", "both"],
    "directed": ["pairs", "links", "rows", "cols", "nodes", "both"],
}


def rng(seed=0):
    return np.random.default_rng(seed)


def random_cells(kind, unknown=0.0, links_only=False):
    shape = (18, 2, 15 if kind == "bipartite" else 18)
    states = (rng().random(shape) < 0.3).astype(float)
    states[rng(1).random(shape) < unknown] = np.nan
    if links_only:
        states[states == 0] = np.nan
    default = np.nan if links_only or unknown > 0.5 else 0.0
    return Cells.from_entries(shape, kind, default, np.arange(states.size), states.ravel())


def hubs(n_nodes, n_links):
    ends = (n_nodes * rng().random((2, n_links)) ** 2).astype(int)
    return Cells.from_entries((n_nodes, 1, n_nodes), "undirected", 0, ends[0] * n_nodes + ends[1])


@pytest.mark.parametrize("states", [{}, {"unknown": 0.2}, {"unknown": 0.6}, {"links_only": True}])
@pytest.mark.parametrize(
    ("kind", "split"), [(kind, split) for kind in SPLITS_BY_KIND for split in SPLITS_BY_KIND[kind]]
)
def test_test_cells_all_look_alike_in_training(kind, split, states):
    cells = random_cells(kind, **states).hide_nodes([3], [3])
    for fold in make_folds(cells, split, 3, rng()):
        pool = fold.pool.all()
        tested = np.concatenate([fold.links, pool])
        hidden_state = cells.default if split == "links" else np.nan
        np.testing.assert_array_equal(fold.train.at(tested), hidden_state)
        np.testing.assert_array_equal(cells.at(fold.links), 1)
        np.testing.assert_array_equal(cells.at(pool), np.nan if "links_only" in states else 0)
        assert 3 not in np.concatenate(cells.unravel(tested)[:2])
        if cells.symmetric:
            np.testing.assert_array_equal(fold.train.at(cells.mirror(tested)), hidden_state)
            assert not np.isin(cells.mirror(tested), tested).any()
        for choice in (1, "degree"):
            drawn = fold.negatives(choice, rng())
            assert np.isin(drawn, pool).all()
            assert len(np.unique(drawn)) == len(drawn) == min(len(fold.links), len(pool))


@pytest.mark.parametrize("unknown", [0.2, 0.6])
@pytest.mark.parametrize(
    ("kind", "split", "times"),
    [
        ("bipartite", "pairs", 1),
        ("bipartite", "rows", 1),
        ("directed", "cols", 1),
        ("undirected", "pairs", 2),
    ],
)
def test_folds_part_the_known_pairs(kind, split, times, unknown):
    cells = random_cells(kind, unknown)
    tested = [[*fold.links, *fold.pool.all()] for fold in make_folds(cells, split, 4, rng())]
    np.testing.assert_array_equal(np.sort(np.concatenate(tested)), known_pairs(cells))
    assert times * len(known_pairs(cells)) == np.isfinite(cells.dense()).sum()


def test_a_node_fold_tests_all_that_it_hides():
    cells = random_cells("directed")
    for fold in make_folds(cells, "nodes", 3, rng()):
        hidden = np.flatnonzero(np.isnan(fold.train.dense()) & ~np.isnan(cells.dense()))
        np.testing.assert_array_equal(np.union1d(fold.links, fold.pool.all()), hidden)


def test_a_share_is_drawn_afresh_each_time():
    cells = random_cells("bipartite")
    first, second = (fold.train for fold in make_folds(cells, "pairs", 2, rng(), test_share=0.9))
    assert first.counts.unknown == second.counts.unknown == 486
    assert not np.array_equal(first.keys, second.keys)


@pytest.mark.parametrize("split", ["links", "nodes"])
def test_a_huge_graph_is_sampled_and_never_listed(split):
    cells = hubs(300_000, 2000)
    fold = next(make_folds(cells, split, 10, rng()))
    drawn = fold.negatives(5, rng())
    assert len(np.unique(drawn)) == 5 * len(fold.links)
    np.testing.assert_array_equal(cells.at(drawn), 0)
    np.testing.assert_array_equal(fold.train.at(drawn), 0 if split == "links" else np.nan)
    with pytest.raises(MemoryError, match="negatives=10"):
        fold.negatives("all", rng())


def test_sampling_is_uniform():
    pool = Pool(Cells.from_entries((1000, 1, 1000), "undirected", 0))
    rows, cols, _ = pool.cells.unravel(pool.sample(20_000, rng()))
    assert (rows.mean(), cols.mean()) == pytest.approx((333, 666), abs=6)


@pytest.mark.parametrize("split", ["links", "pairs"])
def test_matched_negatives_have_the_links_degrees(split):
    fold = next(make_folds(hubs(500, 2500), split, 5, rng()))
    degree = degrees(fold.train)[0][0]

    def level(keys):
        return np.log1p(degree[np.stack(fold.train.unravel(keys)[:2])]).mean()

    assert level(fold.negatives("degree", rng())) == pytest.approx(level(fold.links), abs=0.04)
    assert level(fold.negatives(1, rng())) < level(fold.links) - 0.2


@pytest.mark.parametrize(
    ("kind", "split", "folds", "message"),
    [
        ("undirected", "rows", 2, "'nodes' for this undirected network"),
        ("bipartite", "nodes", 2, "for this bipartite network"),
        ("bipartite", "cols", 16, "15 columns, too few"),
    ],
)
def test_impossible_splits_are_refused(kind, split, folds, message):
    with pytest.raises(ValueError, match=message):
        next(make_folds(random_cells(kind), split, folds, rng()))
