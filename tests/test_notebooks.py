"""Every notebook runs, and the library is what the notebooks export."""

import io
import multiprocessing
import os
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import nbdev.test
import pytest

ROOT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent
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


def modules(root):
    return {
        path.relative_to(root): path.read_text(encoding="utf-8")
        for path in root.glob("marketlit/**/*.py")
        if path.name != "_modidx.py"
    }


def test_library_matches_notebooks(tmp_path):
    shutil.copytree(ROOT / "nbs", tmp_path / "nbs")
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    subprocess.run([BIN / "nbdev-export"], cwd=tmp_path, check=True)
    assert modules(tmp_path) == modules(ROOT), "run nbdev-export"


def test_families_import_no_heavy_library_and_not_each_other():
    late = ["matplotlib", "ipywidgets", "arviz_stats", "jinja2", "python_calamine"]
    families = {"marketlit.conjoint", "marketlit.demand", "marketlit.piles"}
    for family in families:
        code = f"import sys, {family}; print(*sys.modules)"
        loaded = subprocess.check_output([sys.executable, "-c", code], text=True)
        assert set(loaded.split()) & {*late, *families} == {family}
