"""Tables as R and pandas write them: with row numbers, and with titles of their own making."""

import numpy as np
import pandas as pd
import pytest

from kronlink.io import read_features, read_links, read_names, read_pairs, read_similarity

WORDS = [["a", "x"], ["b", "x"], ["b", "y"], ["c", "z"]]
IDS = [["11", "51"], ["12", "51"], ["12", "53"], ["14", "52"]]
TABLE = pd.DataFrame(np.eye(4, 3) + np.eye(4, 3, -1), list("abcd"), list("xyz"))


def saved_twice(frame):
    return frame.reset_index(names="Unnamed: 0").to_csv()


@pytest.mark.parametrize("pairs", [WORDS, IDS])
@pytest.mark.parametrize("titles", [None, ["V1", "V2"], ["Stoff", "Ziel"]])
@pytest.mark.parametrize("save", [pd.DataFrame.to_csv, saved_twice])
def test_row_numbers_are_no_nodes(file, pairs, titles, save):
    path = file(save(pd.DataFrame(pairs, columns=titles)))
    assert read_links(path).table.to_numpy().tolist() == pairs
    assert read_pairs(path).to_numpy().tolist() == pairs


def test_numbered_columns_are_no_link(file):
    path = file(pd.DataFrame(WORDS).to_csv(index=False))
    assert read_links(path).table.to_numpy().tolist() == WORDS


@pytest.mark.parametrize("options", [{"header": False}, {"index_label": "No"}])
def test_row_numbers_that_could_be_sources_are_not_guessed_at(file, options):
    path = file(pd.DataFrame(IDS, columns=["drug", "target"]).to_csv(**options))
    with pytest.raises(ValueError, match="only numbers the rows"):
        read_links(path)
    assert read_links(path, source=1, target=2).table.to_numpy().tolist() == IDS


@pytest.mark.parametrize("names", [list("abcd"), ["31", "7", "12", "90"]])
def test_row_numbers_before_the_names(file, names):
    expected = TABLE.set_axis(names)
    path = file(expected.reset_index(names="id").to_csv())
    pd.testing.assert_frame_equal(read_links(path), expected)
    pd.testing.assert_frame_equal(read_features(path).X, expected)
    pd.testing.assert_frame_equal(read_features(path, name_column="id").X, expected)


@pytest.mark.parametrize("reader", [read_pairs, read_similarity])
def test_titled_row_numbers_before_pairs(file, reader):
    table = pd.DataFrame(WORDS, columns=["drug1", "drug2"]).assign(value=0.5)
    with pytest.raises(ValueError, match="number the rows"):
        reader(file(table.to_csv(index_label="X")))


def test_a_matrix_without_names_from_r(file):
    path = file('"","V1","V2"\n"1",1,0.5\n"2",0.5,1\n')
    assert isinstance(read_similarity(path), np.ndarray)
    assert list(read_similarity(path, names=["a", "b"])) == ["a", "b"]


@pytest.mark.parametrize("text", ['"x"\n"a"\n"b"\n', '"x"\n"1" "a"\n"2" "b"\n', "0\na\nb\n"])
def test_a_made_up_title_is_no_name(file, text):
    assert read_names(file(text)) == ["a", "b"]


@pytest.mark.parametrize("extra", [{}, {"Wert": [1, 0, 1, 0]}, {"Wert": 0.5, "Fehler": 0.1}])
def test_a_shuffled_index_before_ids_is_no_matrix(file, extra):
    path = file(pd.DataFrame(IDS, [9, 2, 30, 4], ["Stoff", "Ziel"]).assign(**extra).to_csv())
    with pytest.raises(ValueError, match="source=1, target=2"):
        read_links(path)
    assert read_links(path, source=1, target=2).table[["source", "target"]].values.tolist() == IDS
    assert list(read_links(path, layout="matrix").index) == ["9", "2", "30", "4"]


@pytest.mark.parametrize("index", [range(4), [9, 2, 30, 4]])
def test_numbered_similarity_rows_are_no_matrix(file, index):
    path = file(pd.DataFrame(IDS, index).assign(value=0.5).to_csv(header=False))
    with pytest.raises(ValueError, match="source=1, target=2"):
        read_similarity(path)
    table = read_similarity(path, source=1, target=2, weight=3).table
    assert table.to_numpy().tolist() == [[*pair, 0.5] for pair in IDS]


def test_advice_does_not_make_sources_of_row_numbers(file):
    table = pd.DataFrame(WORDS, columns=["drug", "target"]).assign(Kd=0.5)
    with pytest.raises(ValueError, match="source='drug', target='target'"):
        read_links(file(table.to_csv(index_label="X")))


def test_titles_from_r_are_no_link_unless_nodes_are_named_so(file):
    assert len(read_links(file("V1,V2\nD1,hsa1\nD2,hsa1\n")).table) == 2
    assert len(read_links(file("V1,V2\nV3,V4\nV4,V5\n")).table) == 3


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_unicode_text_from_excel(file, encoding):
    path = file(("\ufeff" + TABLE.to_csv(sep="\t")).encode(encoding))
    pd.testing.assert_frame_equal(read_links(path), TABLE)


def feature_table(path):
    return read_features(path).X


@pytest.mark.parametrize("note", ["Source: our screen", '\n"Note: a, b"'])
def test_a_labelled_footnote_is_left_out(file, note):
    for reader in (read_links, read_similarity, feature_table):
        pd.testing.assert_frame_equal(reader(file(f"{TABLE.to_csv()}{note},,,\n")), TABLE)
    path = file(f"drug,target\na,x\n{note},\n")
    assert read_links(path).table.to_numpy().tolist() == [["a", "x"]]


@pytest.mark.parametrize("reader", [read_links, read_similarity, feature_table])
@pytest.mark.parametrize("note", ["Measured twice", "*estimated", ",,,\nUnpublished"])
def test_a_row_that_may_be_a_note_or_a_node(file, reader, note):
    text = TABLE.to_csv()
    with pytest.raises(ValueError, match="may be a note or a node"):
        reader(file(f"{text}{note},,,\n"))
    assert len(reader(file(f"{text}{note},NA,,\n"))) == 5
    assert len(reader(file(text + note.replace(note.split("\n")[-1], "# note,,,\n")))) == 4
    assert reader(file(f"{text}e,,,\n")).loc["e"].isna().all()
