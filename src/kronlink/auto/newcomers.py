"""The chance of a new node's links, learned from known nodes that are hidden in turn."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from operator import matmul

import numpy as np
from numpy.random import Generator
from scipy import sparse
from scipy.special import expit

from kronlink._types import Floats, Ints, Matrix, State
from kronlink.auto.dense_scores import closest_linked
from kronlink.auto.known import is_small
from kronlink.auto.sides import Sides
from kronlink.models import graphs
from kronlink.models.kernels import profile_kernel
from kronlink.models.new_nodes import nearest_means
from kronlink.network import Cells, Similarity
from kronlink.network.arrays import as_dense, row_blocks
from kronlink.solvers.boosting import Combiner, Examples, Training
from kronlink.solvers.ridge import spectrum_of

# A node's cells are far from independent examples, so the trees are kept weak.
TRAINING = Training(trees=150, rate=0.05, candidates=1, linear_share=0.45)
_PARTS = 10
_MOST_HIDDEN, _MOST_CELLS = 2000, 30_000_000  # for all folds together
_NEGATIVES = 30  # for each hidden link


# Ways to turn similarities into weights of the known nodes. Saved models name them.
_WEIGHTS: dict[str, Callable[[Floats], Matrix]] = {
    "5 nearest": nearest_means,
    "20 nearest": partial(nearest_means, count=20),
    "similarities": lambda similarities: similarities,
    "highest": lambda similarities: similarities.max(axis=1, keepdims=True),
    "one": lambda similarities: np.ones((len(similarities), 1)),
}
# A score is a way to weigh, and the matrices to multiply by; or "closest" and the links.
Recipes = dict[str, list[Matrix]]


@dataclass(eq=False)
class Newcomers:
    """Scores from a new node's similarities to the known nodes of its side, and their combiner."""

    recipes: Recipes
    combiner: Combiner
    units: dict[str, float]  # what each source of similarity is multiplied by

    @classmethod
    def fit(cls, cells: Cells, axis: int, sides: Sides, rng: Generator) -> Newcomers | None:
        """Learn for new rows (0) or columns (1). Return None if there is nothing to learn from."""
        parts = list(inner_folds(cells, axis, sides, rng))
        if not any(p.labels.any() for p in parts) or all(p.labels.all() for p in parts):
            return None
        combiner = Combiner.fit(Examples.joined(parts), TRAINING, rng)
        return cls(_recipes(cells, axis, sides), combiner, sides[axis].units)

    def chances(self, similarities: Floats) -> Floats:
        """Return a row for each new node, over the types and the other side's nodes."""
        log_odds = self.combiner.log_odds(_tabulate(self.recipes, similarities))
        return np.asarray(expit(log_odds).reshape(len(similarities), -1))

    def contributions(self, similarities: Floats, cell: int) -> dict[str, float]:
        """Return each score's effect on one cell of one new node."""
        effects = self.combiner.effects(_tabulate(self.recipes, similarities)[:, cell])
        return dict(zip(self.recipes, effects, strict=True))

    def to_state(self) -> State:
        """Return plain data."""
        return {"recipes": self.recipes, "combiner": self.combiner._asdict(), "units": self.units}

    @classmethod
    def from_state(cls, state: State) -> Newcomers:
        """Rebuild what `to_state` described."""
        return cls(state["recipes"], Combiner(**state["combiner"]), state["units"])


