"""The Indian buffet model finds planted features, and its sampler has the right target."""

import numpy as np
import pytest

import kronlink as kl
from kronlink.baselines import IndianBuffet
from kronlink.solvers import buffet


@pytest.fixture(scope="module")
def planted():
    return kl.datasets.make_latent_features(100, 3, feature_share=0.4, density=0.35, noise=0.6)


def test_the_sampler_finds_planted_features_that_its_start_lacks(planted):
    network, truth = planted

    def explained(n_sweeps):
        # The likelihood cannot tell a feature from its complement, or from its two halves.
        found = IndianBuffet(n_sweeps=n_sweeps, initial_features=1).fit(network).features_
        basis = np.column_stack([found, np.ones(len(found))])
        residuals = truth - basis @ np.linalg.pinv(basis) @ truth
        assert found.shape[1] < 10
        return 1 - residuals.var() / truth.var()

    assert explained(1) < 0.25
    assert explained(80) > 0.7


def test_beats_degree_on_held_out_pairs(planted):
    model = IndianBuffet(n_sweeps=20, initial_features=6)
    auc = kl.evaluate(model, planted[0], "pairs", 1, test_share=0.2).summary()["auc"]
    assert auc["IndianBuffet"] > auc["Degree"] + 0.05


def test_unknown_cells_are_not_taken_for_nonlinks(planted):
    links = planted[0].to_array()
    hidden = np.triu(np.random.default_rng(0).random(links.shape) < 0.5, 1)
    network = kl.Network.undirected(np.where(hidden | hidden.T, np.nan, links))
    scores = IndianBuffet(n_sweeps=10, initial_features=6).fit(network).scores()
    assert scores[hidden].mean() == pytest.approx(links[hidden].mean(), abs=0.04)


@pytest.mark.parametrize("observed", [False, True])
def test_the_chain_keeps_the_prior(observed, monkeypatch):
    """With no data, or with links redrawn from the state (Geweke 2004), states follow the prior."""
    # Narrower priors mix within a short run.
    monkeypatch.setattr(buffet, "WEIGHT_SCALE", 1.2)
    monkeypatch.setattr(buffet, "BIAS_SCALE", 0.8)
    size, alpha, rng = 4, 1.5, np.random.default_rng(0)
    known = ~np.eye(size, dtype=bool) & observed
    chain = buffet.BuffetChain(0.0 * known, known, alpha, rng, np.ones((size, 0)), np.ones((0, 0)))
    draws = []
    for _ in range(800):
        upper = np.triu(known & (rng.random(known.shape) < chain.probabilities()))
        chain.links = 1.0 * (upper | upper.T)
        chain.sweep()
        fit = np.sum(known * (chain.links - 0.5) * (chain.probabilities() - 0.5))
        expected_fit = np.sum(known * (chain.probabilities() - 0.5) ** 2)
        draws.append(
            [
                chain.features.sum() / size - alpha,
                chain.features.shape[1] - alpha * sum(1 / np.arange(1, size + 1)),
                np.sum(chain.weights**2 - 1.2**2),
                chain.bias**2 - 0.8**2,
                fit - expected_fit,
            ]
        )
    batches = np.reshape(draws, (20, 40, -1)).mean(axis=1)
    errors = batches.std(axis=0, ddof=1) / np.sqrt(20)
    assert (np.abs(batches.mean(axis=0)) <= 4 * errors).all()
    assert errors[0] < 0.12, "too noisy to show a fault"


@pytest.mark.parametrize(("linked", "n_features"), [(1.0, 2), (0.0, 1)])
def test_a_feature_of_one_node_lives_only_if_the_links_need_it(linked, n_features):
    hub = np.arange(20) == 0
    star, features = linked * (hub[:, None] ^ hub), 1.0 * np.column_stack([hub, ~hub])
    weights, rng = np.array([[0, 8.0], [8.0, 0]]), np.random.default_rng(0)
    chain = buffet.BuffetChain(star, ~np.eye(20, dtype=bool), 1e-6, rng, features, weights, -4.0)
    chain._replace_own(0)
    assert chain.features.shape[1] == n_features


def test_the_seed_decides_the_scores(planted):
    first, again, other = (
        IndianBuffet(n_sweeps=2, random_state=seed).fit(planted[0]).scores() for seed in (1, 1, 2)
    )
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first, other)


def test_a_large_network_is_refused():
    with pytest.raises(ValueError, match="at most 2,000 nodes; got 2,001"):
        IndianBuffet().fit(kl.datasets.make_communities(2001, 4000))


@pytest.mark.parametrize("name", ["alpha", "n_sweeps", "initial_features"])
def test_a_parameter_of_zero_is_refused(planted, name):
    with pytest.raises(ValueError, match=f"^{name} must be"):
        IndianBuffet(**{name: 0}).fit(planted[0])
