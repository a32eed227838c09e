"""Categories, numbers, vectors and texts, as marks of the vertices."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array

from ...errors import InputError
from ..assemble import edge_column, objects
from .kinds import GAP, Attribute, Classes, Facet, Likeness, Marks, commonest, levels, numbered
from .likeness import graded, like_texts, like_vectors

Column = NDArray[Any]

_LEVELS, _CATEGORIES = 16, 40  # the classes of a number and of a category; finer values count if equal
_SEPARATE_NUMBERS = 4  # more numeric columns are one vector, since they would repeat each other's evidence
_MOSTLY = 0.5
_NO_VALUE = {"", "nan", "NaN", "NA", "N/A", "<NA>", "NaT", "None", "null"}


def vertex_marks(columns: Mapping[str, tuple[Column, Column]]) -> Marks:
    """The marks that the attributes of both graphs give."""
    typed = {name: _typed(name, *pair) for name, pair in columns.items()}
    numbers = [name for name, (of_a, _) in typed.items() if of_a.dtype != object and of_a.ndim == 1]
    if len(numbers) > _SEPARATE_NUMBERS:
        of_a, of_b = map(np.column_stack, zip(*map(typed.pop, numbers), strict=True))
        typed[f"{numbers[0]} to {numbers[-1]}"] = of_a, of_b
    attributes: list[Attribute] = []
    likenesses: list[Likeness] = []
    for name, (of_a, of_b) in typed.items():
        marks = (_vector if of_a.ndim == 2 else _single)(f"attribute {name}", of_a, of_b)
        attributes += marks.attributes
        likenesses += marks.likenesses
    return Marks((), attributes, likenesses)


def equal_values(name: str, of_a: Column, of_b: Column) -> Attribute:
    """An attribute of which only equality counts."""
    return _with_values(
        Facet(name, (np.zeros(len(of_a), np.int32), np.zeros(len(of_b), np.int32))), numbered(of_a, of_b)[0]
    )


def _single(name: str, of_a: Column, of_b: Column) -> Marks:
    values, names = numbered(of_a, of_b)
    if of_a.dtype != object and len(names) > _CATEGORIES:
        return Marks((), [_with_values(Facet(name, (levels(of_a, _LEVELS), levels(of_b, _LEVELS))), values)])
    is_text = len(names) > _CATEGORIES and len(np.unique(values[0])) > _MOSTLY * np.count_nonzero(values[0])
    if is_text:  # equal texts are the most alike
        return Marks((), (), [graded(name, like_texts(of_a.tolist(), of_b.tolist()))])
    (in_a, names_a), (in_b, names_b) = (commonest(each, names, _CATEGORIES) for each in values)
    return Marks((), [_with_values(Facet(name, (in_a, in_b), (names_a, names_b), is_shown=True), values)])


def _vector(name: str, of_a: Column, of_b: Column) -> Marks:
    rows = [
        objects([row.tobytes() if np.isfinite(row).any() else "" for row in each + 0.0])
        for each in (of_a, of_b)
    ]
    exact = equal_values(name, *rows)
    if np.isin(*exact.values)[exact.values[0] != GAP].mean() > _MOSTLY:
        return Marks((), [exact])
    scaled = [_standardised(each) for each in (of_a, of_b)]
    both = np.vstack(scaled)
    axes = np.linalg.eigh(both.T @ both)[1][:, ::-1]
    near = like_vectors(scaled[0] @ axes, scaled[1] @ axes)
    known = (exact.values[0][near.row] != GAP) & (exact.values[1][near.col] != GAP)
    return Marks(
        (), (), [graded(name, coo_array((near.data[known], (near.row[known], near.col[known])), near.shape))]
    )


def _standardised(vectors: Column) -> NDArray[np.float32]:
    """Each column with mean 0 and variance 1, and its gaps at the mean."""
    known = np.isfinite(vectors)
    counts = np.maximum(known.sum(axis=0), 1)
    centred = np.where(known, vectors - np.where(known, vectors, 0).sum(axis=0) / counts, 0)
    return np.asarray(centred / (np.sqrt((centred**2).sum(axis=0) / counts) + 1e-300), np.float32)


def _with_values(facet: Facet, values: list[Classes]) -> Attribute:
    return Attribute(facet, (values[0], values[1]))


def _typed(name: str, of_a: Column, of_b: Column) -> tuple[Column, Column]:
    """Both columns as numbers, or as rows of numbers, with NaN for a gap; or else as text, with ""."""
    if of_a.dtype.kind in "biuf" and of_b.dtype.kind in "biuf" and of_a.shape[1:] == of_b.shape[1:]:
        return of_a.astype(float), of_b.astype(float)
    cells = [None if _is_gap(cell) else cell for cell in (*of_a, *of_b)]
    shapes = {np.shape(cell) for cell in cells if isinstance(cell, list | tuple | np.ndarray)}
    if len(shapes) > 1:
        raise InputError(
            f"the attribute {name!r} must hold vectors of one length, got shapes {sorted(shapes)[:2]}"
        )
    if shapes:
        gap = np.full(shapes.pop(), np.nan)
        try:
            both = np.array([gap if cell is None else cell for cell in cells], float).reshape(len(cells), -1)
        except (TypeError, ValueError):
            raise InputError(
                f"the attribute {name!r} must hold a vector of numbers for each vertex"
            ) from None
    else:
        both = edge_column(cells)
    return both[: len(of_a)], both[len(of_a) :]


def _is_gap(cell: Any) -> bool:
    return not isinstance(cell, list | tuple | np.ndarray) and str(cell).strip() in _NO_VALUE
