"""Dates as trip ids, till lines in disguise, and a row a trip."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import marketlit
from marketlit import DataError, conjoint, demand
from marketlit.cli import main

DAYS = pd.to_datetime(["2023-12-30", "2024-02-12", "2024-02-26", "2024-03-06"])
ROWS = demand.simulate(households=8, trips=4, products=[1, 2, 3], seed=1)[0].to_frame()


def dated(days, style, folder):
    ids = dict(zip(ROWS["trip"].unique(), days.strftime(style), strict=True))
    ROWS.assign(trip=ROWS["trip"].map(ids)).to_csv(folder / "a.csv", index=False)
    return demand.read(folder / "a.csv")


@pytest.mark.parametrize(
    "style", ["%d %b %Y", "%B %d, %Y", "%d-%b-%y", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y"]
)
def test_the_last_trips_are_the_latest(style, tmp_path):
    _, test = dated(DAYS, style, tmp_path).split(last=2)
    assert set(test.trips) == set(DAYS[2:].strftime(style))


def test_the_last_tasks_are_the_latest_too():
    rows = conjoint.simulate(20, 4, seed=1)[0].to_frame()
    rows["task"] = DAYS.strftime("%d %b %Y")[rows["task"] - 1]
    roles = {"respondent": "respondent", "task": "task", "choice": "chosen"}
    study = conjoint.read(rows, **roles, attributes=rows.columns[-1])
    assert set(study.split(last=1)[1].tasks) == {"06 Mar 2024"}


def test_dates_whose_day_and_month_are_in_doubt_are_refused(tmp_path):
    panel = dated(
        pd.date_range("2024-01-05", periods=4, freq="31D"), "%d/%m/%Y", tmp_path
    )
    with pytest.raises(DataError, match="day or the month"):
        panel.split(last=1)


@pytest.mark.parametrize("nothing", ["nothing", 1])
def test_till_lines_with_empty_trips_are_still_purchases_only(nothing):
    empty = ROWS.groupby(["household", "trip"], as_index=False)["quantity"].sum()
    empty = empty[empty["quantity"] == 0].assign(product=nothing, price=2)
    assert len(empty)
    with pytest.raises(DataError, match="purchases only"):
        demand.read(pd.concat([ROWS[ROWS["quantity"] > 0], empty]))


def test_a_row_a_trip(tmp_path):
    top = ROWS.groupby(["household", "trip"])["quantity"].idxmax()
    rows = ROWS.assign(quantity=ROWS["quantity"].where(ROWS.index.isin(top), 0))
    wide = rows.pivot(index=["household", "trip"], columns="product")
    wide.columns = [f"{stem}_{product}" for stem, product in wide.columns]
    best = rows.loc[top]
    by_brand = wide.filter(like="price").assign(
        brand=np.where(best["quantity"], best["product"], 0),
        units=best["quantity"].array,
    )
    by_brand.to_csv(path := tmp_path / "trips.csv")
    line = (
        f"demand {path} --layout wide --product brand --quantity units "
        f"--products 1,2,3 --draws 10 --chains 1 --out {tmp_path}"
    )
    assert CliRunner().invoke(main, line).exit_code == 0
    for panel in (demand.read_wide(wide), marketlit.load(tmp_path / "fit.nc").panel):
        pd.testing.assert_frame_equal(panel.to_frame(), rows)
