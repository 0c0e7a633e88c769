"""The hierarchical logit beside bayesm and NumPyro, and at scale.

Speed is the smallest bulk ESS of the population's means and sds, per CPU second,
with warm-up counted and compilation not. All sample one posterior: bayesm's prior.
Peers run one short chain, and bayesm's first fifth is its warm-up. Where a peer's ESS
is in single figures its chain has not converged, and the ratio is only a rough guide.
"""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats
from joblib import parallel_config

from marketlit import conjoint, datasets
from tools.bench import surveys
from tools.bench.harness import Result, in_new_process, outside, peak_megabytes, timed

HERE = Path(__file__).parent
PEERS = {
    "bayesm": (["Rscript", HERE / "hb_bayesm.R"], 0.2),
    "NumPyro": ([sys.executable, HERE / "hb_numpyro.py"], 0.0),
}
fit_hb = partial(conjoint.fit_hb, seed=1, progress=False)


def thirty_parameters(people):
    attributes = {f"a{n}": 4 for n in range(10)}
    return conjoint.simulate(people, 12, 3, attributes=attributes, seed=7)[0]


def calls(large):
    study, rule = thirty_parameters(1000 if large else 100), {"a0": [1, 2, 3, 4]}
    short = {"draws": 200, "chains": 2}
    fits = []
    yield "conjoint.fit_hb", lambda: fits.append(fit_hb(study))
    yield (
        "fit_hb, constrained, 400 draws",
        lambda: fit_hb(study, constraints=rule, **short),
    )
    yield (
        "fit_hb, attendance, 400 draws",
        lambda: fit_hb(study, attendance=True, **short),
    )
    yield "HBFit.summary", lambda: fits[0].summary()
    yield "HBFit.score", lambda: fits[0].score(study)
    yield "HBFit.new_people", lambda: fits[0].new_people(100, seed=1)
    yield "conjoint.reversals", lambda: conjoint.reversals(fits[0], rule)


def peer_speed(peer, study, sweeps):
    command, warm_up = PEERS[peer]
    sizes = study.sizes
    roles = {
        "person": np.repeat(study.owner, sizes),
        "position": np.arange(sizes.sum())
        - np.repeat(study.task_start[:-1], sizes)
        + 1,
        "answer": np.repeat(study.chosen + 1, sizes),
    }
    with tempfile.TemporaryDirectory() as folder:
        source, out = Path(folder, "study.csv"), Path(folder, "draws.txt")
        pd.DataFrame(roles).join(pd.DataFrame(study.design)).to_csv(source, index=False)
        seconds = float(subprocess.check_output([*command, source, out, str(sweeps)]))
        draws = np.loadtxt(out)
    ess = array_stats.ess(draws[int(warm_up * len(draws)) :].T[:, None]).min()
    return ess, ess / seconds


# Our sweeps a chain, and bayesm's. It cannot fit first_row.csv: its tasks vary in size.
SWEEPS = {
    "camera": (4000, 30_000),
    "electricity": (4000, 25_000),
    "cars": (2000, 12_000),
    "sportscar": (4000, 40_000),
    "brands": (4000, 60_000),
    "cruise": (1500, 6000),
    "solar": (4000, 100_000),
    "chocolate": (2000, 15_000),
    "community": (2000, 15_000),
    "immigration": (600, 2500),
}


def races():
    for case, (draws, sweeps) in SWEEPS.items():
        study = getattr(surveys, case)(outside())
        fit, seconds = timed(partial(fit_hb, study, prior="bayesm", draws=draws))
        ours = fit.run.diagnostics["ess"].min() / seconds
        rivals = [("bayesm", sweeps, 100)]
        if case == "camera":
            rivals = [("bayesm", sweeps, 500), ("NumPyro", 750, 100)]
        for peer, length, times in rivals:
            ess, theirs = peer_speed(peer, study, length)
            name = f"{peer} ({length:,} sweeps, ESS {ess:.0f})"
            met = bool(ours >= times * theirs)
            yield Result(
                case, "ESS per CPU second", ours, name, theirs, f"{times}x", met
            )


def convergence():
    measure = "CPU seconds to converge"
    camera = surveys.camera(outside())
    fit, seconds = timed(partial(fit_hb, camera, attendance=True))
    met = fit.converged and seconds < 60
    yield Result("camera, attendance", measure, seconds, target="under 60", met=met)
    for read in surveys.camera, surveys.cars, surveys.sportscar, surveys.cruise:
        fit, seconds = timed(partial(fit_hb, read(outside())))
        yield Result(
            read.__name__, measure, seconds, target="converges", met=fit.converged
        )


def first_call():
    code = (
        "from marketlit import conjoint; from tools.bench import harness, surveys;"
        "study = surveys.camera(harness.outside());"
        "assert conjoint.fit_hb(study, seed=1, progress=False).converged"
    )
    _, warm = (in_new_process(code)[1] for _ in range(2))
    yield Result(
        "camera", "seconds from a new process", warm, target="under 5", met=warm < 5
    )


def footprint(people):
    """Print CPU seconds a sweep, and peak MB with the store of draws full."""
    from marketlit.conjoint.hb import chain

    chain.WARM_UP = 8  # neither figure depends on its length
    fit_hb(thirty_parameters(20), draws=10, chains=1)
    study = thirty_parameters(people)
    _, seconds = timed(partial(fit_hb, study, draws=40))
    print(seconds / (4 * 48), peak_megabytes())


def scale():
    small, large = (
        np.array(
            in_new_process(f"import tools.bench.hb as b; b.footprint({n})")[0].split(),
            float,
        )
        for n in (2000, 20_000)
    )
    for measure, ratio in zip(("time a sweep", "memory"), large / small, strict=True):
        case = "20,000 against 2,000 people"
        yield Result(
            case,
            f"ratio of {measure}",
            ratio,
            target="at most 12",
            met=bool(ratio <= 12),
        )
    case = "20,000 people x 30 parameters"
    yield Result(
        case, "peak MB", large[1], target="under 2,000", met=bool(large[1] < 2000)
    )


def two_cores():
    call, seconds = partial(fit_hb, surveys.camera(outside()), draws=1500), []
    for workers in 1, 2:
        with parallel_config(backend="threading", n_jobs=workers):
            seconds.append(timed(call, time.perf_counter)[1])
    gain = seconds[0] / seconds[1]
    yield Result(
        "camera", "speed-up on two cores", gain, target="at least 1.7", met=gain >= 1.7
    )


def targets():
    for attendance in False, True:  # compile
        fit_hb(datasets.electricity(), attendance=attendance, draws=10)
    for part in races, convergence, scale, first_call, two_cores:
        yield from part()
