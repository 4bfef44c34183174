"""What the benchmark scripts share."""

import multiprocessing
import re
import resource
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_info

FIGURES = Path(__file__).parents[1] / "docs" / "figures"


def describe_machine():
    for pool in threadpool_info():
        print(pool["prefix"], pool.get("architecture", ""), pool["num_threads"], "threads")


def print_table(rows, number_format=".3g"):
    """Print rows of dicts, or a DataFrame, as Markdown."""
    frame = pd.DataFrame(rows)

    def cell(value):
        if isinstance(value, float):
            return "" if pd.isna(value) else format(value, number_format)
        return str(value)

    lines = [list(frame.columns), ["---"] * frame.shape[1], *frame.itertuples(index=False)]
    print("\n".join(f"| {' | '.join(map(cell, line))} |" for line in lines), flush=True)


def in_new_process(function, *arguments):
    """Run a function where earlier work does not count towards peak memory."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(function, *arguments).result()


def peak_gigabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def growth_in_gigabytes(call):
    """Return how far a call takes the resident memory above its start. Linux only."""

    def status(field):
        return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1])

    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = status("VmRSS")
    call()
    return (status("VmHWM") - before) * 1024 / 1e9


def save_figure(figure, name):
    FIGURES.mkdir(exist_ok=True)
    figure.savefig(FIGURES / name, dpi=90, bbox_inches="tight")
