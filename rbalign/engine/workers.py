"""The threads of one alignment, and the scratch memory of each."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..compiled import available_threads
from .arrays import Integers

Block = TypeVar("Block")
Result = TypeVar("Result")

_LEAST_WORK, _MOST_WORK = 60_000, 400_000  # in messages: enough to hide the call, little enough for the cache


class Workers:
    """A pool that lasts for a whole alignment, which hands out thousands of blocks."""

    def __init__(self, threads: int | None = None) -> None:
        self.threads = threads = threads or available_threads()
        self._local = threading.local()
        self._pool = ThreadPoolExecutor(threads, initializer=setattr, initargs=(self._local, "inside", True))
        self._closed = False

    def close(self) -> None:
        """Stop every thread at its next block."""
        self._closed = True
        self._pool.shutdown(wait=False, cancel_futures=True)

    @property
    def free(self) -> int:
        """How many threads `map` would use. A worker does the blocks of its own job itself."""
        return 1 if hasattr(self._local, "inside") else self.threads

    def map(self, work: Callable[[Block], Result], blocks: Iterable[Block]) -> list[Result]:
        """Apply `work` to each block, and return the results in order."""

        def run(block: Block) -> Result:
            if self._closed:
                raise CancelledError
            return work(block)

        blocks = list(blocks)
        return list((self._pool.map if len(blocks) > 1 and self.free > 1 else map)(run, blocks))

    def over_rows(self, work: Callable[[int, int], Result], cost: Integers) -> list[Result]:
        """Call `work(begin, end)` on ranges of rows of like cost; `cost` is cumulative, from 0."""
        whole = int(cost[-1])
        size = min(max(whole // (4 * self.threads), _LEAST_WORK), max(_MOST_WORK, whole // 200))
        cuts = {0, len(cost) - 1, *np.searchsorted(cost, range(size, whole, size)).tolist()}
        return self.map(lambda rows: work(*rows), pairwise(sorted(cuts)))

    def over_parts(self, work: Callable[[int, int], None], size: int) -> None:
        """Call `work(begin, end)` on one equal range for each thread, if `size` makes that worth it."""
        parts = min(self.free, 1 + size // _LEAST_WORK)
        self.map(lambda k: work(size * k // parts, size * (k + 1) // parts), range(parts))

    def scratch(self, name: str, size: int, dtype: DTypeLike) -> NDArray[Any]:
        """This thread's array of that name, with at least `size` items. It starts as zeros."""
        array: NDArray[Any] | None = getattr(self._local, name, None)
        if array is None or len(array) < size:
            array = np.zeros(size + size // 4, dtype)
            setattr(self._local, name, array)
        return array
