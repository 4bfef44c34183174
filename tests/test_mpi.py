"""Real ranks on this machine. The checks that run on them are in on_ranks.py."""

import io
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from kronlink.cli import main

SEARCHED = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
MPIEXEC = shutil.which("mpiexec", path=SEARCHED)
SCRIPT = str(Path(__file__).with_name("on_ranks.py"))
LOOPBACK = "lo0" if sys.platform == "darwin" else "lo"
LOCAL = {"HYDRA_IFACE": LOOPBACK, "FI_TCP_IFACE": LOOPBACK, "UCX_TLS": "self,sm"}
PREDICT = ["predict", "links.txt", "--similarity", "rows.txt", "--top", "3", "--set", "tol=1e-10"]

needs_mpi = pytest.mark.skipif(
    not (MPIEXEC and find_spec("mpi4py")), reason="needs mpi4py and mpiexec"
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("KRONLINK_DEBUG", raising=False)
    rng = np.random.default_rng(0)
    places = rng.random(13)
    np.savetxt("links.txt", rng.random((13, 8)) < 0.3, fmt="%d")
    np.savetxt("rows.txt", np.exp(-abs(places[:, None] - places)))


def run(*command):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL}
    with subprocess.Popen(command, text=True, env=os.environ | LOCAL, **pipes) as process:
        try:
            out, err = process.communicate(timeout=120)
        finally:
            process.terminate()  # unlike a kill, this lets mpiexec end its ranks
    return process.returncode, out, err


def launch(ranks, *arguments):
    return run(MPIEXEC, "-n", str(ranks), sys.executable, *arguments)


@needs_mpi
@pytest.mark.parametrize("ranks", [2, 3])
def test_ranks_agree_with_one_process(ranks):
    status, _, err = launch(ranks, "-W", "error", SCRIPT, "agree")
    assert status == 0, err
    assert len(list(Path().glob("rank * agrees"))) == ranks


@needs_mpi
@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("fail_in_solve", "OSError: a fault on one rank"),
        ("fail_in_script", "OSError: a fault on one rank"),
        ("leave_early", "rank 0 is ranking, but rank 1 has ended"),
    ],
)
def test_one_rank_ends_the_job(case, message):
    status, _, err = launch(2, SCRIPT, case)
    assert status != 0
    assert message in err


@needs_mpi
def test_an_error_before_mpi_starts_ends_the_job():
    fit = "import kronlink as kl; kl.LinkPropagation(solver='mpi').fit(kl.datasets.{}())"
    python = ["-n", "1", sys.executable, "-c"]
    scripts = fit.format("make_bipartite"), fit.format("make_a_typo")
    status, _, err = run(MPIEXEC, *python, scripts[0], ":", *python, scripts[1])
    assert status != 0
    assert "make_a_typo" in err


@needs_mpi
def test_command_prints_once_what_one_process_prints(capsys):
    status, out, err = launch(2, "-m", "kronlink", *PREDICT, "--mpi")
    assert status == 0, err
    assert err.count("solver: mpi") == 1
    assert main([*PREDICT, "--model", "propagation"]) == 0
    tables = (pd.read_csv(io.StringIO(text), sep="\t") for text in (out, capsys.readouterr().out))
    pd.testing.assert_frame_equal(*tables)


@needs_mpi
def test_command_reports_a_file_that_one_rank_lacks():
    command = ["-n", "1", sys.executable, "-m", "kronlink", "predict", "--mpi", "-o", "out.tsv"]
    status, _, err = run(MPIEXEC, *command, "links.txt", ":", *command, "absent.txt")
    assert status != 0
    assert err.count("kronlink: error: ") == 1
    assert "absent.txt" in err
    assert not Path("out.tsv").exists()


@needs_mpi
@pytest.mark.parametrize(
    ("flags", "message"),
    [("--model kronrls", "propagation or paper"), ("--save-model m", "with --save-model")],
)
def test_command_refuses_flags_once(flags, message):
    status, _, err = launch(2, "-m", "kronlink", *PREDICT, "--mpi", *flags.split())
    assert status != 0
    assert err.count(message) == 1


def test_the_solver_is_not_set_without_the_flag(capsys):
    assert main([*PREDICT, "--set", "solver=mpi"]) == 2
    assert "--mpi" in capsys.readouterr().err


def test_missing_mpi4py_names_the_extra(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "mpi4py", None)
    assert main([*PREDICT, "--mpi"]) == 1
    assert 'pip install "kronlink[mpi]"' in capsys.readouterr().err
