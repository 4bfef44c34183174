"""Joint against separate prediction of networks: figures 7 to 9 of Kashima et al. (2009)."""

import gzip
from itertools import combinations, product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from common import print_table, save_figure
from trials import auc, draw_bars, draws, pivot, start, yeast_similarities

import kronlink as kl

LAYERS = {
    "direct_interaction": "physical",
    "synthetic_genetic_interaction_defined_by_inequality": "genetic",
}
MIPS_NODES = 1225


def yeast_links():
    """Return the links of the two-hybrid screens and of BioGRID's two layers, by ORF name."""
    screens, biogrid = (
        network.frame_of(network.cells.links()[0])
        for network in map(kl.datasets.load, ("yeast_y2h", "yeast_biogrid_multiplex"))
    )
    with gzip.open(kl.datasets.fetch("yeast_features/orf_trans.fasta.gz"), "rt") as lines:
        headers = [line[1:].split()[:2] for line in lines if line.startswith(">")]
    orfs = {name: orf for orf, gene in headers for name in (orf, gene)}
    renamed = {"source": orfs, "target": orfs, "type": LAYERS}
    biogrid = pd.DataFrame({key: biogrid[key].map(names) for key, names in renamed.items()})
    return pd.concat([screens, biogrid.dropna()]).query("source != target")


def networks():
    links = yeast_links()
    ends = {name: set(own.source) for name, own in links.groupby("type")}
    both = sorted(ends["physical"] & ends["genetic"])
    for types, orfs in (
        (["Ito", "Uetz"], ends["Ito"] | ends["Uetz"]),
        (["physical", "genetic"], np.random.default_rng(0).choice(both, MIPS_NODES, False)),
        (["Ito", "Uetz", "genetic"], ends["Ito"] & ends["Uetz"] & ends["genetic"]),
    ):
        orfs = pd.Index(sorted(orfs))
        axes = zip((orfs, orfs, pd.Index(types)), ("source", "target", "type"), strict=True)
        places = np.array([names.get_indexer(links[column]) for names, column in axes])
        tensor = np.zeros((len(orfs), len(orfs), len(types)))
        tensor[tuple(places[:, (places >= 0).all(axis=0)])] = 1
        counts, shared = tensor.sum(axis=(0, 1)) / 2, tensor.all(axis=2).sum() // 2
        print(f"{types}: {len(orfs)} nodes, {counts} links, {shared} in all", flush=True)
        yield kl.Network.undirected(tensor, names=list(orfs), type_names=types)


def trials(train, keys, is_link, similarities):
    """Fit every subset of the networks on the same training cells, and score each member."""
    known, names = train.to_array(), train.type_names
    rows, cols, types = train.cells.unravel(keys)
    subsets = [
        list(subset)
        for size in range(len(names))
        for subset in combinations(range(len(names)), size + 1)
    ]
    for subset, source in product(subsets, similarities):
        network = kl.Network.undirected(
            known[:, :, subset], similarities[source], names=list(train.row_names)
        )
        for kronecker in ("sum", "product"):
            scores = kl.LinkPropagation.paper(kronecker).fit(network).scores()
            for place, member in enumerate(subset):
                own = types == member
                yield {
                    "experiment": " + ".join(names),
                    "network": names[member],
                    "setting": f"{source}, {kronecker}",
                    "together": len(subset),
                    "auc": auc(is_link[own], scores[rows[own], cols[own], place]),
                }


def main():
    splits, rows = start(__doc__, splits=5), []
    for network in networks():
        similarities = yeast_similarities(network.row_names)
        for split, draw in enumerate(draws(network, "pairs", splits, test_share=0.5)):
            rows += [{"split": split, **row} for row in trials(*draw, similarities)]
    # Of three networks, each is in two pairs: take their mean.
    cases = ["experiment", "network", "setting", "together", "split"]
    results = pd.DataFrame(rows).groupby(cases, sort=False, as_index=False).mean()
    print_table(pivot(results, cases[:3], "together"))

    figure, panels = plt.subplots(3, 1, figsize=(10, 7), layout="constrained")
    results["case"] = (
        results.network + "\n" + results.setting.str.replace(r"(?<=^\w{3})\w+", ".", regex=True)
    )
    for panel, (name, own) in zip(panels, results.groupby("experiment", sort=False), strict=True):
        draw_bars(panel, own.sort_values(["setting", "network", "together"]), "case", "together")
        panel.axhline(0.5, color="0.4", linewidth=0.8)
        panel.set(title=name, ylabel="AUC", ylim=(0.3, None))
        panel.tick_params(labelsize=8)
    panels[-1].legend(title="networks fitted together", bbox_to_anchor=(0.7, -0.25), ncols=3)
    save_figure(figure, "paper-joint.png")


if __name__ == "__main__":
    main()
