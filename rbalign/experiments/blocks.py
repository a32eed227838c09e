"""Seeded blocks of work on local cores or a dask cluster, with results that do not depend on the workers."""

import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import joblib
import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError, require_integer

Draw = Callable[[np.random.Generator, int], ArrayLike]

_WORTH_SHARING = 2.0  # seconds of work below which starting other processes does not pay
_CONNECT_SECONDS = 10


def block_rng(seed: int, name: str, block: int = 0) -> np.random.Generator:
    """The generator of one block: a function of the root seed, the job's name and the block number alone."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(zlib.crc32(name.encode()), block)))


@contextmanager
def worker_pool(*, workers: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Send the joblib work done inside to local processes (default: one a core) or to a dask scheduler."""
    if scheduler is None:
        count = joblib.cpu_count() if workers is None else require_integer("workers", workers, 1)
        with joblib.parallel_config("loky", n_jobs=count):
            yield
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("a scheduler needs dask: pip install 'rbalign[dask]'") from error
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"no dask scheduler answers at {scheduler!r}: {error}") from error
    with client, joblib.parallel_config("dask", n_jobs=-1):
        yield


def sample_blocks(draw: Draw, count: int, *, seed: int, name: str, block: int = 1000) -> NDArray[Any]:
    """Draw `count` observations in blocks, on the active `worker_pool`, and join them in block order.

    Parameters
    ----------
    draw
        ``draw(rng, size)`` returns `size` independent observations, one a row.
    count, block
        The number of observations in all, and in one block.
    seed, name
        These and `block` alone decide the result.

    Examples
    --------
    >>> sample_blocks(lambda rng, size: rng.poisson(3, size), 2500, seed=0, name="degrees").shape
    (2500,)
    """
    jobs = [
        (draw, block_rng(seed, name, number), min(block, count - start))
        for number, start in enumerate(range(0, count, block))
    ]
    parts: list[NDArray[Any]] = []
    if isinstance(joblib.parallel.get_active_backend()[0], joblib.parallel.LokyBackend):
        # Begin here: short jobs then start no process, and long ones find their kernels compiled.
        began = time.perf_counter()
        while jobs and (
            len(parts) < 2 or (time.perf_counter() - began) / len(parts) * len(jobs) < _WORTH_SHARING
        ):
            parts.append(_draw_block(*jobs.pop(0)))
    if jobs:
        parts += joblib.Parallel()(joblib.delayed(_draw_block)(*job) for job in jobs)
    return np.concatenate(parts)


def _draw_block(draw: Draw, rng: np.random.Generator, size: int) -> NDArray[Any]:
    rows = np.asarray(draw(rng, size))
    if len(rows) != size:
        raise InputError(f"draw must return one row an observation: asked for {size}, got {len(rows)}")
    return rows
