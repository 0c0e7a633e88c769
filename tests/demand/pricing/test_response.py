"""The measured response to price, on a panel whose products compete."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from marketlit import demand

LINES = ["A12pk", "A2L", "B12pk", "B2L"]
OWN = [(line, line) for line in LINES]
SHORT = {"draws": 300, "chains": 1, "seed": 1, "progress": False}


@pytest.fixture
def soda(outside):
    return pd.read_csv(outside / "demand" / "soda.csv")


def checked(table):
    fit = demand.fit_sequential(demand.read(table), **SHORT)
    return demand.price_check(fit, trips=2000, progress=False)


def test_soda_agrees_with_the_regression_and_its_colas_compete(soda):
    check = checked(soda)
    independent = [-3.14, -2.82, -3.19, -2.53]  # from a regression coded separately
    assert_allclose(check.loc[OWN, "regression"], independent, atol=0.006)
    assert not check.loc[OWN, "differs"].any()
    cross = check.loc[[("A12pk", "B12pk"), ("B12pk", "A12pk")]]
    assert (cross["model"] > 0.3).all() and (cross["lower"] > 0).all()


def test_shuffled_prices_have_no_effect(soda):
    weeks, checks = soda["week"].unique(), []
    prices = soda.groupby(["week", "product"])["price"].first()
    for seed in (1, 2, 3):
        other = pd.Series(np.random.default_rng(seed).permutation(weeks), weeks)
        shelves = zip(soda["week"].map(other), soda["product"], strict=True)
        shuffled = soda.assign(price=prices[list(shelves)].to_numpy())
        checks.append(checked(shuffled).loc[OWN])
    own = pd.concat(checks)
    assert not own["differs"].any()
    assert (own["lower"] * own["upper"] > 0).sum() <= 2  # of twelve 95% intervals


def test_the_default_predicts_soda_better_than_the_papers_process(soda):
    train, test = demand.read(soda).split(last=10)
    fits = [demand.fit_sequential(train, hurdle=h, **SHORT) for h in (None, False)]
    table = demand.compare(fits, test, progress=False)
    gap, error = table.loc["2. sequential", ["log_loss_behind", "log_loss_behind_se"]]
    assert gap > 2 * error


@pytest.mark.parametrize("fit", [demand.fit_sequential, demand.fit_linear])
def test_findings_say_when_a_price_cannot_be_judged(fit):
    panel, _ = demand.simulate(households=30, price=[(2, 2), (2, 3)], seed=1)
    said = " ".join(fit(panel, **SHORT).findings())
    assert "price of 'A' hardly varied" in said and "A is " not in said
    assert "B is " in said and "assumes" not in said
