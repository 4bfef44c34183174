"""What `LinkPropagation()` promises with no settings."""

import numpy as np
import pytest

import kronlink as kl


def rebuilt(net, change):
    rows, cols = (next(iter(side.values())).matrix() for side in net.information[:2])
    return kl.Network.bipartite(net.to_array(), change(rows), change(cols))


def with_noise(matrix):
    return {"real": matrix, "noise": np.random.default_rng(0).random(matrix.shape)}


def aupr(net):
    return kl.evaluate(kl.LinkPropagation(), net, baselines=False).summary()["aupr"].iloc[0]


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_the_scale_of_similarities_does_not_matter(scale):
    net = kl.datasets.make_bipartite()
    scaled = kl.LinkPropagation().fit(rebuilt(net, lambda matrix: scale * matrix))
    np.testing.assert_allclose(scaled.scores(), kl.LinkPropagation().fit(net).scores(), atol=1e-5)


def test_weights_find_the_source_that_predicts_links():
    weights = kl.LinkPropagation().fit(rebuilt(kl.datasets.make_bipartite(), with_noise)).weights_
    for side in ("rows", "cols"):
        assert sum(weights[side].values()) == pytest.approx(1)
        assert weights[side]["real"] > 0.85


def test_settings_changed_after_the_fit_do_not_reach_its_answers():
    model = kl.LinkPropagation().fit(kl.datasets.make_bipartite())
    before = model.explain("drug_1", "target_2")
    assert model.set_params(sigma=9, neighbors=1).explain("drug_1", "target_2").equals(before)


def test_gpcr_with_and_without_a_noise_matrix(data_dir):
    net = kl.datasets.load("gpcr")
    clean = aupr(net)
    assert clean >= 0.70
    assert aupr(rebuilt(net, with_noise)) >= clean - 0.01
