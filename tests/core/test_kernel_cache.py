"""The kernel cache is used, and never serves stale code."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import marketlit

KERNEL = """from .core.jit import kernel
{imports}
@kernel
def {name}(x):
    return {body}
"""
PROGRAM = (
    "from marketlit.caller import outer as f; print(f(4), len(f.stats.cache_hits))"
)


@pytest.fixture
def package(tmp_path, request):
    """A copy of the package, with a kernel that calls one in another module."""
    copy = shutil.copytree(Path(marketlit.__file__).parent, tmp_path / "marketlit")
    imports = getattr(request, "param", "from .callee import inner")
    source = KERNEL.format(imports=imports, name="outer", body="inner(x)")
    (copy / "caller.py").write_text(source)
    return copy


def answer_and_cache_hits(package, factor, cache):
    source = KERNEL.format(imports="", name="inner", body=f"{factor} * x")
    (package / "callee.py").write_text(source)
    env = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    command = [sys.executable, "-B", "-c", PROGRAM]
    output = subprocess.check_output(command, cwd=package.parent, env=env, text=True)
    return tuple(map(int, output.split()))


# The export leaves an import absolute if it spans several lines.
IMPORTS = ["from .callee import inner", "from marketlit.callee import (\ninner,\n)"]


@pytest.mark.parametrize(
    "package", IMPORTS, indirect=True, ids=["relative", "absolute"]
)
def test_editing_a_kernel_refreshes_its_caller_in_another_module(package, tmp_path):
    assert answer_and_cache_hits(package, 2, tmp_path / "cache") == (8, 0)
    assert answer_and_cache_hits(package, 2, tmp_path / "cache") == (8, 1)
    assert answer_and_cache_hits(package, 30, tmp_path / "cache") == (120, 0)


def test_a_seed_gives_the_same_draws_compiled_afresh_or_cached(tmp_path):
    code = """from marketlit import conjoint
study, _ = conjoint.simulate(20, 8, seed=1)
print(conjoint.fit_hb(study, draws=12, seed=1, progress=False).person_draws.sum())"""
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    runs = [
        subprocess.check_output([sys.executable, "-c", code], env=env) for _ in "12"
    ]
    assert runs[0] == runs[1] and any(tmp_path.rglob("*.nbc"))


def test_kernels_run_where_no_cache_can_be_written(package, tmp_path):
    (tmp_path / "file").touch()
    assert answer_and_cache_hits(package, 2, tmp_path / "file" / "cache") == (8, 0)
