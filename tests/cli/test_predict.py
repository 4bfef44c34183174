from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import kronlink as kl
from kronlink.cli.models import DEFAULT_MODEL, MODELS

BOTH = "--similarity targets.tsv --similarity drugs.tsv"
BARE = "--similarity targets.txt --similarity drugs.txt"
NAMES = "--row-names drugs.names --col-names targets.names"


@pytest.fixture
def model(network):
    return MODELS[DEFAULT_MODEL]().fit(network)


def assert_same(table, expected):
    pd.testing.assert_frame_equal(table, expected, check_dtype=False, rtol=1e-4)


@pytest.mark.parametrize(
    "inputs",
    [
        f"links.tsv {BOTH}",
        "links.tsv --similarity drugs.tsv --similarity targets.tsv",
        "links.tsv --row-similarity drugs.tsv --col-similarity targets.tsv",
        f"edges.tsv {BOTH}",
        f"links.txt {BARE} {NAMES}",
        f"links.txt {BOTH} {NAMES}",
        f"edges.tsv {BARE} {NAMES}",
        f"ids.txt {BARE} {NAMES} --index-base 1",
    ],
)
def test_every_form_of_the_input_gives_the_librarys_ranking(cli, network, inputs):
    # An edge list has its own order of nodes, on which AutoLink's random folds depend.
    table = cli.table(f"predict {inputs} --model propagation --per all --top 8")
    assert_same(table, kl.LinkPropagation().fit(network).top_k(8, per=None))
    assert "12 rows × 9 cols" in cli.err


def test_unnamed_files_find_their_side_by_size(cli, model):
    scores = model.top_k(2)["score"]
    assert np.allclose(cli.table(f"predict links.txt {BARE} --top 2")["score"], scores)
    table = cli.table(f"predict ids.txt {BARE} --top 2 --kind bipartite --index-base 1")
    assert np.allclose(table["score"], scores)


def test_files_of_ids_and_names_rename_nodes_and_types(cli):
    Path("layers.txt").write_text("1 10 20\n1 20 30\n2 30 40\n2 10 20\n")
    Path("genes.txt").write_text("id name\n10 P01\n20 P02\n30 P03\n40 P04\n")
    Path("kinds.txt").write_text("id name\n1 binds\n2 blocks\n")
    columns = "--type-column 0 --source-column 1 --target-column 2"
    table = cli.table(
        f"predict layers.txt {columns} --kind undirected --names genes.txt --type-names kinds.txt"
    )
    assert set(table["type"]) == {"binds", "blocks"}
    assert set(table["source"]) == {"P01", "P02", "P03", "P04"}


def test_ranking_flags(cli, model):
    Path("wanted.txt").write_text("drug_3\ndrug_4\n")
    flags = "--top 2 --per target --sources drug_1 --sources-file wanted.txt"
    expected = model.top_k(2, per="target", sources=["drug_1", "drug_3", "drug_4"])
    assert_same(cli.table(f"predict links.tsv {BOTH} {flags}"), expected)


def test_an_empty_ranking_is_explained(cli, network):
    assert cli.table(f"predict links.tsv {BOTH} --among unknown").empty
    assert "no candidates" in cli.err


def test_model_and_parameters(cli, network):
    flags = "--model paper --set kronecker=product --set sigma=1e-1"
    expected = kl.LinkPropagation.paper("product", sigma=0.1).fit(network).top_k()
    assert_same(cli.table(f"predict links.tsv {BOTH} {flags}"), expected)


def test_a_saved_model_scores_pairs(cli, model):
    assert cli.run(f"predict links.tsv {BOTH} --save-model model.kl -o top.csv") == 0
    assert cli.out == ""
    assert_same(pd.read_csv("top.csv"), model.top_k())
    Path("pairs.txt").write_text("drug_5 target_1\ndrug_0 target_7\n")
    table = cli.table("predict --load-model model.kl --pairs pairs.txt")
    expected = model.predict([("drug_5", "target_1"), ("drug_0", "target_7")])
    assert np.allclose(table["score"], expected)


def test_new_nodes_are_ranked_on_request(cli, network):
    lines = Path("edges.tsv").read_text().splitlines(keepends=True)
    Path("fewer.tsv").write_text("".join(line for line in lines if "drug_5" not in line))
    assert "drug_5" not in set(cli.table(f"predict fewer.tsv {BOTH}")["source"])
    assert "--only-new" in cli.err
    assert set(cli.table(f"predict fewer.tsv {BOTH} --only-new sources")["source"]) == {"drug_5"}
    assert "adds no targets" in cli.error(f"predict fewer.tsv {BOTH} --only-new targets")


