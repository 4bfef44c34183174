"""The compressed solution: python bench/scaling.py [agreement] [dblp] [synthetic]."""

import argparse
import time

import numpy as np
from common import describe_machine, in_new_process, peak_gigabytes, print_table

import kronlink as kl
from kronlink.metrics import Ranking
from kronlink.network.splits import make_folds


def hide_a_tenth(net):
    fold = next(make_folds(net.cells, "links", 1, np.random.default_rng(0), test_share=0.1))
    return net.with_cells(fold.train), fold


def agreement():
    for name in ("cora", "dip_yeast", "dip_fly"):
        net, fold = hide_a_tenth(kl.datasets.load(name))
        keys = np.r_[fold.links, fold.negatives(10, np.random.default_rng(0))]
        exact, compressed = (kl.LinkPropagation(solver=s).fit(net) for s in ("cg", "compressed"))
        wanted, found = (net.keys_of(model.top_k(10)) for model in (exact, compressed))
        # Of pairs that tie for the tenth place, any is as right as another.
        last = np.full(net.shape[0], np.inf)
        np.minimum.at(last, wanted // net.shape[1], exact.score_cells(wanted))
        right = exact.score_cells(found) >= last[found // net.shape[1]] * (1 - 1e-5)
        is_link = np.arange(len(keys)) < len(fold.links)
        yield {
            "network": name,
            "same top 10": np.isin(wanted, found).mean(),
            "allowing for ties": right.sum() / len(wanted),
            "`agreement_`": compressed.agreement_,
            "AUC, exact": Ranking(is_link, exact.score_cells(keys)).auc(),
            "AUC, compressed": Ranking(is_link, compressed.score_cells(keys)).auc(),
        }


def recalls(net, fold, listed):
    """Return the share of hidden links in their ends' lists, and the share in at least one."""
    found = np.isin([fold.links, net.cells.mirror(fold.links)], listed)
    return {"recall": found.mean(), "from either end": found.any(axis=0).mean()}


def networkit_top_10(net):
    """Return the best 10 by NetworKit's Adamic-Adar index, among each node's two-step pairs."""
    import networkit as nk

    ends = [np.ascontiguousarray(end, np.uint64) for end in net.cells.adjacency().nonzero()]
    once = ends[0] < ends[1]
    graph = nk.GraphFromCoo((ends[0][once], ends[1][once]), n=net.shape[0])
    finder, index = (
        nk.linkprediction.MissingLinksFinder(graph),
        nk.linkprediction.AdamicAdarIndex(graph),
    )
    best = []
    for node in range(net.shape[0]):
        pairs = finder.findFromNode(node, 2)
        best += sorted(pairs, key=lambda pair: -index.run(*pair))[:10]
    return net.cells.key(*np.transpose(best))


def top_10_for_all(model, load, *arguments):
    net, fold = hide_a_tenth(load(*arguments))
    start = time.perf_counter()
    if model is None:
        keys, fitted = networkit_top_10(net), time.perf_counter()
    else:
        model.fit(net)
        fitted = time.perf_counter()
        table = model.top_k(10)
    done, peak = time.perf_counter(), peak_gigabytes()
    keys = keys if model is None else net.keys_of(table)
    return {
        "nodes": net.shape[0],
        "model": "NetworKit's Adamic-Adar" if model is None else repr(model),
        "fit, s": fitted - start,
        "fit and top 10, s": done - start,
        "peak, GB": peak,
        **recalls(net, fold, keys),
        "`agreement_`": getattr(model, "agreement_", np.nan),
    }


def dblp():
    for model in (kl.LinkPropagation(), kl.baselines.Heuristic(), None):
        yield in_new_process(top_10_for_all, model, kl.datasets.load, "com_dblp")


def synthetic():
    runs = [(kl.LinkPropagation(), 10**5), (kl.LinkPropagation(), 10**6), (None, 10**5)]
    for model, nodes in runs:
        yield in_new_process(top_10_for_all, model, kl.datasets.make_communities, nodes, 10 * nodes)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (agreement, dblp, synthetic)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    describe_machine()
    for name in parser.parse_args().parts:
        print_table(list(parts[name]()), ".4g")
