"""What the experiments of the two papers share: their splits, their clock and their tables."""

import argparse
import copy
import time

import numpy as np
import pandas as pd
from sklearn.base import clone
from subnetworks import connected_part
from threadpoolctl import threadpool_limits

import kronlink as kl
from kronlink.metrics import Ranking
from kronlink.network.splits import make_folds


def start(description, splits):
    """Hold every library to one thread, and return the number of splits that was asked for."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--splits", type=int, default=splits)
    threadpool_limits(1)
    return parser.parse_args().splits


def draws(network, split, splits, test_share, negatives="all"):
    """Yield a training network, the keys of the test cells, and which of them are links."""
    splitting, sampling = np.random.default_rng(0).spawn(2)
    for fold in make_folds(network.cells, split, splits, splitting, test_share):
        keys = np.sort(np.concatenate([fold.links, fold.negatives(negatives, sampling)]))
        yield network.with_cells(fold.train), keys, np.isin(keys, fold.links)


def trial(model, train, keys, is_link):
    """Return the AUC, and the CPU seconds of the fit and the scoring together."""
    train = copy.deepcopy(train)  # so that no model finds what an earlier one cached
    began = time.process_time()
    model = clone(model).fit(train)
    scores = model.score_cells(keys)
    seconds = time.process_time() - began
    return {"auc": auc(is_link, scores), "seconds": seconds, "steps": getattr(model, "n_iter_", 0)}


def auc(is_link, scores):
    return Ranking(is_link, scores).auc()


def spread(values):
    return f"{values.mean():.3f} ± {values.std():.3f}"


def pivot(results, index, columns, values="auc", summary=spread):
    """Sum up the splits, with rows and columns in the order in which they were run."""
    return pd.pivot_table(results, values, index, columns, summary, sort=False).reset_index()


def yeast_similarities(orfs):
    """Return expression and localisation, for the paper's model, which takes no negative entry."""
    features = kl.datasets.yeast_features(orfs)
    expression = kl.Features(features["expression"].X, metric="rbf")
    return {"expression": expression, "localisation": features["localisation"]}


def yeast_part(source):
    """Stand in for the paper's metabolic network, of 618 nodes, with DIP's best linked proteins."""
    part = connected_part(kl.datasets.load("dip_yeast"), 21)
    similarity = yeast_similarities(part.row_names)[source]
    return with_information(part, similarity)


def with_information(network, nodes):
    return kl.Network.undirected(network.cells.adjacency(), nodes, names=list(network.row_names))


def multiplied_out(network):
    """Form the similarity matrix once, which every fit would otherwise do and be timed for."""
    (similarity,) = network.information[0].values()
    return with_information(network, similarity.matrix())


def draw_bars(axes, results, index, columns, values="auc"):
    """Draw the means over splits in groups of bars, with their standard deviations."""
    means, deviations = (
        pd.pivot_table(results, values, index, columns, summary, sort=False)
        for summary in ("mean", "std")
    )
    means.plot.bar(ax=axes, yerr=deviations, rot=0, legend=False, xlabel="", width=0.8)
