"""One seed gives one result on one thread, on two, and on a cluster of processes."""

import os

import examples
import numpy as np
import pytest
from distributed import Client
from joblib import parallel_config

from marketlit import conjoint, demand
from marketlit.core.parallel import parallel_map

PROCESSES = {"backend": "loky", "n_jobs": 2}
JOBS = {
    "conjoint chains": lambda: (
        conjoint.fit_hb(examples.study(), **examples.QUICK).person_draws
    ),
    "demand chains": lambda: examples.MAKERS["sequential"]().run.people,
    "hurdle chains": lambda: examples.MAKERS["hurdle"]().run.people,
    "exact sales": lambda: demand.elasticities(examples.MAKERS["hurdle"]()),
    "folds": lambda: examples.MAKERS["svm"]().person_means,
    "starts": lambda: examples.MAKERS["classes"]().comparison,
    "MaxDiff chains": lambda: examples.MAKERS["maxdiff"]().person_draws,
    "scan": lambda: examples.MAKERS["scan"]().summary(),
    "bootstrap": lambda: examples.MAKERS["piles"]().stability(),
}


@pytest.fixture(scope="module")
def cluster():
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with Client(n_workers=2, **local) as client:
        yield client


def test_processes_may_write_to_the_large_arrays_they_are_sent():
    study, _ = conjoint.simulate(3_000, 12, seed=1)  # its arrays pass a megabyte
    with parallel_config(**PROCESSES):
        spread = conjoint.fit_hb(study, **examples.QUICK).person_draws
    assert np.array_equal(spread, conjoint.fit_hb(study, **examples.QUICK).person_draws)


def test_jobs_run_in_the_clusters_processes(cluster):
    with parallel_config(backend="dask"):
        workers = set(parallel_map(lambda _: os.getpid(), range(8)))
    assert workers <= set(cluster.run(os.getpid).values())


@pytest.mark.parametrize("job", JOBS)
def test_the_result_does_not_depend_on_the_workers(cluster, job):
    results = []
    for config in ({"n_jobs": 1}, {"n_jobs": 2}, {"backend": "dask"}, PROCESSES):
        with parallel_config(**config):
            results.append(np.asarray(JOBS[job](), float))
        np.testing.assert_equal(results[-1], results[0])
