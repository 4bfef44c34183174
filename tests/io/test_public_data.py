"""The public data sets load, unedited, with their published counts."""

import numpy as np
import pandas as pd
import pytest

from kronlink.io import read_features, read_links, read_names, read_sequences, read_similarity


def pairs(edges):
    """Count distinct unordered pairs, self-loops apart."""
    ends = zip(edges.table["source"], edges.table["target"], strict=True)
    return len({frozenset(pair) for pair in ends if pair[0] != pair[1]})


def nodes(edges):
    return len({*edges.table["source"], *edges.table["target"]})


@pytest.mark.parametrize(
    ("name", "n_nodes", "n_links"),
    [
        ("dip_yeast/ppi_network.txt", 5093, 24743),
        ("dip_fly/Dmela20150429.csv", 7682, 22991),
        ("dip_hpylori_mitab/Hpylo20150429.txt", 717, 1365),
        ("facebook_pages/facebook_edges.csv", 22470, 170823),
        ("yeast_y2h/Ito_core.txt", None, 761),
        ("yeast_y2h/Uetz_screen.txt", None, 644),
    ],
)
def test_edge_lists(data_dir, name, n_nodes, n_links):
    edges = read_links(data_dir / name)
    assert pairs(edges) == n_links
    assert n_nodes in (None, nodes(edges))


@pytest.mark.parametrize(
    ("name", "options", "n_rows"),
    [
        ("dip_yeast/Scere20150429.csv", {}, 22874),
        ("yeast_y2h/CCSB-Y2H.txt", {"source": 0, "target": 1}, 1809),
        ("cora/split_0.npz", {"key": "train_edges"}, 4488),
    ],
)
def test_every_row_is_read(data_dir, name, options, n_rows):
    assert len(read_links(data_dir / name, **options).table) == n_rows


@pytest.mark.parametrize(
    ("family", "shape", "n_links"),
    [("nr", (26, 54), 90), ("gpcr", (95, 223), 635), ("ic", (204, 210), 1476)],
)
def test_yamanishi(data_dir, family, shape, n_links):
    links = read_links(data_dir / f"yamanishi2008/{family}_admat_dgc.txt")
    assert (links.shape, links.to_numpy().sum()) == (shape, n_links)
    for part, names in (("dg", links.index), ("dc", links.columns)):
        path = data_dir / f"yamanishi2008/{family}_simmat_{part}.txt"
        similarity = read_similarity(path)
        assert set(similarity.index) == set(similarity.columns) == set(names)
        np.testing.assert_allclose(similarity, pd.read_csv(path, sep="\t", index_col=0))


@pytest.mark.parametrize(
    ("read", "name", "shape"),
    [
        (read_links, "drug-target_interaction_affinities_Kd__Davis_et_al.2011v1.txt", (68, 442)),
        (read_similarity, "drug-drug_similarities_2D.txt", (68, 68)),
        (read_similarity, "target-target_similarities_WS.txt", (442, 442)),
    ],
)
def test_davis(data_dir, read, name, shape):
    values = read(data_dir / "davis" / name)
    assert values.shape == shape
    np.testing.assert_array_equal(values, np.loadtxt(data_dir / "davis" / name))


@pytest.mark.parametrize(("name", "n_nodes", "n_types"), [("kinship", 104, 25), ("umls", 135, 46)])
def test_triples(data_dir, name, n_nodes, n_types):
    paths = [data_dir / name / f"{part}.txt" for part in ("train", "valid", "test")]
    table = pd.concat(read_links(path, type=1).table for path in paths)
    assert len(table) == sum(len(path.read_text().splitlines()) for path in paths)
    assert (len({*table["source"], *table["target"]}), table["type"].nunique()) == (
        n_nodes,
        n_types,
    )


def test_multiplex_with_names(data_dir):
    stem = f"{data_dir}/yeast_biogrid_multiplex/sacchcere_genetic"
    names = read_names(f"{stem}_nodes.txt")
    assert len(names) == 6570
    assert names[6209].startswith('"')
    options = {"type": 0, "source": 1, "target": 2, "names": f"{stem}_nodes.txt"}
    edges = read_links(f"{stem}_multiplex.edges", **options)
    assert (nodes(edges), edges.table["type"].nunique(), len(edges.table)) == (6570, 7, 282755)


def test_labelled_pairs_with_names(data_dir):
    folder = data_dir / "ppi_fly_guo_sequences"
    edges = read_links(folder / "Orig_network.txt", names=folder / "D.melanogaster_uniprot.txt")
    negative = edges.table[edges.table[edges.label] == 0]
    assert len({*negative["source"], *negative["target"]}) == 635


def test_sparse_npz(data_dir):
    links = read_links(data_dir / "com_dblp/com-dblp.npz")
    assert (links.shape, links.nnz) == ((317080, 317080), 1049866)


def test_node_information(data_dir):
    expression = read_features(data_dir / "yeast_features/GSE3431_setA_family.pcl").X
    assert list(expression.columns) == [f"T{time}" for time in range(1, 37)]
    assert "EWEIGHT" not in expression.index
    places = data_dir / "yeast_features/huh_loc_070804.txt"
    expected = [
        list(line.strip().partition(" ")[::2]) for line in places.read_text().splitlines()[1:]
    ]
    assert read_features(places).X.fillna("").reset_index().to_numpy().tolist() == expected
    sequences = read_sequences(data_dir / "yeast_features/orf_trans.fasta.gz").mapping
    assert sequences["YAL001C"].startswith("MVLTIYPDELVQ")
