import numpy as np
import pytest
from catalogue import random_network
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel

import kronlink as kl
from kronlink.baselines import KronRLS, LogisticMF


def test_kron_rls_is_kernel_ridge_regression():
    net = random_network("bipartite", size=15, unknown=0.1)
    links = np.nan_to_num(net.to_array())
    rows, cols = (
        0.7 * side["similarity"].matrix() + 0.3 * rbf_kernel(own, gamma=len(own) / own.sum())
        for side, own in zip(net.information, (links, links.T), strict=False)
    )
    ridge = KernelRidge(alpha=0.5, kernel="precomputed").fit(np.kron(rows, cols), links.ravel())
    scores = KronRLS(0.5, topology=0.3).fit(net).scores()
    np.testing.assert_allclose(scores.ravel(), ridge.predict(np.kron(rows, cols)), atol=1e-9)


@pytest.mark.parametrize(
    ("model", "split", "published"),
    [(KronRLS(), "pairs", 0.75), (LogisticMF(), "pairs", 0.703), (LogisticMF(), "cols", 0.362)],
    ids=repr,
)
def test_gpcr(data_dir, model, split, published):
    """The margin allows for one draw of folds, where the published figures have five."""
    summary = kl.evaluate(model, kl.datasets.load("gpcr"), split, baselines=False).summary()
    assert summary["aupr"].iloc[0] == pytest.approx(published, abs=0.04)
