"""Seeded generators of networks whose structure is known."""

import numpy as np
from scipy import sparse

from kronlink._checks import check_choice, check_count, check_share
from kronlink._memory import require_memory
from kronlink._types import Bools, Floats, Ints
from kronlink.network import Network

_KINDS = ("bipartite", "undirected", "directed")
_FAMILIES = 6
_TRAITS = 8
_MEAN_COMMUNITY = 60
_BYTES_PER_LINK = 250


def make_bipartite(
    n_rows: int = 60, n_cols: int = 40, *, density: float = 0.1, random_state: int = 0
) -> Network:
    """Return drugs × targets, named ``drug_1``, ``target_1``, ..., with similarities for both.

    Nodes come in families with like traits. Traits decide the links, up to noise, and the
    similarities are a noisy view of the traits.
    """
    _check_dense(density, n_rows=n_rows, n_cols=n_cols)
    rng = np.random.default_rng(random_state)
    drugs, targets = _traits(rng, n_rows), _traits(rng, n_cols)
    return Network.bipartite(
        _strongest(_affinity(rng, drugs, targets, 1)[:, :, 0], density, rng),
        rows=_similarity(rng, drugs),
        cols=_similarity(rng, targets),
        row_names=_numbered("drug", n_rows),
        col_names=_numbered("target", n_cols),
    )


def make_typed(
    n_nodes: int = 40,
    n_types: int = 3,
    *,
    kind: str = "directed",
    density: float = 0.1,
    random_state: int = 0,
) -> Network:
    """Return a network with node similarities and related link types ``type_1``, ``type_2``, ...

    Nodes are ``node_1``, ``node_2``, ... A bipartite network has `n_nodes` on each side, and its
    columns are ``item_1``, ``item_2``, ...
    """
    check_choice("kind", kind, _KINDS)
    _check_dense(density, n_nodes=n_nodes, n_types=n_types)
    rng = np.random.default_rng(random_state)
    rows = _traits(rng, n_nodes)
    cols = _traits(rng, n_nodes) if kind == "bipartite" else rows
    links = _strongest(_affinity(rng, rows, cols, n_types), density, rng, kind)
    return _named(links, kind, _similarity(rng, rows), _similarity(rng, cols))


def make_random(
    n_nodes: int = 100,
    n_types: int = 1,
    *,
    kind: str = "undirected",
    density: float = 0.1,
    random_state: int = 0,
) -> Network:
    """Return independent random links, beside similarities that have nothing to do with them.

    A model that beats chance here has seen the answers. Names are those of `make_typed`.
    """
    check_choice("kind", kind, _KINDS)
    _check_dense(density, n_nodes=n_nodes, n_types=n_types)
    rng = np.random.default_rng(random_state)
    links = _fit_kind(rng.random((n_nodes, n_nodes, n_types)) < density, kind)
    rows, cols = (_similarity(rng, _traits(rng, n_nodes)) for _ in range(2))
    return _named(links, kind, rows, cols)


def make_latent_features(
    n_nodes: int = 200,
    n_features: int = 10,
    *,
    feature_share: float = 0.2,
    density: float = 0.1,
    noise: float = 0.3,
    random_state: int = 0,
) -> tuple[Network, Bools]:
    """Return an undirected network A ~ FWFᵀ, and the binary features F that it hides.

    Each node has each feature with probability `feature_share`, and W is symmetric and normal.
    The links are the share `density` of pairs with the highest FWFᵀ plus normal noise, whose
    standard deviation is `noise` (0 to 1) times that of FWFᵀ.
    """
    _check_dense(density, n_nodes=n_nodes)
    check_count("n_features", n_features)
    check_share("feature_share", feature_share)
    check_share("noise", noise)
    rng = np.random.default_rng(random_state)
    features = rng.random((n_nodes, n_features)) < feature_share
    weights = rng.normal(size=(n_features, n_features))
    affinity = features @ (weights + weights.T) @ features.T
    return Network.undirected(_strongest(affinity, density, rng, "undirected", noise)), features


