"""Running a command, and turning each way that it can end into an exit status."""

import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import nullcontext

from kronlink.cli.arguments import make_parser
from kronlink.cli.checks import check_flags
from kronlink.cli.errors import UsageError
from kronlink.cli.messages import describe, note
from kronlink.cli.ranks import adapt_flags, as_rank

_BAD_INPUT, _BAD_USAGE = 1, 2
_INTERRUPTED, _CLOSED_PIPE = 130, 141  # as a shell reports SIGINT and SIGPIPE


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line on `argv` (default ``sys.argv[1:]``), and return the exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        # MPI starts before the flags are parsed, so that a mistyped one is reported once.
        with warnings.catch_warnings(), as_rank(_report) if "--mpi" in words else nullcontext():
            warnings.showwarning = _show_warning
            _run(words)
        sys.stdout.flush()
    except (KeyboardInterrupt, Exception) as error:
        return _report(error)
    return 0


def _report(error: BaseException) -> int:
    """Show what ended a command, and return the exit status."""
    if not isinstance(error, Exception):
        return _INTERRUPTED
    if isinstance(error, BrokenPipeError):
        # Python flushes standard output once more on exit, and would complain then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _CLOSED_PIPE
    if os.environ.get("KRONLINK_DEBUG"):
        raise error
    note(f"error: {describe(error)}")
    return _BAD_USAGE if isinstance(error, UsageError) else _BAD_INPUT


def _run(argv: Sequence[str]) -> None:
    args = make_parser().parse_args(argv)
    if getattr(args, "mpi", None):
        adapt_flags(args)
    check_flags(args)
    # Imported this late so that --help and mistyped flags do not wait for pandas.
    from kronlink.cli.commands import COMMANDS

    COMMANDS[args.command](args)


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    note(f"warning: {describe(Warning(message))}")
