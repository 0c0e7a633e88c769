"""The conjoint SVM and the survey design search."""

import tempfile
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import linprog

from marketlit import conjoint, datasets
from marketlit.conjoint.logit.prediction import predictions
from marketlit.conjoint.svm.elimination import Features, eliminate
from marketlit.core.parallel import parallel_map
from tools.bench.harness import Result, in_new_process, outside, timed

SIX = dict.fromkeys("ABCDEF", 4)
FIRST_CALL = """
import time
from marketlit import conjoint
study, _ = conjoint.simulate(20, 4, seed=1)
start = time.process_time()
conjoint.{}
print(time.process_time() - start)
"""


def _slider_move(fit):
    """A call that moves the widget's C slider to another value."""
    slider = conjoint.explore_svm(fit).children[0].children[0].children[1]
    others = [n for n in range(len(slider.options)) if n != slider.index]
    places = cycle(others[::-1])
    return lambda: setattr(slider, "index", next(places))


def calls(large):
    people = 2_000 if large else 200
    study, _ = conjoint.simulate(people, 12, attributes=SIX, ignored=2, seed=1)
    fits = []
    yield "fit_svm", lambda: fits.append(conjoint.fit_svm(study, progress=False))
    rival = {"penalty": "l2", "mode": "all", "progress": False}
    yield "fit_svm, L2", partial(conjoint.fit_svm, study, **rival)
    yield "SVMFit.attribute_use", fits[0].attribute_use
    yield "SVMFit.plot_tuning", fits[0].plot_tuning
    yield "svm_trial", partial(conjoint.svm_trial, fits[0], 1, 0.1, 0.5)
    yield "explore_svm, one move", _slider_move(fits[0])

    attributes = dict.fromkeys("ABCDEFGHIJKL", 5)
    size = {"versions": 300 if large else 30, "tasks": 15, "concepts": 4}
    options = {"prohibitions": [{"A": 1, "B": 4}], "holdouts": 2, "seed": 1} | size
    plans = []
    yield "design", lambda: plans.append(conjoint.design(attributes, **options))
    yield "Design.standard_errors", partial(plans[0].standard_errors, 300)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "design.xlsx"
        yield "Design.export", partial(plans[0].export, path, overwrite=True)


def _camera():
    table = pd.read_csv(outside() / "conjoint" / "camera.csv")
    roles = {"respondent": "respondent", "task": "task", "choice": "chosen"}
    return conjoint.read(table, attributes=list(table.columns[4:]), **roles)


def _one_solve(train):
    """Both solvers start from nothing, on each respondent's 56 x 10 problem."""
    people = np.split(train.differences().rows, len(train.respondents))
    M, K = people[0].shape
    programs = [-np.hstack([d, -d, np.eye(M)]) for d in people]

    features = Features(np.eye(K), np.arange(K + 1), ())
    settings = np.array([0, M]), features, True, np.ones(1), np.zeros(1)

    def ours(d):
        return eliminate(d, *settings)[0, 0, 0]

    def highs(margins):
        return linprog(np.ones(2 * K + M), margins, -np.ones(M)).fun

    ours(people[0]), highs(programs[0])
    weights, fast = timed(lambda: [ours(d) for d in people * 10])
    optima, slow = timed(lambda: [highs(margins) for margins in programs])
    for d, w, best in zip(people, weights, optima, strict=False):
        assert abs(np.abs(w).sum() + np.maximum(0, 1 - d @ w).sum() - best) < 1e-6
    fast, slow = 1e5 * fast / len(people), 1e6 * slow / len(people)
    case, peer = "SVM, one solve on camera", "scipy linprog (HiGHS)"
    return Result(case, "microseconds", fast, peer, slow, "50x", slow >= 50 * fast)


def _fold(study, first):
    """Each method's hit on each task of one held-out pair, by respondent."""
    train, test = study.split(tasks=[first, first + 1])
    hb = partial(conjoint.fit_hb, train, chains=2, seed=first, progress=False)
    svm = partial(conjoint.fit_svm, train, progress=False)
    fits = {
        "HB": hb(draws=300),
        "HB with attendance": hb(attendance=True, draws=1000),
        "L1 SVM, kept": svm(),
        "L1 SVM, all": svm(mode="all"),
        "L2 SVM, all": svm(penalty="l2", mode="all"),
        "pooled logit": conjoint.fit_logit(train),
    }
    hits = {name: predictions(fit, test).hit for name, fit in fits.items()}
    return pd.DataFrame(hits, test.owner)


def _contest(study):
    """Hold out each pair of tasks in turn, tuning the SVMs afresh each time."""
    folds = parallel_map(partial(_fold, study), range(1, 16, 2))
    people = pd.concat(folds).groupby(level=0).mean()
    hb = people.pop("HB")
    for name, own in people.items():
        measure = f"hit rate (gap's paired SE {(own - hb).sem():.3f})"
        case = f"Camera in 8 folds, {name}"
        yield Result(case, measure, own.mean(), "our HB", hb.mean())


def _under(case, measure, value, limit):
    return Result(case, measure, value, target=f"under {limit}", met=value < limit)


def targets():
    train, test = _camera().split(last=2)
    yield _one_solve(train)

    conjoint.fit_svm(train, C=1, progress=False)
    fit, seconds = timed(lambda: conjoint.fit_svm(train, progress=False))
    yield _under("SVM, full tuning grid on camera", "CPU seconds", seconds, 10)
    rate = fit.score(test)["hit_rate"]
    case = "SVM, last two tasks of camera"
    yield Result(case, "hit rate", rate, target="at least 0.68", met=rate >= 0.68)

    yield from _contest(_camera())

    move = _slider_move(conjoint.fit_svm(datasets.electricity(), progress=False))
    slowest = max(timed(move)[1] for _ in range(10))
    yield _under(
        "SVM widget on electricity", "CPU ms, slowest move", 1e3 * slowest, 200
    )

    build = partial(conjoint.design, SIX, prohibitions=[{"A": 1, "B": 4}], seed=1)
    build()
    case = "Design, 6 x 4 levels, 10 versions of 12 x 3"
    yield _under(case, "CPU seconds", timed(build)[1], 2)

    for call in ("fit_svm(study, progress=False)", "design({'a': 3, 'b': 3})"):
        with tempfile.TemporaryDirectory() as cache:
            seconds = float(in_new_process(FIRST_CALL.format(call), cache)[0])
        case = f"First {call.split('(')[0]}, empty cache"
        yield _under(case, "CPU seconds", seconds, 15)
