"""How a text table is written: its separator, its quotes, and any prose above it."""

import csv
import re
from collections import Counter

from kronlink._text.cells import counts_up, is_id, is_number, is_value
from kronlink._text.titles import is_plain_title, is_title_row

SPACES = " "  # as a separator, any run of spaces and tabs
MOST_TITLE_ROWS = 10
_NOTE_LABEL = re.compile(r'\n[\t,;]*"?(sources?|notes?): ', re.I)


def split_line(line: str, sep: str) -> list[str]:
    """Return the cells of a line, without padding."""
    if sep == SPACES:
        line = line.replace("\t", " ").strip(" ")
    if '"' not in line:
        return [cell.strip() for cell in line.split(sep) if cell or sep != SPACES]
    line = tame_quotes(f"\n{line}\n", sep)[1:-1]
    return [cell.strip() for cell in next(csv.reader([line], delimiter=sep, skipinitialspace=True))]


def usual_width(rows: list[list[str]]) -> int:
    """Return the commonest length of the later rows, which titles do not disturb."""
    return commonest_width(rows[min(len(rows) // 2, MOST_TITLE_ROWS) :])


def commonest_width(rows: list[list[str]]) -> int:
    """Return the length that most rows have."""
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width], width), default=1)


def find_separator(lines: list[str]) -> str:
    """Return the first of tab, semicolon and comma that splits most lines, or else spaces."""
    later = lines[min(len(lines) // 2, MOST_TITLE_ROWS) :][:50]
    spaced = [split_line(line, SPACES) for line in later]
    widths = set(map(len, spaced))
    for sep in "\t;,":
        rows = [split_line(line, sep) for line in later]
        if 2 * sum(len(row) > 1 for row in rows) <= len(rows):
            continue
        if sep == "\t" and len(widths) == 1 and len({len(row) for row in rows}) > 1:
            # Typed by hand, with tabs and spaces mixed, or several tabs to line columns up.
            counts = [sum(map(bool, row)) for row in rows]
            if max(counts) == min(widths) and (
                min(counts) < max(counts) or all(r[-1] for r in rows)
            ):
                return SPACES
        if sep == "," and len(widths) == 1 and min(widths) > 2:
            decimals = (cell for row in spaced for cell in row if "," in cell)
            if all(re.fullmatch(r"-?\d+,\d+([eE][+-]?\d+)?", cell) for cell in decimals):
                return SPACES
        return sep
    if widths == {1} and all(line.count("|") for line in later):
        return "|"
    return SPACES


def tame_quotes(text: str, sep: str) -> str:
    """Make a quote that is never closed part of its name, so that it swallows no rows."""
    if '"' not in text:
        return text
    ends = r" \t\n" if sep == SPACES else re.escape(sep) + r"\n"
    padding = "" if sep == SPACES else " *"
    closed = rf'"(?:[^"\n]|"")*+"(?={padding}[{ends}])'
    # A cell with a line break in it. If it held separators too, it could as well be lost rows.
    broken = rf'"(?:[^"{ends}]|""|\n)*+"(?=[{ends}])'

    def tame(match: re.Match[str]) -> str:
        if match[1]:
            return match[0]
        if match[2]:
            return match[0].replace("\n", " ")
        return '"' + match[3].replace('"', '""') + '"'

    return re.sub(rf'(?<=[{ends}]){padding}(?:({closed})|({broken})|("[^{ends}]*))', tame, text)


def lists_phrases(lines: list[str]) -> bool:
    """Tell whether lines are an id, a space and a category, which sometimes has spaces too."""
    rows = [line.split() for line in lines]
    # Only digits show where the name ends: "folic acid vitamin" could be split in two ways.
    return usual_width(rows) == 2 < max(map(len, rows)) and all(
        re.fullmatch(r'[^\s"]*\d[^\s"]* +[^\d"\t]+', line) for line in lines[1:]
    )


def without_footnote(text: str) -> str:
    """Cut off a last line such as ``Source: ...``, unless other lines start in the same way."""
    start = text.rfind("\n", 0, len(text.rstrip(" \t\n,;")))
    label = _NOTE_LABEL.match(text, start)
    return text[: start + 1] if label and text.count(label[0]) == 1 else text


def lacks_corner(rows: list[list[str]]) -> bool:
    """Tell whether a first row that is one cell short is a header above row names."""
    first, names = rows[0], [row[0] for row in rows[1:]]
    last = max(at for at, cell in enumerate(first) if cell)
    if not any(any(row[last + 1 :]) for row in rows[1:]):
        return False  # the other rows just end with a separator
    if len(set(names)) < len(names) or len(set(first)) < len(first):
        return False
    return not {*first[:2]} & {cell for row in rows[1:] for cell in row[1:2] if not is_value(cell)}


def count_row_numbers(rows: list[list[str]]) -> int:
    """Count the untitled columns of row numbers that R and pandas put first, once for each save."""
    first, *body = rows
    count = next(at for at, title in enumerate([*first, "end"]) if title)
    titles = first[count:]
    if not body or not titles or not all(titles):
        return 0
    if any(map(is_number, titles)) and not counts_up(titles) and not is_plain_title(titles[0]):
        return 0
    return next((at for at in range(count) if not all(is_id(row[at]) for row in body)), count)


def count_title_rows(rows: list[list[str]], lines: list[int]) -> int:
    """Count the rows of prose above a table. `lines` has the line number of each row."""
    usual = usual_width(rows)
    full = usual_width([[cell for cell in row if cell] for row in rows])
    numeric = usual > 3 and all(map(is_value, rows[-1][1:]))
    skip = 0
    for at, row in enumerate(rows[: min(MOST_TITLE_ROWS, len(rows) - 1)]):
        below, filled = rows[at + 1], sum(map(bool, row))
        fits = full - 1 <= filled and len(row) - usual in (-1, 0, 1)
        if all(map(is_value, row)) or (fits and len(row) <= usual and is_title_row(row)):
            break
        if row[0] and any(row[0] in later[:2] for later in rows[MOST_TITLE_ROWS:]):
            break  # a name that comes again is a node's
        apart = lines[at + 1] > lines[at] + 1
        corner = not below[0] and len(below) > 2 and all(below[1:full])
        corner = corner and len(set(map(is_value, filter(None, below)))) == 1
        titles = is_title_row(below) and below[:2] != rows[0][:2] and not is_title_row(rows[-1])
        if (corner or titles) and (apart or filled < full or len(row) != len(below)):
            return at + 1
        odd = not usual - 1 <= len(row) <= usual and filled != full
        if filled == 1 < full or (odd and (apart or (numeric and not is_value(row[-1])))):
            skip = at + 1
        elif len(row) == usual and filled >= full:
            break
    return skip
