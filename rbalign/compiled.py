"""How kernels are compiled, cached and spread over threads.

Kernels are serial and release the GIL. Python cuts the work into blocks, so that Ctrl-C is heard between
them and no result depends on the number of threads. numba's cache misses edits to a callee in another
file, so kernels that call each other share a file.
"""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

import numba
import platformdirs

Function = TypeVar("Function", bound=Callable[..., Any])
Block = TypeVar("Block")
Result = TypeVar("Result")

# Enough to vectorise sums. "ninf" and "nnan" stay off, because -inf is our log 0.
_VECTOR_MATH = {"reassoc", "contract", "nsz", "arcp"}


def _compile(function: Function, **options: Any) -> Function:
    # numba would cache beside the source, and an installed package must stay untouched.
    chosen = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = chosen or platformdirs.user_cache_dir("rbalign")
    try:
        compiler = numba.njit(nogil=True, cache=True, error_model="numpy", no_cfunc_wrapper=True, **options)
        return cast(Function, compiler(function))
    finally:
        numba.config.CACHE_DIR = chosen


def kernel(function: Function) -> Function:
    """Compile `function` with strict floating-point arithmetic."""
    return _compile(function)


def vector_kernel(function: Function) -> Function:
    """Compile `function`, letting it reorder floating-point arithmetic to fill vector lanes."""
    return _compile(function, fastmath=_VECTOR_MATH)


def tight_kernel(function: Function) -> Function:
    """Compile a `function` that allocates nothing, without the reference counts that slow short loops."""
    return _compile(function, _nrt=False)


def inner_kernel(function: Function) -> Function:
    """A tight kernel that only kernels call. It compiles faster, and calling it from Python would crash."""
    return _compile(function, _nrt=False, no_cpython_wrapper=True, forceinline=True)


def available_threads() -> int:
    """The number of cores that this process may use; the variable NUMBA_NUM_THREADS overrides it."""
    return int(os.environ.get("NUMBA_NUM_THREADS", numba.config.NUMBA_NUM_THREADS))


def run_blocks(
    work: Callable[[Block], Result], blocks: Iterable[Block], threads: int | None = None
) -> list[Result]:
    """Apply `work` to each block on a pool of threads, and return the results in order."""
    blocks = list(blocks)
    threads = min(threads or available_threads(), len(blocks))
    if threads <= 1:
        return [work(block) for block in blocks]
    pool = ThreadPoolExecutor(threads)
    try:
        return list(pool.map(work, blocks))
    finally:
        pool.shutdown(cancel_futures=True)
