"""The package works outside the checkout. These tests install what is committed."""

import subprocess
import sys
import venv
from configparser import ConfigParser
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def run(*command, cwd):
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(requirement, folder, *others):
    """Install into a new environment, and return its folder of programs."""
    venv.create(folder / "env", with_pip=True)
    run(folder / "env/bin/pip", "install", "--quiet", requirement, *others, cwd=folder)
    return folder / "env/bin"


def check_demo(programs, folder):
    assert run(programs / "marketlit", "demo", cwd=folder).count("Converged") == 2
    for name in ("report.html", "figure.png", "tables.xlsx", "fit.nc"):
        assert len(list(folder.glob(f"marketlit-demo/*/{name}"))) == 3


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run("git", "clone", "--quiet", ROOT, "source", cwd=folder)
    run(sys.executable, "-m", "build", "--outdir", "dist", "source", cwd=folder)
    (wheel,) = folder.glob("dist/*.whl")
    return install(f"{wheel}[notebooks]", folder)


@pytest.mark.install
def test_demo_from_a_git_url_on_the_lowest_versions(tmp_path):
    (settings := ConfigParser()).read(ROOT / "settings.ini")
    needs = settings["DEFAULT"]["requirements"].split()
    lowest = [need.split(",")[0].replace(">=", "==") for need in needs]
    programs = install(f"git+{ROOT.as_uri()}", tmp_path, *lowest)
    check_demo(programs, tmp_path)
    code = "import sys, marketlit; print(*map(marketlit.load, sys.argv[1:]))"
    saved = ROOT.glob("tests/saved/*/*.nc")
    assert "Hierarchical" in run(programs / "python", "-c", code, *saved, cwd=tmp_path)


@pytest.mark.install
def test_demo_and_course_from_a_wheel(from_wheel, tmp_path):
    check_demo(from_wheel, tmp_path)
    assert any(
        from_wheel.parent.glob("lib/*/site-packages/marketlit-*/licenses/NOTICE")
    )
    run(from_wheel / "marketlit", "course", "book", cwd=tmp_path)
    copied = list(tmp_path.glob("book/**/*.ipynb"))
    assert len(copied) == len(list(ROOT.glob("nbs/**/[!.]*.ipynb")))
    run(from_wheel / "jupyter", "execute", "book/index.ipynb", cwd=tmp_path)


@pytest.mark.course
@pytest.mark.parametrize("options", [[], ["--student"]], ids=["instructor", "student"])
def test_every_notebook_of_a_course_copy_runs(from_wheel, tmp_path, options):
    """Slow cells run too, as they would for a reader."""
    run(from_wheel / "marketlit", "course", "book", *options, cwd=tmp_path)
    for notebook in sorted(tmp_path.glob("book/**/*.ipynb")):
        run(from_wheel / "jupyter", "execute", notebook, cwd=notebook.parent)
