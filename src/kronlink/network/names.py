"""The names along one axis of a network. The number 1 and the text "1" are one name."""

from __future__ import annotations

import os
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from kronlink._text.names import read_name_list
from kronlink._types import Ints, State

_WHOLE_NUMBER = r"-?\d{1,18}"
_NEAR_MISSES = (  # a cause, and what to remove from names to see past it
    ("letter case", None),
    ("white space", r"\s+"),
    ("punctuation", r"[\W_]+"),
    ("leading zeros", r"^0+"),
    ("a version suffix", r"\.\d+$"),
    ("a prefix", r"^.*[:|/]"),
    ("a prefix", r"^[^_. -]*[_. -]"),
    ("a prefix", r"^\D+"),
)


class Names:
    """Distinct names in order. ``Names(n)`` stands for n unnamed nodes, called 0, 1, 2, ...

    Attributes
    ----------
    named : bool
        False where the nodes are only numbered.
    """

    def __init__(self, size: int, labels: pd.Index | None = None) -> None:
        self._size, self._labels = size, labels
        self.named = labels is not None

    @classmethod
    def of(cls, labels: Any, what: str) -> Names:
        """Build from labels, or from a file of names. Repeats are an error."""
        if isinstance(labels, str | os.PathLike):
            labels = read_name_list(labels).in_order()
        codes, names = cls.factorize(labels, what)
        if len(names) < len(codes):
            repeated = names.index[np.bincount(codes) > 1]
            raise ValueError(f"{what} has duplicate names: {examples(repeated)}")
        return names

    @classmethod
    def of_axis(cls, index: pd.Index, what: str) -> Names:
        """Build from an axis of a DataFrame. The default 0, 1, 2, ... names nothing."""
        if isinstance(index, pd.RangeIndex) and (index.start, index.step) == (0, 1):
            return cls(len(index))
        return cls.of(index, what)

    @classmethod
    def numbered(cls, size: int, first: int) -> Names:
        """Return the ids `first`, `first` + 1, ... as names."""
        return cls(size, pd.RangeIndex(first, first + size))

    @classmethod
    def factorize(cls, labels: Any, what: str) -> tuple[Ints, Names]:
        """Return each label's position among the distinct ones, in order of first appearance."""
        if not isinstance(labels, np.ndarray | pd.Series | pd.Index):
            labels = np.fromiter([labels] if np.isscalar(labels) else labels, object)
        if labels.ndim != 1:
            raise ValueError(f"{what} must be a flat list of names; got shape {labels.shape}")
        codes, distinct = pd.factorize(labels)
        if (codes < 0).any():
            raise ValueError(f"{what} lacks a name in entry {np.argmax(codes < 0) + 1}")
        index = _plain_index(np.asarray(distinct))
        if index.inferred_type not in ("integer", "string"):
            merged, _ = pd.factorize(index.astype(str))
            codes, index = merged[codes], index[np.unique(merged, return_index=True)[1]]
        return codes.astype(np.int64, copy=False), cls(len(index), index)

    def __len__(self) -> int:
        return self._size

    def __repr__(self) -> str:
        return f"Names({examples(self.index)})"

    @cached_property
    def index(self) -> pd.Index:
        """The names."""
        return pd.RangeIndex(self._size) if self._labels is None else self._labels

    @cached_property
    def text(self) -> pd.Index:
        """The names as text, which is how they are compared."""
        return self.index.astype(str)

    def ids(self) -> Ints | None:
        """Return the names as whole numbers, or None if they are not all such."""
        if self.index.dtype.kind == "i" or self.text.str.fullmatch(_WHOLE_NUMBER).all():
            return np.asarray(self.index.astype(np.int64))
        return None

    def find(self, other: Names) -> Ints:
        """Return the position here of each of `other`'s names, or −1."""
        if self.index.dtype.kind == other.index.dtype.kind == "i":
            return np.asarray(self.index.get_indexer(other.index), np.int64)
        return np.asarray(self.text.get_indexer(other.text), np.int64)

    def positions(self, labels: Any, what: str) -> Ints:
        """Return the position of each label. `what` names them in the error for unknown ones."""
        codes, distinct = Names.factorize(labels, what)
        found = self.find(distinct)
        if (found < 0).any():
            unknown = distinct.take(found < 0)
            raise ValueError(
                f"{what}: unknown names {examples(unknown.index)}; expected names such as "
                f"{examples(self.index)}{mismatch_hint(unknown, self)}"
            )
        return found[codes]

    def take(self, chosen: Any) -> Names:
        """Return the names that a mask or distinct positions choose."""
        index = self.index[chosen]
        return Names(len(index), index)

    def union(self, other: Names) -> Names:
        """Return these names, followed by those that only `other` has."""
        extra = other.index[self.find(other) < 0]
        return Names(self._size + len(extra), self.index.append(extra)) if len(extra) else self

    def to_state(self) -> State:
        """Return the size and the labels: None, an integer array, or a list."""
        labels = self._labels
        if labels is not None:
            labels = labels.to_numpy(copy=True) if labels.dtype.kind == "i" else labels.tolist()
        return {"size": self._size, "labels": labels}

    @classmethod
    def from_state(cls, state: State) -> Names:
        """Rebuild from `to_state`."""
        if state["labels"] is None:
            return cls(int(state["size"]))
        return cls.of(list(state["labels"]), "the list of names")


def examples(items: Any, most: int = 3) -> str:
    """Return the first few items of an index or an array, for a message."""
    shown = ", ".join(map(repr, items[:most].tolist()))
    return shown if len(items) <= most else f"{shown}, ... ({len(items):,} in all)"


def mismatch_hint(strays: Names, known: Names) -> str:
    """Return a sentence on why `strays` may have missed `known`, or nothing."""
    if not len(strays) or not len(known):
        return ""
    ours, theirs = strays.index[:1000].astype(str), known.index[:50_000].astype(str)
    for cause, pattern in _NEAR_MISSES:
        simple, simple_known = (
            text.str.replace(pattern, "", regex=True) if pattern else text.str.casefold()
            for text in (ours, theirs)
        )
        trials = [(simple, theirs), (ours, simple_known)]
        if cause != "a prefix":  # drug_1 and target_1 are no near miss
            trials.append((simple, simple_known))
        for left, right in trials:
            hits = np.flatnonzero(left.isin(right) & (left != ""))
            if len(hits):
                twin = theirs[np.argmax(right == left[hits[0]])]
                return f". {ours[hits[0]]!r} and {twin!r} differ only by {cause}"
    return ""


def _plain_index(labels: Any) -> pd.Index:
    """Return labels as whole numbers and text only, so that they can be saved."""
    if labels.dtype.kind in "iu" and np.can_cast(labels.dtype, np.int64):
        return pd.Index(labels.astype(np.int64))
    if pd.api.types.infer_dtype(labels) == "string":
        return pd.Index(labels.tolist())
    return pd.Index([_plain(label) for label in labels])


def _plain(label: Any) -> int | str:
    whole = isinstance(label, Integral) or (
        isinstance(label, float | np.floating) and float(label).is_integer()
    )
    if not whole or isinstance(label, bool):
        return str(label)
    return int(label) if abs(int(label)) < 2**63 else str(int(label))
