"""What every model promises, on every kind of network that it serves."""

import copy
import pickle
from functools import cache

import numpy as np
import pandas as pd
import pytest
from catalogue import (
    KINDS,
    MODELS,
    NEED_INFORMATION,
    assert_same_scores,
    name_of,
    random_inputs,
    supports,
)
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import kronlink as kl

AWKWARD = ["NA", "007", '"', 7, "nan", "a\tb", "β", "", -1]
# Each runs on one kind, to keep slow models' fits few: this one if the model serves it.
VARIANTS = {
    "typed": "undirected",
    "unknown cells": "bipartite",
    "new nodes": "bipartite",
    "no information": "undirected",
    "isolated nodes": "directed",
    "weights": "undirected",
    "real": "bipartite",
}


@cache
def network_of(kind, variant="plain"):
    types, unknown = (2 if variant == "typed" else None), 0.3 * (variant == "unknown cells")
    links, information = random_inputs(kind, 18, types, 0.3, unknown)
    n_rows, n_cols = links.shape[:2]
    options = {"type_names": ["NA", 1]} if types else {}
    if variant in ("weights", "real"):
        links *= 1 + np.add.outer(np.arange(n_rows), np.arange(n_cols)) % 3
        options["values"] = variant
    if variant == "real":
        links[links == 0] = np.nan
    if variant == "isolated nodes":
        links[[0, -1]] = links[:, [0, -1]] = 0
        for similarity in information.values():
            similarity[0, 1:] = similarity[1:, 0] = 0
    if variant != "no information":
        options |= information
    names = [*AWKWARD, *(f"node {number}" for number in range(n_rows - len(AWKWARD)))]
    if kind == "bipartite":
        options |= {"row_names": names, "col_names": list(range(n_cols + 100, 100, -1))}
    else:
        options["names"] = names
    network = getattr(kl.Network, kind)(links, **options)
    if variant == "new nodes":
        return network.with_cells(network.cells.hide_nodes([2, 11], [2, 11]))
    return network


def served():
    for model in MODELS:
        cases = [(kind, "plain") for kind in KINDS]
        for variant, kind in VARIANTS.items():
            if variant == "no information" and type(model) in NEED_INFORMATION:
                continue
            if variant == "real" and model.get_params().get("targets") == "fisher":
                continue  # these targets are defined only for links and non-links
            cases.append((kind if kind in model._kinds else model._kinds[0], variant))
        for kind, variant in cases:
            if supports(model, network := network_of(kind, variant)):
                yield pytest.param((model, network), id=f"{name_of(model)}-{kind}-{variant}")


@pytest.fixture(scope="module", params=list(served()))
def case(request):
    return request.param


@pytest.fixture(scope="module")
def fitted(case):
    model, network = case
    return clone(model).fit(private(network))


def private(network):
    """Return a copy that no other fit can have changed, or have left cached graphs in."""
    return kl.Network.from_state(network.to_state())


def all_cells(network):
    """Return a row of names for each cell, in the order of ``scores().ravel()``."""
    axes = [network.row_names, network.col_names, network.type_names][: len(network.shape)]
    positions = np.indices(network.shape).reshape(len(axes), -1)
    columns = zip(["source", "target", "type"], axes, positions, strict=False)
    return pd.DataFrame({role: names.take(at) for role, names, at in columns})


