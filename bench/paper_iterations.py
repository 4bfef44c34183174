"""AUC against the iterations of CG: section 4.3 of Kashima et al. (2009)."""

import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from common import print_table, save_figure
from scipy.sparse.linalg import LinearOperator, aslinearoperator, cg
from sklearn.exceptions import ConvergenceWarning
from trials import auc, draws, pivot, start, trial, yeast_part

import kronlink as kl

STEPS = (1, 2, 3, 5, 10, 20, 50, 100)
PLAIN, OURS = "plain", "preconditioned"


def plain_cg(train, kronecker, keys, is_link):
    """Return the AUC after each of STEPS of the paper's Algorithm 2, which starts from F*.

    `backend="reference"` takes the same steps, but would need a fit for each count, and dense
    products where the similarity has low rank.
    """
    model, known = kl.LinkPropagation.paper(kronecker), train.to_array()
    links, nonlinks = known == 1, known == 0
    targets = (links.sum() + nonlinks.sum()) * (links / links.sum() - nonlinks / nonlinks.sum())
    (similarity,) = train.information[0].values()
    if similarity.factor is None:
        w = aslinearoperator(similarity.matrix())
    else:
        w = aslinearoperator(similarity.factor) @ aslinearoperator(similarity.factor.T)
    degrees = w @ np.ones(len(known))
    diagonal = (np.add if kronecker == "sum" else np.multiply).outer(degrees, degrees)

    def apply(vector):
        b = vector.reshape(known.shape)
        once = w @ b
        spread = once + once.T if kronecker == "sum" else w @ once.T
        return (b + model.sigma * (diagonal * b - spread)).ravel()

    aucs, counted = [], []

    def record(f):
        counted.append(None)
        if len(counted) in STEPS:
            aucs.append(auc(is_link, f[keys]))

    system = LinearOperator((known.size, known.size), apply, dtype=float)
    f, _ = cg(
        system, targets.ravel(), targets.ravel(), maxiter=STEPS[-1], rtol=model.tol, callback=record
    )
    return aucs + [auc(is_link, f[keys])] * (len(STEPS) - len(aucs))


def preconditioned_cg(train, kronecker, keys, is_link):
    aucs = []
    for steps in STEPS:
        model = kl.LinkPropagation.paper(kronecker, solver="cg", max_iter=steps)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            outcome = trial(model, train, keys, is_link)
        aucs.append(outcome["auc"])
        if outcome["steps"] < steps:
            break
    return aucs + aucs[-1:] * (len(STEPS) - len(aucs))


def main():
    splits, rows = start(__doc__, splits=3), []
    networks = {name: yeast_part(name) for name in ("expression", "localisation")}
    networks["von Mering"] = kl.datasets.load("yeast_vonmering")
    for name, network in networks.items():
        for train, *test in draws(network, "pairs", splits, test_share=0.9):
            for kronecker in ("sum", "product"):
                for solver, run in (PLAIN, plain_cg), (OURS, preconditioned_cg):
                    case = {"network": name, "kronecker": kronecker, "CG": solver}
                    aucs = zip(STEPS, run(train, kronecker, *test), strict=True)
                    rows += [{**case, "steps": steps, "auc": area} for steps, area in aucs]
    results = pd.DataFrame(rows)
    print_table(
        pivot(results, ["network", "kronecker", "CG"], "steps", summary="mean").rename(columns=str),
        ".3f",
    )

    figure, panels = plt.subplots(1, 3, figsize=(10, 2.8), layout="constrained")
    for panel, (name, own) in zip(panels, results.groupby("network", sort=False), strict=True):
        for (kronecker, solver), line in own.groupby(["kronecker", "CG"], sort=False):
            style = ("C0" if kronecker == "sum" else "C1") + ("o-" if solver == PLAIN else "x--")
            panel.plot(
                line.groupby("steps").auc.mean(), style, ms=4, label=f"{kronecker}, {solver}"
            )
        panel.set(title=name, xlabel="iterations", xscale="log")
    panels[0].set_ylabel("AUC")
    figure.legend(
        *panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False
    )
    save_figure(figure, "paper-iterations.png")


if __name__ == "__main__":
    main()
