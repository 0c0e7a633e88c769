"""Known shares, rivals' replies, and advice that tests itself."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import fsolve
from scipy.special import softmax

import marketlit
from marketlit import conjoint
from marketlit.core.errors import refusal

MEAN = [0, 0.2, 0, 0.2, -0.3, -0.6, -0.7, -6.5]
SHELF = pd.DataFrame(
    {"brand": ["Alba", "Brio", "Duna"], "roast": "dark", "organic": "yes", "price": 9},
    list("ABD"),
)
KNOWN = {"A": 0.1, "B": 0.2, "D": 0.4, "none": 0.3}


@cache
def fit():
    spread = [1.5, 1.5, 1.5, 1.5, 1.5, 0.4, 0.04, 1]
    options = {"none": True, "covariates": 1, "mean": MEAN, "covariance": spread}
    study, _ = conjoint.simulate(120, seed=1, **options)
    return conjoint.fit_hb(study, seed=1, progress=False)


def alike():
    return conjoint.simulate(1, none=True, mean=MEAN, covariance=0, seed=1)[1]


@given(st.lists(st.floats(0.002, 1), min_size=4, max_size=4), st.floats(0.3, 4))
def test_any_logit_shares_are_matched(sizes, scale):
    target = np.divide(sizes, sum(sizes))
    market = conjoint.Market(fit(), SHELF, scale=scale)
    market = market.calibrated(pd.Series(target, market.names))
    assert_allclose(market.shares()["share"], target, atol=1e-6, rtol=0)


@pytest.mark.parametrize("rule", ["first_choice", "randomised"])
def test_another_rule_is_matched_afresh(rule):
    market = replace(conjoint.Market(fit(), SHELF).calibrated(KNOWN), rule=rule)
    assert_allclose(market.shares()["share"], list(KNOWN.values()), atol=2e-4)


def test_constants_stay_with_their_products():
    market = conjoint.Market(fit(), SHELF, population=False).calibrated(KNOWN)
    c = market.constants
    changed = SHELF.loc[["D", "A", "B"]].set_axis(["D", "A", "other"]).assign(price=7)
    rows = conjoint.Market(fit(), changed).rows
    each = softmax(
        fit().person_draws @ rows.T + [*c[["D", "A"]], 0, c["none"]], axis=-1
    )
    after = market.with_products(changed)
    assert_allclose(after.shares()["share"], each.mean(axis=(0, 1)), atol=1e-6)
    assert_allclose(market.price_curve("D", [9])["share"], 0.4, atol=1e-6)
    assert all(part.constants.equals(c) for part in market.segments("z1").values())
    wtp = conjoint.willingness_to_pay(market, "D", {"organic": "yes"})
    assert_allclose(wtp["wtp"], 0, atol=0.01)
    best = conjoint.best_products(market, base_cost=5)
    assert_allclose(
        best.table["share"].iloc[0], best.market.shares()["share"]["new"], 1e-5
    )


def test_shares_as_people_have_them():
    market = conjoint.Market(fit(), SHELF)
    none = market.shares()["share"]["none"]
    buyers = market.calibrated({"a": 33, "b": 33, "d": 33}).shares()["share"]
    assert_allclose(buyers, [(1 - none) / 3] * 3 + [none], atol=1e-6)
    assert_allclose(
        market.calibrated({"A": 0.05}).shares()["share"]["A"], 0.05, atol=1e-6
    )
    for shares, words in [
        ({"A": 0.6, "B": 0.4}, "leaves nothing for 'D'"),
        ({"A": 0}, "above 0"),
        ({"A": "half"}, "must be a number"),
        ({"A": 0.1, "a": 0.2}, "twice"),
        ({"Z": 0.1}, "no product"),
        ([0.2, 0.3], "by product"),
        (dict.fromkeys(KNOWN, 0.2), "80.0%"),
    ]:
        assert words in refusal(market.calibrated, shares)
    decided = conjoint.Market(alike(), SHELF, rule="first_choice")
    assert "No constants" in refusal(decided.calibrated, KNOWN)


@pytest.mark.parametrize("owners", ["ABD", "AAD", "AAA"])
def test_equilibrium_solves_the_logits_equations(owners):
    market, costs = conjoint.Market(alike(), SHELF), np.array([5, 6, 6.5])
    appeal = market.rows @ MEAN
    same = np.equal.outer(list(owners), list(owners))

    def excess(prices):
        shares = softmax(appeal - 0.7 * np.append(prices - 9, 0))[:3]
        return prices - costs - 1 / (0.7 * (1 - same @ shares))

    found = market.equilibrium(
        pd.Series(costs, SHELF.index), pd.Series(list(owners), SHELF.index)
    )
    assert found.settled and not found.notes
    assert_allclose(found.prices, fsolve(excess, costs + 2), atol=0.01)


def test_a_price_at_the_edge_is_reported():
    found = conjoint.Market(alike(), SHELF).equilibrium({"A": 11.5, "B": 1, "D": 1})
    assert (
        found.table["edge"].tolist() == ["highest", "lowest", "lowest"]
        and len(found.notes) == 2
    )
    assert found.market.products["price"].tolist() == [12, 6, 6]


def test_robustness_is_what_searching_by_hand_gives(tmp_path):
    market = conjoint.Market(fit(), SHELF).calibrated(KNOWN)
    options = {"brand": "Corso", "price": np.arange(6, 12.1, 0.25)}
    best = conjoint.best_products(
        market, options=options, base_cost=6, rival_costs={"A": 3}
    )
    table, ours = best.robustness(), best.products.iloc[0].to_dict()
    assert len(table) == 6 and table["loss"]["as planned"] == 0
    for case, there, cost in [
        ("costs are 10% higher", market, 6.6),
        ("costs are 10% lower", market, 5.4),
        ("another share rule is used", replace(market, rule="randomised"), 6),
    ]:
        by_hand = [
            conjoint.best_products(there, options=tried, base_cost=cost).table[
                "profit"
            ][1]
            for tried in (ours, options)
        ]
        assert_allclose(
            table.loc[case, ["profit", "best"]].astype(float), by_hand, 1e-4
        )
    assert "A goes from 9.00 to" in table["change"]["rivals reprice"]
    assert table["profit"]["rivals reprice"] < table["profit"]["as planned"]
    marketlit.save(best, tmp_path / "search.nc")
    pd.testing.assert_frame_equal(
        marketlit.load(tmp_path / "search.nc").robustness(), table
    )


def test_a_launch_with_a_thin_margin_does_not_survive_dearer_costs():
    best = conjoint.best_products(conjoint.Market(fit(), SHELF), base_cost=11.5)
    row = best.robustness().loc["costs are 10% higher"]
    assert not row["survives"] and row["instead"] == "to launch nothing"
    assert row["loss"] == -row["profit"] > 0
    assert "costs are 10% higher" in " ".join(best.failed_checks())


def test_best_prices_beat_every_pair_on_a_grid():
    market = conjoint.Market(fit(), SHELF)
    best, grid = conjoint.best_prices(market, {"A": 5, "B": 6}), np.arange(6, 12.1, 0.5)

    def profit(a, b):
        shares = market.with_products(SHELF.assign(price=[a, b, 9])).draws().mean()
        return shares["A"] * (a - 5) + shares["B"] * (b - 6)

    assert profit(*best.prices) > 0.999 * max(profit(a, b) for a in grid for b in grid)
    assert_allclose(best.gain[0], profit(*best.prices) - profit(9, 9), rtol=1e-4)
