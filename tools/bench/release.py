"""Time to an answer, beside an earlier release of this package in the same run.

Run as a script, this file measures one case with whichever marketlit is on the path.
"""

import inspect
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import mean

import marketlit
from marketlit import conjoint, datasets, demand, piles
from tools.bench import surveys
from tools.bench.harness import ROOT, Result, outside, timed

COMMIT = "75cd7db"
QUIET = {"seed": 1, "progress": False}
PANELS = {  # how each is simulated, and the posterior draws for its elasticities
    "1,000 households": ({"households": 1000, "products": 10, "sd": 0.5}, 100),
    "baskets of 45 units": (
        {"products": 6, "sd": 0.3, "mean": {"ln gamma": -3, "ln E": 4.9}},
        20,
    ),
    "40 products": ({"products": 40, "sd": 0.5}, 20),
}


def immigration():
    conjoint.fit_hb(study := surveys.immigration(outside()), draws=10, **QUIET)
    fit, seconds = timed(partial(conjoint.fit_hb, study, **QUIET))
    assert fit.converged
    return seconds


def short_fit(name):
    panel = datasets.yogurt()
    if name in PANELS:
        panel, _ = demand.simulate(trips=20, seed=1, **PANELS[name][0])
    return demand.fit_sequential(panel, draws=100, chains=1, **QUIET)


def elasticities(name):
    demand.elasticities(fit := short_fit(name), draws=1, trips=1)
    draws = PANELS[name][1] if name in PANELS else 100
    return timed(partial(demand.elasticities, fit, draws=draws))[1]


def report(name):
    with tempfile.TemporaryDirectory() as folder:
        marketlit.report(short_fit("yogurt"), path := Path(folder, "report.html"))
        return timed(partial(marketlit.report, short_fit(name), path))[1]


def first_fit(name):
    fit, data = {
        "fit_hb": (conjoint.fit_hb, datasets.electricity()),
        "fit_sequential": (demand.fit_sequential, datasets.yogurt()),
    }[name]
    call = partial(fit, data, draws=10, chains=1, **QUIET)
    return timed(call, time.perf_counter)[1] - timed(call, time.perf_counter)[1]


def yogurt(response):
    """The release has only the paper's model."""
    fit = partial(demand.fit_sequential, datasets.yogurt(), progress=False)
    if "price_response" in inspect.signature(fit).parameters:
        fit = partial(fit, price_response=response)
    fit(draws=10, chains=1)
    runs = [timed(partial(fit, seed=seed), time.perf_counter) for seed in (1, 2, 3)]
    assert all(found.converged for found, _ in runs)
    return mean(seconds for _, seconds in runs)


def matrix(path):
    return timed(partial(piles.read_matrix, path))[1]


def measure(root, case, *arguments):
    with tempfile.TemporaryDirectory() as empty:
        env = os.environ | {"PYTHONPATH": str(root), "OPENBLAS_NUM_THREADS": "1"}
        env |= {"NUMBA_CACHE_DIR": empty} if case is first_fit else {}
        command = [sys.executable, "-P", __file__, case.__name__, *arguments]
        return float(subprocess.check_output(command, env=env))


def cases(folder):
    from tools.bench.piles import write_layouts

    cpu, wall = "CPU seconds", "wall seconds"
    yield "immigration, to convergence", cpu, 5, (immigration,)
    for name in "yogurt", *PANELS:
        yield f"elasticities, {name}", cpu, 10, (elasticities, name)
    yield "a demand report, 1,000 households", cpu, 5, (report, "1,000 households")
    for name in "fit_hb", "fit_sequential":
        yield f"first {name}, empty cache", f"extra {wall}", 2, (first_fit, name)
    wall += ", mean of three seeds"
    yield "yogurt to convergence, default model", wall, 1, (yogurt, "measured")
    yield "yogurt to convergence, the paper's model", wall, 2, (yogurt, "assumed")
    write_layouts(piles.simulate(10_000, 100, piles=4, segments=5, seed=1)[0], folder)
    path = folder / "read_matrix.csv"
    yield "read_matrix, 10,000 people x 100 cards", cpu, 3, (matrix, path)


def targets():
    with tempfile.TemporaryDirectory() as folder:
        files = subprocess.check_output(["git", "archive", COMMIT], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=files, check=True)
        for name, unit, times, case in cases(Path(folder)):
            ours, theirs = measure(ROOT, *case), measure(folder, *case)
            met = theirs >= times * ours
            yield Result(name, unit, ours, f"commit {COMMIT}", theirs, f"{times}x", met)


if __name__ == "__main__":
    print(globals()[sys.argv[1]](*sys.argv[2:]))
