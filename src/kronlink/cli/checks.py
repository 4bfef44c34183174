"""Refusing flags that clash or would lose data, before any work is done."""

import os
from argparse import Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from kronlink.cli.errors import UsageError

_OUTPUTS = ("output", "save_model", "plot")
_UNSEEN = ("new_rows", "new_cols", "new_nodes")
_RANKING = (
    *("top", "per", "among", "only_new", "sources", "targets", "types"),
    *("sources_file", "targets_file", "types_file"),
)
_WITH_SAVED_MODEL = ("command", "load_model", "pairs", "encoding", "read")
# Flags that are about one kind of node information: for reading it, and for comparing nodes by it.
_READING = {"name_column": "features", "categories": "features", "sequence_key": "sequences"}
_COMPARING = {"metric": "features", "kmer": "sequences"}


def check_flags(args: Namespace) -> None:
    """Raise `UsageError` if a flag would be ignored, or an output would replace another file."""
    given = {name: value for name, value in vars(args).items() if value is not None}
    if "load_model" in given:
        allowed = {*_WITH_SAVED_MODEL, *_OUTPUTS, *_UNSEEN, *_RANKING, *_READING}
        _exclude(given, "load_model", [name for name in given if name not in allowed])
    elif args.command == "predict" and "links" not in given:
        raise UsageError("predict needs a LINKS file, or --load-model")
    _check_mpi(given)
    for name, what in (_READING | _COMPARING).items():
        if name in given and not any(flag.endswith((what, *_UNSEEN)) for flag in given):
            raise UsageError(f"{_flag(name)} needs --{what}")
    for name in _UNSEEN:
        _exclude(given, name, ["pairs", "among", "only_new"])
    _exclude(given, "pairs", _RANKING)
    for role in given.get("only_new", ()):
        _exclude(given, "only_new", [role, f"{role}_file"])

    inputs = list(_paths([value for name, value in given.items() if name not in _OUTPUTS]))
    for file, setting in given.get("read", ()):
        if not any(Path(file).resolve() == path.resolve() for path in inputs):
            raise UsageError(f"--read names {file}, which is not one of the inputs")
        option, _, value = setting.partition("=")
        inputs += [Path(value)] if option.endswith("names") else []
    _check_outputs({_flag(name): given[name] for name in _OUTPUTS if name in given}, inputs)


def _check_mpi(given: dict[str, Any]) -> None:
    solver = dict(given.get("set", ())).get("solver")
    if "mpi" not in given:
        if solver == "mpi":  # every rank would write the output
            raise UsageError("for the MPI solver, use predict --mpi in place of --set solver=mpi")
        return
    _exclude(given, "mpi", ["save_model"])
    if solver != "mpi":
        raise UsageError(f"--mpi cannot be used with --set solver={solver}")
    if given["model"] not in ("propagation", "paper"):
        raise UsageError(f"--mpi needs --model propagation or paper; got {given['model']}")


def _exclude(given: dict[str, object], name: str, others: Iterable[str]) -> None:
    for other in others:
        if name in given and other in given:
            raise UsageError(f"{_flag(name)} cannot be used with {_flag(other)}")


def _check_outputs(outputs: dict[str, Path], inputs: list[Path]) -> None:
    taken = [(path, "an input") for path in inputs]
    for flag, path in outputs.items():
        if path.is_dir():
            raise UsageError(f"{flag} must name a file; {path} is a folder")
        if not path.parent.is_dir():
            raise UsageError(f"{flag} cannot write {path}: there is no folder {path.parent}")
        if (path.is_file() or not path.exists()) and not os.access(path.resolve().parent, os.W_OK):
            raise UsageError(f"{flag} cannot write {path}: its folder is read-only")
        for other, role in taken:
            if _same_file(path, other):
                raise UsageError(f"{flag} would overwrite {other}, which is {role}")
        taken.append((path, f"the file of {flag}"))


def _flag(name: str) -> str:
    return "LINKS" if name == "links" else "--" + name.replace("_", "-")


def _paths(value: object) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _paths(item)


def _same_file(a: Path, b: Path) -> bool:
    return a.samefile(b) if a.exists() and b.exists() else a.resolve() == b.resolve()
