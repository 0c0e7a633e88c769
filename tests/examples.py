"""One small object of each kind that can be saved, with labels meant to do harm.

`python tests/examples.py` adds those that tests/saved/ lacks for the current format.
"""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import marketlit
from marketlit import conjoint, demand, piles
from marketlit.storage import FORMAT

SAVED = Path(__file__).with_name("saved")
LABELS = ["<script>alert(1)</script>", "=1+1", "$5 to $10", r"$\oops$ <img src=x>"]
QUICK = {"draws": 12, "chains": 2, "seed": 1, "progress": False}


@cache
def study():
    attributes = {"<b>brand": LABELS, "roast": ["dark", "light"], "price": [6, 8, 10]}
    options = {"attributes": attributes, "covariates": 1, "none": True, "seed": 1}
    return conjoint.simulate(20, 8, **options)[0]


@cache
def maxdiff():
    return conjoint.simulate_maxdiff(20, [*LABELS, "a", "b"], seed=1)[0]


@cache
def panel():
    made = demand.simulate(households=12, trips=12, seed=1)[0]
    ids = [range(12), range(12), LABELS[::2]]
    index = pd.MultiIndex.from_product(ids, names=["household", "trip", "product"])
    columns = {
        "quantity": made.quantity.ravel(),
        "price": made.price.ravel(),
        "size": 6,
    }
    return demand.read(pd.DataFrame(columns, index), size="size")


@cache
def sorts():
    ids = [range(15), [*LABELS, *"abcd"]]
    index = pd.MultiIndex.from_product(ids, names=["participant", "item"])
    strays = np.random.default_rng(1).random(len(index)) < 0.2
    pile = np.tile([0, 0, 0, 1, 1, 1, 2, 2], 15) + strays
    columns = {"pile": pile, "name": np.array(LABELS)[pile]}
    columns["<b>role/[1]"] = np.repeat(np.resize(LABELS, 15), 8)
    return piles.read(pd.DataFrame(columns, index), label="name", facts="<b>role/[1]")


MAKERS = {
    "logit": lambda: conjoint.fit_logit(study()),
    "hb": lambda: conjoint.fit_hb(
        study(), constraints={"price": "decreasing"}, **QUICK
    ),
    "attendance": lambda: conjoint.fit_hb(
        study(), attendance=True, bend=["price"], **QUICK
    ),
    "svm": lambda: conjoint.fit_svm(study(), C=[1, 2], theta=[0, 0.5], progress=False),
    "classes": lambda: conjoint.fit_classes(study(), 2, seed=1, progress=False),
    "maxdiff": lambda: conjoint.fit_hb(maxdiff(), **QUICK),
    "turf": lambda: conjoint.turf(MAKERS["maxdiff"](), 2, include=LABELS[0]),
    "amce": lambda: conjoint.amce(study(), by="z1"),
    "sequential": lambda: demand.fit_sequential(panel(), storage=True, **QUICK),
    "hurdle": lambda: demand.fit_sequential(panel(), **QUICK),
    "poisson": lambda: demand.fit_poisson(panel(), **QUICK),
    "continuous": lambda: demand.fit_continuous(panel(), **QUICK),
    "linear": lambda: demand.fit_linear(panel(), **QUICK),
    "piles": lambda: piles.fit(sorts(), k=3, categories=3, seed=1),
    "scan": lambda: piles.scan(sorts(), range(1, 6), seed=1),
}


def data_of(fit):
    """What it was fitted to; None for a result that keeps no data."""
    found = (getattr(fit, n) for n in ("study", "panel", "sorts") if hasattr(fit, n))
    return next(found, None)


def figures_of(fit):
    """What a saved fit must still say when a later release opens it."""
    return fit.summary().select_dtypes("number").iloc[:, 0].astype(float).tolist()


if __name__ == "__main__":
    for kind, make in MAKERS.items():
        if not (path := SAVED / f"format{FORMAT}" / f"{kind}.nc").exists():
            marketlit.save(fit := make(), path)
            path.with_suffix(".json").write_text(json.dumps(figures_of(fit)) + "\n")
