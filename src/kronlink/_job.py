"""The ranks of an MPI job: keeping them in step, and ending them all when one fails."""

import atexit
import os
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NoReturn

_ENDED = "has ended"
_SIZE_VARIABLES = ("PMI_SIZE", "OMPI_COMM_WORLD_SIZE")
_HEAD_START = 2.0  # seconds for rank 0 to report an error that all ranks share
_FLUSH = 0.3  # seconds for the launcher to pass a message on, which an abort would cut short


class Job:
    """All ranks that were started together. Get it from `job`.

    Attributes
    ----------
    comm : mpi4py.MPI.Intracomm
        A communicator of our own, so that a script's messages never meet ours.
    rank, size : int
    on_host : list of int
        The ranks that share this one's memory, itself included.
    report : callable
        Shows the error that ends the job, and returns the exit status.
    """

    def __init__(self) -> None:
        try:
            from mpi4py import MPI
            from mpi4py.util import pkl5
        except ImportError as error:
            raise ImportError(
                f'solving under MPI needs mpi4py: pip install "kronlink[mpi]" ({error})'
            ) from error
        self.comm: Any = pkl5.Intracomm(MPI.COMM_WORLD.Dup())  # its objects may exceed 2 GB
        self.rank: int = self.comm.rank
        self.size: int = self.comm.size
        self.report: Callable[[BaseException], int] = _show
        self._finalized = MPI.Is_finalized
        host = MPI.COMM_WORLD.Split_type(MPI.COMM_TYPE_SHARED)
        cores = dict(host.allgather((self.rank, _own_cores())))
        host.Free()
        self.on_host: list[int] = list(cores)
        if self.size > 1:
            _share_cores(cores[self.rank], list(cores.values()))
            # Python would otherwise wait in MPI_Finalize for ranks that wait for this one.
            sys.excepthook = lambda _, error, __: self.abort(error)
            atexit.register(self._leave)

    @contextmanager
    def together(self, task: str, **inputs: Any) -> Iterator[None]:
        """Run a collective step, once all ranks have come to it with equal `inputs`.

        An error inside ends the job, since the other ranks could not learn of it.
        """
        from joblib import hash as digest

        own = f"is {task}", {name: digest(value) for name, value in inputs.items()}
        calls = self.comm.allgather(own)
        for rank, (doing, digests) in enumerate(calls):
            if doing != own[0]:
                raise RuntimeError(
                    f"every MPI rank must make the same calls; rank {self.rank} {own[0]}, but "
                    f"rank {rank} {doing}"
                )
            if differing := [name for name in inputs if digests[name] != own[1][name]]:
                raise ValueError(
                    f"every MPI rank needs the same {' and '.join(differing)} for {task}; those of "
                    f"ranks {self.rank} and {rank} differ"
                )
        try:
            yield
        except BaseException as error:
            if self.size > 1:
                self.abort(error)
            raise

    def from_each(self, value: Any) -> Iterator[Any]:
        """Yield every rank's `value` in turn, so that only one at a time takes up memory."""
        for rank in range(self.size):
            yield self.comm.bcast(value, root=rank)

    def abort(self, error: BaseException) -> NoReturn:
        """Report an error, and end every rank."""
        status = 1
        try:
            time.sleep(_HEAD_START if self.rank else 0)
            status = self.report(error)
            _flush()
        finally:
            if not self._finalized():
                self.comm.Abort(status)
            os._exit(status)

    def _leave(self) -> None:
        """Answer the other ranks' calls until they end too, so that none waits for ever."""
        while not self._finalized():
            if all(doing == _ENDED for doing, _ in self.comm.allgather((_ENDED, {}))):
                return


@cache
def job() -> Job:
    """Start MPI on first use. A process that no launcher started is a job of one rank."""
    return Job()


def watch_for_early_errors() -> None:
    """Under a launcher, let an uncaught exception end the job even before `job` is called.

    MPICH's launcher lets the other ranks wait for ever for one that exits before it has started
    MPI, but ends them if one dies by a signal.
    """

    def end(_: object, error: BaseException, __: object) -> None:
        _show(error)
        _flush()
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)

    launched = any(os.environ.get(name, "1") != "1" for name in _SIZE_VARIABLES)
    if launched and sys.excepthook is sys.__excepthook__:
        sys.excepthook = end


def _show(error: BaseException) -> int:
    traceback.print_exception(error)
    return 1


def _flush() -> None:
    sys.stderr.flush()
    sys.stdout.flush()
    time.sleep(_FLUSH)


def _own_cores() -> set[int]:
    if sys.platform == "linux":
        return os.sched_getaffinity(0)
    return set(range(os.cpu_count() or 1))


def _share_cores(own: set[int], on_host: list[set[int]]) -> None:
    """Lower OpenMP's default to a fair share. A launcher may have bound each rank to its own."""
    from threadpoolctl import threadpool_limits

    from kronlink import _core

    share = max(1, len(own) // sum(bool(own & cores) for cores in on_host))
    threadpool_limits(min(share, _core.openmp_threads()), user_api="openmp")
