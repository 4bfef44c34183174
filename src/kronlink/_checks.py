"""Checks of arguments, with messages that give the name, what was expected and what came."""

import math
from collections.abc import Collection
from numbers import Integral, Real


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    """Require one of a few values."""
    if not any(isinstance(value, type(choice)) and value == choice for choice in choices):
        expected = ", ".join(map(repr, choices))
        raise ValueError(f"{name} must be one of {expected}; got {value!r}")


def check_count(name: str, value: object, minimum: int = 1) -> None:
    """Require a whole number that is at least `minimum`."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be a whole number; got {value!r}")
    if int(value) < minimum:
        raise ValueError(f"{name} must be at least {minimum}; got {value!r}")


def check_positive(name: str, value: object) -> None:
    """Require a finite number above zero."""
    if not 0 < _number(name, value) < math.inf:
        raise ValueError(f"{name} must be a finite number above 0; got {value!r}")


def check_share(name: str, value: object) -> None:
    """Require a number from 0 to 1."""
    if not 0 <= _number(name, value) <= 1:
        raise ValueError(f"{name} must be a number from 0 to 1; got {value!r}")


def _number(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number; got {value!r}")
    return float(value)
