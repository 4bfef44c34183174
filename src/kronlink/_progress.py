"""Progress bars that show on a terminal or in a notebook, and stay quiet in a pipe."""

import sys
from collections.abc import Iterable
from typing import Any

_QUIET_SECONDS = 2.0


def progress(label: str, steps: Iterable[Any] | None = None, total: int | None = None) -> Any:
    """Return a tqdm bar on standard error, which appears only once the work proves long."""
    from tqdm import tqdm

    # A notebook's standard error is no terminal, but it does redraw a line.
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return tqdm(steps, label, total, leave=False, delay=_QUIET_SECONDS, disable=not watched)
