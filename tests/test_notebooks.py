"""Every notebook runs, and the library is what the notebooks export."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent
NOTEBOOKS = sorted(
    path.relative_to(ROOT).as_posix()
    for path in ROOT.glob("nbs/**/*.ipynb")
    if ".ipynb_checkpoints" not in path.parts
)


@pytest.mark.parametrize("notebook", NOTEBOOKS)
def test_notebook_runs(notebook):
    command = [BIN / "nbdev-test", notebook, "--flags", "widget"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Success." in done.stdout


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
