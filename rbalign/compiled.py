"""How kernels are compiled, cached and spread over threads.

Kernels are serial and release the GIL. Python cuts the work into blocks, so that Ctrl-C is heard between
them and no result depends on the number of threads.
"""

import hashlib
import os
import re
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs

Function = TypeVar("Function", bound=Callable[..., Any])
Block = TypeVar("Block")
Result = TypeVar("Result")

# Enough to vectorise sums. "ninf" and "nnan" stay off, because -inf is our log 0.
_VECTOR_MATH = {"reassoc", "contract", "nsz", "arcp"}


@cache
def _fingerprint(file: Path) -> str:
    """Of a module and the modules of its package that it imports.

    numba's own check misses a changed callee in another file, and crashes on a type that has been renamed.
    """
    source = file.read_text("utf-8")
    imported = (file.with_name(f"{name}.py") for name in re.findall(r"^from \.(\w+) import", source, re.M))
    parts = [source, *(_fingerprint(other) for other in imported if other.exists())]
    return hashlib.sha256("".join(parts).encode()).hexdigest()[:16]


def _compile(function: Function, **options: Any) -> Function:
    # numba would cache beside the source, and an installed package must stay untouched.
    chosen = numba.config.CACHE_DIR
    folder = Path(chosen or platformdirs.user_cache_dir("rbalign"))
    numba.config.CACHE_DIR = str(folder / _fingerprint(Path(function.__code__.co_filename)))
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
