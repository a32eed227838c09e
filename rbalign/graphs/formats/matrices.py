"""Matrices: Matrix Market, a square table of numbers, and numpy's .npy and .npz."""

import io
import math
import re
import zipfile
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse, load_npz

from ...errors import InputError
from ..labels import distinct_names
from .dialect import comment_rows, guess_separator
from .source import Parsed, Source
from .table import Table, is_number


def parse_matrix_market(source: Source) -> Parsed:
    """Read Matrix Market. Vertices are named by their numbers, from 1."""
    banner = re.match(rb"\s*%+MatrixMarket[ \t]+matrix[ \t]+(coordinate|array)(.*)", source.utf8, re.I)
    if not banner:
        raise source.error(
            "expected %%MatrixMarket matrix coordinate (or array) on the first line; see --format"
        )
    kind = banner[2].lower().split()
    table = Table(source, " ")
    rows = np.flatnonzero(~comment_rows(table))
    if not len(rows):
        raise source.error("the line with the matrix's size is missing")
    sparse, general = banner[1].lower() == b"coordinate", b"general" in kind
    sizes = table.integers(table.columns(rows[:1], *range(2 + sparse)), 0, 10**18, "a size")[0].tolist()
    n, skew, entries = _side(source, sizes[:2]), b"skew-symmetric" in kind, rows[1:]
    expected = sizes[2] if sparse else n * n if general else n * (n + 1 - 2 * skew) // 2
    if len(entries) != expected:
        raise table.error(rows[0], f"declares {expected:,} entries, but {len(entries):,} follow")
    if sparse:
        edges = table.integers(table.columns(entries, 0, 1), 1, n) - 1
    else:  # column after column, and only the lower triangle if the matrix is symmetric
        edges = np.column_stack(np.divmod(np.arange(n * n), n) if general else np.triu_indices(n, skew))
    if b"pattern" in kind:
        return _from_entries(range(1, n + 1), edges, 0, general)
    values = table.numbers(table.columns(entries, *range(2 * sparse, 2 * sparse + 1 + (b"complex" in kind))))
    present = values.any(axis=1)
    return _from_entries(range(1, n + 1), edges[present], _count_weights(values[present, 0]), general)


def parse_matrix_table(source: Source) -> Parsed:
    """Read a square table of numbers, with or without labels above and beside it."""
    table = Table(source, guess_separator(source))
    rows = np.flatnonzero(~comment_rows(table))
    if not len(rows):
        raise source.error("the file is empty")
    top, width = table.row(rows[0], len(rows) + 1), int(table.widths[rows].max())
    headed = not top[0] or not all(map(is_number, top)) or len(rows) == width + 1
    body = rows[headed:]
    n = len(body)
    beside = int(headed and (width == n + 1 or not top[0]))
    # Below a header, a spreadsheet may leave its zeros empty, which shortens rows.
    least = 1 if headed and table.separator != " " else n + beside
    if (wrong := (table.widths[body] > n + beside) | (table.widths[body] < least)).any():
        raise table.error(body[wrong.argmax()], f"expected {n:,} numbers, as there are {n:,} rows")
    labels: list[str] | range = range(1, n + 1)
    if headed:
        labels = top[len(top) - n :]
        if len(top) - n not in (0, beside) or (beside and [table.row(row, 1)[0] for row in body] != labels):
            raise table.error(rows[0], "the columns must have the labels of the rows, in the same order")
        labels = distinct_names(labels, range(1, n + 1))
    fields, owners = table.fields(body, beside)
    values = table.numbers(fields)
    edges = np.column_stack([owners, fields - table.first[body][owners] - beside])
    return _from_entries(labels, edges[values != 0], _count_weights(values[values != 0]))


