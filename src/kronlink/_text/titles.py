"""Telling a row of column titles from a row of data."""

import re
from collections.abc import Sequence

import numpy as np

from kronlink._text.cells import Cells, is_id, is_number, is_value
from kronlink._types import Ints

_WORD = re.compile(
    r"(source|src|target|tgt|dst|dest|destination|from|to|head|tail|subject|object|start|end|node"
    r"|vertex|id|identifier|index|idx|name|label|key|row|col|column|entity|item|user|drug|compound"
    r"|chemical|molecule|ligand|inhibitor|receptor|protein|prot|gene|orf|enzyme|kinase|disease"
    r"|phenotype|pathway|metabolite|rna|mirna|lncrna|tf|regulator|bait|prey|interactor|partner"
    r"|symbol|accession|official|uniprot|entrez|ensembl|drugbank|chembl|pubchem|cid|species|taxon"
    r"|host|parasite|virus|plant|pollinator|predator|consumer|resource|author|paper|person|sender"
    r"|receiver|parent|child|left|right|first|second|query|sample|var|type|relation|predicate|layer"
    r"|weight|score|value|similarity|interaction|link|edge|class|smiles|affinity|sim)(s|id|name)?"
)
_ID_WORDS = {"id", "identifier", "name", "node", "index", "accession", "cid", "entrez"}
_SAMPLE = 2000


def words(cell: str) -> list[str]:
    """Split a title at punctuation, digits and changes of case."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W_]", cell)]


def is_title(cell: str) -> bool:
    """Tell whether a cell is a usual title, such as ``Drug ID``, ``protein1`` or ``gene_b``."""
    parts = words(cell)
    named = [part for part in parts if part not in ("a", "b", "i", "j", "x", "y", "s", "1", "2")]
    whole = re.sub(r"[\W\d_]", "", cell).lower()  # UniProt and miRNA are not split at capitals
    if _WORD.fullmatch(whole) and not re.search(r"[03-9]|\d\d", cell):
        return True
    return bool(named) and all(_WORD.fullmatch(part) for part in named)


def is_plain_title(cell: str) -> bool:
    """Tell whether a cell is a usual title that could not be one of a series, like ``drug_1``."""
    return is_title(cell) and _stem(cell) == cell


def is_id_title(cell: str) -> bool:
    """Tell whether a title says that its column names the rows."""
    return bool(_ID_WORDS.intersection(words(cell)))


def is_title_row(row: Sequence[str]) -> bool:
    """Tell whether a row has no numbers and at least two usual titles."""
    cells = row[1:] if row and row[0].lower() == "no" else row  # short for number, not false
    return sum(map(is_title, row)) >= 2 and not any(map(is_number, cells))


def starts_with_titles(ends: Ints, names: Cells, others: Sequence[Cells]) -> bool:
    """Decide whether an edge list has a header.

    `ends` has the positions in `names` of each row's two nodes, and `others` the other columns.
    Raises ValueError where the first row may as well be a link as a header.
    """
    first = list(names[ends[0]])
    if "" in first:
        return False
    step = max(1, len(ends) // _SAMPLE)
    values = [_top_cell(c) for c in others if _numeric(c[1::step])]
    if all(map(is_id, first)) and len(ends) > 1 and sum(map(is_number, names[:_SAMPLE])) <= 2:
        # pandas numbers the columns that have no titles.
        return max(map(int, first)) < 2 + len(others) and not np.isin(ends[1:], ends[0]).any()
    numerals = any(is_number(name) and not name.isalpha() for name in first)
    if numerals or (values and all(map(is_number, values))):
        return False
    value_titles = [cell for cell in values if not is_value(cell) and cell[0] not in "<>~≤≥"]
    if any(map(is_title, value_titles)):
        return True
    # A header can come again where files were joined, so rows equal to the first prove nothing.
    below = ends[(ends != ends[0]).any(axis=1)]
    if np.isin(below, ends[0]).any():
        return False
    sample = list(names[below[::step].ravel()])
    if not sample:
        return all(map(is_plain_title, first))
    stems = set(map(_stem, sample))
    titles = [
        is_plain_title(name) or (is_title(name) and _stem(name) not in stems) for name in first
    ]
    letters = "".join(first).lower() in ("ab", "ij", "uv", "xy") and min(map(len, sample)) > 1
    from_r = first in (["V1", "V2"], ["X1", "X2"]) and _stem(first[0]) not in stems
    if all(titles) or letters or from_r:
        return True
    if all(map(is_number, sample)) and len(values) == len(others):
        return True
    if value_titles and not all(_stem(name) in stems for name in first):
        return True
    if value_titles or any(titles) or _stands_out(first, below, sample):
        raise ValueError(
            f"the first row, {first}, may be column titles or data: say header=True or header=False"
        )
    return False


def _top_cell(column: Cells) -> str:
    """Return a column's first cell. Above digits, "No" is the title of row numbers, not false."""
    cell: str = column[0].strip()
    return "index" if cell.lower() == "no" and is_id(column[-1].strip()) else cell


def _numeric(cells: Cells) -> bool:
    distinct = [cell.strip() for cell in set(cells)]
    return any(map(is_number, distinct)) and all(map(is_value, distinct))


def _stem(name: str) -> str:
    """Return what `drug_1`, `drug_2` and `drug_c` have in common."""
    return re.sub(r"(\d+|(?<=[\W_])[A-Za-z]|(?<=[a-z])[A-Z])$", "#", name)


def _shape(name: str) -> tuple[bool, bool, bool]:
    return bool(re.search(r"\d", name)), name.isupper(), name.islower()


def _stands_out(first: list[str], below: Ints, sample: list[str]) -> bool:
    """Tell whether names that occur only in the first row are unlike all the others."""
    shapes = set(map(_shape, sample))
    if not any(_shape(name) in shapes for name in first):
        return True
    # Titles made of a word and 1, 2 or A, B, over names with another stem.
    if len(set(first)) > 1 and len(set(map(_stem, first))) == 1:
        ends = "".join(name[-1] for name in first).lower()
        stems = set(map(_stem, sample))
        if ends in ("12", "ab") and _stem(first[0]) not in stems:
            return True
    if any(re.search(r"\d", name) for name in first):
        return False
    if len(below) >= 10 and all(re.search(r"\d", name) for name in sample):
        return True
    if len(below) < 50 or any(name.isupper() for name in first):
        return False
    # Plain words over plain words: suspect them if hardly any other link stands alone.
    alone = (np.bincount(below.ravel())[below] == 1).all(axis=1)
    return bool(alone.mean() < 0.01)
