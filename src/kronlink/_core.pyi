from collections.abc import Callable, Sequence
from typing import Any

from kronlink._types import Bools, Floats, Ints

def instruction_sets() -> list[str]: ...
def use_instruction_set(name: str, /) -> None: ...
def openmp_threads() -> int: ...
def mean_with_transpose(matrix: Floats, threads: int, /) -> tuple[Floats, float]: ...
def slices_are_symmetric(tensor: Floats, threads: int, /) -> bool: ...
def list_exceptions(
    states: Floats, force_unknown: bool, threads: int, /
) -> tuple[float, Ints, Floats]: ...
def mode_product(tensor: Floats, factor: Any, mode: int, threads: int, /) -> Floats: ...
def solve(
    system: Any,
    sketches: Sequence[Any] | None,
    x: Floats,
    warm_start: bool,
    tol: float,
    max_iter: int,
    threads: int,
    on_step: Callable[[float], object],
    /,
) -> tuple[float, int, int, int]: ...
def chain_at(
    left: Sequence[Any], right: Any, rows: Ints, cols: Ints, threads: int, /
) -> Floats: ...
def learn_on_features(
    rows: Any, cols: Any, symmetric: bool, pairs: Any, rule: Any, threads: int, /
) -> tuple[Floats, int, bool]: ...
def learn_on_product(
    rows: Any, cols: Any, symmetric: bool, pairs: Any, rule: Any, threads: int, /
) -> tuple[Floats, int, bool]: ...
def learn_on_sum(
    rows: Any, cols: Any, symmetric: bool, pairs: Any, rule: Any, threads: int, /
) -> tuple[Floats, int, bool]: ...
def nearest_of_product(
    left: Any, right: Any, k: int, most: int, threads: int, /
) -> tuple[Ints, Ints, Floats]: ...
def series_rows(series: Sequence[Any], width: int, rows: Ints, threads: int, /) -> Floats: ...
def series_cells(
    series: Sequence[Any], width: int, rows: Ints, wanted: Any, threads: int, /
) -> Floats: ...
def series_best(
    series: Sequence[Any],
    width: int,
    rows: Ints,
    count: int,
    open_cols: Bools,
    closed: Any,
    threads: int,
    /,
) -> tuple[Ints, Floats]: ...
def dots_at(left: Floats, right: Floats, rows: Ints, cols: Ints, threads: int, /) -> Floats: ...
def boost(
    bins: Ints,
    labels: Bools,
    margins: Floats,
    count: int,
    rate: float,
    penalty: float,
    candidates: int,
    seed: int,
    threads: int,
    /,
) -> tuple[Ints, Ints, Floats]: ...
def sum_trees(
    values: Floats, features: Ints, thresholds: Floats, leaves: Floats, threads: int, /
) -> Floats: ...

class TopK:
    def __init__(
        self,
        cells: Any,
        k: int,
        per: Sequence[bool],
        rows: Bools,
        types: Bools,
        cols: Bools,
        only_unknown: bool,
        once_a_pair: bool,
        no_evidence: float,
        /,
    ) -> None: ...
    def add_rows(self, rows: Ints, scores: Floats, threads: int, /) -> None: ...
    def add_cells(self, keys: Ints, scores: Floats, /) -> None: ...
    def drain(self) -> tuple[Ints, Floats, Ints]: ...
