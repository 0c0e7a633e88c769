"""The library is what the notebooks export, and its imports run one way."""

import ast
import json
import re
import shutil
import subprocess
import sys
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path
from pkgutil import resolve_name as find

import pytest

from tools.sidebar import NBS, entry

ROOT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent
NOTEBOOKS = sorted(ROOT.glob("nbs/**/[!.]*.ipynb"))
NOTEBOOKS = [path for path in NOTEBOOKS if ".ipynb_checkpoints" not in path.parts]
FAMILIES = ("conjoint", "demand", "piles")
TOPICS = {
    (folder.parent.name, folder.name.partition("_")[2]): int(folder.name.split("_")[0])
    for folder in ROOT.glob("nbs/*/[0-9]*/")
    if folder.is_dir()
}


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
    assert modules(tmp_path) == modules(ROOT), "run `make export`"


def test_families_import_no_heavy_library_and_not_each_other():
    late = ["matplotlib", "ipywidgets", "arviz_stats", "jinja2", "python_calamine"]
    families = {"marketlit.conjoint", "marketlit.demand", "marketlit.piles"}
    for family in families:
        code = f"import sys, {family}; print(*sys.modules)"
        loaded = subprocess.check_output([sys.executable, "-c", code], text=True)
        assert set(loaded.split()) & {*late, *families} == {family}


def import_graph(sources):
    """What each module imports from the package, at any depth of its code."""
    files = {
        ".".join(path.with_suffix("").parts): text for path, text in sources.items()
    }
    graph = {file.removesuffix(".__init__"): set() for file in files}
    for file, text in files.items():
        module, wanted = file.removesuffix(".__init__"), []
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import):
                wanted += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                relative = "." * node.level + (node.module or "")
                base = resolve_name(relative, file.rpartition(".")[0])
                names = [f"{base}.{alias.name}" for alias in node.names]
                wanted += [name if name in graph else base for name in names]
        graph[module] = set(wanted) & set(graph)
    # The top level imports nothing until a name is used; see nbs/app/package.ipynb.
    return graph | {"marketlit": set()}


def may_import(module, other):
    (part, topic), (their_part, their_topic) = (
        [*name.split("."), "", ""][1:3] for name in (module, other)
    )
    if their_part == "core" or part not in ("core", *FAMILIES):
        return True
    last = len(TOPICS) + 1  # widgets and the overview follow every topic
    ours, theirs = (TOPICS.get((part, name), last) for name in (topic, their_topic))
    return part == their_part and theirs <= ours


def faults(sources):
    graph = import_graph(sources)
    found = [f"{m} -> {o}" for m in graph for o in graph[m] if not may_import(m, o)]
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        found.append(f"cycle: {error.args[1]}")
    return found


def test_imports_run_one_way():
    assert faults(modules(ROOT)) == []


@pytest.mark.parametrize(
    ("module", "line", "fault"),
    [
        (
            "conjoint/logit/prediction",
            "if TYPE_CHECKING: from .partworths import X",
            "cycle",
        ),
        ("piles/results/findings", "def f(): from . import fitting", "cycle"),
        ("conjoint/hb/priors", "from ..svm.solver import solve", "->"),
        ("demand/data/panel", "import marketlit.piles.data.sorts", "->"),
        ("demand/data/panel", "from marketlit import datasets", "->"),
        ("core/ragged", "from ..piles.data.sorts import Sorts", "->"),
    ],
)
def test_a_wrong_import_is_caught(module, line, fault):
    sources = modules(ROOT)
    sources[Path(f"marketlit/{module}.py")] += f"\n{line}\n"
    assert any(fault in found for found in faults(sources))


def test_folders_stay_small():
    for package in ROOT.glob("marketlit/**/__init__.py"):
        assert len(list(package.parent.glob("[!_]*.py"))) <= 16, package.parent


def cells(notebook, kind):
    every = json.loads(notebook.read_bytes())["cells"]
    return ["".join(cell["source"]) for cell in every if cell["cell_type"] == kind]


def test_a_module_has_its_notebooks_name():
    for notebook in NOTEBOOKS:
        path = notebook.relative_to(ROOT / "nbs").with_suffix("").as_posix()
        name = re.sub(r"\b(\d+_|inside/|app/)", "", path).replace("/", ".")
        name = re.sub(r"\b(index|package)$", "__init__", name)
        code = "\n".join(cells(notebook, "code"))
        assert re.findall(r"^#\| default_exp (\S+)", code, re.M) in ([], [name])


def test_links_between_notebooks_lead_somewhere():
    for notebook in NOTEBOOKS:
        prose = "\n".join(cells(notebook, "markdown"))
        for link in re.findall(r"\]\(([^):#]+\.ipynb)", prose):
            assert (notebook.parent / link).is_file(), f"{notebook}: {link}"


def test_every_released_name_is_still_there():
    for line in (ROOT / "tests" / "released.txt").read_text().splitlines()[1:]:
        name, *members = line.split()
        thing = find(name)
        assert {*members} <= {*dir(thing), *getattr(thing, "__dataclass_fields__", ())}


def test_the_sidebar_puts_folder_ten_after_nine():
    sections = [
        c["section"] for c in entry(NBS / "conjoint")["contents"] if "section" in c
    ]
    assert sections[-2:] == ["Layouts", "MaxDiff"]
