import gzip

import numpy as np
import pandas as pd
import pytest

from kronlink.io import read_features, read_names, read_sequences

TRAITS = "species,mass,diet\nNA,1.5,seeds\n007,,none\ns3,3,NA\ns4,4.25,seeds\n"
EXPECTED = pd.DataFrame(
    {"mass": [1.5, np.nan, 3, 4.25], "diet": ["seeds", "none", np.nan, "seeds"]},
    index=["NA", "007", "s3", "s4"],
)
FASTA = ">P01 first\nMKV\nLA*\n>007\nmkw\n"


@pytest.mark.parametrize(
    "text",
    [
        TRAITS,
        TRAITS.replace(",", ";").replace(".", ","),
        TRAITS.replace("species,", ""),
        TRAITS.replace("species", ""),
        TRAITS + "Total,8.75,\n",
        "mass,diet,species\n1.5,seeds,NA\n,none,007\n3,NA,s3\n4.25,seeds,s4\n",
        "Field traits,,\n\n" + TRAITS.replace("\n", ",\r\n"),
    ],
)
def test_numbers_categories_and_gaps(file, text):
    pd.testing.assert_frame_equal(read_features(file(text)).X, EXPECTED)


def test_columns_and_metric(file):
    features = read_features(file(TRAITS), columns=["diet", 1], metric="gower")
    pd.testing.assert_frame_equal(features.X, EXPECTED[["diet", "mass"]])
    assert features.metric == "gower"


def test_numbers_alone_have_no_names(file):
    np.testing.assert_array_equal(read_features(file("0 1 1\n1 0 1\n")).X, [[0, 1, 1], [1, 0, 1]])


def test_a_first_column_of_whole_numbers(file):
    path = file("11,0.5\n12,0.7\n")
    with pytest.raises(ValueError, match="name_column=0"):
        read_features(path)
    assert list(read_features(path, name_column=0).X.index) == ["11", "12"]
    assert read_features(path, name_column=False).X.shape == (2, 2)


def test_a_first_column_of_categories(file):
    text = "diet,species\nseeds,s1\nseeds,s2\nfruit,s3\n"
    assert list(read_features(file(text), header=True).X.index) == ["s1", "s2", "s3"]
    with pytest.raises(ValueError, match="name_column="):
        read_features(file(text.replace("species", "Art")), header=True)


def test_a_slip_does_not_make_numbers_categories(file):
    with pytest.raises(ValueError, match="line 6 has '<1'"):
        read_features(file(TRAITS + "s5,<1,fruit\n"))
    features = read_features(file(TRAITS + "s5,<1,fruit\n"), categories=["mass"])
    assert features.X["mass"].dropna().tolist() == ["1.5", "3", "4.25", "<1"]


@pytest.mark.parametrize(
    "content",
    [
        FASTA,
        "\ufeff;note\n\n" + FASTA.replace("\n", " \r\n\r\n").replace(">", "> "),
        gzip.compress((FASTA * 2).encode()),
    ],
)
def test_fasta(file, content):
    sequences = read_sequences(file(content), k=2)
    assert (sequences.mapping, sequences.k) == ({"P01": "MKVLA", "007": "MKW"}, 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("MKV\n", "expected FASTA"),
        (FASTA + ">P01\nAAA\n", "two different"),
        (FASTA + ">P03\n", "no sequence"),
        (FASTA.replace("*\n", ""), "no residue"),
    ],
)
def test_bad_fasta(file, text, message):
    with pytest.raises(ValueError, match=message):
        read_sequences(file(text))


@pytest.mark.parametrize(
    ("key", "name"), [("accession", "P00533"), ("gene", "EGFR"), (r"\|(\w+) ", "EGFR_HUMAN")]
)
def test_a_key_picks_the_name_in_a_title(file, key, name):
    path = file(">sp|P00533|EGFR_HUMAN Receptor OS=Homo sapiens GN=EGFR PE=1\nMRP\n")
    assert read_sequences(path, key=key).mapping == {name: "MRP"}


@pytest.mark.parametrize("key", ["gene", "genes", "("])
def test_a_key_that_picks_nothing(file, key):
    with pytest.raises(ValueError, match="key"):
        read_sequences(file(FASTA), key=key)


@pytest.mark.parametrize("title", ["", "name\n", "# drugs\n"])
def test_names_one_a_line(file, title):
    names = ["drug_1", "NA", "007", "1,2-diol", "vitamin C", '"x']
    assert read_names(file(title + "\r\n".join(names))) == names


def test_unquoted_spaces_belong_to_the_category_only_after_an_id(file):
    text = "gene cell part\nY1 spindle pole\nY2 nucleus\nY3 bud\nY4 bud\n"
    expected = {"Y1": "spindle pole", "Y2": "nucleus", "Y3": "bud", "Y4": "bud"}
    assert read_features(file(text)).X.to_dict() == {"cell part": expected}
    with pytest.raises(ValueError, match="line 2 has more cells"):
        read_features(file("drug class\nfolic acid vitamin\niron metal\nzinc metal\ntin metal\n"))
