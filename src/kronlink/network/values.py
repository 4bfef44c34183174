"""What the numbers in a table of links mean."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np

from kronlink._checks import check_choice
from kronlink._types import Floats
from kronlink.network.inputs import UNLISTED
from kronlink.network.names import examples

VALUES = ("binary", "weights", "real")
_COMPARISONS = {
    "<=": np.less_equal,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    ">": np.greater,
    "=": np.equal,
}
_RULE = re.compile(
    rf"\s*({'|'.join(_COMPARISONS)})\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*"
)


@dataclass(frozen=True)
class Meaning:
    """The user's options ``values``, ``link_if`` and ``unlisted``."""

    values: str | None = None
    link_if: str | None = None
    unlisted: str | None = None

    def __post_init__(self) -> None:
        check_choice("values", self.values, (None, *VALUES))
        check_choice("unlisted", self.unlisted, UNLISTED)
        if self.link_if is None:
            return
        if not (isinstance(self.link_if, str) and _RULE.fullmatch(self.link_if)):
            raise ValueError(f"link_if must be a comparison such as '<=30'; got {self.link_if!r}")
        if self.values not in (None, "binary"):
            raise ValueError(f"give link_if or values={self.values!r}, not both")

    @property
    def real(self) -> bool:
        """Whether values are measurements."""
        return self.values == "real"

    @property
    def needs_numbers(self) -> bool:
        """Whether the user has said how to read numbers other than 0 and 1."""
        return self.link_if is not None or self.values in ("weights", "real")

    def default(self, unlisted: str | None) -> float:
        """Return the state of unlisted cells, given what the table itself says of them."""
        choice = self.unlisted or unlisted
        if self.real and choice == "nonlink":
            raise ValueError(
                "with values='real' unlisted pairs are unknown; got unlisted='nonlink'"
            )
        return np.nan if self.real or choice == "unknown" else 0.0

    def states(self, numbers: Floats) -> Floats:
        """Return 1 or 0 by `link_if`, or the numbers if there is none. NaN stays."""
        rule = _RULE.fullmatch(self.link_if or "")
        if rule is None:
            return numbers
        # In the data's own precision: float32 0.3 is above float64 0.3.
        limit = numbers.dtype.type(rule[2]) if numbers.dtype.kind == "f" else float(rule[2])
        return np.where(np.isnan(numbers), np.nan, _COMPARISONS[rule[1]](numbers, limit))

    def check(self, states: Floats) -> None:
        """Refuse states that the options do not explain."""
        if (states == 1).all():
            return
        if np.isinf(states).any():
            raise ValueError("links must not hold infinite values; NaN marks an unknown cell")
        if self.values == "weights" and (states < 0).any():
            raise ValueError(
                f"values='weights' needs numbers from 0 up; got {np.nanmin(states):g}. "
                "Use values='real' or link_if"
            )
        if self.values in (None, "binary"):
            others = states[(states != 0) & (states != 1) & ~np.isnan(states)]
            if len(others):
                raise ValueError(
                    f"links must hold 1, 0 or NaN; got {examples(np.unique(others))}. Say what "
                    "these mean: values='weights' (larger is stronger), values='real' "
                    "(measurements), or a rule such as link_if='<=30'"
                )
