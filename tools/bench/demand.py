"""The demand models: the sampler beside the paper's, real panels, and scale."""

import time
from functools import partial

import numpy as np
from joblib import parallel_config

from marketlit import datasets, demand
from marketlit.demand.likelihood.packing import pack
from marketlit.demand.sampler.chain import DemandChain
from marketlit.demand.sampler.priors import priors_for
from marketlit.demand.sampler.random_walk import paper_sampler
from marketlit.demand.sampler.starting import first_guess, start
from tools.bench.harness import Result, in_new_process, outside, peak_megabytes, timed

FITS = (
    demand.fit_sequential,
    demand.fit_poisson,
    demand.fit_continuous,
    demand.fit_linear,
)
QUIET = {"seed": 1, "progress": False}
PAPER = {"price_response": "assumed", "money_unit": 1}
# The paper's sampler is too slow to run to a usable ESS. Its random walk yields about
# one effective draw in this many sweeps, so its rate is an estimate from their cost.
SWEEPS_PER_DRAW = 1000


def calls(large):
    size = {"households": 500 if large else 50, "trips": 30, "products": 8}
    yield "demand.simulate", partial(demand.simulate, seed=1, **size)
    shelf = {"A": 0.138, "B": 0.272}, {"A": 2, "B": 4}
    budget = 300 if large else 30
    yield (
        "demand.basket_path",
        partial(demand.basket_path, *shelf, gamma=0.05, budget=budget),
    )
    panel = demand.simulate(seed=1, **size)[0]
    for fit in FITS:
        name = f"demand.{fit.__name__}, 2 chains of 100 draws"
        yield name, partial(fit, panel, draws=100, chains=2, **QUIET)


def against_the_paper(products, draws):
    panel, truth = demand.simulate(products=products, money_unit=1, seed=11)
    paper = partial(
        paper_sampler,
        np.random.default_rng(1),
        panel,
        truth.model.prior(),
        truth.people,
    )
    paper(2)
    theirs = 200 / timed(partial(paper, 200))[1] / SWEEPS_PER_DRAW
    fit, seconds = timed(
        partial(demand.fit_sequential, panel, draws=draws, **PAPER, **QUIET)
    )
    ours = fit.run.diagnostics["ess"].min() / seconds
    case, peer = (
        f"100 households x 30 trips x {products} products",
        "paper's sampler (estimate)",
    )
    measure = "smallest ESS per CPU second"
    return Result(case, measure, ours, peer, theirs, "500x", ours >= 500 * theirs)


def to_convergence(name, panel, limit):
    cpu = time.process_time()
    fit, wall = timed(partial(demand.fit_sequential, panel, **QUIET), time.perf_counter)
    yield Result(name, "CPU seconds to converge", time.process_time() - cpu)
    met = fit.converged and wall < limit
    yield Result(
        name, "wall seconds to converge", wall, target=f"under {limit}", met=met
    )


def slowest(name, panels, **options):
    """The most CPU time that any of these panels needs to converge."""
    runs = [
        timed(partial(demand.fit_sequential, p, **options, **QUIET)) for p in panels
    ]
    seconds = max(seconds for _, seconds in runs)
    met = all(fit.converged for fit, _ in runs) and seconds < 180
    return Result(name, "CPU seconds to converge", seconds, target="under 180", met=met)


def extensions():
    designs = {
        "complements": ({"complements": ("A", "B")}, {}),
        "storage": ({"storage": True}, {"sizes": [4, 2]}),
        "a tariff": ({}, {"tariffs": {"A": {"from": 3, "discount": 0.2}}}),
        "incidence": ({"incidence": True}, {}),
        "error scale": ({"error_scale": "estimate"}, {}),
    }
    for name, (options, shelf) in designs.items():
        panels = [demand.simulate(seed=s, **options, **shelf)[0] for s in (1, 2, 3)]
        yield slowest(f"{name}, slowest of three simulated panels", panels, **options)
    yield slowest("storage, yogurt", [datasets.yogurt()], storage=True)


def scale(households):
    """Print CPU seconds a sweep, and megabytes for four chains and their draws."""
    panel, truth = demand.simulate(households=households, trips=50, products=10, seed=1)
    packed, rng = pack(truth.model, panel), np.random.default_rng(1)
    guess, prior = first_guess(truth.model, panel, packed), priors_for(truth.model)
    chains = [
        DemandChain(rng, start(rng, panel, packed, guess), prior) for _ in range(4)
    ]
    kept = np.ones((512, *guess.shape), np.float32)
    for chain in chains[1:]:
        chain.tune(0)
    for step in range(40):
        chains[0].tune(step)
    print(timed(partial(chains[0].sample, 16))[1] / 16, peak_megabytes())
    return kept


def scaling():
    code = "from tools.bench.demand import scale; scale({})"
    small, large = (
        np.array(in_new_process(code.format(n))[0].split(), float) for n in (500, 5000)
    )
    case, (slower, bigger) = "5,000 households x 50 trips x 10 products", large / small
    yield Result(case, "CPU seconds a sweep", large[0])
    yield Result(case, "peak MB", large[1], target="under 2000", met=large[1] < 2000)
    for measure, ratio in [("time a sweep", slower), ("memory", bigger)]:
        measure += ", over that of 500 households"
        yield Result(case, measure, ratio, target="at most 12", met=ratio <= 12)


def two_cores(panel):
    fit, seconds = (
        partial(demand.fit_sequential, panel, draws=1500, **QUIET),
        [],
    )
    for workers in (1, 2):
        with parallel_config(backend="threading", n_jobs=workers):
            seconds.append(timed(fit, time.perf_counter)[1])
    gain = seconds[0] / seconds[1]
    return Result(
        "yogurt", "speed-up on two cores", gain, target="1.85", met=gain >= 1.85
    )


def targets():
    yogurt = datasets.yogurt()
    demand.fit_sequential(yogurt, draws=10, chains=1, **QUIET)  # compile
    yield against_the_paper(2, draws=20_000)
    yield against_the_paper(6, draws=12_000)
    yield from to_convergence("yogurt", yogurt, 60)
    attributes = ["brand", "size", "crust", "topping", "coverage", "cheese"]
    pizza = demand.read(outside() / "demand" / "pizza.csv", attributes=attributes)
    yield from to_convergence("pizza", pizza, 180)
    yield from extensions()
    yield two_cores(yogurt)
    yield from scaling()
