"""AutoLink beside the baselines: python bench/accuracy.py [graphs] [calibration] [large]."""

import argparse
import time
from itertools import islice

import numpy as np
import pandas as pd
from common import describe_machine, in_new_process, peak_gigabytes, print_table
from scaling import hide_a_tenth, recalls

import kronlink as kl
from kronlink.baselines import Heuristic
from kronlink.metrics import Ranking
from kronlink.network.splits import make_folds

MAIN = {"AutoLink": kl.AutoLink(), "propagation": kl.LinkPropagation()}
HEURISTICS = {
    method: Heuristic(method)
    for method in ("common_neighbors", "adamic_adar", "resource_allocation", "l3", "degree_product")
}


def graphs():
    def row(label, report):
        summary = report.summary().drop("Chance")
        return {
            "network": label,
            **summary.iloc[:, 0],
            "AutoLink's fit, s": summary["fit_seconds"].iloc[0],
        }

    models = MAIN | {"latent SVM": kl.LatentFeatureSVM(), "L3": HEURISTICS["l3"]}
    cora = kl.datasets.load_split("cora")
    yield row("cora, AUC", kl.evaluate(models, cora.train, test=cora.test, metrics="auc"))
    for name in ("dip_yeast", "dip_fly"):
        for label, negatives in (("AUC", 1), ("AUC, degrees matched", "degree")):
            options = {"test_share": 0.1, "negatives": negatives, "metrics": "auc"}
            report = kl.evaluate(models, kl.datasets.load(name), "links", 3, **options)
            yield row(f"{name}, {label}", report)
    for name in ("kinship", "umls"):
        train, valid, test = kl.datasets.load_split(name)
        yield row(f"{name}, MRR", kl.evaluate(MAIN, train, test=test, ignore=valid, metrics="mrr"))


def calibration():
    """Hide cells blind to their labels, and compare the scores with the share that are links."""
    runs = [("gpcr", "pairs", 10), ("ic", "pairs", 10), ("gpcr", "cols", 10), ("cora", "pairs", 1)]
    for name, split, count in runs:
        net, scores, truth = kl.datasets.load(name), [], []
        for fold in islice(make_folds(net.cells, split, 10, np.random.default_rng(0)), count):
            keys = np.r_[fold.links, fold.pool.all()]
            scores.append(kl.AutoLink().fit(net.with_cells(fold.train)).score_cells(keys))
            truth.append(np.arange(len(keys)) < len(fold.links))
        cells = pd.DataFrame({"score": np.concatenate(scores), "link": np.concatenate(truth)})
        bins = cells.groupby(pd.cut(cells["score"], [0, 0.01, 0.1, 0.3, 0.7, 1]), observed=True)
        yield {"network": name, "split": split} | {
            f"{edges.left:g} to {edges.right:g}": "{:.2g} / {:.2g} ({:,})".format(
                *own.mean(), len(own)
            )
            for edges, own in bins
        }


def on_large(name, label, model):
    (net, fold), rng = hide_a_tenth(kl.datasets.load(name)), np.random.default_rng(0)
    start = time.perf_counter()
    model.fit(net)
    fitted = time.perf_counter()
    table = model.top_k(10)
    ranked = time.perf_counter()
    keys, best = np.r_[fold.links, fold.negatives(1, rng)], net.keys_of(table)
    row = {
        "network": name,
        "model": label,
        "AUC": Ranking(np.arange(len(keys)) < len(fold.links), model.score_cells(keys)).auc(),
        **recalls(net, fold, best),
        "fit, s": fitted - start,
        "top 10, s": ranked - fitted,
        "peak, GB": peak_gigabytes(),
    }
    if isinstance(model, kl.AutoLink):
        rows = rng.choice(net.shape[0], min(300, 20_000_000 // net.shape[0]), replace=False)
        row["of the full top 10"] = np.isin(
            np.concatenate([in_full(model, r) for r in rows]), best
        ).mean()
    return row


def in_full(model, row):
    """Return the keys of one node's top 10 among all nodes: a single source needs no shortlist."""
    net = model.network_
    return net.keys_of(model.top_k(10, sources=[net.row_names[row]]))


def large():
    for name in ("cora", "dip_fly", "facebook_pages", "com_dblp"):
        yield in_new_process(on_large, name, "AutoLink", kl.AutoLink())
        for label, model in HEURISTICS.items() if name in ("facebook_pages", "com_dblp") else ():
            # Ranking all of DBLP's pairs by degree would take hours, to find next to nothing.
            if (name, label) != ("com_dblp", "degree_product"):
                yield in_new_process(on_large, name, label, model)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (graphs, calibration, large)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    describe_machine()
    for name in parser.parse_args().parts:
        print_table(list(parts[name]()))
