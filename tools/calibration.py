"""How often conjoint's default answers are right, over many simulated surveys.

python -m tools.calibration [STUDY ...] [--surveys 200]

The surveys and their truths are made here with NumPy and SciPy, and reach the package
as tables. Each has 200 people, who answer ten tasks of three products.
"""

import argparse
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import softmax

from marketlit import conjoint

# A product is five numbers: brand B, brand C, large, organic, and a price of 1 to 4.
MEAN = np.array([0.5, 1.0, 0.8, 0.5, -2 / 3])
UNIT = np.array([1, 1, 1, 1, 1 / 3])  # so that an sd is for the whole range of prices
SHELF = np.array([[0, 0, 1, 0, 2], [1, 0, 0, 1, 2], [0, 1, 1, 0, 3]], float)
ORGANIC, DOLLAR = np.eye(5)[3:]
LABEL = {"organic": "yes"}
ROLES = {"respondent": "respondent", "task": "task", "choice": "chosen"}
PEOPLE, EVERYONE = 200, 400_000


def normal(sd, rng, people):
    return MEAN + sd * UNIT * rng.normal(size=(people, 5))


def skewed(median, rng, people):
    """Everyone minds price, most of them little and a few very much."""
    tastes = normal(0.5, rng, people)
    tastes[:, 4] = -median * np.exp(rng.normal(size=people))
    return tastes


def labelled(rows):
    columns = {
        "brand": np.array(["A", "B", "C"])[(rows[:, :2] @ [1, 2]).astype(int)],
        "size": np.where(rows[:, 2], "large", "small"),
        "organic": np.where(rows[:, 3], "yes", "no"),
        "price": rows[:, 4],
    }
    return pd.DataFrame(columns)


def survey(rng, tastes, tasks=10, none=None, weights=None):
    """The answers of people with these tastes; `none` is the utility of not buying."""
    shape = len(tastes), tasks, 3
    brand, flags = rng.integers(3, size=shape), rng.integers(2, size=(2, *shape))
    parts = brand == 1, brand == 2, *flags, rng.integers(1, 5, shape)
    rows = np.stack(parts, axis=-1).astype(float)
    utility = np.einsum("itjk,ik->itj", rows, tastes) + rng.gumbel(size=shape)
    best, options = utility.max(axis=2, keepdims=True), dict(ROLES)
    person, task, _ = np.indices(shape).reshape(3, -1)
    table = labelled(rows.reshape(-1, 5))
    attributes = list(table)
    table = table.assign(respondent=person, task=task, chosen=(utility == best).ravel())
    if none is not None:
        walking = none[:, None, None] + rng.gumbel(size=best.shape)
        table["buy"], options["dual"] = np.repeat(best > walking, 3), "buy"
    if weights is not None:
        table["weight"], options["weights"] = weights[person], "weight"
    return conjoint.read(table, attributes=attributes, **options)


def fitted(study, rng, **options):
    short = {"draws": 400, "chains": 1, "progress": False}
    return conjoint.fit_hb(study, seed=int(rng.integers(2**31)), **short, **options)


def shares(tastes, rows=SHELF):
    return softmax(tastes @ rows.T, axis=1).mean(axis=0)


@cache
def truth(population, setting):
    """Shares, and the worth of the organic label in the market and at the median."""
    tastes = population(setting, np.random.default_rng(0), EVERYONE)
    today = shares(tastes)

    def gain(rise):
        rows = SHELF + np.outer([1, 0, 0], ORGANIC + rise * DOLLAR)
        return shares(tastes, rows)[0] - today[0]

    minding = np.maximum(-tastes[:, 4], 1e-9)  # no price puts the others off
    ranges = np.abs(tastes[:, 2:] / UNIT[2:]).T
    ranges = np.vstack([np.ptp([0 * minding, *tastes[:, :2].T], axis=0), ranges])
    return {
        "share": today,
        "market wtp": brentq(gain, 0, 4),
        "median wtp": np.median(tastes[:, 3] / minding),
        "importance": 100 * (ranges / ranges.sum(axis=0)).mean(axis=1),
    }


def judged(name, table, true):
    """Whether each interval holds the truth, and each error in posterior sds."""
    estimate, lower, upper = table.iloc[:, 0], table["lower"], table["upper"]
    yield from ((f"{name} covered", x) for x in (lower <= true) & (true <= upper))
    bounded = np.isfinite(upper - lower)  # otherwise there is no posterior sd
    errors = ((estimate - true) / (upper - lower) * 3.92)[bounded]
    yield from ((f"{name} error", x) for x in errors)


def decisions(fit, true):
    market = conjoint.Market(fit, labelled(SHELF))
    typical = conjoint.willingness_to_pay(fit, options=LABEL).drop(columns="versus")
    in_market = conjoint.willingness_to_pay(market, 0, LABEL, progress=False)
    yield from judged("share", market.shares(), true["share"])
    yield from judged("market wtp", in_market, true["market wtp"])
    yield from judged("median wtp", typical, true["median wtp"])
    yield "market wtp unbounded", np.isinf(in_market["upper"]).item()
    yield "wtp declined", typical["wtp"].isna().item()


