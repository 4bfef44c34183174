"""Matrix Market, npy and npz files. What a file declares is checked before it is believed."""

import io
import math
import re

import numpy as np
import scipy.io
import scipy.sparse

from kronlink._memory import require_memory
from kronlink._text.source import TOO_BIG, ZIP_MAGIC, damaged, open_zip
from kronlink._types import Matrix

# A sparse matrix has no cost for each cell, but each node gets offsets and a name.
_BYTES_PER_NODE = 100
_BYTES_PER_ENTRY = 32


def read_array(data: bytes, key: str | None) -> Matrix | None:
    """Return the array in a file, or None if the file has none of the formats for arrays."""
    if data.startswith(ZIP_MAGIC) and any(n.endswith(".npy") for n in open_zip(data).namelist()):
        array = _read_npz(data, key)
    elif key is not None:
        raise ValueError(f"key={key!r} was given, but this is no npz file")
    elif data.startswith(np.lib.format.MAGIC_PREFIX):
        array = _read_npy(data)
    elif banner := re.match(rb"(?i)(?:\xef\xbb\xbf)?\s*%%?MatrixMarket", data):
        array = _read_market(b"%%MatrixMarket" + data[banner.end() :].rstrip() + b"\n")
    else:
        return None
    if array.dtype.kind not in "biuf" or array.ndim not in (2, 3) or 0 in array.shape:
        raise ValueError(
            f"expected a matrix of real numbers; got {array.dtype} values of shape {array.shape}"
        )
    return array


def _read_npy(data: bytes) -> Matrix:
    stream = io.BytesIO(data)
    with damaged("npy"):
        if np.lib.format.read_magic(stream) == (1, 0):
            shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
        else:
            shape, _, dtype = np.lib.format.read_array_header_2_0(stream)
    if dtype.hasobject:
        raise ValueError("the array is a pickle, and loading one can run code: save plain numbers")
    size = math.prod(shape) * dtype.itemsize
    require_memory(max(size, sum(shape)), f"an array of shape {shape}", TOO_BIG)
    if size > len(data):
        raise ValueError(f"the file is cut short: an array of shape {shape} takes {size:,} bytes")
    with damaged("npy"):
        return np.load(io.BytesIO(data), allow_pickle=False)


def _read_npz(data: bytes, key: str | None) -> Matrix:
    archive = open_zip(data)
    keys = [name.removesuffix(".npy") for name in archive.namelist() if name.endswith(".npy")]

    def member(name: str) -> Matrix:
        with damaged("npz"):
            content = archive.read(f"{name}.npy")
        return _read_npy(content)

    if key is None and {"format", "shape", "data"} <= set(keys):
        shape = {name: member(name) for name in keys}["shape"]  # this checks every member
        with damaged("sparse npz"):
            _require_sparse([int(size) for size in shape], 0)
            matrix = scipy.sparse.load_npz(io.BytesIO(data))
            if hasattr(matrix, "check_format"):  # indices out of range would crash SciPy later
                matrix.check_format(full_check=True)
            return scipy.sparse.csr_array(matrix)
    if key is None and len(keys) > 1:
        raise ValueError(f"it has the arrays {keys}: choose one, as in key={keys[0]!r}")
    if key is not None and key not in keys:
        raise ValueError(f"key must be one of {keys}; got {key!r}")
    return member(key or keys[0])


def _read_market(data: bytes) -> Matrix:
    with damaged("Matrix Market"):
        rows, cols, entries, form, field, symmetry = scipy.io.mminfo(io.BytesIO(data))
    # SciPy's parser trusts the shape, and one like these can crash the interpreter.
    if min(rows, cols) < 1 or (symmetry != "general" and rows != cols):
        raise ValueError(f"it declares a {symmetry} matrix of {rows:,} × {cols:,}, which cannot be")
    if form == "array":
        require_memory(8 * rows * cols, f"a {rows:,} × {cols:,} matrix", TOO_BIG)
    _require_sparse([rows, cols], entries)
    if entries > len(data):
        raise ValueError(f"the file is cut short: it declares {entries:,} entries")
    with damaged("Matrix Market"):
        matrix = scipy.io.mmread(io.BytesIO(data))
    if form == "array":
        return matrix
    # SciPy would add up repeated entries, and so make a 2 of a link that is listed twice.
    cells = np.column_stack([matrix.row, matrix.col])
    merged = scipy.sparse.csr_array(matrix)
    if merged.nnz == matrix.nnz or field == "complex":
        return merged
    _, first, group = np.unique(cells, axis=0, return_index=True, return_inverse=True)
    if (clash := np.flatnonzero(matrix.data[first][group.ravel()] != matrix.data)).size:
        row, col = cells[clash[0]] + 1
        raise ValueError(f"row {row}, column {col} is listed twice with different values")
    return scipy.sparse.csr_array((matrix.data[first], tuple(cells[first].T)), shape=matrix.shape)


def _require_sparse(shape: list[int], entries: int) -> None:
    size = _BYTES_PER_NODE * sum(shape) + _BYTES_PER_ENTRY * entries
    require_memory(size, f"a sparse matrix of shape {tuple(shape)}", TOO_BIG)
