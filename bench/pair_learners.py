"""The pair learners' speed, memory and accuracy: python bench/pair_learners.py."""

import time

import numpy as np
from common import describe_machine, in_new_process, peak_gigabytes, print_table
from sklearn.svm import SVC

import kronlink as kl
from kronlink.models.latent import latent_kernel
from kronlink.models.pairwise import training_pairs


def against_libsvm(n_links=8000):
    """Fit both on the same 16,000 pairs of DIP yeast, and compare them on 4,000 others."""
    net, rng = kl.datasets.load("dip_yeast"), np.random.default_rng(0)
    keys, labels = training_pairs(net.cells, 1.0, 1)
    net = net.with_cells(net.cells.assign(keys[labels > 0][n_links:], 0.0))
    probes = rng.choice(keys, 4000, replace=False)

    start = time.perf_counter()
    model = kl.LatentFeatureSVM().fit(net)
    ours = time.perf_counter() - start

    start = time.perf_counter()
    keys, labels = training_pairs(net.cells, model.negatives, model.random_state)
    kernel = latent_kernel(net.cells).rows.columns()
    c, d, _ = net.cells.unravel(keys)

    def gram(pairs):
        result = np.empty((len(pairs), len(keys)))
        for line, a, b, _ in zip(result, *net.cells.unravel(pairs), strict=True):
            line[:] = kernel[a][c] * kernel[b][d] + kernel[a][d] * kernel[b][c]
        return result

    svc = SVC(kernel="precomputed").fit(gram(keys), labels)
    theirs = time.perf_counter() - start
    correlation = np.corrcoef(model.score_cells(probes), svc.decision_function(gram(probes)))[0, 1]
    row = {"pairs": len(keys), "kronlink, s": ours, "Gram matrix and SVC, s": theirs}
    return [row | {"ratio": theirs / ours, "correlation": f"{correlation:.5f}"}]


def at_full_size(model, name, folds, protocol):
    net = kl.datasets.load(name)
    report = kl.evaluate(model, net, folds=folds, metrics="auc", baselines=False, **protocol)
    means = report.folds[["auc", "fit_seconds"]].mean()
    row = {"model": repr(model), "network": name, "splits": folds, "AUC": means["auc"]}
    return row | {"fit, s": means["fit_seconds"], "peak, GB": peak_gigabytes()}


if __name__ == "__main__":
    describe_machine()
    print_table(against_libsvm())
    balanced, paper = {"split": "links", "test_share": 0.1, "negatives": 1}, {"train_share": 0.1}
    runs = [
        (kl.LatentFeatureSVM(), "dip_yeast", 5, balanced),
        (kl.LatentFeatureSVM(), "dip_fly", 5, balanced),
        (kl.baselines.PairwisePA("product"), "yeast_vonmering", 1, paper),
        (kl.baselines.PairwisePA("sum"), "yeast_vonmering", 1, paper),
        (kl.LatentFeatureSVM(), "facebook_pages", 1, balanced),
    ]
    print_table([in_new_process(at_full_size, *run) for run in runs])