def test_unseen_nodes(cli, model):
    unseen = pd.read_csv("drugs.tsv", sep="\t", index_col=0)[:2].set_axis(["new_1", "new_2"])
    unseen.to_csv("unseen.csv")
    table = cli.table(f"predict links.tsv {BOTH} --new-rows unseen.csv")
    scores = model.predict_new(rows=unseen).stack().sort_values(ascending=False)
    assert list(table.columns) == ["source", "target", "score", "rank"]
    assert np.allclose(table["score"][:9], scores["new_1"])
    best = cli.table(f"predict links.tsv {BOTH} --new-rows unseen.csv --per all --top 3")
    assert list(zip(best["source"], best["target"], strict=True)) == list(scores.index[:3])
    unseen.rename_axis("drug").melt(ignore_index=False).to_csv("rows.csv", header=False)
    assert_same(cli.table(f"predict links.tsv {BOTH} --new-rows rows.csv"), table)


def test_unseen_nodes_of_a_typed_network(cli):
    Path("triples.txt").write_text("P1 binds P2\nP2 blocks P3\nP3 binds P4\nP1 blocks P4\n")
    Path("all.fa").write_text(">P1\nMKVLA\n>P2\nCDECD\n>P3\nGHIGH\n>P4\nWYWYW\n>P5\nMKV\n")
    Path("new.fa").write_text(">sp|Q1|X_YEAST\nMKVL\n")
    line = (
        "predict triples.txt --kind directed --type-column 1 --sequences all.fa --new-nodes new.fa"
    )
    table = cli.table(f"{line} --sequence-key accession --per source,type --top 1")
    expected = [["Q1", "P2", "binds"], ["Q1", "P4", "blocks"]]
    assert table[["source", "target", "type"]].to_numpy().tolist() == expected
    assert "P5" not in set(cli.table(line)["target"])


def test_flags_for_a_feature_table(cli, network):
    traits = pd.DataFrame({"family": [1, 2, 3] * 4, "size": range(12), "code": network.row_names})
    traits.to_csv("traits.csv", index=False)
    table = cli.table("predict links.tsv --features traits.csv --name-column code --categories 0")
    features = kl.Features(traits.set_index("code").astype({"family": "category"}))
    same = kl.Network.bipartite(kl.read_links("links.tsv"), features)
    assert_same(table, MODELS[DEFAULT_MODEL]().fit(same).top_k())


def test_features_distances_and_sequences(cli, network):
    traits = pd.DataFrame(np.random.default_rng(1).random((12, 3)), network.row_names, list("xyz"))
    traits.to_csv("traits.csv")
    distances = 1 - pd.read_csv("targets.tsv", sep="\t", index_col=0)
    distances.to_csv("far.csv")
    sequences = {name: "MKV" * n + "ACDE" for n, name in enumerate(network.col_names)}
    Path("targets.fa").write_text("".join(f">{name}\n{s}\n" for name, s in sequences.items()))
    same = kl.Network.bipartite(
        kl.read_links("links.tsv"),
        kl.Features(traits, metric="cosine"),
        {"far": kl.Distances(distances), "words": kl.Sequences(sequences, k=2)},
    )
    flags = "--sequences targets.fa --kmer 2 --distances far.csv --features traits.csv"
    table = cli.table(f"predict links.tsv {flags} --metric cosine")
    assert_same(table, MODELS[DEFAULT_MODEL]().fit(same).top_k())
    distances[:1].set_axis(["new_1"]).to_csv("new.csv")
    Path("new.fa").write_text(">new_1\nMKVMKVACDE\n")
    line = f"predict links.tsv {flags} --new-cols new.csv"
    assert "in the order ['far.csv', 'targets.fa']" in cli.error(line)
    assert cli.table(f"{line} --new-cols new.fa")["target"].tolist() == ["new_1"] * 10
    assert "Pass --distances" in cli.error("predict links.tsv --similarity far.csv")


def test_columns_values_and_encoding(cli):
    rows = "Kd;Stoff;Ziel\n2,5;é_1;T1\n900;é_1;T2\n8;é_2;T1\n3;é_2;T2\n"
    Path("kd.csv").write_text(rows, encoding="cp1252")
    line = "predict kd.csv --source-column Stoff --target-column Ziel --weight-column Kd"
    assert "--encoding cp1252" in cli.error(line)
    assert "--link-if '<=30'" in cli.error(f"{line} --encoding cp1252")
    table = cli.table(f"{line} --encoding cp1252 --link-if <=30")
    assert table[["source", "target"]].to_numpy().tolist() == [["é_1", "T2"]]


def test_the_gpcr_files_unedited(cli, data_dir):
    for part in "admat_dgc", "simmat_dc", "simmat_dg":
        Path(part).symlink_to(data_dir / f"yamanishi2008/gpcr_{part}.txt")
    table = cli.table("predict admat_dgc --similarity simmat_dc --similarity simmat_dg --top 3")
    assert_same(table, MODELS[DEFAULT_MODEL]().fit(kl.datasets.load("gpcr")).top_k(3))
