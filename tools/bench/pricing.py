"""Reading purchase panels, scoring demand fits, and the decisions built on them."""

import itertools
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from marketlit import datasets, demand
from tools.bench.harness import Result, in_new_process, timed

SHORT = {"chains": 1, "seed": 1, "progress": False}

READ_IN_NEW_PROCESS = """
import time
from marketlit import demand
from tools.bench.harness import peak_megabytes, timed
print(timed(lambda: demand.read({path!r}), time.perf_counter)[1], peak_megabytes())
"""


def offers(households, trips, products):
    """A long table of random purchases at weekly prices."""
    rng = np.random.default_rng(1)
    household, trip, product = np.indices((households, trips, products)).reshape(3, -1)
    prices = rng.integers(50, 300, (trips, products)) / 100
    return pd.DataFrame(
        {
            "household": household,
            "trip": trip,
            "week": trip,
            "product": np.array([f"line {j}" for j in range(products)])[product],
            "quantity": rng.poisson(0.2, len(trip)),
            "price": prices[trip, product],
        }
    )


def mover(widget):
    """A call that moves the widget's last slider, which redraws it."""
    slider, values = (
        widget.children[0].children[-1].children[1],
        itertools.cycle([5, 0]),
    )
    return lambda: setattr(slider, "value", next(values))


def calls(large):
    table = offers(4_000 if large else 400, 50, 10)
    lines = table[table["quantity"] > 0]
    prices = table[["week", "product", "price"]].drop_duplicates()
    yield "demand.read", lambda: demand.read(table)
    yield (
        "demand.read_purchases",
        lambda: demand.read_purchases(lines, prices, on="week"),
    )

    households = 1_000 if large else 100
    panel, _ = demand.simulate(
        households=households, trips=20, products=10, sd=0.5, seed=1
    )
    yield "Panel.split", lambda: panel.split(last=5)
    train, test = panel.split(last=5)
    fit = demand.fit_sequential(train, draws=100, **SHORT)
    product = panel.products[1]
    cost = {product: panel.median_price / 2}
    yield "DemandFit.summary", fit.summary
    yield "DemandFit.score", lambda: fit.score(test)
    yield "DemandFit.findings", fit.findings
    yield "DemandFit.plot", fit.plot
    yield "demand.compare", lambda: demand.compare([fit, fit], test)
    yield "demand.predictive_check", lambda: demand.predictive_check(fit)
    yield "demand.scenario", lambda: demand.scenario(fit, prices=cost)
    yield "demand.elasticities", lambda: demand.elasticities(fit)
    yield "demand.demand_curve", lambda: demand.demand_curve(fit, product)
    yield "demand.best_price", lambda: demand.best_price(fit, product, cost)
    costs = dict.fromkeys(panel.products[:3], panel.median_price / 2)
    yield "demand.best_prices, of three", lambda: demand.best_prices(fit, costs)
    yield "demand.price_check", lambda: demand.price_check(fit)
    yield (
        "demand.compensating_variation",
        lambda: demand.compensating_variation(fit, delist=[product]),
    )
    yield "demand.explore_basket, one move", mover(demand.explore_basket(fit))
    yield "demand.explore_prices, one move", mover(demand.explore_prices(fit))


def under(case, measure, ours, limit):
    return Result(case, measure, ours, target=f"under {limit:,}", met=ours < limit)


def typical_seconds(call):
    """The median wall time of five calls, after one to warm up."""
    call()
    return float(np.median([timed(call, time.perf_counter)[1] for _ in range(5)]))


def targets():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "offers.csv")
        offers(4_000, 50, 10).to_csv(path, index=False)
        output, _ = in_new_process(READ_IN_NEW_PROCESS.format(path=str(path)))
    seconds, megabytes = map(float, output.split())
    yield under("demand.read, 2 million rows", "seconds", seconds, 10)
    yield under("demand.read, 2 million rows", "peak MB", megabytes, 1_500)

    fit = demand.fit_sequential(datasets.yogurt(), draws=500, **SHORT)
    seconds = typical_seconds(lambda: demand.scenario(fit, prices={"A6": 0.5}))
    yield under("price scenario, yogurt", "seconds", seconds, 1)
    for widget in [demand.explore_basket, demand.explore_prices]:
        milliseconds = 1000 * typical_seconds(mover(widget(fit)))
        yield under(f"{widget.__name__}, yogurt", "ms a move", milliseconds, 200)
