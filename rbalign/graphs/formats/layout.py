"""Where the data of a table starts: below which titles and header. Whatever is skipped is noted."""

import re
from functools import cached_property

import numpy as np

from .header import LETTER_PAIRS, endpoint_pairs, names_two_modes, stem
from .scan import Integers
from .table import Table, is_integer, is_number

_TOP_ROWS = 30  # titles and the header are among these
_SAMPLE_ROWS = 20_000
_SAMPLE_COLUMNS = 12


class Layout:
    """The rows of a table that hold data, their usual width, and the names of its columns."""

    def __init__(self, table: Table, rows: Integers) -> None:
        self.table, self.rows, self.all_rows = table, rows, rows
        self.names: list[str] = []
        self.header_row = -1
        wide = rows[table.widths[rows] > 1]
        self._body = wide[min(_TOP_ROWS, len(wide) // 2) :]
        self.sampled = self._body[:: len(self._body) // _SAMPLE_ROWS + 1]
        self.width = max(int(np.bincount(self.widths(self.sampled), minlength=1).argmax()), 2)
        self.sample = self._values()  #: the values in each column
        if table.source.header is not False:
            self._find_header()
        self._skip_titles()
        # A header that the caller orders may have been skipped already, for its shape.
        if (
            table.source.header
            and not self.names
            and len(self.rows)
            and (self.rows[0] == rows[0] or not self._is_data(self.rows[0]))
        ):
            self._take_header(0)
        wide = self.rows[table.widths[self.rows] > 1]
        self.sampled = wide[:: len(wide) // _SAMPLE_ROWS + 1]
        self.sample = self._values()

    def widths(self, rows: Integers) -> Integers:
        """How many fields these rows have before networkx's braces or a comment."""
        table, widths = self.table, self.table.widths[rows]
        for column in (3, 2) if table.separator == " " else ():
            long = np.flatnonzero(widths > column)
            widths[long[np.isin(table.initials(table.first[rows[long]] + column), list(b"{#%"))]] = column
        return widths

    def _values(self) -> list[set[str]]:
        fields = (
            self.table.fields(self.sampled, k, k + 1)[0] for k in range(min(self.width, _SAMPLE_COLUMNS))
        )
        return [set(self.table.words(column)[0]) - {""} for column in fields]

    @cached_property
    def numbered(self) -> bool:
        """Whether the first two columns hold plain whole numbers."""
        labels = self.sample[0] | self.sample[1]
        return bool(labels) and all(re.fullmatch("0|[1-9][0-9]*", label) for label in labels)

    def recurs(self, word: str, row: int) -> bool:
        """Whether `word` stands again below `row`, as most labels do and no title does."""
        text, literal = self.table.source.utf8, re.escape(word[:200].encode())
        lines_above = re.match(rb"(?:.*\n){%d}" % self.table.lines[row], text)
        alone = re.compile(literal + rb'(?![^\s,;"])(?<![^\s,;"]' + literal + b")")
        return bool(word and lines_above and alone.search(text, lines_above.end()))

    def _is_data(self, row: int) -> bool:
        words = self.table.row(row, 2)
        return all(map(is_integer, words)) or any(not is_number(w) and self.recurs(w, row) for w in words)

    def _find_header(self) -> None:
        """Look for familiar names, down to the first row that is surely data."""
        table = self.table
        for i, row in enumerate(self.rows[:_TOP_ROWS]):
            words = table.row(row)
            below, quoted = self.rows[i + 1 :], table.initials(table.first[[row]])[0] == 0
            indexed = words[0] == "" and len(words) > 2 and self.sample[0] and (i == 0 or self._counts(below))
            by_r = i == 0 and quoted and self._has_row_names(words, below) and len(below) > 3
            if indexed or by_r or self._is_header(words, row):
                return self._take_header(i)
            if len(words) >= self.width and self._is_data(row):
                break
        if len(self.rows) and self.rows[0] > 0:  # a header can be the last comment, as in SNAP and BioGRID
            words = table.row(self.rows[0] - 1)
            words[0] = words[0].lstrip("#% ")
            words = words if words[0] else words[1:]
            words = words if len(words) == self.width else " ".join(words).split()
            if len(words) == self.width and self._is_header(words, self.rows[0] - 1):
                self.names, self.header_row = words, self.rows[0] - 1
                table.source.notes.append(f"header on line {table.lines[self.header_row]}")

    def _take_header(self, titles: int) -> None:
        self._skip(titles)
        self.header_row, self.rows = self.rows[0], self.rows[1:]
        self.names = self.table.row(self.header_row)
        self.table.source.notes.append(
            f"header on line {self.table.lines[self.header_row]}: {self.table.quote(self.header_row)}"
        )
        if self._has_row_names(self.names, self.rows):
            self.names.insert(0, "")

    def _has_row_names(self, header: list[str], rows: Integers) -> bool:
        """Whether the `header` lacks a name above the first column, which is how R marks its row names."""
        if not 1 < len(header) == self.width - 1:
            return False
        first, second, third = self.sample[:3]
        distinct = len(first) == len(self.sampled) and len(first & second) < len(second & third)
        return distinct or self._counts(rows)

    def _is_header(self, words: list[str], row: int) -> bool:
        """Whether these words name the two ends, and are not themselves labels like those below."""
        wanted = {name.casefold() for name in self.table.source.columns or () if isinstance(name, str)}
        if wanted:
            return wanted <= {word.casefold() for word in words}
        lettered = tuple(word.lower() for word in words[:2]) in LETTER_PAIRS and len(self.rows) > 3
        if not (pairs := endpoint_pairs(words) or [(0, 1)] * (lettered or names_two_modes(words[:2]))):
            return False
        if len(words) > self.width and pairs[0] != (0, 1) and self.table.separator == " ":
            return False  # a sentence with "from" and "to" in it
        first, second = (words[column] for column in pairs[0])
        if stem(first) != stem(second):
            return not (names_two_modes([first, second]) and self._is_data(row))
        others = set().union(*self.sample[:2]) - {first, second}
        if any(stem(label) == stem(first) for label in others):
            return False
        return len(self.rows) > 1 and not (self.recurs(first, row) or self.recurs(second, row))

    def _skip_titles(self) -> None:
        count = 0
        while count < min(_TOP_ROWS, len(self.rows) - 1) and self._is_title(self.rows[count]):
            count += 1
        last = self.table.row(self.rows[count - 1]) if count else []
        if len(last) == self.width and not self.names:
            self._take_header(count - 1)
        else:
            self._skip(count)

    def _skip(self, count: int) -> None:
        for row in self.rows[:count]:
            what = "header of counts" if all(map(is_integer, self.table.row(row))) else "title"
            self.table.source.notes.append(f"{what} on line {self.table.lines[row]}: {self.table.quote(row)}")
        self.rows = self.rows[count:]

    def _is_title(self, row: int) -> bool:
        """Whether a leading row is unlike the data in shape or type, and names nothing that recurs."""
        table, words = self.table, self.table.row(row, _SAMPLE_COLUMNS)
        if (self.names and not self.numbered) or not len(self._body) or row >= self._body[0]:
            return False
        if words[0].startswith("sep="):
            return True
        if table.source.header is False and (len(words) == self.width or is_integer(words[0])):
            return False
        if all(map(is_integer, words)):
            return self._holds_counts(list(map(int, words)), row)
        if (
            len(words) == self.width > 2
            and any(map(is_number, words[2:]))
            and all(w and is_number(w) for w in words[2:])
        ):
            return False
        if is_number(words[0]) or any(not is_number(word) and self.recurs(word, row) for word in words[:2]):
            return False
        if len(words) == 1:
            spaced_labels = any(" " in label for label in self.sample[0] | self.sample[1])
            set_apart = table.lines[row + 1] > table.lines[row] + 1
            quoted = table.initials(table.first[[row]])[0] == 0
            return not quoted and (self.numbered or (" " in words[0] and (set_apart or not spaced_labels)))
        if self.numbered:
            if len(words) != self.width or not is_number(words[1]) or table.source.header:
                return True
            if len(self._body) >= _TOP_ROWS and table.source.header is None and words[0] != "NA":
                raise table.error(row, "a title or an edge? Give `header=True` or `header=False`")
            return False
        sentence = table.separator == " " and len(words) > self.width and not is_number(words[-1])
        if sentence and not words[2].startswith(("{", "#")):
            return len(words) > self.width + 1 or not self.recurs(words[2], row)
        return any(
            values and all(map(is_number, values)) and not is_number(word) and not re.search(r"[\d#]", word)
            for word, values in zip(words[2:], self.sample[2:], strict=False)
        )

    def _holds_counts(self, counts: list[int], row: int) -> bool:
        """Whether this leading row gives the number of vertices, of edges, or both. If it may, ask."""
        table, below = self.table, self.rows[self.rows > row]
        m = int((table.widths[below] > 1).sum())
        if (
            m < 10
            or len(counts) > 3
            or len(set(counts[:-1])) > 1
            or (len(counts) > 1 and row != self.rows[0])
        ):
            return False
        if m not in (counts[-1], 2 * counts[-1]) and (len(counts) > 1 or len(below) > m + 1):
            return False
        largest = (
            max(len(word) < 19 and int(word) for word in self.sample[0] | self.sample[1])
            if self.numbered
            else 0
        )
        if counts[0] < largest or (
            len(counts) == 1 and counts[0] not in (m, largest + 1) and self.numbered and counts[0] > largest
        ):
            return False
        if table.source.header or not self.numbered or len(counts) > self.width or counts[-1] > largest + 1:
            return True
        if len(counts) == 1 and counts[0] == largest:
            return False  # as a lone label it changes nothing
        raise table.error(row, "counts or labels? Give `header=True` to skip this line, or `header=False`")

    def _counts(self, rows: Integers) -> bool:
        """Whether the first column numbers the rows."""
        first = [self.table.row(row, 1)[0] for row in rows[:_TOP_ROWS]]
        return bool(first) and any(first == [str(start + i) for i in range(len(first))] for start in (0, 1))
