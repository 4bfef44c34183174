"""The latent feature kernel against the minimum degree: Nguyen and Mamitsuka's slides."""

import warnings

import matplotlib.pyplot as plt
import pandas as pd
from common import print_table, save_figure
from sklearn.exceptions import ConvergenceWarning
from subnetworks import connected_part
from trials import draws, multiplied_out, pivot, start, trial, with_information

import kronlink as kl

MIN_DEGREES = (1, 2, 3, 5, 10, 15, 20, 30)
MODELS = {
    "kernel": kl.LatentFeatureSVM(),
    "L3": kl.baselines.Heuristic("l3"),
    "degree product": kl.baselines.Heuristic("degree_product"),
    "nearest, latent": kl.baselines.NearestNeighbor("latent"),
    "nearest, similarity": kl.baselines.NearestNeighbor("similarity"),
}


def trials(models, network, splits, /, **case):
    case |= {"nodes": network.shape[0], "links": network.n_links}
    for draw in draws(network, "links", splits, test_share=0.1, negatives=1):
        for name, model in models.items():
            yield {**case, "model": name, **trial(model, *draw)}


def by_degree(splits):
    rows = []
    for name in ("yeast", "fly"):
        network = kl.datasets.load(f"dip_{name}")
        for m in MIN_DEGREES:
            rows += trials(MODELS, connected_part(network, m), splits, network=name, m=m)
    results = pd.DataFrame(rows)
    print_table(pivot(results, ["network", "m", "nodes", "links"], "model"))
    print_table(pivot(results, ["network", "m"], "model", "seconds", "median"), ".2g")

    figure, panels = plt.subplots(2, 2, figsize=(9, 5.5), sharex=True, layout="constrained")
    for (top, bottom), (name, own) in zip(
        panels.T, results.groupby("network", sort=False), strict=True
    ):
        for model, line in own.groupby("model", sort=False):
            by_m = line.groupby("m")
            top.errorbar(MIN_DEGREES, by_m.auc.mean(), by_m.auc.std(), marker=".", label=model)
            bottom.plot(by_m.seconds.median(), marker=".")
        top.set(title=name, ylabel="AUC")
        bottom.set(xlabel="minimum degree m", ylabel="CPU seconds", yscale="log")
    figure.legend(
        *top.get_legend_handles_labels(), loc="outside upper center", ncols=5, frameon=False
    )
    save_figure(figure, "slides-degree.png")


def yeast_with_sequences(min_degree):
    part = connected_part(kl.datasets.load("dip_yeast"), min_degree)
    return with_information(part, kl.datasets.yeast_features(part.row_names)["sequences"])


def by_sequence(splits):
    # A pass takes seconds on a whole network. The small part shows what stopping early changes.
    early = {"sequences, 5 passes": kl.baselines.PairwiseSVM(max_iter=5)}
    early |= {name: MODELS[name] for name in ("kernel", "degree product")}
    both = early | {"sequences, converged": kl.baselines.PairwiseSVM()}
    warnings.filterwarnings("ignore", ".*max_iter=5 ", ConvergenceWarning)
    rows = []
    for name, network, models in (
        ("yeast, m = 30", yeast_with_sequences(30), both),
        ("yeast, m = 1", yeast_with_sequences(1), early),
        ("fly (Guo)", kl.datasets.load("ppi_fly_guo_sequences"), early),
    ):
        rows += trials(models, multiplied_out(network), splits, network=name)
    results = pd.DataFrame(rows)
    print_table(pivot(results, ["network", "nodes", "links"], "model"))
    print_table(pivot(results, "network", "model", "seconds", "median"), ".2g")


if __name__ == "__main__":
    splits = start(__doc__, splits=3)
    by_degree(splits)
    by_sequence(splits)
