"""The flags of the command line. Every file is parsed to a `Path`, which `checks` relies on."""

import argparse
import ast
from pathlib import Path
from typing import Any, NoReturn

from kronlink import __version__
from kronlink.cli.errors import UsageError
from kronlink.cli.models import DEFAULT_MODEL, MODELS


def to_path(text: str) -> Path:
    """Return a path. The shell leaves the ``~`` of ``--output=~/file`` to the program."""
    return Path(text).expanduser()


INFORMATION = {
    "similarity": "a square matrix, or rows of: a b value",
    "distances": "the same, where low means alike",
    "features": "a table with a row for each node",
    "sequences": "a FASTA file",
}
_FILE: dict[str, Any] = {"type": to_path, "metavar": "FILE"}
_FILES: dict[str, Any] = {**_FILE, "action": "append"}
_WORDS = {"true": True, "false": False, "none": None}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see {self.prog} --help)")


def make_parser() -> argparse.ArgumentParser:
    """Return the parser of all commands."""
    parser = _Parser(prog="kronlink", description="Predict the missing links of a network.")
    parser.add_argument("--version", action="version", version=f"kronlink {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, text: str, usage: str = "") -> argparse.ArgumentParser:
        return commands.add_parser(
            name, help=text, description=text, usage=f"%(prog)s {usage}", allow_abbrev=False
        )

    usage = "LINKS [--similarity FILE]... [--features FILE]... [--sequences FILE] [options]"
    predict = command("predict", "Rank the likeliest missing links.", usage)
    predict.add_argument("links", nargs="?", **_links("not needed with --load-model"))
    _add_predictions(predict)
    _add_inputs(predict)
    evaluate = command("evaluate", "Measure how well hidden links are found.", usage)
    evaluate.add_argument("links", **_links("some are hidden in each fold"))
    _add_evaluation(evaluate)
    _add_inputs(evaluate)
    command("demo", "Evaluate and predict on a small synthetic network, with no download.")
    return parser


def literal(text: str) -> Any:
    """Return the number, truth value, None or tuple that `text` spells, or else the text."""
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text


def setting(text: str) -> tuple[str, Any]:
    """Parse ``NAME=VALUE``."""
    name, equals, value = text.partition("=")
    if not equals:
        raise UsageError(f"a setting must look like NAME=VALUE; got {text!r}")
    return name.strip().replace("-", "_"), literal(value)


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number from 1 up; got {text!r}")
    return int(text)


def _links(remark: str) -> dict[str, Any]:
    text = f"the known links, as an edge list or a matrix; {remark}"
    return {"type": to_path, "metavar": "LINKS", "help": text}


def separator(text: str) -> str:
    """Return the separator that is meant: a tab is hard to type."""
    return "\t" if text in ("tab", r"\t") else text


def _add_model(group: Any, action: str, text: str) -> None:
    group.add_argument(
        "--model", choices=MODELS, action=action, help=f"{text} (default: {DEFAULT_MODEL})"
    )
    group.add_argument(
        "--set",
        type=setting,
        action="append",
        metavar="PARAM=VALUE",
        help="set a parameter of the model, such as kronecker=product; repeatable",
    )
    group.add_argument("-o", "--output", **_FILE, help="write the table here: .tsv, .csv or .xlsx")


def _add_predictions(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("model and output")
    _add_model(group, "store", "the model to fit")
    group.add_argument("--save-model", **_FILE, help="save the fitted model")
    group.add_argument("--load-model", **_FILE, help="use a saved model instead of fitting one")
    group.add_argument(
        "--mpi",
        action="store_true",
        default=None,
        help="spread an exact solve over the ranks of: mpiexec -n P kronlink predict ...",
    )

    add = parser.add_argument_group("what to predict").add_argument
    add("--top", type=_count, metavar="K", help="length of each list (default: 10)")
    add(
        "--per",
        choices=["source", "target", "source,type", "all"],
        metavar="GROUP",
        help="a list for each: source (default), target, source,type; or all for a single list",
    )
    for name in ("sources", "targets", "types"):
        add(f"--{name}", nargs="+", action="extend", metavar="NAME", help=f"rank only these {name}")
        add(f"--{name}-file", **_FILE, help="the same, one name a line")
    add(
        "--only-new",
        choices=["sources", "targets"],
        action="append",
        help="rank only the nodes that the node information has and the links lack",
    )
    add("--among", choices=["unlinked", "unknown"], help="unknown leaves out non-links too")
    add("--pairs", **_FILE, help="score these rows of source, target and type instead of ranking")
    for side, what in (("rows", "row nodes"), ("cols", "column nodes"), ("nodes", "nodes")):
        add(
            f"--new-{side}",
            **_FILES,
            help=f"rank for unseen {what}, from their similarities, features or sequences",
        )


def _add_evaluation(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("models and output")
    _add_model(group, "append", "a model to evaluate; repeatable")
    group.add_argument("--plot", **_FILE, help="draw ROC and precision-recall curves")

    add = parser.add_argument_group("what to hide").add_argument
    add(
        "--split",
        choices=["pairs", "rows", "cols", "both", "nodes", "links"],
        help="hide cells, whole rows or columns, both, whole nodes, or known links",
    )
    add("--folds", type=int, metavar="N", help="number of folds or repeats")
    add("--train-share", type=float, metavar="SHARE", help="train on this random share")
    add("--test-share", type=float, metavar="SHARE", help="test on this random share")
    add("--test", **_FILE, help="your own test links")
    add("--ignore", **_FILE, help="links that count as neither hit nor miss: a validation set")
    add("--negatives", type=literal, help="non-links to score: all, degree, or a number a link")
    add(
        "--metrics",
        nargs="+",
        action="extend",
        metavar="NAME",
        help="auc ap aupr precision@k mrr hits@k; rmse concordance",
    )
    add("--top", type=_count, metavar="K", help="the k of precision at k and hits at k")
    add("--seed", type=int, help="seed of the folds")
    add("--jobs", type=int, metavar="N", help="folds to run at once")


def _add_inputs(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "node information",
        "Each flag is repeatable. A file finds its side by its names, or else by its size. To say "
        "the side yourself, put row-, col- or type- in front: --row-similarity, --col-features.",
    ).add_argument
    for name, text in INFORMATION.items():
        add(f"--{name}", **_FILES, help=text)
        for side in ("row", "col", "type"):
            add(f"--{side}-{name}", **_FILES, help=argparse.SUPPRESS)
    add(
        "--metric",
        choices=["cosine", "inner", "rbf", "tanimoto", "gower"],
        help="how features are compared (default: what suits the table)",
    )
    add(
        "--name-column",
        type=lambda text: False if text.lower() in ("none", "false") else text,
        metavar="COLUMN",
        help="the features' column of node names, by title or number from 0; or none",
    )
    add(
        "--categories",
        nargs="+",
        action="extend",
        metavar="COLUMN",
        help="features whose numbers are only codes",
    )
    add(
        "--sequence-key",
        metavar="KEY",
        help="what in a FASTA title names the node: accession, gene or a regular expression "
        "(default: the first word)",
    )
    add("--kmer", type=int, metavar="K", help="length of the words of a sequence (default: 3)")

    add = parser.add_argument_group("what the links mean").add_argument
    add(
        "--kind",
        choices=["bipartite", "undirected", "directed"],
        help="needed for a square matrix, or for id columns that overlap",
    )
    add("--values", choices=["weights", "real"], help="what values other than 0 and 1 are")
    add("--link-if", metavar="RULE", help="which values are links, such as '<=30'")
    add("--unlisted", choices=["nonlink", "unknown"], help="the state of pairs not listed")
    add("--index-base", type=int, choices=[0, 1], help="the id of an unlabelled matrix's first row")
    for flag, what in (("", "nodes"), ("row-", "rows"), ("col-", "columns"), ("type-", "types")):
        add(f"--{flag}names", **_FILE, help=f"names for unlabelled {what}, one a line")

    add = parser.add_argument_group("how the links file is read").add_argument
    add("--layout", choices=["edges", "matrix"], help="an edge list or a matrix")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the first row is a header")
    for name in ("source", "target", "type", "label", "weight"):
        add(f"--{name}-column", metavar="COLUMN", help=f"the {name}s, by name or number from 0")
    add("--sep", type=separator, help="the separator, such as ';' or tab")
    add("--decimal", metavar="MARK", help="the decimal mark")
    add("--sheet", help="the name of a workbook's sheet")
    add("--key", help="the name of an npz file's array")
    add("--encoding", help="the encoding of every text file (default: UTF-8)")
    add(
        "--read",
        nargs=2,
        action="append",
        metavar=("FILE", "OPTION=VALUE"),
        help="set an option for reading another input, such as header=false; repeatable",
    )
