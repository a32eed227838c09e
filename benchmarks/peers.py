"""Other aligners, each a function from two adjacency matrices to the partner of each vertex."""

import importlib.util
import sys

import numba
import numpy as np
import platformdirs
from scipy.optimize import linear_sum_assignment, quadratic_assignment
from scipy.spatial.distance import cdist


def baseline(path):
    """The `align(A, B, s, anneal=)` of a Python file, which returns partners and probabilities."""
    sys.dont_write_bytecode = True
    spec = importlib.util.spec_from_file_location("baseline", path)
    module = sys.modules["baseline"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    numba.config.CACHE_DIR = platformdirs.user_cache_dir("rbalign")  # it runs in many processes
    for function in filter(numba.extending.is_jitted, vars(module).values()):
        function.enable_caching()
    return lambda A, B, s, anneal: module.align(A, B, s, anneal=anneal)[0]


def faq(A, B, **_):
    return quadratic_assignment(A.toarray(), B.toarray(), options={"maximize": True}).col_ind


def degree_profiles(adjacency, levels):
    """For each vertex, the distribution function of its neighbours' degrees."""
    degree = np.diff(adjacency.indptr)
    return adjacency @ (degree[:, None] <= np.arange(levels)) / np.maximum(degree, 1)[:, None]


def profiles_then_faq(A, B, **_):
    """An assignment on Wasserstein-1 distances between degree profiles, then 30 Frank-Wolfe steps."""
    n, levels = A.shape[0], max(np.diff(graph.indptr).max() for graph in (A, B))
    A, B = A.astype(float), B.astype(float)
    rows, partners = linear_sum_assignment(cdist(*(degree_profiles(G, levels) for G in (A, B)), "cityblock"))
    mixture = np.full((n, n), 0.5 / n)
    mixture[rows, partners] += 0.5
    gradient = A @ (B @ mixture.T).T
    for _ in range(30):
        partners = linear_sum_assignment(gradient, maximize=True)[1]
        direction, turn = -mixture, (A @ B[partners]).toarray() - gradient
        direction[rows, partners] += 1
        slope, curvature = np.vdot(gradient, direction), np.vdot(turn, direction)
        step = min(-slope / curvature, 1) if curvature < 0 else 1
        if step * np.linalg.norm(direction) < 0.03 * n**0.5:
            break
        mixture += step * direction
        gradient += step * turn
    return linear_sum_assignment(mixture, maximize=True)[1]