def parse_numpy(source: Source, shape: str | None = None) -> Parsed:
    """Read an adjacency matrix or an array of edges; `shape` says which, "matrix" or "edgelist"."""
    array = load_array(source)
    if array.ndim != 2:
        raise source.error(f"expected an adjacency matrix or two columns of labels, got shape {array.shape}")
    square = array.shape[0] == array.shape[1] and array.dtype.kind != "U"
    if issparse(array) or shape == "matrix" or (square and not shape and not source.columns):
        n = _side(source, array.shape)
        if array.dtype.kind not in "biufc" or np.isnan(array.data if issparse(array) else array).any():
            raise source.error(f"an adjacency matrix must hold numbers and no NaN, got {array.dtype}")
        if n == 2 and not shape and not issparse(array) and not np.isin(array, (0, 1)).all():
            raise source.error("a 2 by 2 array: give --format matrix or --format edgelist")
        values = array.data[array.data != 0] if issparse(array) else array[array != 0]
        return _from_entries(range(n), np.column_stack(array.nonzero()), _count_weights(values))
    if source.columns:
        if not all(isinstance(column, int) and column <= array.shape[1] for column in source.columns):
            raise source.error(f"--columns must be numbers up to {array.shape[1]}, got {source.columns}")
        ends = array[:, np.array(source.columns) - 1]
    elif 2 in array.shape:
        ends = array if array.shape[1] == 2 else array.T
    else:
        raise source.error(f"shape {array.shape} is neither square nor two columns; give --columns")
    labels, codes = np.unique(as_labels(source, ends), return_inverse=True)
    return Parsed(list(map(str, labels.tolist())), codes.reshape(-1, 2))


def load_array(source: Source) -> Any:
    """The one dense or sparse array in a .npy or .npz file. Pickles are never loaded."""
    file = io.BytesIO(source.data)
    try:
        if not source.data.startswith(b"PK"):
            return _load_npy(source, source.data)
        with zipfile.ZipFile(file) as archive:
            names = archive.namelist()
            if not all(name.endswith(".npy") for name in names):
                raise source.error("a zip archive or workbook, not .npz; unpack it, or save the sheet as CSV")
            source.check_unpacked(sum(member.file_size for member in archive.infolist()))
            arrays = [_load_npy(source, archive.read(name)) for name in names]
        if len(arrays) == 1:
            return arrays[0]
        if "format.npy" not in names:
            raise source.error(f"expected a scipy sparse matrix or one array, found {len(names)} arrays")
        del arrays
        matrix = load_npz(io.BytesIO(source.data))
        source.check_declared(max(matrix.shape))
        if hasattr(matrix, "check_format"):
            matrix.check_format(full_check=True)  # scipy's compiled code trusts the indices
        return matrix.tocoo()
    except InputError:
        raise
    except Exception as error:  # numpy, scipy and zipfile raise a dozen kinds on damaged files
        raise source.error(f"not a readable .npy or .npz file: {error}") from None


def _load_npy(source: Source, data: bytes) -> NDArray[Any]:
    """Load an array after checking that its header promises no more than there is."""
    file, npy = io.BytesIO(data), np.lib.format
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    if math.prod(max(side, 1) for side in shape) * max(dtype.itemsize, 1) > len(data):
        raise source.error(f"declares an array of shape {shape}, more than the file holds")
    return np.asarray(np.load(io.BytesIO(data), allow_pickle=False))


def as_labels(source: Source, array: NDArray[Any]) -> NDArray[Any]:
    """An array of labels, as integers or text. Whole numbers stored as floats count as integers."""
    if array.dtype.kind == "f" and (np.abs(array) < 2.0**53).all() and (array == array.round()).all():
        return array.astype(np.int64)
    if array.dtype.kind not in "iuU":
        raise source.error(f"labels must be whole numbers or text, got {array.dtype}")
    if array.dtype.kind == "U":
        array = np.ascontiguousarray(array, array.dtype.newbyteorder("="))
        points = np.frombuffer(array.tobytes(), np.uint32)
        if ((points > 0x10FFFF) | (points >> 11 == 0xD800 >> 11)).any() or not np.strings.str_len(
            array
        ).all():
            raise source.error("a label is empty, or is not Unicode text")
    return array


def _side(source: Source, shape: Any) -> int:
    if shape[0] != shape[1]:
        raise source.error(f"an adjacency matrix must be square, got {shape[0]:,} by {shape[1]:,}")
    source.check_declared(shape[0])
    return int(shape[0])


def _count_weights(values: NDArray[Any]) -> int:
    return 0 if (values == 1).all() else len(values)


def _from_entries(
    labels: list[str] | range, entries: NDArray[np.integer], weights: int, general: bool = True
) -> Parsed:
    """A symmetric matrix lists each edge twice, which is no repeat; any other matrix has directions."""
    n = len(labels)
    if general and np.array_equal(np.sort(entries @ [n, 1]), np.sort(entries @ [1, n])):
        entries, general = entries[entries[:, 0] <= entries[:, 1]], False
    return Parsed(labels, entries, len(entries) * general, min(weights, len(entries)))
