"""The demand likelihood on random shelves, and the fits on awkward panels."""

import itertools
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal

from marketlit import demand
from marketlit.demand.data.reading import MAX_PRODUCTS
from marketlit.demand.likelihood.probability import log_probability
from marketlit.demand.process.model import specify
from marketlit.demand.process.simulation import one_household

SHORT = {"draws": 20, "chains": 2, "seed": 1, "progress": False}
FITS = (
    demand.fit_sequential,
    demand.fit_poisson,
    demand.fit_continuous,
    demand.fit_linear,
    partial(demand.fit_sequential, hurdle=False),
)
TARIFFS = [None, {"buy": 3, "pay": 2}, {"from": 2, "discount": 0.6}, [1, 1.8, 2.4]]


@given(
    seed=st.integers(0, 10**6),
    tariff=st.sampled_from(TARIFFS),
    storage=st.booleans(),
    complements=st.sampled_from([None, ("C", "A")]),
    error_scale=st.sampled_from(["fixed", "estimate"]),
    incidence=st.booleans(),
    gap=st.booleans(),
)
def test_probabilities_sum_to_one(seed, tariff, gap, **options):
    rng = np.random.default_rng(seed)
    baskets = list(itertools.product(range(13), range(1 if gap else 5), range(5)))
    price = rng.uniform(2, 4, 3) * [1, np.inf if gap else 1, 1]
    panel = one_household(baskets, price, sizes=rng.uniform(1, 3, 3))
    panel = panel.with_tariffs({"A": tariff} if tariff else {})
    model = specify(panel, **options)
    theta = rng.normal(-1, 0.7, len(model.parameters))
    theta[3:5] = rng.normal(-1, 2), np.log(rng.uniform(1, 9.9))
    if options["storage"]:
        theta[5] = np.log(rng.uniform(2, 12))
    chances = np.exp(log_probability(model, theta[None, None], panel, points=1024))
    assert_allclose(chances.sum(), 1, atol=0.01)


@given(seed=st.integers(0, 10**6), gap=st.booleans())
def test_the_hurdle_model_sums_to_one_and_rules_nothing_out(seed, gap):
    rng = np.random.default_rng(seed)
    baskets = list(itertools.product(range(80), range(1 if gap else 80)))
    panel = one_household(baskets, rng.uniform(2, 4, 2) * [1, np.inf if gap else 1])
    model = specify(panel, price_response="measured")
    theta = rng.normal(0, 0.3, len(model.parameters))
    theta[:3] = rng.normal([-1, -1, 1.5], [2, 2, 0.3])
    theta[model.layout.sigma] -= 1
    logs = log_probability(model, theta[None, None], panel)
    assert np.isfinite(logs).all()
    assert_allclose(np.exp(logs).sum(), 1, atol=1e-3)


def test_one_seed_gives_one_result_on_any_number_of_threads():
    panel, _ = demand.simulate(households=20, trips=10, seed=1)
    people = []
    for workers in (1, 2):
        with parallel_config(n_jobs=workers):
            people.append(demand.fit_sequential(panel, **SHORT).run.people)
    assert_array_equal(*people)


def test_households_that_are_alike_are_found_to_be_and_mix():
    panel, _ = demand.simulate(price_response="measured", sd=0, products=3, seed=1)
    fit = demand.fit_sequential(panel, **SHORT | {"draws": 1000})
    assert fit.summary()["sd"].max() < 0.25
    assert fit.run.diagnostics.loc["population_sd", "ess"].min() > 50


def awkward_panels():
    small, _ = demand.simulate(households=6, trips=5, products=3, seed=1)
    yield "one household", demand.simulate(households=1, seed=2)[0]
    yield "one product", demand.simulate(households=6, products=1, seed=1)[0]
    yield "one trip each", demand.simulate(households=12, trips=1, seed=1)[0]
    yield "bare shelves", demand.simulate(households=6, unavailable=0.7, seed=1)[0]
    gone = {
        "quantity": small.quantity * [0, 1, 1],
        "price": small.price * [np.inf, 1, 1],
    }
    yield "never offered", replace(small, **gone)
    yield "unequal prices", replace(small, price=small.price * [0.01, 1, 1000])
    quantity = small.quantity.copy()
    quantity[0, 0] = 1000
    yield "the most units allowed", replace(small, quantity=quantity)


@pytest.mark.parametrize("fit", FITS)
@pytest.mark.parametrize("panel", [pytest.param(p, id=n) for n, p in awkward_panels()])
def test_awkward_panels_are_sampled(fit, panel):
    result = fit(panel, **SHORT | {"chains": 1})
    people = result.run.chains[0].people()[None]
    assert np.isfinite(log_probability(result.model, people, panel, points=0)).all()
    assert result.run.acceptance["households"] > 0.1


def test_the_most_products_that_can_be_read_can_be_fitted():
    panel, _ = demand.simulate(households=4, trips=3, products=MAX_PRODUCTS, seed=1)
    fit = demand.fit_sequential(panel, incidence=True, draws=10, chains=1, seed=1)
    assert np.isfinite(fit.people).all()


def test_sequential_predicts_pizza_better_than_poisson(outside):
    attributes = ["brand", "size", "crust", "topping", "coverage", "cheese"]
    panel = demand.read(outside / "demand" / "pizza.csv", attributes=attributes)
    train, test = panel.split(last=2)
    options = SHORT | {"draws": 200, "chains": 1}
    sequential, poisson = (fit(train, **options) for fit in FITS[:2])
    assert sequential.score(test)["log_loss"] < poisson.score(test)["log_loss"]
