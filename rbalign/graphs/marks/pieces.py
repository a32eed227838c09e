"""Texts as their pieces of three letters, whatever their case, accents and punctuation."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from ..assemble import objects
from .kinds import numbered

_LETTER_BITS = 21  # enough for all of Unicode


def pieces_of(texts: Sequence[str]) -> tuple[csr_array, csr_array]:
    """Two matrices of 0 and 1 with a row for each text: which pieces it has, and which whole text it is."""
    plain = list(map(_plain, texts))
    letters = np.frombuffer("\0".join(plain).encode("utf-32-le"), np.uint32).astype(np.int64)
    first, second, third = letters[:-2], letters[1:-1], letters[2:]
    inside = (first > 0) & (second > 0) & (third > 0)
    keys = ((first << _LETTER_BITS | second) << _LETTER_BITS | third)[inside]
    distinct, columns = np.unique(keys, return_inverse=True)
    rows = np.cumsum(first == 0)[inside]
    pieces = csr_array((np.ones(len(rows), bool), (rows, columns)), shape=(len(texts), len(distinct)))
    (codes,), _ = numbered(objects([text.strip() for text in plain]))
    wholes = csr_array((np.ones(len(codes), np.float32), codes, np.arange(len(codes) + 1)))
    return pieces.astype(np.float32), wholes[:, 1:]


def _plain(text: str) -> str:
    """The words of a text, with a space before and after each."""
    text = text.casefold()
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return " ".join(["", *re.findall(r"[^\W_]+", text), ""])
