"""Where the data of a table starts: below which titles and header. Whatever is skipped is noted."""

import re
from functools import cached_property

import numpy as np

from .header import LETTER_PAIRS, endpoint_pairs, stem
from .scan import Integers
from .table import Table, is_integer, is_number

_TOP_ROWS = 30  # titles and the header are among these
_SAMPLE_ROWS = 2000
_SAMPLE_COLUMNS = 12
NARROW = 4  # two ends, a weight and a time


class Layout:
    """The rows of a table that hold data, their usual width, and the names of its columns."""

    def __init__(self, table: Table, rows: Integers) -> None:
        self.table, self.rows = table, rows
        self.names: list[str] = []
        self.header_row = -1
        wide = rows[table.widths[rows] > 1]
        self._body = wide[min(_TOP_ROWS, len(wide) // 2) :]
        self.width = int(np.bincount(table.widths[self._body]).argmax()) if len(wide) else 2
        self._refuse_matrix(wide)
        self._take_header()
        self._skip_titles()

    @cached_property
    def sample(self) -> list[set[str]]:
        """The values in each column, from rows that are surely below the titles."""
        return self.values(self._body)

    def values(self, rows: Integers) -> list[set[str]]:
        """The values in each column, from a sample spread over these rows."""
        rows = rows[:: len(rows) // _SAMPLE_ROWS + 1]
        return [
            set(self.table.words(self.table.fields(rows, column, column + 1)[0])[0]) - {""}
            for column in range(min(self.width, _SAMPLE_COLUMNS))
        ]

    @cached_property
    def numbered(self) -> bool:
        """Whether the first two columns hold plain whole numbers."""
        labels = self.sample[0] | self.sample[1]
        return bool(labels) and all(re.fullmatch("0|[1-9][0-9]*", label) for label in labels)

    def _recurs(self, word: str, row: int) -> bool:
        """Whether `word` stands again below `row`, as most labels do and no title does."""
        text, literal = self.table.source.utf8, re.escape(word[:200].encode())
        lines_above = re.match(rb"(?:.*\n){%d}" % self.table.lines[row], text)
        alone = re.compile(literal + rb'(?![^\s,;"])(?<![^\s,;"]' + literal + b")")
        return bool(word and lines_above and alone.search(text, lines_above.end()))

    def _refuse_matrix(self, wide: Integers) -> None:
        if self.table.source.columns or self.width < 3 or len(wide) - self.width not in (-1, 0, 1):
            return
        top = [self.table.row(row, 30) for row in wide[:30]]
        cells = {cell for row in top[1:] for cell in row[1:]}
        square = len(wide) == self.width and all(is_number(cell) for row in top for cell in row)
        mirrored = square and top == [list(column) for column in zip(*top, strict=False)]
        side = [row[0] for row in top[1:]]
        labelled = side in (top[0][1:], top[0][: len(side)])
        binary = all(re.fullmatch(r"[01](\.0*(e\+00)?)?", cell) for cell in cells)
        headed = len(wide) == self.width + 1 and binary and {row[0] for row in top[1:]} <= cells
        if all(map(is_number, cells)) and (
            labelled or mirrored or headed or (square and (binary or self.width > NARROW))
        ):
            raise self.table.source.error(
                "a square table of numbers: give --format matrix if it is an adjacency matrix, "
                "or --columns 1,2 if it lists edges"
            )

    def _take_header(self) -> None:
        """Look for a header down to the first row that is surely data."""
        table = self.table
        for i, row in enumerate(self.rows[:_TOP_ROWS]):
            words = table.row(row)
            indexed = words[0] == "" and len(words) > 2 and self.counts_rows(self.rows[i + 1 :])
            if indexed or self._is_header(words, row):
                self._skip(i, "title")
                self.names, self.header_row, self.rows = words, row, self.rows[1:]
                table.source.notes.append(f"header on line {table.lines[row]}")
                if len(words) == self.width - 1 and self.counts_rows(self.rows):
                    self.names = ["", *words]  # R writes no name above its row numbers
                return
            if len(words) == self.width and (
                all(map(is_integer, words[:2]))
                or any(not is_number(word) and self._recurs(word, row) for word in words[:2])
            ):
                break
        if len(self.rows) and self.rows[0] > 0:  # a header can be the last comment, as in SNAP and BioGRID
            words = table.row(self.rows[0] - 1)
            words[0] = words[0].lstrip("#% ")
            words = words if words[0] else words[1:]
            if len(words) == self.width and self._is_header(words, self.rows[0] - 1):
                self.names, self.header_row = words, self.rows[0] - 1

    def _is_header(self, words: list[str], row: int) -> bool:
        """Whether these words name the two ends, and are not themselves labels like those below."""
        wanted = {name.casefold() for name in self.table.source.columns or () if isinstance(name, str)}
        if wanted:
            return wanted <= {word.casefold() for word in words}
        lettered = tuple(word.lower() for word in words[:2]) in LETTER_PAIRS and len(self.rows) > 3
        if not (pairs := endpoint_pairs(words) or [(0, 1)] * lettered):
            return False
        if len(words) > self.width and pairs[0] != (0, 1) and self.table.separator == " ":
            return False  # a sentence with "from" and "to" in it
        first, second = (words[column] for column in pairs[0])
        if stem(first) != stem(second):
            return True
        others = set().union(*self.sample[:2]) - {first, second}
        if any(stem(label) == stem(first) for label in others):
            return False
        return len(self.rows) > 1 and not (self._recurs(first, row) or self._recurs(second, row))

    def _skip_titles(self) -> None:
        count = 0
        while count < min(_TOP_ROWS, len(self.rows) - 1) and self._is_title(self.rows[count]):
            count += 1
        self._skip(count, "title or header")

    def _skip(self, count: int, what: str) -> None:
        for row in self.rows[:count]:
            line = self.table.lines[row]
            self.table.source.notes.append(f"line {line} skipped as a {what}: {self.table.quote(row)}")
        self.rows = self.rows[count:]

    def _is_title(self, row: int) -> bool:
        """Whether a leading row is unlike the data in shape or type, and names nothing that recurs."""
        table, words = self.table, self.table.row(row, _SAMPLE_COLUMNS)
        if (self.names and not self.numbered) or not len(self._body) or row >= self._body[0]:
            return False
        if words[0].startswith("sep="):
            return True
        if all(map(is_integer, words)):
            return self._counts_edges(words, row)
        if is_number(words[0]) or any(not is_number(word) and self._recurs(word, row) for word in words[:2]):
            return False
        if len(words) == 1:
            spaced_labels = any(" " in label for label in self.sample[0] | self.sample[1])
            set_apart = table.lines[row + 1] > table.lines[row] + 1
            quoted = table.initials(table.first[[row]])[0] == 0
            return not quoted and (self.numbered or (" " in words[0] and (set_apart or not spaced_labels)))
        if self.numbered:
            if len(words) != self.width or not is_number(words[1]):
                return True
            if len(self._body) >= _TOP_ROWS:
                raise table.error(row, "a title or an edge? Put # before a title, or a header above an edge")
            return False
        sentence = table.separator == " " and len(words) > self.width and not is_number(words[-1])
        if sentence and not words[2].startswith(("{", "#")):
            return len(words) > self.width + 1 or not self._recurs(words[2], row)
        return any(
            values and all(map(is_number, values)) and not is_number(word) and not re.search(r"[\d#]", word)
            for word, values in zip(words[2:], self.sample[2:], strict=False)
        )

    def _counts_edges(self, words: list[str], row: int) -> bool:
        """Whether this is a first line "n m": m rows follow, and m is too large to be a vertex."""
        follow = len(self.rows) - 1
        counts = row == self.rows[0] and len(words) in (2, 3) and int(words[-1]) == follow >= 10
        if not counts or not self.numbered or len(set(words[:-1])) > 1:
            return False
        largest = max(len(label) < 19 and int(label) for label in self.sample[0] | self.sample[1])
        return largest <= int(words[0]) and (len(words) > self.width or follow > int(words[0]) + 1)

    def counts_rows(self, rows: Integers) -> bool:
        """Whether the first column numbers the rows."""
        first = [self.table.row(row, 1)[0] for row in rows[:_TOP_ROWS]]
        return bool(first) and any(first == [str(start + i) for i in range(len(first))] for start in (0, 1))
