"""The `rng` keyword of every public function."""

import numpy as np

from .errors import InputError

Seed = int | np.random.SeedSequence | np.random.Generator | None


def generator(rng: Seed) -> np.random.Generator:
    """`rng` as a generator that can spawn others, or an InputError."""
    if isinstance(rng, np.random.RandomState):
        return np.random.default_rng(rng.randint(2**32, size=4, dtype=np.uint32))
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"rng must be an integer of at least 0, or a numpy generator; got {rng!r}"
        ) from error
