"""Finding the table in a text: its separator, and the comments and titles around it."""

import io
import re
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd

from kronlink._checks import check_choice
from kronlink._memory import require_memory
from kronlink._text.cells import Cells, counts_up, decimal_mark, is_id, is_number
from kronlink._text.source import TOO_BIG, ZIP_MAGIC, as_text
from kronlink._text.titles import is_id_title, is_title_row
from kronlink._types import Bools, Ints
from kronlink.io.dialect import (
    MOST_TITLE_ROWS,
    SPACES,
    commonest_width,
    count_row_numbers,
    count_title_rows,
    find_separator,
    lacks_corner,
    lists_phrases,
    split_line,
    tame_quotes,
    usual_width,
    without_footnote,
)

_SEPARATOR_NAMES = {"\\t": "\t", "tab": "\t", "space": SPACES, "\\s+": SPACES}
_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 1 << 19
_BLOCK_CHARACTERS = 1 << 23
# The titles that pandas and readr give to a column that had none.
_UNTITLED = re.compile(r"Unnamed: \d+(\.\d+)?|\.\.\.\d+")
_MARKED_LINE = re.compile(r"\n( *[#%][^\n]*)")


class Table:
    """A delimited text or a worksheet, read as cells of text.

    `rows` holds the first rows, each `width` long, to judge the table's form by. `numbered` counts
    the first columns that look like row numbers, though the last of them may be ids. With
    `phrases`, all that follows an id and a space may be one cell.
    """

    def __init__(
        self,
        data: bytes,
        *,
        sep: str | None = None,
        decimal: str | None = None,
        encoding: str = "utf-8",
        sheet: str | int | None = None,
        phrases: bool = False,
    ) -> None:
        check_choice("decimal", decimal, (None, ".", ","))
        # With a line end before every line, patterns start with a literal, and run far faster.
        text = without_footnote(f"\n{as_text(data, encoding, sheet)}\n")
        if data.startswith(ZIP_MAGIC):
            sep = "\t"
        if stated := re.match(r'\n"?sep=(.)"?(?=\n)', text):  # Excel's own convention
            sep, text = sep or stated[1], "\n" + text[stated.end() :]
        lines = [line for _, line in _first_lines(text, r"(?! *[#%])")]
        lines = lines or [line for _, line in _first_lines(text)]
        self.sep = _SEPARATOR_NAMES.get(sep, sep) if sep else find_separator(lines)
        if len(self.sep) != 1 or self.sep in '"\n':
            raise ValueError(f"sep must be one character, or ' ' for any spaces; got {sep!r}")
        if self.sep == SPACES and "# " in text and '"' not in text:
            text = re.sub(r"(?<=\S)[ \t]+# .*", "", text)  # a note at the end of a line
        if phrases and not sep and self.sep == SPACES and lists_phrases(lines):
            text, self.sep = re.sub(r"(\n[^\s#%]+) +", "\\1\t", text), "\t"
            lines = [line.replace(" ", "\t", 1) for line in lines]
        self._comments: list[list[str]] = []
        usual = usual_width([self.split(line) for line in lines])
        self._text = self._without_comments(tame_quotes(text, self.sep), usual)
        self._find_rows()
        self.decimal = decimal or decimal_mark(cell for row in self.rows[:50] for cell in row[:200])

    def split(self, line: str) -> list[str]:
        """Return the cells of a line, without padding."""
        return split_line(line, self.sep)

    def commented_titles(self) -> list[str] | None:
        """Return the last comment above the table that has a cell for each column."""
        return next((row for row in reversed(self._comments) if len(row) == self.width), None)

    def blocks(self, *, whole_rows: bool = False) -> Iterator[tuple[Ints, Cells]]:
        """Yield the line numbers and cells of all rows, a few megabytes at a time.

        With `whole_rows`, a row that stops early is an error rather than a row with gaps.
        """
        yield np.array([self._first_line]), np.array(self.rows[:1], dtype=object)
        start, line = self._body_start, self._first_line + 1
        while start < len(self._text):
            stop = self._text.find("\n", start + _BLOCK_CHARACTERS) + 1 or len(self._text)
            block = self._text[start:stop]
            cells = self._parse(block, line)
            lines = np.arange(line, line + len(cells))
            start, line = stop, line + len(cells)
            keep = filled_rows(cells)
            end = self._offset + self.width
            outside = filled_rows(cells[:, : self._offset]) | filled_rows(cells[:, end:])
            if outside.any():
                raise self._ragged(lines[outside][0], "more")
            if whole_rows and (doubtful := np.flatnonzero(keep & (cells[:, end - 1] == ""))).size:
                texts = block.split("\n")
                for row in doubtful:
                    if len(self.split(texts[row])) < end:
                        raise self._ragged(lines[row], "fewer")
            cells = cells[:, self._offset : end]
            yield (lines, cells) if keep.all() else (lines[keep], cells[keep])

    def read(self, *, whole_rows: bool = False) -> tuple[Ints, Cells]:
        """Return the line numbers and cells of all rows."""
        lines, cells = zip(*self.blocks(whole_rows=whole_rows), strict=True)
        return np.concatenate(lines), np.concatenate(cells)

    def _parse(self, block: str, line: int) -> Cells:
        width = self._raw_width + 1  # room for a separator that trails only some lines
        require_memory(16 * width * block.count("\n"), "the table", TOO_BIG)
        try:
            frame = pd.read_csv(
                # A full first row fixes the width, which pandas would take from the data.
                io.BytesIO(f"{self.sep.join('0' * width)}\n{block}".encode()),
                sep=r"\s+" if self.sep == SPACES else self.sep,
                header=None,
                dtype=object,
                na_filter=False,
                skipinitialspace=True,
                skip_blank_lines=False,
                low_memory=False,
            )
        except pd.errors.ParserError as error:
            if found := re.search(r"fields in line (\d+)", str(error)):
                raise self._ragged(line + int(found[1]) - 2, "more") from None
            raise
        cells: Cells = frame.to_numpy()[1:]
        return cells

    def _ragged(self, line: int, how: str) -> ValueError:
        return ValueError(
            f"line {line} has {how} cells than the {self.width} of other rows, when split with "
            f"sep={self.sep!r}. Quote any name that holds the separator, and start notes with '# '"
        )

    def _without_comments(self, text: str, width: int) -> str:
        """Blank out comments. A full row like ``#12,P01`` is none: it may well be data."""
        first_data = re.search(r"\n(?! *[#%])[^\n]*\S", text)
        doubtful: list[str] = []

        def blank(match: re.Match[str]) -> str:
            line = match[1].lstrip()
            cells = self.split(line.lstrip("#% "))
            above = first_data is not None and match.start() < first_data.start()
            spaced = re.match(r"[#%]+( |$)|##|%%", line)
            if spaced or len(self.split(line)) != width or not any(cells[1:]):
                if above:
                    self._comments.append(cells)
                return "\n"
            if above and (is_title_row(cells) or not cells[0]):
                return "\n" + line[1:]
            if line.startswith("#"):
                doubtful.append(line)
            return match[0]

        text = _MARKED_LINE.sub(blank, text)
        if doubtful and 2 * len(doubtful) < text.count("\n") - 2 and f"{self.sep}#" not in text:
            raise ValueError(
                f"the line {doubtful[0][:60]!r} may be a comment or data: put a space after "
                "the # of a comment, or quotes around a name that starts with #"
            )
        return text

    def _find_rows(self) -> None:
        found = [(match, self.split(line)) for match, line in _first_lines(self._text)]
        found = [(match, row) for match, row in found if any(row)]
        if not found:
            raise ValueError("the file has no data")
        starts = [self._text.count("\n", 0, m.start() + 1) for m, _ in found[: MOST_TITLE_ROWS + 1]]
        skip = count_title_rows([row for _, row in found], starts)
        self._first_line, self._body_start = starts[skip], found[skip][0].end() + 1
        rows = [row for _, row in found[skip:]]
        self._raw_width = max(map(len, rows))
        usual = commonest_width(rows[1:] or rows)
        # R leaves out the title of its column of row names.
        if len(rows[0]) == usual - 1 and lacks_corner(rows):
            rows[0] = ["", *rows[0]]
        self._offset = min(next(i for i, cell in enumerate(row) if cell) for row in rows)
        ends = [max(i for i, cell in enumerate(row) if cell) + 1 for row in rows]
        end = max(ends[0], min(max(ends), usual))
        if ends[0] > usual and not is_title_row(rows[0]) and self.sep == SPACES:
            self.width = usual
            raise self._ragged(self._first_line, "more")
        self.width = end - self._offset
        self.rows = [(row + [""] * end)[self._offset : end] for row in rows]
        self.rows[0] = ["" if _UNTITLED.fullmatch(cell) else cell for cell in self.rows[0]]
        self.numbered = count_row_numbers(self.rows)

    def first_names(self) -> int:
        """Return the first column that is more than row numbers."""
        at = self.numbered
        if not at:
            return 0
        title, *column = (row[at] for row in self.rows)
        names = not any(map(is_number, column)) or (is_id_title(title) and all(map(is_id, column)))
        counted = counts_up(row[at - 1] for row in self.rows[1:])
        return at if counted and names and len(set(column)) == len(column) else at - 1


def _first_lines(text: str, condition: str = "") -> Iterator[tuple[re.Match[str], str]]:
    """Yield the first lines that are not blank."""
    matches = re.finditer(rf"\n{condition}([^\n]+)", text)
    size = 0
    for count, match in enumerate(islice((m for m in matches if m[1].strip()), _SAMPLE_ROWS)):
        if count > 2 * MOST_TITLE_ROWS and size > _SAMPLE_CHARACTERS:
            return
        size += len(match[1])
        yield match, match[1]


def filled_rows(cells: Cells) -> Bools:
    """Tell for each row whether it has anything in it."""
    filled = np.zeros(len(cells), dtype=bool)
    for column in cells.T:
        empty = np.flatnonzero(~filled)
        written = empty[column[empty] != ""]
        filled[written] = True
        if len(written) == len(empty):
            break
    return filled
