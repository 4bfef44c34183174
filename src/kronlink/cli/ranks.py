"""``predict --mpi``: every rank does the work, and rank 0 alone prints and writes."""

import os
import sys
import traceback
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout

from kronlink._job import job


@contextmanager
def as_rank(report: Callable[[BaseException], int]) -> Iterator[None]:
    """Silence all ranks but the first. An error on any is given to `report`, and ends the job."""
    ranks, stderr = job(), sys.stderr

    def report_aloud(error: BaseException) -> int:
        with redirect_stderr(stderr):
            try:
                return report(error)
            except Exception:  # it was asked for a traceback
                traceback.print_exception(error)
                return 1

    ranks.report = report_aloud
    with ExitStack() as stack:
        if ranks.rank:
            nowhere = stack.enter_context(open(os.devnull, "w", encoding="utf-8"))
            stack.enter_context(redirect_stdout(nowhere))
            stack.enter_context(redirect_stderr(nowhere))
        try:
            yield
        except Exception as error:
            if ranks.size > 1:
                ranks.abort(error)
            raise


def adapt_flags(args: Namespace) -> None:
    """Set what ``--mpi`` implies."""
    if args.load_model is None:  # which is refused, by the name of this flag
        args.model = args.model or "propagation"
        args.set = [("solver", "mpi"), *(args.set or ())]
    if job().rank:
        args.output = None
