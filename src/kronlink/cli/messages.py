"""Wording the library's messages for someone who types flags."""

import re
import shlex
import sys
from pathlib import Path

from kronlink.cli.errors import ReadError, UsageError
from kronlink.cli.models import MODELS

_COLUMNS = ("source", "target", "type", "label", "weight")
_READING = (*_COLUMNS, "layout", "header", "sep", "decimal", "sheet", "key", "encoding")
_ONLY_BY_READ = ("name_column", "columns", "categories")
_NAMING = ("names", "row_names", "col_names")
_SAME_NAME = (
    *("type_names", "index_base", "values", "link_if", "unlisted", "metric", "per", "among"),
    *("sources", "targets", "types", "split", "folds", "train_share", "test_share", "test"),
    *("ignore", "negatives", "metrics"),
)
_FLAGS = {
    **{name: "--" + name.replace("_", "-") for name in (*_READING, *_NAMING, *_SAME_NAME)},
    **{name: f"--{name}-column" for name in _COLUMNS},
    "k": "--kmer",
    "n_jobs": "--jobs",
    "random_state": "--seed",
}
_PHRASES = {
    r"(?:kl\.)?Network\.(bipartite|undirected|directed)\b": r"--kind \1",
    r"Edges\((\w+)=\.\.\.\)": r"--\1-column",
    r"(?:kl\.)?Distances\([^)]*\)": "--distances",
    r"\band Edges for\b": "and --layout edges for",
    r"\b(?:rows|cols|nodes|types)\['([^']*)'\]": r"\1",
    r"^(folds|test|metrics|negatives|values|sources|targets|types)(?= must |:)": r"--\1",
    r"^k must": "--kmer must",
}
_QUOTED = r"""'[^']*'|"[^"]*\""""
# Quoted text is matched only to be skipped: it is the user's own.
_OPTION = re.compile(
    rf"(?<!\w)(?:{_QUOTED})"
    rf"|(?<![\w/.-])(?P<name>[a-z_]+)=(?P<value>{_QUOTED}|\[\d+\]|[\w+-]+(?:\.\d[\w+-]*)?|\.\.\.|)"
    r"|(?<![\w/.-])(?P<bare>[a-z]+_[a-z]+)\b(?!\.\w|/)"
)


def note(text: str) -> None:
    """Write a line to standard error."""
    print(f"kronlink: {text}", file=sys.stderr)


def describe(error: Exception) -> str:
    """Return an error as one line."""
    text = " ".join(str(error).splitlines()) or type(error).__name__
    if isinstance(error, UsageError):
        return text
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else text
    if isinstance(error, ReadError):
        return with_flags(text, error.path)
    if isinstance(
        error, ValueError | TypeError | MemoryError | RuntimeError | ImportError | Warning
    ):
        return with_flags(text)
    return f"unexpected {type(error).__name__}: {text} (set KRONLINK_DEBUG=1 for a traceback)"


def with_flags(text: str, file: Path | None = None) -> str:
    """Show options such as ``header=True`` as the flags that set them, for `file` if given."""
    for phrase, flag in _PHRASES.items():
        text = re.sub(phrase, flag, text)
    return _OPTION.sub(lambda found: _as_flag(found, file), text)


def _as_flag(found: re.Match[str], file: Path | None) -> str:
    name, value = found["name"], found["value"]
    if name is None:
        return _FLAGS.get(found["bare"], found[0])
    value = "" if value == "..." else value[1:-1] if value[:1] in ("'", '"', "[") else value
    typed = shlex.quote(value) if value else ""
    if file is not None and name in (*_READING, *_NAMING, *_ONLY_BY_READ):
        return f"--read {shlex.quote(str(file))} {name}={typed or '...'}"
    if name == "header" and value:
        return "--no-header" if value == "False" else "--header"
    if name == "per" and value == "None":
        return "--per all"
    is_parameter = (name, value) == ("targets", "values") or name not in _FLAGS
    if is_parameter and any(name in make().get_params() for make in MODELS.values()):
        return f"--set {name}={typed or '...'}"
    return f"{_FLAGS[name]} {typed}".strip() if name in _FLAGS else found[0]
