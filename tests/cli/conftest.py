import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from kronlink import Network
from kronlink.cli import main


class Terminal:
    """Runs a command line, and keeps what it wrote to standard error."""

    def __init__(self, capsys):
        self._capsys = capsys

    def run(self, line):
        status = main(line.split())
        self.out, self.err = self._capsys.readouterr()
        return status

    def table(self, line):
        assert self.run(line) == 0, self.err
        return pd.read_csv(io.StringIO(self.out), sep="\t")

    def error(self, line):
        assert self.run(line) != 0
        assert self.out == ""
        assert self.err.count("error:") == 1
        assert self.err.splitlines()[-1].startswith("kronlink: error: ")
        return self.err.splitlines()[-1]


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("KRONLINK_DEBUG", raising=False)
    return Terminal(capsys)


@pytest.fixture
def network(cli):
    """12 drugs × 9 targets, also written as labelled (.tsv) and unlabelled (.txt) files."""
    rng = np.random.default_rng(0)
    drugs, targets = [f"drug_{i}" for i in range(12)], [f"target_{i}" for i in range(9)]
    linked = (rng.random((12, 9)) < 0.2) | np.eye(12, 9, dtype=bool) | np.eye(12, 9, -3, bool)
    frames = {"links": pd.DataFrame(linked.astype(int), drugs, targets)}
    for stem, names in ("drugs", drugs), ("targets", targets):
        places = rng.random(len(names))
        frames[stem] = pd.DataFrame(np.exp(-abs(places[:, None] - places)), names, names)
        Path(f"{stem}.names").write_text("\n".join(names))
    for stem, frame in frames.items():
        frame.to_csv(f"{stem}.tsv", sep="\t")
        np.savetxt(f"{stem}.txt", frame, fmt="%.17g")
    pairs = np.argwhere(linked)
    Path("edges.tsv").write_text("".join(f"drug_{a}\ttarget_{b}\n" for a, b in pairs))
    np.savetxt("ids.txt", pairs + 1, fmt="%d")
    return Network.bipartite(*frames.values())
