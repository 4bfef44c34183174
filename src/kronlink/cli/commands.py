"""What ``predict``, ``evaluate`` and ``demo`` do."""

import sys
import tempfile
from argparse import Namespace
from pathlib import Path
from typing import Any

import pandas as pd

import kronlink as kl
from kronlink import io
from kronlink.cli.errors import UsageError
from kronlink.cli.files import chosen, read
from kronlink.cli.inputs import read_held_out, read_network
from kronlink.cli.messages import note
from kronlink.cli.models import DEFAULT_MODEL, make_models
from kronlink.cli.unseen import rank_unseen, read_unseen

_PER = {"source": "source", "target": "target", "source,type": ("source", "type"), "all": None}


def predict(args: Namespace) -> None:
    """Fit or load a model, and write its ranking or the scores that were asked for."""
    # Read first: a faulty file should not be found only after a long fit.
    _try_output(args)
    pairs = None if args.pairs is None else read(io.read_pairs, args.pairs, args)
    among: dict[str, Any] = {role: _named(role, args) for role in ("sources", "targets", "types")}
    model = _fit(args) if args.load_model is None else io.load(args.load_model)
    if args.save_model is not None:
        model.save(args.save_model)
    if pairs is not None:
        table = pairs.assign(score=model.predict(pairs))
    elif unseen := read_unseen(args, model.network_):
        per = _PER[args.per or ("target" if list(unseen) == ["cols"] else "source")]
        table = rank_unseen(model, unseen, per=per, **(among | chosen(k=args.top)))
    else:
        table = _ranking(model, args, among)
    if table.empty:
        note("no candidates: every pair that was asked for is known, or has no evidence")
    _write(table, args)


def evaluate(args: Namespace) -> None:
    """Write each model's mean and spread over the folds, beside the baselines."""
    _try_output(args)
    _try_plot(args.plot)
    models = make_models(args.model or [DEFAULT_MODEL], args.set or ())
    network = read_network(args)
    options = chosen(
        split=args.split,
        folds=args.folds,
        train_share=args.train_share,
        test_share=args.test_share,
        test=args.test and read_held_out(args.test, args),
        ignore=args.ignore and read_held_out(args.ignore, args),
        negatives=args.negatives,
        metrics=args.metrics,
        k=args.top,
        random_state=args.seed,
        n_jobs=args.jobs,
    )
    report = kl.evaluate(models, network, **options)
    note(repr(report).splitlines()[0])
    _write(report.summary().round(4), args)
    if args.plot is not None:
        report.plot(args.plot)


def demo(args: Namespace) -> None:
    """Show an evaluation and predictions on a synthetic drug-target network."""
    network = kl.datasets.make_bipartite()
    models = make_models([DEFAULT_MODEL], ())
    print(f"A synthetic network of drugs and targets, with similarities for both:\n{network!r}")
    print("\nHow well hidden links are found, beside two baselines:")
    print(kl.evaluate(models, network, folds=5))
    best = models[DEFAULT_MODEL].fit(network).top_k(10, per=None)
    print("\nThe ten likeliest missing links:")
    print(best.to_string(index=False, float_format="{:.3f}".format))
    print("\nOn your own files: kronlink predict LINKS --similarity FILE --similarity FILE")


def _fit(args: Namespace) -> Any:
    (model,) = make_models([args.model or DEFAULT_MODEL], args.set or ()).values()
    model.fit(read_network(args))
    if getattr(model, "solver_", None) == "compressed":
        note(f"solver: compressed, with about {model.agreement_:.0%} of the exact top 10")
    elif hasattr(model, "solver_"):
        note(f"solver: {model.solver_}, {model.n_iter_} iterations, residual {model.residual_:.1e}")
    return model


def _named(role: str, args: Namespace) -> list[str] | None:
    """Return the names that ``--sources`` and ``--sources-file``, or their like, give."""
    names: list[str] | None = getattr(args, role)
    path = getattr(args, f"{role}_file")
    return names if path is None else [*(names or ()), *read(io.read_names, path, args)]


def _ranking(model: Any, args: Namespace, among: dict[str, Any]) -> pd.DataFrame:
    network = model.network_
    new = {
        "sources": network.row_names[network.cells.new_rows],
        "targets": network.col_names[network.cells.new_cols],
    }
    for role in args.only_new or ():
        if not len(new[role]):
            raise UsageError(f"--only-new {role}: the node information adds no {role} to the links")
        among = among | {role: new[role]}
    if any(map(len, new.values())) and among["sources"] is None and among["targets"] is None:
        note("new nodes are not ranked: ask for them with --only-new, --sources or --targets")
    per = args.per or ("target" if args.only_new == ["targets"] else "source")
    return model.top_k(per=_PER[per], **chosen(k=args.top, among=args.among, **among))


def _try_output(args: Namespace) -> None:
    """Fail now if the output's format cannot be written, rather than after all the work."""
    if args.output is None:
        return
    with tempfile.TemporaryDirectory() as folder:
        trial = Path(folder, args.output.name)
        try:
            io.write_table(pd.DataFrame({"score": [0.0]}), trial)
        except ValueError as error:
            raise UsageError(str(error).replace(str(trial), str(args.output))) from error


def _try_plot(path: Path | None) -> None:
    """Fail now if the plot cannot be drawn, rather than after all the folds."""
    if path is None:
        return
    try:
        from matplotlib.backend_bases import FigureCanvasBase
    except ImportError:
        raise UsageError("--plot needs matplotlib: pip install 'kronlink[plot]'") from None
    formats = FigureCanvasBase.get_supported_filetypes()
    if path.suffix and path.suffix[1:].lower() not in formats:
        raise UsageError(f"--plot cannot write {path}: end the name in .png, .pdf or .svg")


def _write(table: pd.DataFrame, args: Namespace) -> None:
    io.write_table(table, sys.stdout if args.output is None else args.output)


COMMANDS = {"predict": predict, "evaluate": evaluate, "demo": demo}
