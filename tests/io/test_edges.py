import gzip

import pytest

from kronlink.io import read_links, read_names, read_pairs, read_similarity, table

PAIRS = [["D01", "P01"], ["D02", "P01"], ["D02", "P02"], ["D03", "P03"]]
CLEAN = "drug,target\nD01,P01\nD02,P01\nD02,P02\nD03,P03\n"
BARE = CLEAN.partition("\n")[2]


def rows(edges):
    return edges.table.to_numpy().tolist()


FORMS = {
    "clean": CLEAN,
    "no header": BARE,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "bars": CLEAN.replace(",", "|"),
    "aligned": CLEAN.replace(",", "    ").replace("\nD", "\n  D"),
    "tabs and spaces": "D01\tP01\nD02 P01\nD02\t\tP02\nD03\tP03",
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "comments": "# made, by hand\n%note\n" + CLEAN.replace("D03", "# more, below\nD03") + "#end",
    "commented header": "#" + CLEAN,
    "title": "Known links\n" + CLEAN,
    "title with a comma": "Known links, second screen\n\n" + CLEAN,
    "spreadsheet title": "Known links,\n,\n" + CLEAN,
    "title over spaces": "Known links of the screen\n" + CLEAN.replace(",", " "),
    "notes at line ends": BARE.replace(",", " ").replace("P02", "P02  # checked twice"),
    "letters as titles": "A,B\n" + BARE,
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,\n  \n , \n"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "one trailing separator": CLEAN.replace("P02", "P02,"),
    "padding": CLEAN.replace(",", " ,  ").replace("\n", "\u00a0\n"),
    "quotes": '"' + CLEAN.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "joined files": CLEAN.replace("D03", "drug,target\nD03"),
    "pandas index": ",drug,target\n" + "".join(f"{i},{a},{b}\n" for i, (a, b) in enumerate(PAIRS)),
    "R index": "drug target\n" + "".join(f"{i + 1} {a} {b}\n" for i, (a, b) in enumerate(PAIRS)),
    "all ones": BARE.replace("\n", ",1\n"),
    "target first": "target,source\n" + "".join(f"{b},{a}\n" for a, b in PAIRS),
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_one_edge_list(file, form):
    assert rows(read_links(file(FORMS[form]))) == PAIRS


@pytest.mark.parametrize("sep", [",", "\t", " "])
@pytest.mark.parametrize("name", ["NA", "007", "1e5", "SEPT2", '"lone', 'end"', "5'UTR", "%x", "é"])
@pytest.mark.parametrize("at", [0, 2])
def test_names_stay_text(file, sep, name, at):
    pairs = [*PAIRS[:at], [name, "P01"], *PAIRS[at:], ["D04", name]]
    assert rows(read_links(file("\n".join(map(sep.join, pairs))))) == pairs


@pytest.mark.parametrize(
    "text",
    [
        "drug_1,target_1\ndrug_2,target_2\ndrug_3,target_3\n",
        "node1,node2\nnode2,node3\n",
        "a,b\nc,d\n",
        "gene_a,gene_b\ngene_c,gene_d\n",
        "X,1\n1,2\n2,3\n",
        "0,1\n1,2\n2,3\n",
        "#a,#b\n#b,#c\n#c,#d\n",
        "P01,P02\n",
    ],
)
def test_a_first_link_is_kept(file, text):
    assert rows(read_links(file(text))) == [line.split(",") for line in text.split()]


@pytest.mark.parametrize("titles", ["id_1,id_2", "u,v", "von,nach", "FromNodeId,ToNodeId"])
def test_titles_over_numbers(file, titles):
    assert rows(read_links(file(f"{titles}\n0,1\n1,2\n"))) == [["0", "1"], ["1", "2"]]


@pytest.mark.parametrize("titles", ["Wirkstoff,Ziel", "Wirkstoff,UniProt"])
def test_unknown_titles_are_asked_about(file, titles):
    path = file(f"{titles}\n{BARE}")
    with pytest.raises(ValueError, match="header=True or header=False"):
        read_links(path)
    assert rows(read_links(path, header=True)) == PAIRS
    assert len(rows(read_links(path, header=False))) == 5


def test_a_short_first_row_shifts_no_columns(file):
    assert rows(read_links(file("drug,target\na,b,\nc,d,\n"))) == [["a", "b"], ["c", "d"]]
    with pytest.raises(ValueError, match="line 1"):
        read_links(file("D1,P1\nD2,P2,1\nD3,P3,1\n"))


def test_third_column(file):
    labelled = read_links(file("a,b,1\na,c,0\nb,c,1\n"))
    assert (labelled.label, labelled.weight) == ("label", None)
    weighted = read_links(file("x;y;Kd\na;b;0,5\na;c;1.200,5\n"))
    assert weighted.table["weight"].tolist() == [0.5, 1200.5]
    triples = file("a likes b\nb knows c\n")
    with pytest.raises(ValueError, match="type=1"):
        read_links(triples)
    assert rows(read_links(triples, type=1)) == [["a", "b", "likes"], ["b", "c", "knows"]]


def test_chosen_columns_keep_their_labels(file):
    path = file("note,p,q,label\nok,a,b,1\nbad,a,c,0\n")
    assert rows(read_links(path, source="Q", target="p")) == [["b", "a", 1], ["c", "a", 0]]


def test_titles_in_a_comment(file):
    assert rows(read_links(file("# p q\na b\nc d\n"), source="q")) == [["b", "a"], ["d", "c"]]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "no data"),
        ("source,target\n", {}, "no rows"),
        ("a\nb\n", {}, "at least 2 columns"),
        (CLEAN + "D04\n", {}, "line 6 has no target"),
        (CLEAN + "D04,P01,x\n", {}, "line 6 has more cells"),
        (CLEAN + "\nD04,P01,x,y,z\n", {}, "line 7 has more cells"),
        (CLEAN + "#D04,P01\n", {}, "comment or data"),
        ("a;b;1,200\na;c;30\n", {}, "decimal=','"),
        ("a,b,2\na,c,3\nb,c,>10\n", {}, "line 3 has '>10'"),
        ("a,b,>10\na,c,3\nb,c,2\n", {}, "line 1 has '>10'"),
        ("D1,P1,ND\nD2,P2,3\nD3,P3,2\n", {}, "header=True"),
        ("1 1 2 1\n1 2 3 1\n2 1 3 1\n", {}, "layout='matrix'"),
        (CLEAN, {"source": "compound"}, "one of the titles"),
        (CLEAN, {"source": 0, "target": 0}, "only one use"),
        (CLEAN.encode("utf-16-le"), {}, "encoding="),
        (gzip.compress(CLEAN.encode())[:-12], {}, "cut short"),
    ],
)
def test_refusals_name_file_and_cause(file, content, options, message):
    with pytest.raises(ValueError, match=f"input.txt: .*{message}"):
        read_links(file(content), **options)


