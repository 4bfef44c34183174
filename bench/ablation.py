"""What each of AutoLink's scores is worth: python bench/ablation.py [NETWORK ...].

A figure is the rise, in percent, of the combiner's held-out log-loss without that score. It is
measured between the inner folds of a training part, so no test link is looked at.
"""

import argparse

import numpy as np
import pandas as pd
from common import print_table
from joblib import Parallel, delayed

import kronlink as kl
from kronlink.auto import known, newcomers
from kronlink.auto.sides import Side
from kronlink.network.splits import make_folds
from kronlink.solvers.boosting import Combiner, Examples

NETWORKS = ["gpcr", "ic", "davis", "cora", "nips17", "dip_yeast", "kinship", "umls", "yeast_y2h"]


def training_part(name):
    if name in ("cora", "kinship", "umls"):
        return kl.datasets.load_split(name).train
    net, rng = kl.datasets.load(name), np.random.default_rng(0).spawn(2)[0]
    return net.with_cells(next(make_folds(net.cells, "links", 1, rng, 0.1)).train)


def held_out_loss(folds, training, dropped):
    rng, loss = np.random.default_rng(0), 0
    kept = [name not in dropped for name in folds[0].names]
    halves = [Examples.joined(folds[start::2]) for start in (0, 1)]
    for train, test in (halves, halves[::-1]):
        combiner = Combiner.fit(train._replace(table=train.table[kept]), training, rng)
        margins = combiner.log_odds(test.table[kept]) + test.offsets
        loss += np.logaddexp(0, np.where(test.labels, -margins, margins)).sum()
    return loss


def worth(module, *arguments):
    folds = list(module.inner_folds(*arguments, np.random.default_rng(0)))
    whole = held_out_loss(folds, module.TRAINING, [])
    return {
        name: 100 * (held_out_loss(folds, module.TRAINING, [name]) / whole - 1)
        for name in folds[0].names
    }


def of_network(name):
    net = training_part(name)
    sides = Side.of(net)
    new = {
        f"{name} {('rows', 'cols')[axis]}": worth(newcomers, net.cells, axis, sides)
        for axis in range(2 - net.cells.symmetric)
        if sides[axis].sources
    }
    return {name: worth(known, net.cells, sides)}, new


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="*", default=NETWORKS)
    results = Parallel(n_jobs=-1)(map(delayed(of_network), parser.parse_args().networks))
    for parts in zip(*results, strict=True):
        table = pd.DataFrame({name: column for part in parts for name, column in part.items()})
        print_table(table.rename_axis("score").reset_index(), ".1f")
