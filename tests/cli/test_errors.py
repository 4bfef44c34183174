import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from kronlink.cli import commands, messages
from kronlink.cli.arguments import make_parser

pytestmark = pytest.mark.usefixtures("network")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "required: COMMAND"),
        ("predict", "needs a LINKS file"),
        ("predict absent.tsv", "absent.tsv"),
        ("predict absent.tsv -o top.json", "cannot write top.json"),
        ("evaluate absent.tsv --plot roc.docx", "end the name in .png"),
        ("evaluate absent.tsv --plot plots/roc.png", "there is no folder plots"),
        ("predict links.tsv --categories family", "--categories needs --features"),
        ("predict links.tsv --new-nodes drugs.tsv", "for one set of nodes"),
        ("predict links.tsv --top 0", "--top: must be a whole number"),
        ("predict links.tsv --set sigma", "NAME=VALUE"),
        ("predict links.tsv --set sgima=1", "sgima is no parameter"),
        ("predict links.tsv --model propagation --set sigma=-1", "sigma must be"),
        ("predict links.tsv --sources drug_99", "drug_99"),
        ("predict links.tsv --load-model links.txt", "cannot be used with LINKS"),
        ("predict --load-model links.tsv", "links.tsv"),
        ("predict links.tsv --pairs edges.tsv --top 3", "cannot be used with --top"),
        ("predict links.tsv --read drugs.tsv header=true", "not one of the inputs"),
        ("predict links.tsv --read links.tsv heading=true", "got heading"),
        ("predict links.tsv --names drugs.names", "use --row-names or --col-names"),
        ("predict links.tsv --type-similarity drugs.tsv", "--type-column"),
        ("predict ids.txt", "both id columns hold"),
        ("predict drugs.tsv", "a square matrix"),
        ("predict links.tsv --kind directed", "--kind bipartite"),
        ("predict ids.txt --kind bipartite --similarity drugs.txt", "--index-base 1"),
        ("predict links.txt --similarity drugs.tsv", "--row-names"),
        ("predict links.tsv --col-similarity drugs.tsv", "swapped"),
        ("evaluate links.tsv --folds 1", "--folds must be at least 2"),
        ("evaluate links.tsv --train-share 0.1 --test-share 0.1", "--train-share or --test-share"),
    ],
)
def test_mistakes_get_one_line_that_names_the_cause(cli, line, message):
    assert message in cli.error(line)


def test_a_plot_without_matplotlib_fails_before_any_work(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.backend_bases", None)
    assert "kronlink[plot]" in cli.error("evaluate absent.tsv --plot roc.png")


def test_names_that_match_nothing_get_examples_and_a_hint(cli):
    Path("upper.tsv").write_text(Path("targets.tsv").read_text().upper())
    message = cli.error("predict links.tsv --similarity upper.tsv")
    assert "'TARGET_0' and 'target_0' differ only by letter case" in message


def test_a_file_that_fits_both_sides_or_neither_is_not_guessed_at(cli):
    np.savetxt("square.txt", np.eye(9, k=1), fmt="%d")
    line = "predict square.txt --kind bipartite --similarity"
    assert "--row-similarity or --col-similarity" in cli.error(f"{line} targets.txt")
    assert "12 nodes, but the links have 9 rows and 9 columns" in cli.error(f"{line} drugs.txt")
    Path("all.fa").write_text(">drug_0\nMKV\n>target_0\nMKV\n")
    assert "--row-sequences or --col-sequences" in cli.error("predict links.tsv --sequences all.fa")


def test_advice_about_another_file_can_be_followed(cli):
    Path("wide.tsv").write_text("# Größe\n" + Path("drugs.tsv").read_text(), encoding="cp1252")
    line = "predict links.tsv --similarity wide.tsv"
    assert "--read wide.tsv encoding=cp1252" in cli.error(line)
    table = cli.table(f"{line} --read wide.tsv encoding=cp1252")
    assert table.equals(cli.table("predict links.tsv --similarity drugs.tsv"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("say header=True or header=False", "say --header or --no-header"),
        ("such as link_if='<=30'.", "such as --link-if '<=30'."),
        ("as in source=0, target='b c'", "as in --source-column 0, --target-column 'b c'"),
        ("give row_names=, or index_base=1.", "give --row-names, or --index-base 1."),
        ("name them with Edges(weight=...)", "name them with --weight-column"),
        ("raise max_iter=, or use solver='cg'", "raise --set max_iter=..., or use --set solver=cg"),
        ("row_names.txt has 'k=3' and 'link_if'", "row_names.txt has 'k=3' and 'link_if'"),
    ],
)
def test_options_are_shown_as_flags(text, expected):
    assert messages.with_flags(text) == expected


def test_every_flag_that_a_message_can_name_exists():
    known = {
        *vars(make_parser().parse_args(["predict"])),
        *vars(make_parser().parse_args(["evaluate", "links"])),
    }
    assert {flag[2:].replace("-", "_") for flag in messages._FLAGS.values()} <= known


@pytest.mark.parametrize(
    "flags",
    [
        "-o links.tsv",
        "-o alias.tsv",
        "--similarity drugs.tsv --save-model ./drugs.tsv",
        "--features targets.txt --read targets.txt names=targets.names -o targets.names",
        "-o new.tsv --save-model new.tsv",
    ],
)
def test_no_output_replaces_another_file_of_the_run(cli, flags):
    Path("alias.tsv").hardlink_to("links.tsv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert "would overwrite" in cli.error(f"predict links.tsv {flags}")
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_ctrl_c_ends_quietly(cli, monkeypatch):
    def interrupt(args):
        raise KeyboardInterrupt

    monkeypatch.setattr(commands, "read_network", interrupt)
    assert (cli.run("predict links.tsv"), cli.out, cli.err) == (130, "", "")


def test_a_closed_pipe_ends_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    line = [sys.executable, "-m", "kronlink", "predict", "links.tsv"]
    done = subprocess.run(line, stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)
    assert done.returncode == 141
    assert "pipe" not in done.stderr.lower()


def test_help_imports_nothing_heavy():
    line = [sys.executable, "-X", "importtime", "-m", "kronlink", "predict", "--help"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    imported = {row.split("|")[-1].strip() for row in done.stderr.splitlines()}
    assert "--similarity" in done.stdout
    assert "argparse" in imported
    assert not imported & {"numpy", "pandas", "sklearn", "scipy"}
