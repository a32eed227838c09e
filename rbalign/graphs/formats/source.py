"""A file's bytes and text, read within limits, and what a parser makes of them."""

import gzip
import io
import math
import os
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

import numpy as np
from charset_normalizer import from_bytes
from numpy.typing import NDArray

from ...errors import InputError, LimitError

MAX_BYTES = 2**30
MAX_LINE_BYTES = 2**26
# A compressed file may unpack to this many times its size, or to MAX_LINE_BYTES if that is more.
MAX_EXPANSION = 100
# A header may declare this many more vertices than the file has bytes.
MAX_UNLISTED_VERTICES = 2_000_000

# The first that fits is taken. Labels are not prose, so ranking by likeness to a language garbles them.
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]
_NUMPY_MAGIC = b"\x93NUMPY", b"PK\x03\x04"
_GZIP_MAGIC = b"\x1f\x8b"


@dataclass
class Parsed:
    """Distinct labels, edges as rows of positions in them, and how many had a direction or a weight.

    A range stands for vertices that the file knows only by number.
    """

    labels: list[str] | range
    edges: NDArray[np.integer]
    directions: int = 0
    weights: int = 0


@dataclass
class Source:
    """The content of one file, the user's options for it, and notes on how it was read."""

    name: str
    data: bytes = field(repr=False)
    encoding: str | None = None
    columns: Sequence[int | str] | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def is_numpy(self) -> bool:
        return self.data.startswith(_NUMPY_MAGIC)

    @cached_property
    def utf8(self) -> bytes:
        """The text in UTF-8, every line ending in a line feed."""
        if self.encoding:
            try:
                text = self.data.decode(self.encoding).removeprefix("\ufeff").encode()
            except (LookupError, ValueError) as error:
                raise self.error(f"cannot be read with --encoding {self.encoding}: {error}") from None
        else:
            fitting = from_bytes(self.data, cp_isolation=_ENCODINGS, threshold=math.inf)
            if not fitting:
                raise self.error("not text in UTF-8, UTF-16 or Windows-1252; if it is text, give --encoding")
            guess = min(fitting, key=lambda match: _ENCODINGS.index(match.encoding))
            text = str(guess).encode()
            if guess.encoding != "utf_8":
                self.notes.append(f"encoding {guess.encoding}")
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if b"\0" in text:
            line = text.count(b"\n", 0, text.index(b"\0")) + 1
            raise self.error("a NUL byte: the file is not text, or needs --encoding (utf-16-le?)", line)
        return text if text.endswith(b"\n") else text + b"\n"

    def error(self, cause: str, line: int | None = None) -> InputError:
        """An error that names this file and, if given, the line."""
        return InputError(f"{self.name}, line {line}: {cause}" if line else f"{self.name}: {cause}")

    def check_declared(self, n: int) -> None:
        """Refuse a header that would have a small file fill the memory."""
        if n > (limit := len(self.data) + MAX_UNLISTED_VERTICES):
            raise LimitError(f"{self.name}: declares {n:,} vertices; the limit at its size is {limit:,}")

    def check_unpacked(self, size: int) -> None:
        """Refuse compressed content that grows out of all proportion."""
        if size > (limit := min(MAX_BYTES, max(MAX_LINE_BYTES, MAX_EXPANSION * len(self.data)))):
            raise LimitError(f"{self.name}: unpacks to more than {limit >> 20:,} MB, the limit at its size")


def open_source(
    path: str | os.PathLike[str], encoding: str | None = None, columns: Sequence[int | str] | None = None
) -> Source:
    """Read a file or pipe, unpacking it if it is gzipped."""
    source = Source(os.fspath(path), b"", encoding, columns)
    with Path(path).open("rb") as file:
        source.data = _read_within_limits(file, source, stated_size=os.fstat(file.fileno()).st_size)
    if source.data.startswith(_GZIP_MAGIC):
        try:
            with gzip.open(io.BytesIO(source.data)) as unpacked:
                source.data = _read_within_limits(unpacked, source)
        except (OSError, EOFError, zlib.error) as error:
            raise source.error(f"damaged gzip file: {error}") from None
    return source


def _read_within_limits(file: BinaryIO | gzip.GzipFile, source: Source, stated_size: int = 0) -> bytes:
    content, line_start, is_text = io.BytesIO(), 0, True
    while chunk := file.read(2**20):
        start = content.tell()
        size = start + content.write(chunk)
        if max(size, stated_size) > MAX_BYTES:
            raise LimitError(f"{source.name}: larger than the limit of {MAX_BYTES >> 20:,} MB")
        if start == 0:
            is_text = not chunk.startswith((*_NUMPY_MAGIC, _GZIP_MAGIC))
        if (last_break := max(chunk.rfind(b"\n"), chunk.rfind(b"\r"))) >= 0:
            line_start = start + last_break + 1
        if is_text and size - line_start > MAX_LINE_BYTES:
            raise LimitError(f"{source.name}: has a line longer than the limit of {MAX_LINE_BYTES >> 20} MB")
        if isinstance(file, gzip.GzipFile):
            source.check_unpacked(size)
    return content.getvalue()
