import csv
import io

import openpyxl
import pandas as pd
import pytest

from kronlink.io import read_links, read_pairs, write_table

NAMES = ["=1+1", "+A1", "-x", "@SUM(A1)", "'=kept", "007", "SEPT2", "NA", 'a"b,c', "#N/A"]
FRAME = pd.DataFrame({"source": NAMES, "target": NAMES[::-1], "score": -0.5})


@pytest.mark.parametrize("name", ["out.tsv", "out.csv", "out.xlsx", "out.csv.gz"])
def test_what_is_written_reads_back(tmp_path, name):
    write_table(FRAME, tmp_path / name)
    assert read_links(tmp_path / name).table.to_numpy().tolist() == FRAME.to_numpy().tolist()


def test_text_has_no_formulas():
    stream = io.StringIO()
    write_table(FRAME.rename(columns={"score": "=score"}), stream)
    header, *rows = csv.reader(io.StringIO(stream.getvalue()), delimiter="\t")
    assert header[2] == "'=score"
    assert not any(cell[0] in "=+-@" for row in rows for cell in row[:2])
    assert {row[2] for row in rows} == {"-0.5"}


def test_workbook_has_text_and_numbers(tmp_path):
    write_table(FRAME, tmp_path / "out.xlsx")
    names, _, scores = openpyxl.load_workbook(tmp_path / "out.xlsx").active.iter_cols(min_row=2)
    assert [(cell.value, cell.data_type) for cell in names] == [(name, "s") for name in NAMES]
    assert {cell.value for cell in scores} == {-0.5}


def test_a_failed_write_keeps_the_old_file(file):
    path = file("old", "out.xlsx")
    with pytest.raises(ValueError, match="cannot hold"):
        write_table(pd.DataFrame({"source": ["a\x01"]}), path)
    assert path.read_text() == "old"


def test_sheets(tmp_path):
    path = tmp_path / "book.xlsx"
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    links = book.create_sheet("links")
    for row in [["Screen 1"], [], [None, "drug", "target"], [None, 7, "P01"], [None, "007", "P02"]]:
        links.append(row)
    book.save(path)
    with pytest.raises(ValueError, match="sheet='Sheet'"):
        read_pairs(path)
    assert read_pairs(path, sheet="links").to_numpy().tolist() == [["7", "P01"], ["007", "P02"]]


def test_a_small_workbook_with_a_far_cell(tmp_path, monkeypatch):
    monkeypatch.setenv("KRONLINK_MEMORY_GB", "1")
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(MemoryError, match=r"far\.xlsx"):
        read_links(tmp_path / "far.xlsx")
