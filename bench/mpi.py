"""Peak memory a rank of one exact solve under MPI, for 1 to 4 ranks on this machine.

python bench/mpi.py [NODES]
"""

import json
import subprocess
import sys
import time

from common import growth_in_gigabytes, peak_gigabytes, print_table

import kronlink as kl


def on_rank(n_nodes):
    from mpi4py.MPI import COMM_WORLD

    network = kl.datasets.make_communities(n_nodes, 10 * n_nodes)
    model = kl.LinkPropagation(solver="mpi")
    start = time.perf_counter()
    growth = growth_in_gigabytes(lambda: model.fit(network).top_k(10))
    figures = COMM_WORLD.gather((peak_gigabytes(), growth, time.perf_counter() - start))
    if COMM_WORLD.rank == 0:
        peak, growth, seconds = map(max, zip(*figures, strict=True))
        row = {
            "ranks": COMM_WORLD.size,
            "peak GB a rank": peak,
            "of which fit and top 10": growth,
            "iterations": model.n_iter_,
            "residual": model.residual_,
            "seconds": seconds,
        }
        print(json.dumps(row))


def main(n_nodes=7000):
    print(f"{int(n_nodes) ** 2:,} cells")
    command = [sys.executable, __file__, "--rank", str(n_nodes)]
    outputs = (subprocess.check_output(["mpiexec", "-n", ranks, *command]) for ranks in "1234")
    print_table([json.loads(output) for output in outputs])


if __name__ == "__main__":
    if sys.argv[1:2] == ["--rank"]:
        on_rank(int(sys.argv[2]))
    else:
        main(*sys.argv[1:])
