"""The market simulator, willingness to pay, the product search and their widgets."""

import os
import shutil
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.special import softmax

import marketlit
from marketlit import conjoint, datasets
from marketlit.conjoint.logit.simulation import COFFEE
from marketlit.conjoint.market.options import labelled, space_of
from marketlit.conjoint.market.simulator import RULES
from tests import simulators
from tools.bench.harness import Result, in_new_process, timed


@dataclass(frozen=True, eq=False, repr=False)
class Scattered(conjoint.ConjointFit):
    """Draws scattered around known tastes: a posterior's size without its cost."""

    person_means: np.ndarray
    person_draws: np.ndarray
    title = "Scattered draws"

    def settings(self):
        return {}


def large_market(people=1000, draws=200):
    """Ten products, and 100,000 products that could be made."""
    levels = dict.fromkeys("abcd", 10) | {"price": range(5, 15)}
    study, truth = conjoint.simulate(people, 12, attributes=levels, none=True, seed=1)
    rng = np.random.default_rng(1)
    noise = rng.normal(0, 0.5, (draws, *truth.weights.shape))
    tastes = truth.weights + noise * truth.weights.std(axis=0)
    fit = Scattered(study, truth.weights, tastes.astype(np.float32))
    profiles = rng.choice(space_of(study).products(100, rng), 10, replace=False)
    return conjoint.Market(fit, labelled(study.coding, profiles))


def small_market():
    fit = conjoint.fit_hb(datasets.electricity(), seed=1, progress=False)
    offers = [[8, 1, 0, 0, 0, 0], [9, 0, 1, 0, 0, 0], [0, 5, 0, 1, 1, 0]]
    return conjoint.Market(fit, pd.DataFrame(offers, columns=fit.study.coding.names))


def mover(widget, position):
    """A thunk that moves one of a widget's controls, and so redraws it."""
    control = widget.children[0].children[position].children[1]
    steps = cycle(np.roll(range(len(control.options)), -1 - control.index))
    return lambda: setattr(control, "index", int(next(steps)))


BAGS = pd.DataFrame(
    {"brand": ["Alba", "Brio", "Corso", "Duna"], "price": [8, 9, 10, 7]}
).assign(roast="dark", organic="no")


def coffee_fit(people):
    """A fit whose one covariate gives three segments."""
    study, _ = conjoint.simulate(people, 12, none=True, covariates=1, seed=1)
    return conjoint.fit_hb(study, seed=1, progress=False)


def client_calls(large):
    people = 2000 if large else 200
    market = conjoint.Market(coffee_fit(people), BAGS)
    plan = conjoint.design(COFFEE, seed=1)
    with TemporaryDirectory() as folder:
        page = Path(folder, "page.html")
        yield "report, a simulator", lambda: marketlit.report(market, page)
    yield (
        "best_products and its robustness",
        lambda: conjoint.best_products(market, base_cost=5).robustness(),
    )
    yield "simulate, a design", lambda: conjoint.simulate(people, design=plan)
    yield "power", lambda: conjoint.power(plan, respondents=people)


def calls(large):
    market = large_market(1000 if large else 100)
    fit, products = market.fit, market.products
    halves = pd.Series(np.arange(len(fit.person_means)) % 2, fit.study.respondents)
    yield "Market.shares", lambda: conjoint.Market(fit, products).shares()
    yield "Market.shares by segment", lambda: market.shares(by=halves)
    yield "Market.compare", lambda: market.compare(products[1:])
    yield "Market.source_of_volume", lambda: market.source_of_volume(0)
    yield "Market.price_curve", lambda: market.price_curve(0)
    yield "Market.sensitivity", lambda: market.sensitivity(0)
    yield "willingness_to_pay, market", lambda: conjoint.willingness_to_pay(market, 0)
    yield "willingness_to_pay, people", lambda: conjoint.willingness_to_pay(fit)
    yield "best_products", lambda: conjoint.best_products(market, base_cost=5)
    yield (
        "best_products, line of 3",
        lambda: conjoint.best_products(market, size=3, base_cost=5),
    )
    even = dict.fromkeys(products.index, 1 / len(products))
    costs = dict.fromkeys(products.index[:2], 5)
    yield "Market.calibrated", lambda: market.calibrated(even)
    yield "Market.equilibrium", lambda: market.equilibrium(costs)
    yield "best_prices", lambda: conjoint.best_prices(market, costs)
    yield from client_calls(large)
    yield "explore_market, a move", mover(conjoint.explore_market(market), 1)
    yield "explore_respondents, a move", mover(conjoint.explore_respondents(fit), 0)


def milliseconds(call):
    call()
    return 1000 * median(timed(call)[1] for _ in range(7))


SEARCH = """
from marketlit import conjoint
from tools.bench.harness import peak_megabytes, timed
from tools.bench.market import large_market
market = large_market()
conjoint.best_products(market, options={"a": 1, "b": 1, "c": 1}, base_cost=5)
found, seconds = timed(lambda: conjoint.best_products(market, base_cost=5))
assert "100,000" in found.notes[0]
print(seconds, peak_megabytes())
"""


def simulator_targets(page, path):
    fit = coffee_fit(2000)
    for rule, name in RULES.items():
        market = conjoint.Market(fit, BAGS, rule=rule).calibrated({0: 0.1, 1: 0.2})
        simulators.opened(page, market, path)
        times = [simulators.milliseconds(page) for _ in range(7)]
        shares, curve = np.median(times, axis=0)
        share, limit = simulators.misses(page, market).max(axis=(0, 1))
        case = f"Simulator file, 2,000 people in three segments: {name.lower()}"
        for measure, value, most in [
            ("MB", path.stat().st_size / 1e6, 5),
            ("ms to the shares", shares, 100),
            ("ms to the price curve", curve, 100),
            ("worst share in 80 markets, points off", share, 0.5),
            ("worst limit in 80 markets, points off", limit, 1),
        ]:
            yield Result(case, measure, value, target=f"under {most}", met=value < most)


def targets():
    from playwright.sync_api import sync_playwright

    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    with sync_playwright() as playwright, TemporaryDirectory() as folder:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        yield from simulator_targets(page, Path(folder, "simulator.html"))

    market = large_market()

    def plain():
        utility = market.fit.person_draws @ market.rows.T.astype(np.float32)
        return np.quantile(softmax(utility, axis=-1).mean(axis=1), [0.025, 0.975], 0)

    size = "1,000 respondents x 200 draws x 38 parameters"
    ours = milliseconds(lambda: conjoint.Market(market.fit, market.products).shares())
    case, peer = f"Ten products, {size}", milliseconds(plain)
    yield Result(case, "CPU ms", ours, "NumPy", peer, "under 50", ours < 50)

    seconds, megabytes = map(float, in_new_process(SEARCH)[0].split())
    case = f"Exact search of 100,000 products, {size}"
    yield Result(case, "CPU s", seconds, target="under 10", met=seconds < 10)
    yield Result(case, "peak MB", megabytes, target="under 1,000", met=megabytes < 1000)

    small = small_market()
    for name, move in [
        ("Market simulator", mover(conjoint.explore_market(small), 1)),
        ("Respondent browser", mover(conjoint.explore_respondents(small.fit), 0)),
    ]:
        ms, case = milliseconds(move), f"{name} widget, electricity"
        yield Result(case, "CPU ms a move", ms, target="under 200", met=ms < 200)
