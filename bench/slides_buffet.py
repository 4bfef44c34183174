"""The latent feature kernel against the Indian buffet model, on small parts of DIP.

Run ``python bench/slides_buffet.py``. Seconds are processor time on one thread.
"""

from time import process_time

import numpy as np
from common import describe_machine, print_table
from sklearn.base import clone
from subnetworks import connected_part
from threadpoolctl import threadpool_limits

import kronlink as kl

PARTS = [("dip_yeast", 45), ("dip_yeast", 30), ("dip_fly", 35), ("dip_fly", 25)]
REPEATS = 3
MODELS = {
    "IndianBuffet": kl.baselines.IndianBuffet(),
    "LatentFeatureSVM": kl.LatentFeatureSVM(),
    "L3": kl.baselines.Heuristic("l3"),
    "degree product": kl.baselines.Heuristic("degree_product"),
}


def measure(model, network):
    """Return the AUC and the fit time. The splits are the same for every model."""
    seconds = []

    class Timed:
        def fit(self, train):
            start = process_time()
            self.model = clone(model).fit(train)
            seconds.append(process_time() - start)
            return self

        def predict(self, pairs):
            return self.model.predict(pairs)

    options = {"test_share": 0.1, "negatives": 1, "metrics": "auc", "baselines": False}
    auc = kl.evaluate(Timed(), network, split="links", folds=REPEATS, **options).folds["auc"]
    return f"{auc.mean():.3f} ± {auc.std():.3f}, {np.mean(seconds):.2g} s"


def main():
    describe_machine()
    rows = []
    for name, min_degree in PARTS:
        part = connected_part(kl.datasets.load(name), min_degree)
        row = {"network": name, "m": min_degree, "nodes": part.shape[0], "links": part.n_links}
        rows.append(row | {label: measure(model, part) for label, model in MODELS.items()})
    print_table(rows)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
