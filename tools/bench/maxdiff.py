"""MaxDiff beside bayesm, TURF, and the memory of a very large study.

bayesm needs tasks of one size, so in that race both sides pick the worst from all the
items, under bayesm's prior. The large study's sampler makes a few sweeps only, so its
store of draws is a fifth full.
"""

import tempfile
from functools import partial
from pathlib import Path

import marketlit
from marketlit import conjoint
from marketlit.conjoint.data.study import halves
from tools.bench.harness import Result, in_new_process, outside, peak_megabytes, timed
from tools.bench.hb import fit_hb, peer_speed

turf = partial(conjoint.turf, progress=False)
design = partial(conjoint.maxdiff_design, seed=1, progress=False)


def calls(large):
    people, made = 3_000 if large else 300, {}
    yield "conjoint.maxdiff_design", lambda: design(20, versions=100 if large else 10)
    yield (
        "conjoint.simulate_maxdiff",
        lambda: made.update(study=conjoint.simulate_maxdiff(people, 20, seed=1)[0]),
    )
    with tempfile.TemporaryDirectory() as folder:
        made["study"].to_frame().to_csv(path := Path(folder, "long.csv"), index=False)
        yield "conjoint.read_maxdiff", lambda: conjoint.read_maxdiff(path)
    yield (
        "fit_hb, MaxDiff, 400 draws",
        lambda: made.update(fit=fit_hb(made["study"], draws=200, chains=2)),
    )
    yield "conjoint.item_scores", lambda: conjoint.item_scores(made["fit"])
    yield "conjoint.turf", lambda: turf(made["fit"], 4)


def fifty_items(people):
    """Thirty tasks of five items, so that each is seen three times."""
    return conjoint.simulate_maxdiff(people, design(50, shown=5), seed=1)[0]


def race():
    path = outside() / "maxdiff" / "issues.csv"
    roles = {"task": "block", "item": "issue", "choice": "value"}
    study = conjoint.read_maxdiff(path, **roles, worst="all")
    fit_hb(study, prior="bayesm", draws=10)  # compile
    fit, seconds = timed(partial(fit_hb, study, prior="bayesm", draws=1_000))
    ours = fit.run.diagnostics["ess"].min() / seconds
    ess, theirs = peer_speed("bayesm", halves(study), sweeps := 8_000)
    peer, met = f"bayesm ({sweeps:,} sweeps, ESS {ess:.0f})", bool(ours >= 100 * theirs)
    yield Result("issues", "ESS per CPU second", ours, peer, theirs, "100x", met)


def reach():
    fit = fit_hb(fifty_items(2_000), draws=320, chains=1)
    turf(fit, 1)  # compile
    for rule in {"top": 2}, {"top": 10}, {"threshold": 4}:
        found, seconds = timed(partial(turf, fit, 5, **rule))
        case = "TURF, 5 of 50 items, 2,000 people, {} {}".format(*rule.popitem())
        met = found.exact and seconds < 5
        yield Result(case, "CPU seconds", seconds, target="under 5", met=met)


def footprint(path, model):
    """Print the peak MB of a process that fits a saved study and scores its items."""
    from marketlit.conjoint.hb import chain

    chain.WARM_UP = 4
    fits = {
        "fit_logit": conjoint.fit_logit,
        "fit_hb": partial(fit_hb, draws=10),
        "fit_classes": partial(
            conjoint.fit_classes, classes=3, starts=2, check=False, seed=1
        ),
    }
    fit = fits[model](marketlit.load(path))
    conjoint.item_scores(fit)
    fit.findings()
    print(peak_megabytes())


def memory():
    with tempfile.TemporaryDirectory() as folder:
        marketlit.save(fifty_items(10_000), path := f"{folder}/study.nc")
        for model in "fit_logit", "fit_hb", "fit_classes":
            code = f"import tools.bench.maxdiff as b; b.footprint{path, model}"
            peak = float(in_new_process(code)[0])
            case = f"{model}, 10,000 people x 50 items"
            yield Result(case, "peak MB", peak, target="under 2,000", met=peak < 2_000)


def targets():
    for part in race, reach, memory:
        yield from part()
