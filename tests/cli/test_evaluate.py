from pathlib import Path

import numpy as np
import pandas as pd

import kronlink as kl
from kronlink.cli.models import DEFAULT_MODEL, MODELS

INPUTS = "--similarity targets.tsv --similarity drugs.tsv"


def test_the_summary_is_the_librarys(cli, network):
    flags = "--model paper --model propagation --split rows --folds 3 --seed 4 --metrics auc ap"
    table = cli.table(f"evaluate links.tsv {INPUTS} {flags} --plot curves.png")
    models = [kl.LinkPropagation.paper(), kl.LinkPropagation()]
    expected = kl.evaluate(models, network, "rows", 3, random_state=4).summary()
    assert list(table["model"]) == ["paper", "propagation", "Chance", "Degree"]
    assert np.allclose(table[["auc", "ap_std"]], expected[["auc", "ap_std"]], atol=1e-4)
    assert Path("curves.png").read_bytes().startswith(b"\x89PNG")


def test_a_test_set_keeps_its_labels(cli, network):
    test = network.frame_of(np.arange(20)).assign(label=network.to_array().ravel()[:20].astype(int))
    test.to_csv("test.csv", index=False)
    pd.DataFrame(test[:2]).to_csv("valid.csv", index=False)
    table = cli.table(f"evaluate edges.tsv {INPUTS} --test test.csv --ignore valid.csv")
    expected = kl.evaluate(MODELS[DEFAULT_MODEL](), network, test=test, ignore=test[:2]).summary()
    assert np.allclose(table["ap"], expected["ap"], atol=1e-4)


def test_a_test_set_follows_the_rule_for_values(cli, network):
    linked = network.to_array().ravel()
    pairs = network.frame_of(np.arange(linked.size)).assign(kd=np.where(linked, 3, 500))
    held = np.arange(linked.size) % 4 == 0
    pairs[~held].to_csv("train.csv", index=False)
    pairs[held].to_csv("kd.csv", index=False)
    pairs[held].assign(kd=linked[held]).to_csv("labels.csv", index=False)
    line = f"evaluate train.csv {INPUTS} --link-if <30 --test"
    by_rule = cli.table(f"{line} kd.csv")
    assert by_rule["ap"][1] == round(linked[held].mean(), 4)
    assert "--link-if" in cli.error(f"{line} labels.csv")


def test_the_demo_beats_its_baselines_and_names_links(cli):
    assert cli.run("demo") == 0
    rows = [line.split() for line in cli.out.splitlines() if line]
    auc = {row[0]: float(row[1]) for row in rows if row[0] in (DEFAULT_MODEL, "Chance", "Degree")}
    assert auc[DEFAULT_MODEL] > max(auc["Degree"], auc["Chance"]) + 0.1
    assert sum(row[0].startswith("drug_") and row[1].startswith("target_") for row in rows) == 10
