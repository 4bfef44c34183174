"""Link Propagation against the pairwise kernel: figures 4 to 6 of Kashima et al. (2009)."""

import matplotlib.pyplot as plt
import pandas as pd
from common import print_table, save_figure
from trials import draw_bars, draws, multiplied_out, pivot, start, trial, yeast_part

import kronlink as kl

MODELS = {
    "propagation, sum": kl.LinkPropagation.paper("sum"),
    "propagation, product": kl.LinkPropagation.paper("product"),
    "PA, sum": kl.baselines.PairwisePA("sum"),
    "PA, product": kl.baselines.PairwisePA("product"),
    "degree product": kl.baselines.Heuristic("degree_product"),
}


def networks():
    yield "expression", yeast_part("expression")
    yield "localisation", yeast_part("localisation")
    yield "von Mering", kl.datasets.load("yeast_vonmering")
    yield "NIPS", multiplied_out(kl.datasets.load("nips17"))


def main():
    splits, rows = start(__doc__, splits=3), []
    for name, network in networks():
        print(f"{name}: {network.shape[0]} nodes, {network.n_links} links", flush=True)
        for draw in draws(network, "pairs", splits, test_share=0.9):
            rows += [
                {"network": name, "model": key, **trial(model, *draw)}
                for key, model in MODELS.items()
            ]
    results = pd.DataFrame(rows)
    timed = results[results.model != "degree product"]
    print_table(pivot(results, "network", "model"))
    print_table(pivot(timed, "network", "model", "seconds", "median"), ".2g")
    print_table(pivot(timed, "network", "model", "steps", "median"))

    figure, (left, right) = plt.subplots(1, 2, figsize=(11, 3), layout="constrained")
    draw_bars(left, results, "network", "model")
    draw_bars(right, timed, "network", "model", "seconds")
    left.set(ylabel="AUC", ylim=(0.5, None))
    right.set(ylabel="CPU seconds", yscale="log")
    figure.legend(
        *left.get_legend_handles_labels(), loc="outside upper center", ncols=5, frameon=False
    )
    save_figure(figure, "paper-pairwise.png")


if __name__ == "__main__":
    main()
