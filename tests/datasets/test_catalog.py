from functools import cache

import numpy as np
import pandas as pd
import pytest

from kronlink import Network, datasets

pytestmark = pytest.mark.usefixtures("data_dir")
load = cache(datasets.load)

# Published counts, or else those of the raw files by awk and sort -u.
COUNTS = {
    "nr": ("bipartite", (26, 54), 90),
    "gpcr": ("bipartite", (95, 223), 635),
    "ic": ("bipartite", (204, 210), 1476),
    "davis": ("bipartite", (68, 442), 1527),
    "davis_affinity": ("bipartite", (68, 442), 68 * 442),
    "yeast_vonmering": ("undirected", (2617, 2617), 11_855),
    "yeast_y2h": ("undirected", (2018, 2018, 3), 761 + 644 + 1641),
    "yeast_biogrid_multiplex": ("undirected", (6570, 6570, 7), 247_152),
    "dip_yeast": ("undirected", (5093, 5093), 24_743),
    "dip_fly": ("undirected", (7682, 7682), 22_991),
    "dip_hpylori_mitab": ("undirected", (717, 717), 1365),
    "ppi_fly_guo_sequences": ("undirected", (7059, 7059), 21_791),
    "nips17": ("undirected", (2865, 2865), 4733),
    "kinship": ("directed", (104, 104, 25), 10_686),
    "umls": ("directed", (135, 135, 46), 6529),
    "cora": ("undirected", (2708, 2708), 5278),
    "facebook_pages": ("undirected", (22_470, 22_470), 170_823),
    "com_dblp": ("undirected", (317_080, 317_080), 1_049_866),
}


@pytest.mark.parametrize("name", datasets.names())
def test_counts(name):
    network = load(name)
    assert (network.kind, network.shape, network.n_links) == COUNTS[name]
    assert "20" in datasets.credit(name)


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(ValueError, match="'gpcr'"):
        datasets.load("GPCR")
    with pytest.raises(ValueError, match="'cora'"):
        datasets.load_split("gpcr")


def test_targets_are_rows():
    assert (load("nr").row_names[0], load("nr").col_names[0]) == ("hsa190", "D00040")


def test_affinities_are_pkd_and_agree_with_the_links():
    pkd = load("davis_affinity").to_array()
    assert pkd.min() == pytest.approx(5)
    assert np.array_equal(pkd > -np.log10(30.01e-9), load("davis").to_array())


def test_the_screens_share_116_links():
    screens = load("yeast_y2h")
    assert list(screens.type_names) == ["Ito", "Uetz", "CCSB"]
    assert (screens.cells.adjacency(0) * screens.cells.adjacency(1)).sum() == 2 * 116


def test_a_name_with_a_lone_quote_survives():
    assert '"zgc' in load("yeast_biogrid_multiplex").row_names


def test_words_cover_2031_authors():
    assert any(f"({2865 - 2031} in all)" in note for note in load("nips17").notes)


@pytest.mark.parametrize(
    ("name", "sizes"),
    [("cora", (4488, 525, 1053)), ("kinship", (8544, 1068, 1074)), ("umls", (5216, 652, 661))],
)
def test_a_split_cuts_the_links_in_three_and_marks_none(name, sizes):
    train, valid, test = datasets.load_split(name)
    whole = load(name)
    assert (train.n_links, len(valid), len(test)) == sizes
    assert (train.shape, train.cells.counts.unknown) == (whole.shape, whole.cells.counts.unknown)
    held = pd.concat([valid, test])
    assert (train.cells.at(train.keys_of(held)) == 0).all()
    held = held[held["label"] == 1] if name == "cora" else held
    assert len(held) + train.n_links == whole.n_links
    assert (whole.cells.at(whole.keys_of(held)) == 1).all()


def test_yeast_features():
    features = datasets.yeast_features()
    assert features["expression"].X.shape == (4693, 36)
    assert features["localisation"].X["vacuolar membrane"].sum() == 60
    assert features["localisation"].X.shape == (4155, 23)
    assert features["sequences"].mapping["YAL001C"].startswith("MVLTIYPDEL")


def test_yeast_features_fit_a_network_without_adding_nodes():
    orfs = load("dip_yeast").row_names[500:600].tolist()
    network = Network.undirected(np.eye(100, k=1), datasets.yeast_features(orfs), names=orfs)
    assert network.shape == (100, 100)
    assert list(network.information[0]) == ["expression", "localisation", "sequences"]
