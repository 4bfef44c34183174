"""Refusing jobs that cannot fit in memory, before they allocate."""

import os
from functools import cache
from pathlib import Path

_CGROUP = Path("/sys/fs/cgroup")
_OWN_CGROUPS = Path("/proc/self/cgroup")


def require_memory(n_bytes: float, job: str, way_out: str) -> None:
    """Raise `MemoryError` if `job` needs more than this process may use."""
    if n_bytes > memory_limit():
        raise MemoryError(
            f"{job} needs about {n_bytes / 1e9:,.1f} GB, and the limit here is "
            f"{memory_limit() / 1e9:,.1f} GB: {way_out}"
        )


def memory_limit() -> float:
    """Return the bytes that a job may use: ``KRONLINK_MEMORY_GB``, or what the machine allows."""
    stated = os.environ.get("KRONLINK_MEMORY_GB")
    return float(stated) * 1e9 if stated else _machine_limit()


@cache
def _machine_limit() -> float:
    if not hasattr(os, "sysconf"):
        return float("inf")  # Windows does not overcommit, so the allocation itself fails cleanly.
    return min([os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"), *_cgroup_limits()])


def _cgroup_limits() -> list[int]:
    """Return the limits that a container or a batch scheduler has put on this process."""
    lines = _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else []
    groups = [Path(line.split(":", 2)[2].lstrip("/")) for line in lines]
    files = [
        file
        for group in groups
        for level in (group, *group.parents)
        for file in (
            _CGROUP / level / "memory.max",
            _CGROUP / "memory" / level / "memory.limit_in_bytes",
        )
    ]
    limits = [file.read_text().strip() for file in files if os.access(file, os.R_OK)]
    return [int(limit) for limit in limits if limit.isdigit()]
