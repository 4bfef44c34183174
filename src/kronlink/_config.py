"""What a bug report needs to say of an installation."""

import platform
from importlib.metadata import version

from threadpoolctl import threadpool_info

import kronlink
from kronlink import _core
from kronlink._memory import memory_limit
from kronlink._native import thread_count


def show_config() -> None:
    """Print versions, BLAS libraries, threads and the instruction set in use."""
    lines = {
        "kronlink": kronlink.__version__,
        "Python": f"{platform.python_version()} on {platform.platform()}",
        **{name: version(name) for name in ("numpy", "scipy", "pandas", "scikit-learn")},
        "BLAS": "; ".join(
            f"{pool['internal_api']} {pool['version']} ({pool.get('architecture')}, "
            f"{pool['num_threads']} threads)"
            for pool in threadpool_info()
            if pool["user_api"] == "blas"
        ),
        "threads": thread_count() if _core.openmp_threads() else "1 (built without OpenMP)",
        "instruction set": _core.instruction_sets()[-1],
        "memory limit": f"{memory_limit() / 1e9:.1f} GB",
    }
    for name, value in lines.items():
        print(f"{name + ':':<17}{value}")
