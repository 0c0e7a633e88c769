"""Saved fits come back whole, from this release and from every earlier one."""

import json
import os
import signal
import subprocess
import sys

import examples
import numpy as np
import pandas as pd
import pytest
import xarray as xr

import marketlit
from marketlit import DataError, conjoint, demand, piles

OLD_FILES = sorted(examples.SAVED.glob("format*/*.nc"))
ONE_FILE = examples.SAVED / "format1" / "hb.nc"


def decision(fit):
    """A result that needs more of the fit than its tables do."""
    if examples.data_of(fit) is None:
        return fit.summary()
    if hasattr(fit, "study") and fit.study.is_maxdiff:
        return conjoint.turf(fit).summary()
    if hasattr(fit, "study"):
        products = {"<b>brand": examples.LABELS[:2], "roast": "dark", "price": 7}
        return conjoint.Market(fit, pd.DataFrame(products)).shares()
    if hasattr(fit, "panel"):
        return demand.elasticities(fit, draws=10, trips=500)
    return piles.similarity(fit.sorts)


@pytest.mark.parametrize("kind", examples.MAKERS)
def test_a_loaded_fit_does_all_that_the_original_did(kind, tmp_path):
    fit = examples.MAKERS[kind]()
    marketlit.save(fit, tmp_path / "fit.nc")
    again = marketlit.load(tmp_path / "fit.nc")
    assert type(again) is type(fit)
    for words in ("__repr__", "findings", "data_checks", "settings"):
        assert getattr(again, words)() == getattr(fit, words)()
    tables = again.tables()
    for name, table in fit.tables().items():
        pd.testing.assert_frame_equal(tables[name], table, check_exact=True)
    pd.testing.assert_frame_equal(decision(again), decision(fit), check_exact=True)
    if data := examples.data_of(fit):
        assert again.score(examples.data_of(again)).equals(fit.score(data))
    if hasattr(fit, "posterior"):
        assert again.posterior.identical(fit.posterior)


def test_there_is_a_saved_file_of_each_kind():
    newest = examples.SAVED / f"format{marketlit.storage.FORMAT}"
    assert {path.stem for path in newest.glob("*.nc")} == set(examples.MAKERS)


def nearest_shares(fit):
    """What format 1 called `people`: the share with a pile nearest to each."""
    apart = (fit.sorts.piles[:, None] != fit.piles.to_numpy()).sum(axis=2)
    nearest = pd.DataFrame(apart == apart.min(axis=1, keepdims=True))
    return nearest.groupby(fit.sorts.owner).any().mean()


@pytest.mark.parametrize("path", OLD_FILES, ids=lambda p: f"{p.parent.name}-{p.stem}")
def test_files_of_every_format_still_open(path):
    fit = marketlit.load(path)
    expected = json.loads(path.with_suffix(".json").read_text())
    first_piles = (path.parent.name, path.stem) == ("format1", "piles")
    found = nearest_shares(fit) if first_piles else examples.figures_of(fit)
    np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-7)
    data = examples.data_of(fit)
    assert len(decision(fit)) and (data is None or len(fit.score(data)))


def test_a_damaged_file_is_refused_or_unharmed(tmp_path):
    whole, path = ONE_FILE.read_bytes(), tmp_path / "fit.nc"
    draws, refused = marketlit.load(ONE_FILE).person_draws, 0
    for at in np.linspace(0, len(whole) - 9, 25).astype(int):
        path.write_bytes(whole[:at] + b"\xa5" * 8 + whole[at + 8 :])
        try:
            assert np.array_equal(marketlit.load(path).person_draws, draws)
        except DataError as error:
            refused += "damaged" in str(error)
    assert refused > 12  # the rest fell on padding


def test_a_newer_file_asks_for_an_upgrade(tmp_path):
    newer = xr.load_dataset(ONE_FILE).assign_attrs(marketlit_format=999)
    newer.to_netcdf(tmp_path / "fit.nc", engine="h5netcdf")
    with pytest.raises(DataError, match="Upgrade marketlit"):
        marketlit.load(tmp_path / "fit.nc")


def test_saving_replaces_a_saved_fit_but_not_the_data(tmp_path):
    fit, data = marketlit.load(ONE_FILE), tmp_path / "survey.csv"
    for _ in range(2):
        marketlit.save(fit, tmp_path / "fit.nc")
    data.write_text("id,task\n")
    with pytest.raises(DataError, match="exists"):
        marketlit.save(fit, data)
    assert data.read_text() == "id,task\n"


@pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")
def test_a_process_killed_while_saving_leaves_the_earlier_file(tmp_path):
    path = tmp_path / "fit.nc"
    path.write_bytes(ONE_FILE.read_bytes())
    code = f"""
import os, marketlit
fit = marketlit.load({str(ONE_FILE)!r})
os.fsync = lambda _: os.kill(os.getpid(), 9)  # before the bytes are safe
marketlit.save(fit, {str(path)!r})
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == -signal.SIGKILL
    assert path.read_bytes() == ONE_FILE.read_bytes()
    assert len(list(tmp_path.iterdir())) == 2  # it had begun to write
