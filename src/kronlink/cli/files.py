"""Reading each input with the options that the flags give for it."""

import inspect
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from kronlink.cli.arguments import separator, setting
from kronlink.cli.errors import ReadError, UsageError

_TEXT_OPTIONS: dict[str, Callable[[str], Any]] = {
    "sep": separator,
    **dict.fromkeys(("sheet", "key"), str),
    **dict.fromkeys(("columns", "categories"), lambda text: text.split(",")),
}


def chosen(**options: Any) -> dict[str, Any]:
    """Return the options that were given, so that the library's defaults hold for the rest."""
    return {name: value for name, value in options.items() if value is not None}


def read(reader: Callable[..., Any], path: Path, args: Namespace, **options: Any) -> Any:
    """Call `reader` on a file, with `options`, then ``--encoding``, then its ``--read`` flags."""
    accepted = list(inspect.signature(reader).parameters)[1:]
    options = chosen(**options, encoding=args.encoding)
    for file, text in args.read or ():
        if Path(file).resolve() != path.resolve():
            continue
        name, value = setting(text)
        if name not in accepted:
            raise UsageError(f"--read {file} takes {', '.join(accepted)}; got {name}")
        if name in _TEXT_OPTIONS:
            value = _TEXT_OPTIONS[name](text.partition("=")[2])
        options[name] = value
    try:
        return reader(path, **options)
    except ValueError as error:
        if path == args.links:
            raise
        raise ReadError(path, str(error)) from error
