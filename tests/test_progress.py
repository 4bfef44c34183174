"""Progress bars show on a terminal, and nowhere else."""

import os
import sys
from contextlib import redirect_stderr

import pytest
from catalogue import random_network

import kronlink as kl

termios = pytest.importorskip("termios", reason="needs a pseudo-terminal")
JOBS = {
    "scoring": lambda network: kl.baselines.Degree().fit(network).scores(),
    "ranking": lambda network: kl.baselines.Degree().fit(network).top_k(),
    "evaluating": lambda network: kl.evaluate(kl.baselines.Degree(), network, folds=2),
}


def terminal():
    ends = os.openpty()
    termios.tcsetwinsize(ends[1], (24, 80))
    return ends


def errors_of(job, ends):
    """Run a job with standard error on one end of a terminal or pipe, and read the other."""
    with (
        open(ends[0], "rb", buffering=0) as reader,
        open(ends[1], "w", encoding="utf-8") as writer,
        redirect_stderr(writer),
    ):
        JOBS[job](random_network("bipartite"))
        print(end="\0", file=sys.stderr, flush=True)  # a terminal has no end of file
        text = b""
        while not text.endswith(b"\0"):
            text += reader.read(4096)
    return text[:-1].decode()


@pytest.fixture(autouse=True)
def _several_blocks(monkeypatch):
    monkeypatch.setattr("kronlink.network.arrays._BLOCK_CELLS", 400)


@pytest.mark.parametrize("job", JOBS)
def test_long_work_shows_on_a_terminal_and_not_in_a_pipe(job, monkeypatch, capsys):
    monkeypatch.setattr("kronlink._progress._QUIET_SECONDS", 0)
    shown = errors_of(job, terminal())
    assert f"{job}:   0%" in shown
    assert shown.endswith(" \r"), "the bar is wiped"
    assert errors_of(job, os.pipe()) == ""
    assert capsys.readouterr().out == ""


def test_short_work_shows_nothing(monkeypatch):
    monkeypatch.setattr("kronlink._progress._QUIET_SECONDS", 3600)
    assert errors_of("scoring", terminal()).strip("\r") == ""
