"""The drug-target protocol of Liu et al. (2016): python bench/drug_target.py [MODEL ...]."""

import argparse

import numpy as np
from common import print_table

import kronlink as kl
from kronlink.cli.models import MODELS

SEEDS = (7771, 8367, 22, 1812, 4659)
HIDDEN = ("pairs", "drugs", "targets")


def masks(shape, hidden, seeds=SEEDS):
    """Yield ten folds a seed over targets × drugs. The protocol numbers cells drug by drug."""
    numbers = {
        "pairs": np.arange(shape[0] * shape[1]).reshape(shape[::-1]).T,
        "drugs": np.broadcast_to(np.arange(shape[1]), shape),
        "targets": np.broadcast_to(np.arange(shape[0])[:, None], shape),
    }[hidden]
    size = numbers.max() + 1
    for seed in seeds:
        order = np.random.RandomState(seed).permutation(size)
        for fold in np.split(order, size // 10 * np.arange(1, 10)):
            yield np.isin(numbers, fold)


def summary(models, name, hidden, seeds=SEEDS, n_jobs=None):
    net = kl.datasets.load(name)
    split = list(masks(net.shape, hidden, seeds))
    return kl.evaluate(models, net, split, metrics=["auc", "aupr"], n_jobs=n_jobs).summary()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "models", nargs="*", default=["auto", "propagation", "kronrls", "logistic-mf"]
    )
    parser.add_argument("--hidden", nargs="+", choices=HIDDEN, default=HIDDEN)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    models, rows = {name: MODELS[name]() for name in options.models}, []
    for hidden in options.hidden:
        for name in ("nr", "gpcr", "ic"):
            table = summary(models, name, hidden, n_jobs=options.jobs).drop("Chance")
            cells = {model: f"{own.auc:.3f} / {own.aupr:.3f}" for model, own in table.iterrows()}
            rows.append({"hidden": hidden, "network": name, **cells})
    print_table(rows)


if __name__ == "__main__":
    main()