def make_communities(
    n_nodes: int = 10_000, n_links: int = 100_000, *, mixing: float = 0.15, random_state: int = 0
) -> Network:
    """Return a sparse undirected network with hubs and communities, and exactly `n_links` links.

    Nodes have heavy-tailed weights and lie in communities of about 60. Both ends of a link are
    drawn by weight: from anywhere with probability `mixing`, or else from one community. Time and
    memory grow with the links, not with the pairs.
    """
    check_count("n_nodes", n_nodes, 3)
    check_count("n_links", n_links)
    check_share("mixing", mixing)
    most = n_nodes * (n_nodes - 1) // 4
    if n_links > most:
        raise ValueError(f"n_links must be at most half of all pairs, {most:,}; got {n_links:,}")
    require_memory(_BYTES_PER_LINK * (n_links + n_nodes), "this network", "ask for a smaller one")
    rng = np.random.default_rng(random_state)
    weights = np.minimum(1 + rng.pareto(2.0, n_nodes), np.sqrt(n_nodes))
    sizes = rng.integers(_MEAN_COMMUNITY // 3, _MEAN_COMMUNITY * 5 // 3, n_nodes)
    bounds = np.unique(np.minimum(np.cumsum([0, *sizes[: n_nodes // 10 + 1]]), n_nodes))

    keys: Ints = np.empty(0, np.int64)
    while (missing := n_links - len(keys)) > 0:
        drawn = _draw_pairs(rng, weights, bounds, mixing, max(3 * missing // 2, n_links // 10 + 9))
        fresh = drawn[~np.isin(drawn, keys, assume_unique=True)]
        if len(fresh) < len(drawn) // 4 + 1:
            mixing = min(1.0, 2 * mixing + 0.05)  # the communities are nearly full
        keys = np.concatenate([keys, rng.permutation(fresh)[:missing]])

    # Shuffled, so that a node's number tells nothing of its community.
    ends = np.sort(rng.permutation(n_nodes)[np.stack(np.divmod(keys, n_nodes))], axis=0)
    upper = sparse.csr_array((np.ones(n_links, bool), tuple(ends)), shape=(n_nodes, n_nodes))
    return Network.undirected(upper)


def _draw_pairs(
    rng: np.random.Generator, weights: Floats, bounds: Ints, mixing: float, count: int
) -> Ints:
    """Draw `count` pairs, and return the distinct ones as rising keys, without self-loops."""
    n_nodes = len(weights)
    before = np.concatenate([[0], np.cumsum(weights)])
    sources = np.repeat(np.arange(n_nodes), rng.multinomial(count, weights / weights.sum()))
    community = np.searchsorted(bounds, sources, side="right")
    local = rng.random(count) >= mixing
    low = np.where(local, before[bounds[community - 1]], 0)
    high = np.where(local, before[bounds[community]], before[-1])
    targets = np.searchsorted(before[1:-1], rng.uniform(low, high), side="right")
    keys = np.minimum(sources, targets) * n_nodes + np.maximum(sources, targets)
    keys = np.sort(keys[sources != targets])
    distinct: Ints = keys[np.diff(keys, prepend=-1) > 0]
    return distinct


def _check_dense(density: float, n_types: int = 1, **sides: int) -> None:
    check_share("density", density)
    check_count("n_types", n_types)
    for name, size in sides.items():
        check_count(name, size, 3)
    n_bytes = 40 * n_types * int(max(sides.values())) ** 2
    require_memory(n_bytes, "a dense synthetic network", "use make_communities")


def _traits(rng: np.random.Generator, n_nodes: int) -> Floats:
    centres = rng.normal(size=(_FAMILIES, _TRAITS))
    return centres[rng.integers(_FAMILIES, size=n_nodes)] + rng.normal(0, 0.4, (n_nodes, _TRAITS))


def _similarity(rng: np.random.Generator, traits: Floats) -> Floats:
    seen = traits + rng.normal(0, 0.3, traits.shape)
    squares = (seen**2).sum(axis=1)
    distances = np.maximum(squares[:, None] + squares - 2 * seen @ seen.T, 0)
    similarity: Floats = np.exp(-distances / _TRAITS)
    return similarity


def _affinity(rng: np.random.Generator, rows: Floats, cols: Floats, n_types: int) -> Floats:
    """Return rows × columns × types, from one matching of traits that each type varies."""
    shared = rng.normal(size=(_TRAITS, _TRAITS))
    matchings = shared + rng.normal(0, 0.7, (n_types, _TRAITS, _TRAITS))
    affinity = np.moveaxis(rows @ matchings @ cols.T, 0, -1)
    # Standardised along both sides, or degrees alone would all but give the links away.
    for axis in (0, 1):
        affinity -= affinity.mean(axis, keepdims=True)
        affinity /= affinity.std(axis, keepdims=True)
    return affinity


def _strongest(
    affinity: Floats,
    density: float,
    rng: np.random.Generator,
    kind: str = "bipartite",
    noise: float = 0.3,
) -> Bools:
    """Return links where the affinity, with noise, is in the top share `density`."""
    noisy = affinity + rng.normal(0, noise * affinity.std(), affinity.shape)
    return _fit_kind(noisy > np.quantile(noisy, 1 - density), kind)


def _fit_kind(links: Bools, kind: str) -> Bools:
    """Clear the diagonal of a one-set network, and mirror an undirected one's upper triangle."""
    if kind == "bipartite":
        return links
    links[np.tril_indices(len(links)) if kind == "undirected" else np.diag_indices(len(links))] = 0
    return links | links.swapaxes(0, 1) if kind == "undirected" else links


def _numbered(stem: str, count: int) -> list[str]:
    return [f"{stem}_{number}" for number in range(1, count + 1)]


def _named(links: Bools, kind: str, rows: Floats, cols: Floats) -> Network:
    n_nodes, _, n_types = links.shape
    nodes = _numbered("node", n_nodes)
    types = _numbered("type", n_types) if n_types > 1 else None
    cells = links if types else links[:, :, 0]
    if kind == "bipartite":
        items = _numbered("item", n_nodes)
        return Network.bipartite(
            cells, rows, cols, row_names=nodes, col_names=items, type_names=types
        )
    build = Network.undirected if kind == "undirected" else Network.directed
    return build(cells, rows, names=nodes, type_names=types)
