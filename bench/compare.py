"""Print the side-by-side table: python bench/compare.py [WORKLOAD ...] [--experts-only]."""

import argparse
import time

import numpy as np
import rivals
from common import describe_machine, print_table
from workloads import WORKLOADS


def kronlink(work):
    return work.model().fit(work.network()).scores()


def median_seconds(solver, work, check):
    """Run for about five seconds, and at least three times unless one run takes over ten."""
    time.sleep(0.5)  # the last solver's idle threads spin for a while
    times = []
    while not times or (sum(times) < 5 and len(times) < 500) or (len(times) < 3 and times[0] < 10):
        start = time.perf_counter()
        scores = solver(work)
        times.append(time.perf_counter() - start)
    residual = check.residual(scores)
    assert residual <= rivals.TOL, f"{solver.__name__} stopped at {residual}"
    return float(np.median(times))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=list(WORKLOADS))
    parser.add_argument("--experts-only", action="store_true", help="skip the slowest rivals")
    options = parser.parse_args()
    describe_machine()
    rows = []
    for name in options.workloads:
        work = WORKLOADS[name]()
        check = rivals.Problem(work)
        seconds = {}
        for label, solver in ({"kronlink": kronlink} | rivals.applicable(work)).items():
            # pykronecker takes about as long as the paper's algorithm, so one long wait is enough.
            repeats_a_wait = label == "pykronecker" and seconds.get("paper", 0) > 60
            slow = label in ("paper", "pykronecker")
            if not (repeats_a_wait or (slow and options.experts_only)):
                seconds[label] = median_seconds(solver, work, check)
        expert = min(value for label, value in seconds.items() if label.startswith("expert"))
        ratios = {
            "× paper": seconds.get("paper", np.nan) / seconds["kronlink"],
            "× expert": expert / seconds["kronlink"],
        }
        rows.append({"workload": name, **{f"{k}, s": v for k, v in seconds.items()}, **ratios})
    print_table(rows)


if __name__ == "__main__":
    main()