def test_spellings_that_look_alike_are_one(file):
    edges = read_links(file("caf\u00e9 1;x;1\u00a0200,5\ncafe\u0301\u00a01;y;2,5\n"))
    assert rows(edges) == [["café 1", "x", 1200.5], ["café 1", "y", 2.5]]


def test_encoding(file):
    assert rows(read_links(file(CLEAN.encode("utf-16")), encoding="utf-16")) == PAIRS


def test_blocks_lose_no_rows_and_keep_line_numbers(file, monkeypatch):
    monkeypatch.setattr(table, "_BLOCK_CHARACTERS", 500)
    pairs = [[f"n{i}", f"n{i + 1}"] for i in range(400)]
    text = "\n".join(map(",".join, pairs))
    assert rows(read_links(file(text))) == pairs
    with pytest.raises(ValueError, match="line 401 has more"):
        read_links(file(text + "\na,b,c,d"))


def test_names_translate_ids(file):
    path = file("1 2\n2 3\n")
    expected = [["a b", '"c'], ['"c', "NA"]]
    named = file('nodeID nodeLabel\n3 NA\n1 a b\n2 "c\n', "names.txt")
    assert read_names(named) == ["a b", '"c', "NA"]  # by id, as names= takes them
    assert rows(read_links(path, names=named)) == expected
    assert rows(read_links(path, names=["a b", '"c', "NA"])) == expected
    with pytest.raises(ValueError, match="index_base=0"):
        read_links(path, names=list("wxyz"))
    assert rows(read_links(path, names=list("wxyz"), index_base=0)) == [["x", "y"], ["y", "z"]]
    with pytest.raises(ValueError, match="have no name"):
        read_links(path, names={1: "a", 2: "b"})
    with pytest.raises(ValueError, match="would merge"):
        read_links(path, names={1: "a", 2: "b", 3: "a"})


def test_similarity_rows_keep_their_values(file):
    assert rows(read_similarity(file("a b 1\nb c 1\n"))) == [["a", "b", 1], ["b", "c", 1]]
    assert rows(read_similarity(file("1 2 0,5\n2 3 0,25\n"))) == [["1", "2", 0.5], ["2", "3", 0.25]]


def test_mitab_negative_rows_are_no_links(file):
    def row(a, b, negative):
        return "\t".join([a, b, *"----", 'psi-mi:"MI:0018"(two hybrid)', *"-" * 28, negative])

    edges = read_links(file(row("db:A", "db:B", "false") + "\n" + row("db:A", "db:C", "true")))
    assert rows(edges) == [["db:A", "db:B", 1], ["db:A", "db:C", 0]]


def test_pairs(file):
    assert read_pairs(file(CLEAN)).to_numpy().tolist() == PAIRS
    assert read_pairs(file("007 1 binds\n")).to_numpy().tolist() == [["007", "1", "binds"]]
    ranked = read_pairs(file("source,target,type,score,rank\na,b,2,0.5,1\n"))
    assert ranked.to_numpy().tolist() == [["a", "b", "2"]]
