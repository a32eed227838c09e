"""Find the distinct words among millions, making a Python string only once for each."""

import secrets
from itertools import takewhile

import numpy as np

from .scan import SHORT, Integers, all_equal, join_words, suited, word_keys


def distinct_words(content: bytes, starts: Integers, ends: Integers) -> tuple[list[str], Integers]:
    """The distinct words ``content[starts[i]:ends[i]]``, and for each i its position among them.

    They come nearly sorted, which makes sorting them as strings several times faster.

    >>> words, codes = distinct_words(b"10 9 10", np.array([0, 3, 5]), np.array([2, 4, 7]))
    >>> words, codes.tolist()
    (['9', '10'], [1, 0, 1])
    """
    lengths = ends - starts
    work = int(lengths.sum()) + 4 * len(starts)

    def keys_of(starts: Integers, ends: Integers) -> Integers:
        keys = np.empty(len(starts), np.int64)
        suited(word_keys, work)(content, starts, ends, secrets.randbits(62), keys)
        return keys

    samples, codes = _group(keys_of(starts, ends))
    if lengths.max(initial=0) > SHORT:
        while not (
            np.array_equal(lengths[samples][codes], lengths)
            and suited(all_equal, work)(content, starts, starts[samples][codes], lengths)
        ):
            samples, codes = _group(keys_of(starts, ends))  # two words shared a hash; try another salt
        # Order by the first bytes after the prefix that the words seem to share.
        some = (content[starts[i] : ends[i]][:100] for i in samples[:50])
        shared = len(list(takewhile(lambda column: len(set(column)) == 1, zip(*some, strict=False))))
        heads = np.minimum(starts[samples] + shared, ends[samples])
        order = np.argsort(keys_of(heads, np.minimum(heads + SHORT, ends[samples])))
        position = np.empty_like(order)
        position[order] = np.arange(len(order))
        samples, codes = samples[order], position[codes]
    return words_at(content, starts[samples], ends[samples]), codes


def words_at(content: bytes, starts: Integers, ends: Integers) -> list[str]:
    joined = np.zeros((ends - starts).sum() + len(starts), np.uint8)
    suited(join_words, len(joined))(content, starts, ends, joined)
    return str(joined.data, "utf-8").split("\0")[:-1]


def _group(keys: Integers) -> tuple[Integers, Integers]:
    """Where each distinct key occurs once, and each key's rank. np.unique would use a slower, stable sort."""
    order = np.argsort(keys)
    is_new = np.diff(keys[order], prepend=-1) != 0
    codes = np.empty_like(order)
    codes[order] = is_new.cumsum() - 1
    return order[is_new], codes