def plain(value):
    """Return parameters or a network's state in a form that `assert_equal` can compare."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value), [plain(item) for item in value]
    if hasattr(value, "get_params"):
        return type(value), plain(value.get_params(deep=False))
    return value.toarray() if sparse.issparse(value) else value


@pytest.mark.parametrize("model", MODELS, ids=name_of)
def test_is_a_scikit_learn_estimator(model):
    parameters = model.get_params(deep=False)
    for twin in (clone(model), type(model)(**parameters), clone(model).set_params(**parameters)):
        assert repr(twin) == repr(model)
        np.testing.assert_equal(plain(twin), plain(model))
    assert repr(model).startswith(f"{name_of(model)}(")
    assert set(vars(model)) == set(parameters), "__init__ must only store its parameters"


@pytest.mark.parametrize("model", MODELS, ids=name_of)
def test_use_before_a_fit_is_refused(model, tmp_path):
    calls = {
        "scores": (),
        "predict": ([(0, 1)],),
        "top_k": (),
        "save": (tmp_path / "model",),
        "predict_new": (np.ones((1, 3)),),
        "explain": (0, 1),
    }
    for method, arguments in calls.items():
        if hasattr(model, method):
            with pytest.raises(NotFittedError, match="call fit"):
                getattr(clone(model), method)(*arguments)
    assert not list(tmp_path.iterdir())


class Narrow(kl.baselines.Degree):
    _kinds, _typed, _values = ("undirected",), False, ("binary",)


@pytest.mark.parametrize("model", [*MODELS, Narrow()], ids=name_of)
def test_what_is_not_served_is_refused(model):
    model = clone(model)
    for kind in KINDS:
        for variant in ("plain", "typed", "weights", "real"):
            if not supports(model, network := network_of(kind, variant)):
                with pytest.raises(ValueError, match=f"^{name_of(model)} does not support "):
                    model.fit(network)
    with pytest.raises(TypeError, match=r"must be a kronlink\.Network"):
        model.fit(np.eye(3))
    with pytest.raises(ValueError, match="no links"):
        model.fit(getattr(kl.Network, model._kinds[0])(np.zeros((3, 3))))
    if type(model) in NEED_INFORMATION:
        with pytest.raises(ValueError, match=r"information|similarit"):
            model.fit(network_of(model._kinds[0], "no information"))
    with pytest.raises(NotFittedError):
        model.scores()


def test_a_fit_changes_no_input(case, fitted):
    model, network = case
    np.testing.assert_equal(plain(fitted), plain(model))
    np.testing.assert_equal(plain(fitted.network_.to_state()), plain(network.to_state()))


def test_a_refit_gives_the_same_scores(fitted):
    model, network = copy.deepcopy(fitted), fitted.network_
    scores = fitted.scores()
    if network.cells.new_rows.any():
        model.fit(private(network_of(network.kind)))  # other links must leave no trace
    assert model.fit(network) is model
    assert_same_scores(model.scores(), scores)


def test_scores_are_finite_and_shaped_like_the_links(fitted):
    scores = fitted.scores()
    assert (scores.shape, scores.dtype) == (fitted.network_.shape, np.float64)
    assert np.isfinite(scores).all()
    if fitted.network_.kind == "undirected":
        assert_same_scores(scores.swapaxes(0, 1), scores)


def test_predict_by_name_equals_scores(fitted):
    cells, scores = all_cells(fitted.network_), fitted.scores().ravel()
    order = np.random.default_rng(0).permutation(np.r_[: len(cells), :5])
    assert_same_scores(fitted.predict(cells.iloc[order]), scores[order])
    assert fitted.predict([]).shape == (0,)
    with pytest.raises(ValueError, match="unknown names 'nobody'"):
        fitted.predict([("nobody", *cells.iloc[0, 1:])])


@pytest.mark.parametrize(("per", "k"), [("source", 3), ("target", 99), (None, 20)])
def test_top_k_is_a_sort_of_the_scores(fitted, per, k):
    network, scores = fitted.network_, fitted.scores().ravel()
    states = network.to_array().ravel()
    rows, cols = np.indices(network.shape).reshape(len(network.shape), -1)[:2]
    allowed = np.isnan(states) | ((states == 0) & (network.values != "real"))
    allowed &= ~network.cells.new_rows[rows] & ~network.cells.new_cols[cols]
    allowed &= scores != fitted._no_evidence()
    if network.kind != "bipartite":
        allowed &= rows < cols if network.kind == "undirected" and per is None else rows != cols
    groups = {"source": rows, "target": cols, None: 0 * rows}[per]
    order = np.lexsort((-scores, groups))
    order = order[allowed[order]]
    ranks = np.arange(len(order)) - np.searchsorted(groups[order], groups[order]) + 1
    expected = order[ranks <= k]

    top, cells = fitted.top_k(k, per), all_cells(network)
    assert list(top) == [*cells, "score", "rank"]
    position = {tuple(cell): at for at, cell in enumerate(cells.to_numpy(object))}
    listed = np.array([position[tuple(cell)] for cell in top[list(cells)].to_numpy(object)], int)
    # Rounding may swap cells whose scores all but tie, so compare scores and not cells.
    assert allowed[listed].all()
    assert len(set(listed)) == len(listed)
    np.testing.assert_array_equal(groups[listed], groups[expected])
    np.testing.assert_array_equal(top["rank"], ranks[ranks <= k])
    assert_same_scores(top["score"], scores[expected])
    assert_same_scores(top["score"], scores[listed])


def through_a_file(model, folder):
    model.save(folder / "model")
    return kl.load(folder / "model")


def through_pickle(model, folder):
    return pickle.loads(pickle.dumps(model))


@pytest.mark.parametrize("copied", [through_a_file, through_pickle])
def test_a_copy_answers_as_the_model_does(fitted, copied, tmp_path):
    network, twin = fitted.network_, copied(fitted, tmp_path)
    np.testing.assert_equal(plain(twin), plain(fitted))
    np.testing.assert_equal(plain(twin.network_.to_state()), plain(network.to_state()))
    assert list(twin.network_.row_names[: len(AWKWARD)]) == AWKWARD
    assert repr(twin.network_) == repr(network)
    learned = {name for name in vars(fitted) if name.endswith("_") and not name.startswith("_")}
    assert learned <= set(vars(twin))
    assert_same_scores(twin.scores(), fitted.scores(), 1e-12)
    pd.testing.assert_frame_equal(twin.top_k(3), fitted.top_k(3))
    if hasattr(fitted, "predict_new") and network.information[0]:
        values = np.random.default_rng(0).random((2, network.shape[0]))
        new = pd.DataFrame(values, ["x", "y"], network.row_names)
        pd.testing.assert_frame_equal(twin.predict_new(new), fitted.predict_new(new))
    if hasattr(fitted, "explain"):
        cell = all_cells(network).iloc[network.shape[1] * 3 + 1]
        pd.testing.assert_frame_equal(twin.explain(*cell), fitted.explain(*cell))
