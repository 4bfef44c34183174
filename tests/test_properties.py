"""Scores depend on the network, and not on how it was written down."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from catalogue import KINDS, MODELS, assert_same_scores, name_of, random_inputs
from scipy import sparse
from sklearn.base import clone

import kronlink as kl

DETERMINISTIC = [model for model in MODELS if "random_state" not in model.get_params()]
# Another order of the nodes rounds differently, and an iterative solver then stops elsewhere.
REORDERED = 1e-4


def on_each_kind(models):
    cases = [(model, kind) for model in models for kind in KINDS if kind in model._kinds]
    ids = [f"{name_of(model)}-{kind}" for model, kind in cases]
    return pytest.mark.parametrize(("model", "kind"), cases, ids=ids)


@cache
def inputs(kind):
    links, information = random_inputs(kind, size=20, density=0.3, seed=1)
    assert links.any(axis=0).all(), "an edge list would lack a node"
    assert links.any(axis=1).all(), "an edge list would lack a node"
    return links, information


def scores(model, kind, links, **options):
    return clone(model).fit(getattr(kl.Network, kind)(links, **options)).scores()


@cache
def plain_scores(model, kind):
    links, information = inputs(kind)
    return scores(model, kind, links, **information)


@on_each_kind(DETERMINISTIC)
def test_reordering_nodes_permutes_the_scores(model, kind):
    (links, information), rng = inputs(kind), np.random.default_rng(2)
    orders = {role: rng.permutation(len(matrix)) for role, matrix in information.items()}
    moved = {role: information[role][np.ix_(order, order)] for role, order in orders.items()}
    cells = np.ix_(*(orders.get(role, orders.get("nodes")) for role in ("rows", "cols")))
    expected = plain_scores(model, kind)[cells]
    assert_same_scores(scores(model, kind, links[cells], **moved), expected, REORDERED)


@on_each_kind(DETERMINISTIC)
def test_names_and_the_order_of_named_information_change_nothing(model, kind):
    (links, information), rng = inputs(kind), np.random.default_rng(3)
    names, tables = {}, {}
    for role, matrix in information.items():
        names[role] = [f"{role} {number}" for number in rng.permutation(len(matrix))]
        table = pd.DataFrame(matrix, names[role], names[role])
        tables[role] = table.sort_index().sort_index(axis=1)
    named = pd.DataFrame(links, *(names.get(role, names.get("nodes")) for role in ("rows", "cols")))
    assert_same_scores(scores(model, kind, named, **tables), plain_scores(model, kind))


@pytest.mark.parametrize(
    "model", [model for model in DETERMINISTIC if "bipartite" in model._kinds], ids=name_of
)
def test_transposing_a_bipartite_network_transposes_the_scores(model):
    links, sides = inputs("bipartite")
    swapped = scores(model, "bipartite", links.T, rows=sides["cols"], cols=sides["rows"])
    assert_same_scores(swapped.T, plain_scores(model, "bipartite"), REORDERED)


@on_each_kind(MODELS)
def test_dense_sparse_and_listed_links_agree(model, kind):
    links, information = inputs(kind)
    pairs = np.argwhere(np.triu(links) if kind == "undirected" else links)
    edges = kl.Edges(np.random.default_rng(4).permutation(pairs))
    expected = plain_scores(model, kind)
    assert_same_scores(scores(model, kind, sparse.coo_array(links), **information), expected)
    assert_same_scores(scores(model, kind, edges, index_base=0, **information), expected)


@on_each_kind(DETERMINISTIC)
def test_dense_and_sparse_similarities_agree(model, kind):
    links, information = inputs(kind)
    stored = {role: sparse.csr_array(matrix) for role, matrix in information.items()}
    assert_same_scores(scores(model, kind, links, **stored), plain_scores(model, kind), REORDERED)
