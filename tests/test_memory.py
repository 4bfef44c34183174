"""Jobs beyond the memory limit are refused before they allocate."""

import tracemalloc

import pytest
from scipy import sparse

import kronlink as kl
from kronlink import _memory


@pytest.mark.parametrize(
    ("line", "file"),
    [
        ("0::/jobs/7", "jobs/memory.max"),
        ("0::/", "memory.max"),
        ("4:memory:/jobs/7", "memory/jobs/7/memory.limit_in_bytes"),
    ],
)
def test_a_containers_limit_counts(line, file, tmp_path, monkeypatch):
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / file).write_text("1000000\n")
    (tmp_path / "own").write_text(f"{line}\n")
    monkeypatch.setattr(_memory, "_CGROUP", tmp_path)
    monkeypatch.setattr(_memory, "_OWN_CGROUPS", tmp_path / "own")
    assert _memory._cgroup_limits() == [1_000_000]


@pytest.mark.parametrize(
    "job",
    [
        kl.LinkPropagation.paper().fit,
        kl.LatentFeatureSVM().fit,
        kl.baselines.KronRLS().fit,
        kl.baselines.LogisticMF().fit,
        lambda net: kl.baselines.Heuristic().fit(net).scores(),
        lambda net: kl.baselines.Degree().fit(net).top_k(10**6),
        kl.Network.to_array,
    ],
)
def test_a_job_of_terabytes_is_refused_with_its_size(job):
    links = sparse.coo_array(([1.0, 1.0], ([0, 1], [1, 2])), shape=(10**6, 10**6))
    net = kl.Network.undirected(links)
    with pytest.raises(MemoryError, match=r"needs about [\d,.]+ GB, and the limit here is"):
        job(net)


@pytest.mark.parametrize(
    "model", [kl.LatentFeatureSVM(), kl.baselines.Heuristic("katz", damping=0.01)]
)
def test_a_tall_network_is_scored_without_a_square_of_its_rows(model):
    model.fit(
        kl.Network.bipartite(sparse.random_array((6000, 4), density=0.01, random_state=0).sign())
    )
    tracemalloc.start()
    model.scores()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * 6000**2
