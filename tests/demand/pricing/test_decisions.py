"""Demand decisions: units of money, laws that any forecast obeys, and odd labels."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import marketlit
from marketlit import datasets, demand

SHORT = {"draws": 200, "chains": 1, "seed": 1, "progress": False}
QUICK = {"draws": 2, "trips": 2_000}


def known(kind="sequential", seed=0, **options):
    panel, truth = demand.simulate(
        kind, households=20, products=3, seed=seed, **options
    )
    return SimpleNamespace(panel=panel, model=truth.model, people=truth.people[None])


def test_cents_and_dollars_give_the_same_elasticities():
    rows = datasets.table("yogurt").query("household < 500 and size == 6")
    dollars, cents = (
        demand.elasticities(
            demand.fit_sequential(demand.read(table), **SHORT), intervals=True, draws=40
        )
        for table in (rows, rows.assign(price=(100 * rows["price"]).round()))
    )
    # Rounding sends the two chains apart, so allow one posterior standard deviation.
    spread = (dollars["upper"] - dollars["lower"]) / 4
    assert (abs(cents["mean"] - dollars["mean"]) <= spread).all()


@settings(max_examples=10)
@given(st.sampled_from(["sequential", "linear", "continuous"]), st.floats(2.6, 6))
def test_a_price_rise_sells_less_and_hurts(kind, price):
    fit, change = known(kind), {"prices": {"B": price}}
    table = demand.scenario(fit, **change, **QUICK)
    assert table.loc[("units", "B"), "change"] < 0
    assert demand.compensating_variation(fit, **change, **QUICK)["lower"] > 0
    after = table["after"].unstack()
    assert_allclose(after.loc["revenue", "B"], price * after.loc["units", "B"])
    assert_allclose(after.loc["units", "(all)"], after.loc["units", list("ABC")].sum())
    buyers = after.loc["buyers"]
    assert buyers[list("ABC")].max() <= buyers["(all)"] <= buyers[list("ABC")].sum()


def test_households_count_by_their_trips():
    fit = known()
    panel = fit.panel.take((fit.panel.owner == 0) | (fit.panel.trips == 1))
    people = fit.people.copy()
    people[0, 0, :3], people[0, 1:, :3] = 5, -20  # only the first buys, and always
    uneven = SimpleNamespace(panel=panel, model=fit.model, people=people)
    buyers = demand.scenario(uneven, **QUICK).loc[("buyers", "(all)"), "before"]
    assert_allclose(buyers, 100 * 30 / (30 + 19))


def test_a_standing_tariff_stays_until_it_is_removed():
    offer = {"A": {"buy": 2, "pay": 1}}
    with_offer, plain = known(tariffs=offer), known()
    removed = demand.scenario(with_offer, tariffs={"A": None}, **QUICK)
    added = demand.scenario(plain, tariffs=offer, **QUICK)
    assert_allclose(removed["before"], added["after"])
    assert_allclose(removed["after"], added["before"])


def test_the_number_of_workers_changes_nothing():
    from joblib import parallel_config

    results = []
    for workers in (1, 3):
        with parallel_config(n_jobs=workers):
            results.append(demand.scenario(known(), delist=["A"], draws=20))
    pd.testing.assert_frame_equal(*results, check_exact=True)


@pytest.mark.parametrize("kind", ["sequential", "poisson", "continuous", "linear"])
def test_every_model_reports_on_awkward_data(kind, tmp_path):
    labels = ["<b>", "$5 to $10", "gain"]
    panel, _ = demand.simulate(
        households=12, trips=10, products=labels, promoted=0.2, unavailable=0.1, seed=1
    )
    panel = replace(panel, quantity=panel.quantity * [0, 1, 1])  # one never sells
    fit = getattr(demand, f"fit_{kind}")(panel, **SHORT)
    assert not any("nan" in sentence for sentence in fit.findings())
    assert list(fit.tables()["Households"].index) == list(panel.households)
    assert np.isnan(fit.score(panel)["log_loss"]) == (kind == "continuous")
    assert all(figure._repr_png_() for figure in fit.figures().values())
    marketlit.save(fit, tmp_path / "fit.nc")
    again = marketlit.load(tmp_path / "fit.nc")
    pd.testing.assert_frame_equal(
        demand.scenario(again, delist=["gain"], **QUICK),
        demand.scenario(fit, delist=["gain"], **QUICK),
    )
