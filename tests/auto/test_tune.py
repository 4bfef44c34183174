import numpy as np
import pytest
from catalogue import random_network

import kronlink as kl
from kronlink.auto import tune
from kronlink.baselines import Degree


class Scaled(Degree):
    def __init__(self, factor=1.0):
        self.factor = factor

    def _combine(self, sources, targets):
        return self.factor * super()._combine(sources, targets)


@pytest.fixture
def values():
    return np.add.outer(np.arange(20.0), np.arange(15))


def test_the_best_setting_is_refitted_on_everything(values):
    network, model = kl.Network.bipartite(values > 20), Scaled(0.0)
    tuned = tune(model, {"factor": [-1.0, 2.0, 0.0]}, folds=3).fit(network)
    direct = Scaled(2.0).fit(network)
    assert tuned.best_params_ == {"factor": 2.0}
    assert model.factor == 0
    np.testing.assert_array_equal(tuned.scores(), direct.scores())
    assert tuned.top_k(2).equals(direct.top_k(2))
    expected = kl.evaluate(direct, network, folds=3).summary().loc["Scaled", "ap"]
    assert tuned.results_["ap"][1] == expected


def test_an_error_is_minimised(values):
    tuned = tune(Scaled(), {"factor": [0.5, 1.0, 3.0]}, folds=3)
    assert tuned.fit(kl.Network.bipartite(values, values="real")).best_params_ == {"factor": 1.0}


def test_a_tuned_model_can_be_evaluated(values):
    models = {"tuned": tune(Scaled(), {"factor": [-1.0, 1.0]}, split="cols", folds=2)}
    summary = kl.evaluate(models, kl.Network.bipartite(values > 20), "cols", 3).summary()
    assert summary.loc["tuned", "auc"] == summary.loc["Degree", "auc"] > 0.6


def test_a_bad_search_is_refused():
    with pytest.raises(ValueError, match="Invalid parameter 'facter'"):
        tune(Scaled(), {"facter": [1]})
    with pytest.raises(TypeError, match="model must be an instance"):
        tune(Scaled, {"factor": [1]})
    with pytest.raises(ValueError, match="metrics for this network"):
        tune(Scaled(), {"factor": [1]}, metric="rmse").fit(random_network("bipartite"))


def test_new_nodes_and_explanations_come_from_the_best_model():
    network, new = random_network("bipartite"), np.random.default_rng(0).random((2, 30))
    tuned = tune(kl.LinkPropagation(), {"sigma": [7.0]}, folds=2)
    with pytest.raises(ValueError, match="Tuned is not fitted"):
        tuned.explain(0, 1)
    tuned.fit(network)
    direct = kl.LinkPropagation(sigma=7.0).fit(network)
    assert tuned.predict_new(rows=new).equals(direct.predict_new(rows=new))
    assert tuned.explain(0, 1, k=3).equals(direct.explain(0, 1, k=3))


@pytest.mark.parametrize("method", ["predict_new", "explain"])
def test_a_method_that_the_model_lacks_is_absent(method):
    assert not hasattr(tune(Scaled(), {"factor": [1]}), method)
