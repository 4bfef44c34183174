import gzip
import io

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

from kronlink.io import read_links, read_similarity

CLEAN = ",a,b,c\na,1,0.5,-0.25\nb,0.5,1,0\nc,-0.25,0,1\n"
VALUES = np.array([[1, 0.5, -0.25], [0.5, 1, 0], [-0.25, 0, 1]])
LINKS = np.array([[0, 1, 0, 1], [1, 0, 0, 0], [0, 0, 1, 1]])

FORMS = {
    "clean": CLEAN,
    "corner": "id" + CLEAN,
    "R": CLEAN[1:],
    "R with spaces": CLEAN.replace(",", " "),
    "R with a trailing separator": CLEAN[1:].replace("\n", ",\n"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "title": "Similarity of compounds, version 2\n" + CLEAN,
    "spreadsheet": "Similarity,,,\n,,,\n" + CLEAN + ",,,\n",
    "indented": CLEAN.replace("\n", "\n,").replace(",a,b", ",,a,b"),
    "totals": CLEAN + "Total,1.25,1.5,0.75\n",
    "minus sign": CLEAN.replace("-", "−"),
    "triangle": ",a,b,c\na,1,,\nb,0.5,1,\nc,-0.25,0,1\n",
    "only a header": "a,b,c\n1,0.5,-0.25\n0.5,1,0\n-0.25,0,1\n",
    "only row names": CLEAN.partition("\n")[2],
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_one_similarity(file, form):
    expected = pd.DataFrame(VALUES, index=list("abc"), columns=list("abc"))
    pd.testing.assert_frame_equal(read_similarity(file(FORMS[form])), expected)


@pytest.mark.parametrize("corner", ["", "id", "drug"])
@pytest.mark.parametrize("sep", [",", "\t", " "])
@pytest.mark.parametrize(
    ("rows", "cols"),
    [
        (["NA", "007", "1e5"], ["SEPT2", "x", "1", "01"]),
        (["7", "8", "9"], ["101", "102", "103", "104"]),
        (["0", "1", "2"], ["0", "1", "2", "3"]),
        (["drug_1", "drug_2", "drug_3"], ["target_1", "target_2", "target_3", "target_4"]),
    ],
)
def test_names_of_a_links_matrix(file, corner, sep, rows, cols):
    expected = pd.DataFrame(LINKS.astype(float), index=rows, columns=cols)
    path = file(expected.to_csv(sep=sep, index_label=corner or False, float_format="%g"))
    pd.testing.assert_frame_equal(read_links(path), expected)


@pytest.mark.parametrize("values", [LINKS, LINKS.T, LINKS[:2, :2], VALUES])
@pytest.mark.parametrize("style", ["%g", "%.18e"])
def test_unlabelled_matrix(tmp_path, values, style):
    np.savetxt(tmp_path / "m.txt", values, style)
    np.testing.assert_array_equal(read_links(tmp_path / "m.txt"), values)


def test_gaps_are_unknown(file):
    path = file(",x,y,z\na,1,,NA\nb,0,1,\n")
    np.testing.assert_array_equal(read_links(path), [[1, np.nan, np.nan], [0, 1, np.nan]])
    np.testing.assert_array_equal(read_links(path, unlisted="nonlink"), [[1, 0, 0], [0, 1, 0]])


def test_separate_names(file):
    path = file("0 1 0\n1 0 1\n")
    frame = read_links(path, row_names=file("name\na\nb\n", "rows.txt"), col_names=list("xyz"))
    assert (list(frame.index), list(frame.columns)) == (["a", "b"], ["x", "y", "z"])
    with pytest.raises(ValueError, match="3 columns, but 2 names"):
        read_links(path, names=["a", "b"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN[:-5], "line 4 has fewer cells"),
        (CLEAN.replace("0.5,1", "0.5,one"), "line 3 has 'one'"),
        (CLEAN.replace("\nb", "\n"), "line 3 has no row name"),
        (CLEAN.replace(",", ";").replace("0.5", "0,5"), "decimal mark"),
    ],
)
def test_refusals(file, text, message):
    with pytest.raises(ValueError, match=message):
        read_similarity(file(text))


def saved(save, *arrays, **named):
    stream = io.BytesIO()
    save(stream, *arrays, **named)
    return stream.getvalue()


SPARSE = scipy.sparse.coo_array(LINKS)
ARRAYS = {
    "npy": saved(np.save, LINKS),
    "npz": saved(np.savez_compressed, links=LINKS),
    "sparse npz": saved(scipy.sparse.save_npz, SPARSE),
    "mtx": saved(scipy.io.mmwrite, SPARSE),
    "dense mtx": saved(scipy.io.mmwrite, LINKS),
    "mtx.gz": gzip.compress(saved(scipy.io.mmwrite, SPARSE)),
}


@pytest.mark.parametrize("form", ARRAYS)
def test_array_formats_whole_and_cut_short(file, form):
    content = ARRAYS[form]
    read = read_links(file(content))
    np.testing.assert_array_equal(scipy.sparse.coo_array(read).toarray(), LINKS)
    with pytest.raises(ValueError, match=r"input\.txt"):
        read_links(file(content[:-9]))


def test_repeated_entries_are_not_added(file):
    text = "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 1\n1 2 {}\n"
    assert read_links(file(text.format(1))).sum() == 1
    with pytest.raises(ValueError, match="listed twice"):
        read_links(file(text.format(3)))


def test_names_put_no_zeros_among_sparse_values(file):
    path = file("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 30\n")
    assert read_links(path, names=["a", "b"]).table.to_numpy().tolist() == [["a", "b", 30]]


def test_pickles_are_never_loaded(file):
    path = file(saved(np.savez, pairs=np.array([[0, 5], [5, 2], [2, 1]]), code=np.array([{}])))
    with pytest.raises(ValueError, match="key='pairs'"):
        read_links(path)
    with pytest.raises(ValueError, match="pickle"):
        read_links(path, key="code")
    assert read_links(path, key="pairs").table["target"].tolist() == ["5", "2", "1"]


def test_indices_out_of_range(file):
    parts = {"format": "csr", "shape": [1, 2], "data": [1], "indices": [9], "indptr": [0, 1]}
    with pytest.raises(ValueError, match="no valid sparse npz"):
        read_links(file(saved(np.savez, **parts)))


HUGE_SHAPE = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
HUGE = {
    "npy": saved(np.lib.format.write_array_header_1_0, HUGE_SHAPE),
    "mtx": "%%MatrixMarket matrix coordinate real general\n2000000000 5 1\n1 1 1\n",
    "entries": "%%MatrixMarket matrix coordinate real general\n5 5 2000000000\n1 1 1\n",
    "dense mtx": "%%MatrixMarket matrix array real general\n1000000 1000000\n1\n",
    "sparse npz": saved(scipy.sparse.save_npz, scipy.sparse.coo_array((10**10, 5))),
    "npz": saved(np.savez_compressed, np.zeros((500, 500))),
    "gzip": gzip.compress(b"a b\n" * 500_000),
}


@pytest.mark.parametrize("form", HUGE)
def test_small_files_that_declare_too_much(file, monkeypatch, form):
    monkeypatch.setenv("KRONLINK_MEMORY_GB", "0.001")
    with pytest.raises(MemoryError, match=r"input\.txt"):
        read_links(file(HUGE[form]))


@pytest.mark.parametrize("declared", ["general\n0 5\n", "symmetric\n2 9\n1\n2\n3\n"])
def test_an_impossible_shape_never_reaches_the_parser(file, declared):
    with pytest.raises(ValueError, match="cannot be"):
        read_links(file(f"%%MatrixMarket matrix array real {declared}"))