def inner_folds(cells: Cells, axis: int, sides: Sides, rng: Generator) -> Iterator[Examples]:
    """Yield the links and some non-links of hidden nodes, scored as if those nodes were new."""
    side, is_new = sides[axis], (cells.new_rows, cells.new_cols)[axis]
    nodes, width = rng.permutation(np.flatnonzero(~is_new)), cells.size // side.size
    most = max(1, min(_MOST_HIDDEN, _MOST_CELLS // width, len(nodes)))
    size = min(most, -(-len(nodes) // _PARTS))
    share = min(1, _NEGATIVES * cells.counts.links / (cells.counts.nonlinks or cells.size))
    for start in range(0, most, size):
        hidden = nodes[start : start + size]
        train = cells.hide_nodes(
            *(hidden if cells.one_set or own == axis else () for own in (0, 1))
        )
        if not train.counts.links:
            continue
        recipes = _recipes(train, axis, sides)
        for block in row_blocks(len(hidden), max(width, side.size)):
            states = _states(cells, train, axis, hidden[block])
            near = similarities(side.sources, side.units, hidden[block], train, axis)
            kept = (states > 0) | ((states == 0) & (rng.random(len(states)) < share))
            table, offsets = _tabulate(recipes, near)[:, kept], np.full(kept.sum(), -np.log(share))
            yield Examples(list(recipes), table, states[kept] > 0, offsets)


def similarities(
    sources: dict[str, Similarity], units: dict[str, float], nodes: Ints, cells: Cells, axis: int
) -> Floats:
    """Return how like some of the network's nodes are to those that are known in `cells`."""
    is_new = (cells.new_rows, cells.new_cols)[axis]
    total = np.zeros((len(nodes), len(is_new)))
    for name, unit in units.items():
        total += unit * sources[name].block(nodes)
    return total * ~is_new


def _states(cells: Cells, train: Cells, axis: int, nodes: Ints) -> Floats:
    """Return the true states of some nodes' cells, and NaN where the other end is hidden too."""
    other_is_new = (train.new_cols, train.new_rows)[axis]
    ends = nodes[:, None, None], np.arange(len(other_is_new))
    states = cells.at(cells.key(ends[axis], ends[1 - axis], np.arange(cells.shape[1])[:, None]))
    if not cells.counts.nonlinks:
        states = np.nan_to_num(states)
    return np.where(other_is_new, np.nan, states).ravel()


def _recipes(cells: Cells, axis: int, sides: Sides) -> Recipes:
    own, other, n_types = sides[axis], sides[1 - axis], cells.shape[1]
    links = graphs.profiles(cells, axis)
    known = np.flatnonzero(~(cells.new_rows, cells.new_cols)[axis])
    recipes: Recipes = {"partner's degree": ["one", links.sum(axis=0)[None] / len(known)]}
    if not own.sources:
        return recipes
    partners = {"profiles": graphs.topology_graph(cells, 1 - axis, 10)}
    if other.sources:
        partners["information"] = other.graph
    recipes["nearest nodes"] = ["20 nearest", links]
    for name, graph in partners.items():
        spread = sparse.block_diag([graphs.normalized(graph)] * n_types, format="csr")
        recipes[f"partners alike by {name}"] = ["5 nearest", links, spread]
    recipes["highest similarity"] = ["highest"]
    recipes["neighbours' degree"] = ["5 nearest", links.sum(axis=1)[:, None]]
    recipes["closest linked node"] = ["closest", links]
    if cells.one_set:
        itself = sparse.hstack([sparse.eye_array(own.size)] * n_types, format="csr")
        recipes["similarity"] = ["similarities", itself]
    if is_small(cells):
        values, vectors = spectrum_of(
            similarities(own.sources, own.units, known, cells, axis)[:, known]
        )
        weights = np.zeros(links.shape)
        weights[known] = vectors / (values + 0.5) @ (vectors.T @ links[known])
        recipes["ridge"] = ["similarities", weights]
        if n_types == 1:
            kernel = (other.kernel + profile_kernel(links.T.toarray())) / (1 + bool(other.sources))
            other_values, other_vectors = spectrum_of(kernel)
            turned = vectors.T @ (links[known] @ other_vectors)
            turned *= other_values / (np.outer(values, other_values) + 1)
            weights = np.zeros(links.shape)
            weights[known] = vectors @ turned @ other_vectors.T
            recipes["Kronecker ridge"] = ["similarities", weights]
    return recipes


def _tabulate(recipes: Recipes, similarities: Floats) -> Floats:
    width = recipes["partner's degree"][1].shape[1]
    table = np.empty((len(recipes), len(similarities), width), np.float32)
    weights = {way: weigh(similarities) for way, weigh in _WEIGHTS.items()}
    for block, (way, *matrices) in zip(table, recipes.values(), strict=True):
        if way == "closest":
            block[:] = closest_linked(similarities, *matrices)
        else:
            block[:] = as_dense(reduce(matmul, matrices, weights[way]))
    return table.reshape(len(recipes), -1)
