"""A full disk or a protected file costs one error, and nothing else."""

import os
import subprocess
import sys

import examples
import pandas as pd
import pytest

import marketlit
from marketlit import conjoint
from marketlit.core.tables import read_table
from marketlit.core.writing import write_workbook

FIT = examples.SAVED / "format1" / "logit.nc"
WRITERS = {
    "fit.nc": "marketlit.save(fit, path, overwrite=True)",
    "report.html": "marketlit.report(fit, path, overwrite=True)",
    "report.xlsx": "marketlit.report(fit, path, overwrite=True)",
    "design.csv": "design.export(path, overwrite=True)",
    "design.xlsx": "design.export(path, overwrite=True)",
}
PROGRAM = """
import gc, os, resource, marketlit
fit = marketlit.load({fit!r})
design = marketlit.conjoint.design({{"brand": 4, "price": 5}}, versions=40, seed=1)
for path, call in {writers!r}.items():
    eval(call)
    size = os.path.getsize(path)
    for room in (0, 100, size // 2, size - 200):
        open(path, "w").write("earlier")
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
        try:
            eval(call)
        except OSError as error:
            print(error.filename, open(path).read())
        gc.collect()
        resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
"""


@pytest.mark.skipif(os.name == "nt", reason="needs a limit on the size of files")
def test_a_full_disk_raises_one_error_and_keeps_the_old_file(tmp_path):
    code = PROGRAM.format(fit=str(FIT), writers=WRITERS)
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
    assert done.stdout.splitlines() == [f"{n} earlier" for n in WRITERS for _ in "1234"]
    assert set(os.listdir(tmp_path)) == set(WRITERS)


@pytest.mark.parametrize("name", WRITERS)
def test_a_read_only_file_is_not_replaced(name, tmp_path):
    (path := tmp_path / name).write_text("earlier")
    path.chmod(0o444)
    names = {"marketlit": marketlit, "path": path, "fit": marketlit.load(FIT)}
    with pytest.raises(PermissionError, match="read-only"):
        eval(WRITERS[name], names | {"design": conjoint.design({"a": 3, "b": 3})})
    assert path.read_text() == "earlier" and os.listdir(tmp_path) == [name]


def test_a_cell_too_long_for_a_workbook_spares_its_row(tmp_path):
    table = pd.DataFrame({"cards": ["x" * 40_000], "people": [0.5]})
    write_workbook({"Piles": table}, tmp_path / "a.xlsx", overwrite=False)
    back = read_table(tmp_path / "a.xlsx")
    assert back.numbers("people") == 0.5 and "(cut" in back.text("cards")[0]
