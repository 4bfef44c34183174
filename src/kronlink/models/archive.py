"""The file of a saved model: an uncompressed zip of one JSON document and `.npy` arrays.

Nothing in it is code, and it names classes only from a fixed list. `docs/saved-models.md`
describes the format. Every later release must read what this writes.
"""

from __future__ import annotations

import hashlib
import json
import math
import os
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

import kronlink
from kronlink._files import atomic_write
from kronlink._memory import require_memory
from kronlink.network import Network

FORMAT_VERSION = 1
_MANIFEST = "kronlink.json"
_CHECKSUM = "checksum"


def write_archive(path: str | os.PathLike[str], model: Any) -> None:
    """Write `model`, so that `path` holds either all of it or what it held before."""
    writer = _Writer()
    manifest = {
        "format": FORMAT_VERSION,
        "written_by": kronlink.__version__,
        "model": writer.encode(model),
        "networks": writer.network_states,
    }
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
        # A ZipInfo has a fixed date, so the same model gives the same bytes.
        archive.writestr(zipfile.ZipInfo(_MANIFEST), json.dumps(manifest))
        for number, array in enumerate(writer.arrays):
            with archive.open(f"{number}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
        archive.writestr(zipfile.ZipInfo(_CHECKSUM), _checksum(archive))


def read_archive(path: str | os.PathLike[str], classes: Mapping[str, type]) -> Any:
    """Read a model whose class, like those of the models inside it, is among `classes`."""
    with open(path, "rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                file_size = os.fstat(file.fileno()).st_size
                _check_members(archive, file_size)
                manifest = json.loads(archive.read(_MANIFEST))
                if manifest["format"] <= FORMAT_VERSION:
                    if archive.read(_CHECKSUM) != _checksum(archive):
                        raise ValueError("its checksum differs: it was changed after saving")
                    reader = _Reader(archive, file_size, classes, manifest["networks"])
                    model = reader.decode(manifest["model"])
                    _check_scores(model)
                    return model
        except MemoryError:
            raise
        except Exception as error:  # damage can surface as almost anything
            raise ValueError(
                f"{path} is not a saved kronlink model, or is truncated or damaged ({error})"
            ) from error
    raise ValueError(
        f"{path} has format version {manifest['format']}, and this kronlink reads up to "
        f"{FORMAT_VERSION}: upgrade kronlink"
    )


def _check_members(archive: zipfile.ZipFile, file_size: int) -> None:
    if _MANIFEST not in archive.namelist():
        raise ValueError(f"it holds no {_MANIFEST}")
    if sum(member.file_size for member in archive.infolist()) > file_size:
        raise ValueError("its members are compressed, or declare more bytes than it has")


def _checksum(archive: zipfile.ZipFile) -> bytes:
    """Digest the members' CRCs, against which `zipfile` checks their bytes as it reads them."""
    members = (member for member in archive.infolist() if member.filename != _CHECKSUM)
    lines = sorted(f"{member.filename} {member.file_size} {member.CRC}\n" for member in members)
    return hashlib.sha256("".join(lines).encode()).hexdigest().encode()


def _check_scores(model: Any) -> None:
    """Let parts that do not fit together fail here, not in the user's hands."""
    cells = model.network_.cells
    n_rows, n_types, n_cols = cells.shape
    job = f"scoring a saved model of {n_types:,} types and {n_cols:,} columns"
    require_memory(16 * n_types * n_cols, job, "load it on a larger machine")
    rows, corners = model.score_rows([0, n_rows - 1]), model.score_cells([0, cells.size - 1])
    if rows.shape != (2, n_types, n_cols) or corners.shape != (2,):
        raise ValueError("its scores are not shaped like its network")
    if not (np.isfinite(rows).all() and np.isfinite(corners).all()):
        raise ValueError("its scores are not finite")


class _Writer:
    """Turns values into JSON. A JSON object is always one tag and its content."""

    def __init__(self) -> None:
        self.arrays: list[Any] = []
        self.network_states: list[Any] = []
        self._networks: dict[Network, int] = {}
        # By id. Each entry holds its array, or a later array could be given the same id.
        self._written: dict[int, tuple[Any, Any]] = {}

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, list | range):
            return [self.encode(item) for item in value]
        if isinstance(value, tuple):
            return {"tuple": self.encode(list(value))}
        if isinstance(value, dict):
            return {"dict": [self.encode(list(item)) for item in value.items()]}
        if isinstance(value, np.ndarray) or sparse.issparse(value):
            if id(value) not in self._written:
                self._written[id(value)] = value, self._array(value)
            return self._written[id(value)][1]
        if isinstance(value, Network):
            if value not in self._networks:
                self._networks[value] = len(self._networks)
                self.network_states.append(self.encode(value.to_state()))
            return {"network": self._networks[value]}
        if hasattr(value, "_get_state") and type(value).__module__.startswith("kronlink."):
            fitted = (value.network_, value._get_state()) if hasattr(value, "network_") else None
            parts = [type(value).__name__, value.get_params(deep=False), fitted]
            return {"model": self.encode(parts)}
        raise TypeError(f"a {type(value).__name__} cannot be saved: only kronlink's own models can")

    def _array(self, value: Any) -> Any:
        if sparse.issparse(value):
            csr = value.tocsr()
            return {"csr": self.encode([csr.data, csr.indices, csr.indptr, list(csr.shape)])}
        self.arrays.append(value)
        return {"array": len(self.arrays) - 1}


class _Reader:
    def __init__(
        self,
        archive: zipfile.ZipFile,
        file_size: int,
        classes: Mapping[str, type],
        networks: list[Any],
    ) -> None:
        self._archive, self._file_size, self._classes = archive, file_size, classes
        self._read: dict[str, Any] = {}
        self._networks = [Network.from_state(self.decode(state)) for state in networks]

    def decode(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.decode(item) for item in value]
        if not isinstance(value, dict):
            return value
        ((tag, content),) = value.items()
        decoders: dict[str, Any] = {
            "tuple": tuple,
            "dict": dict,
            "array": self._array,
            "csr": self._csr,
            "network": lambda number: self._networks[number],
            "model": self._model,
        }
        if tag not in ("array", "csr"):
            return decoders[tag](self.decode(content))
        if (key := repr(value)) not in self._read:
            self._read[key] = decoders[tag](self.decode(content))
        return self._read[key]

    def _array(self, number: int) -> Any:
        info = self._archive.getinfo(f"{number}.npy")
        with self._archive.open(info) as member:
            np.lib.format.read_magic(member)
            shape, _, dtype = np.lib.format.read_array_header_1_0(member)
            whole = member.tell() + math.prod(shape) * dtype.itemsize == info.file_size
            # An array of no bytes is whole at any length, and a loop over it need not end soon.
            if not whole or not dtype.itemsize or max(shape, default=0) > self._file_size:
                raise ValueError(f"array {number} declares the shape {shape}, which it lacks")
            member.seek(0)
            return np.lib.format.read_array(member, allow_pickle=False)

    def _csr(self, parts: list[Any]) -> Any:
        matrix = sparse.csr_array(tuple(parts[:3]), shape=tuple(parts[3]))
        matrix.check_format(full_check=True)
        return matrix

    def _model(self, parts: list[Any]) -> Any:
        name, parameters, fitted = parts
        if name not in self._classes:
            raise ValueError(f"this kronlink has no model called {name!r}")
        model = self._classes[name](**parameters)
        if fitted is not None:
            model.network_ = fitted[0]
            model._set_state(fitted[1])
        return model
