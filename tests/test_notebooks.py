"""Every notebook runs."""

import io
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import nbdev.test
import pytest

ROOT = Path(__file__).parent.parent
NOTEBOOKS = sorted(
    path.relative_to(ROOT).as_posix()
    for path in ROOT.glob("nbs/**/*.ipynb")
    if ".ipynb_checkpoints" not in path.parts
)


@pytest.fixture(scope="module")
def processes():
    """New processes that start with the slowest imports made, where the system can."""
    if os.name == "nt":
        return multiprocessing.get_context("spawn")
    context = multiprocessing.get_context("forkserver")
    slow = "arviz_stats.base ipywidgets matplotlib.pyplot nbdev.test numba xarray"
    context.set_forkserver_preload(slow.split())
    return context


def run_notebook(path):
    """Run all but the slow cells; return the report of the first that fails."""
    sys.__stderr__ = report = io.StringIO()  # where nbdev writes it
    passed, _ = nbdev.test.test_nb(path, skip_flags=["slow"])
    return "" if passed else report.getvalue() or "failed"


@pytest.mark.parametrize("notebook", NOTEBOOKS)
def test_notebook_runs(notebook, processes):
    with ProcessPoolExecutor(1, processes) as pool:
        failure = pool.submit(run_notebook, ROOT / notebook).result()
    assert not failure, failure