def coverage(sd, rng):
    fit = fitted(survey(rng, normal(sd, rng, PEOPLE)), rng)
    yield from decisions(fit, true := truth(normal, sd))
    importances = conjoint.importances(fit, intervals=True)
    yield from judged("importance", importances, true["importance"])
    against = fit.study.coding.columns.index("organic: no")
    yield "prefer the opposite", (fit.person_draws[..., against] > 0).mean()
    coins = pd.Series(rng.integers(2, size=PEOPLE))
    gaps = conjoint.Market(fit, labelled(SHELF)).compare_segments(coins)
    yield from (("coins differ", x) for x in gaps["lower"] * gaps["upper"] > 0)


def weak_price(median, rng):
    fit = fitted(survey(rng, skewed(median, rng, PEOPLE)), rng)
    yield from decisions(fit, truth(skewed, median))


@cache
def camp_shares(gap):
    tastes = normal(1, np.random.default_rng(0), EVERYONE)
    return shares(tastes), shares(tastes + gap * ORGANIC)


def segments(gap, rng):
    """Half the market likes organic more, and is a quarter of the sample."""
    keen = np.arange(PEOPLE) < PEOPLE // 4
    tastes = normal(1, rng, PEOPLE) + gap * np.outer(keen, ORGANIC)
    others, theirs = camp_shares(gap)
    market = conjoint.Market(fitted(survey(rng, tastes), rng), labelled(SHELF))
    gaps = market.compare_segments(pd.Series(keen))
    yield from judged("gap", gaps, others - theirs)
    yield "gap found / true", gaps["difference"].iloc[1] / (others - theirs)[1]
    fit = fitted(survey(rng, tastes, weights=1.0 + 2 * keen), rng)
    weighted = conjoint.Market(fit, labelled(SHELF)).shares()
    yield from judged("weighted share", weighted, (others + theirs) / 2)


def straight_price(sd, rng):
    train, test = survey(rng, normal(sd, rng, PEOPLE), tasks=20).split(last=10)
    fit = fitted(train, rng)
    bent = bool(fit.study.coding.bends)
    line = fitted(train, rng, bend=[]) if bent else fit
    yield "bent", bent
    yield "log loss over the line's", (fit.score(test) - line.score(test))["log_loss"]


def copy_gains(fit, products, own, copy):
    """The points of share that a copy adds in a search, beyond first choice's."""
    gains = {}
    for rule in None, "preference", "first_choice":
        market = conjoint.Market(fit, products, rule=rule)
        found = conjoint.best_products(market, own=own, options=copy, progress=False)
        gains[rule] = 100 * (found.table["total_share"].item() - found.baseline)
    return [gains[rule] - gains["first_choice"] for rule in (None, "preference")]


def near_copy(sd, rng):
    """Organic matters least. We copy a product that has it, and one that does not."""
    tastes = normal(sd, rng, PEOPLE)
    tastes[:, 3] /= 2
    fit, products = fitted(survey(rng, tastes), rng), labelled(SHELF)
    for own, organic in (0, "yes"), (1, "no"):
        copy = products.iloc[own].to_dict() | {"organic": organic}
        default, logit = copy_gains(fit, products, own, copy)
        yield f"extra points, organic {organic}", default
        yield f"by preference, organic {organic}", logit


def guessers(sd, rng):
    guessing = np.arange(PEOPLE) < PEOPLE // 5
    tastes = normal(sd, rng, PEOPLE) * ~guessing[:, None]
    none = np.where(guessing, np.log(3), rng.normal(0, 1, PEOPLE))
    fit = fitted(survey(rng, tastes, none=none), rng)
    flagged = conjoint.respondent_quality(fit)["like_guessing"].to_numpy()
    yield "guessers caught", flagged[guessing].mean()
    yield "others flagged", flagged[~guessing].mean()


def coin_flips(_, rng):
    fit = conjoint.fit_logit(survey(rng, np.zeros((PEOPLE, 5))))
    yield "a taste is claimed", "no better than chance" not in fit.findings()[-1]
    worth = conjoint.willingness_to_pay(fit, options=LABEL)["wtp"]
    yield "a worth is given", worth.notna().item()


STUDIES = {
    coverage: [0, 0.5, 1.5, 2.5],
    weak_price: [0.15, 0.3],
    segments: [1.0],
    straight_price: [1.0],
    near_copy: [0, 0.5, 1.5],
    guessers: [1.5],
    coin_flips: [0],
}


def run(study, setting, surveys):
    """Each measure's mean over the surveys; for errors, their standard deviation."""
    one = partial(study, setting)
    found = [x for n in range(surveys) for x in one(np.random.default_rng([1, n]))]
    values = pd.DataFrame(found).astype({1: float}).groupby(0, sort=False)[1]
    figures = {
        name: x.std() if name.endswith("error") else x.mean() for name, x in values
    }
    return pd.Series(figures)


if __name__ == "__main__":
    named = {study.__name__: study for study in STUDIES}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("studies", nargs="*", help=", ".join(named))
    parser.add_argument("--surveys", type=int, default=200)
    arguments = parser.parse_args()
    for name in arguments.studies or named:
        study = named[name]
        table = {x: run(study, x, arguments.surveys) for x in STUDIES[study]}
        print(name, pd.DataFrame(table).round(4), "", sep="\n", flush=True)
