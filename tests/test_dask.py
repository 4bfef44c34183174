import joblib
import pandas as pd
import pytest

import kronlink as kl

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=str(tmp_path_factory.mktemp("dask")),
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def on_cluster(client, work):
    def tasks_done():
        return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

    before = tasks_done()
    with joblib.parallel_config(backend="dask", client=client):
        result = work()
    assert tasks_done() > before
    return result


def untimed(table):
    return table.loc[:, ~table.columns.str.contains("seconds")]


def test_evaluate_equals_the_serial_run(client):
    def summary():
        return kl.evaluate(kl.LinkPropagation(), kl.datasets.make_bipartite(), folds=3).summary()

    pd.testing.assert_frame_equal(untimed(on_cluster(client, summary)), untimed(summary()))


def test_tune_equals_the_serial_run(client):
    def fit():
        search = kl.tune(kl.LinkPropagation(), {"sigma": [0.01, 1, 100]}, folds=2)
        return search.fit(kl.datasets.make_bipartite())

    spread, serial = on_cluster(client, fit), fit()
    assert spread.best_params_ == serial.best_params_
    pd.testing.assert_frame_equal(untimed(spread.results_), untimed(serial.results_))
    pd.testing.assert_frame_equal(spread.top_k(), serial.top_k())
