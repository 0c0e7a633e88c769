"""Every model takes a MaxDiff study, and keeps a task's two answers together."""

from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from marketlit import DataError, conjoint
from marketlit.conjoint.maxdiff import turf as searching

STUDY, TRUTH = conjoint.simulate_maxdiff(120, 8, seed=1)
TRAIN, TEST = STUDY.split(random=2, seed=1)
QUIET = {"seed": 1, "progress": False}


@cache
def fitted(model):
    return {
        "logit": lambda: conjoint.fit_logit(TRAIN),
        "hb": lambda: conjoint.fit_hb(TRAIN, draws=100, chains=2, **QUIET),
        "classes": lambda: conjoint.fit_classes(TRAIN, 2, check=False, **QUIET),
    }[model]()


@pytest.mark.parametrize("model", ["logit", "hb", "classes"])
def test_every_model_scores_the_items(model):
    table = conjoint.item_scores(fitted(model), STUDY.respondents.to_series() % 2)
    true = conjoint.item_scores(TRUTH)["score"]
    assert table.loc["All", "score"].corr(true) > 0.95
    assert table["score"].groupby("segment").sum().tolist() == pytest.approx([100] * 3)
    halves = table.loc["0", "best"] + table.loc["1", "best"]
    assert halves.equals(table.loc["All", "best"])
    assert (
        "importan"
        not in " ".join([*fitted(model).findings(), *fitted(model).tables()]).lower()
    )


def test_a_split_keeps_each_best_with_its_worst():
    parts = pd.concat([TRAIN.to_frame(), TEST.to_frame()])
    parts = parts.sort_values(["respondent", "task", "alternative"], ignore_index=True)
    assert parts.equals(STUDY.to_frame()) and len(TEST.tasks) == 240


def test_a_score_counts_both_answers():
    utility = TRUTH.partworths().to_numpy()[
        STUDY.owner[:, None], STUDY.profiles.reshape(-1, 4).astype(int)
    ]
    tasks = np.arange(len(utility))
    best = np.exp(utility[tasks, STUDY.chosen]) / np.exp(utility).sum(axis=1)
    rest = np.exp(-utility).sum(axis=1) - np.exp(-utility[tasks, STUDY.chosen])
    worst = np.exp(-utility[tasks, STUDY.worst]) / rest
    score = TRUTH.score(STUDY)
    assert score["log_loss"] == pytest.approx(-np.log(best * worst).mean() / 2)
    assert score["chance_log_loss"] == pytest.approx(np.log(12) / 2)
    table = conjoint.compare({"hb": fitted("hb")}, TEST)
    assert table.loc["hb", "log_loss"] == pytest.approx(
        fitted("hb").score(TEST)["log_loss"]
    )


def test_a_weight_counts_for_both_answers():
    rows = STUDY.to_frame()
    twins = rows[rows["respondent"] <= 40].assign(respondent=lambda r: -r["respondent"])
    doubled = conjoint.read_maxdiff(pd.concat([rows, twins]))
    weighted = rows.assign(w=1 + (rows["respondent"] <= 40))
    weighted = conjoint.read_maxdiff(weighted, weights="w")
    first, second = map(conjoint.fit_logit, (doubled, weighted))
    np.testing.assert_allclose(first.coefficients, second.coefficients, atol=1e-5)


def test_guessers_are_flagged():
    careless = STUDY.respondents <= 20
    study = conjoint.answer(STUDY, 2 * TRUTH.weights * ~careless[:, None], seed=1)
    fit = conjoint.fit_hb(study, draws=100, chains=2, **QUIET)
    flagged = conjoint.respondent_quality(fit)["like_guessing"]
    assert flagged[careless].mean() > 0.7 and flagged[~careless].mean() < 0.1


@pytest.mark.parametrize("worst", ["rest", "all"])
def test_guessing_is_rarely_taken_for_taste(worst):
    studies = (conjoint.answer(STUDY, 0, seed=seed) for seed in range(40))
    said = [
        conjoint.fit_logit(replace(s, worst_from=worst)).conclusion() for s in studies
    ]
    assert sum("Do not act" not in lines[0] for lines in said) <= 6


@pytest.mark.parametrize(
    "call",
    [
        lambda: conjoint.Market(fitted("hb"), pd.DataFrame({"item": [1, 2]})),
        lambda: conjoint.willingness_to_pay(fitted("hb")),
        lambda: conjoint.importances(fitted("hb")),
        lambda: conjoint.fit_svm(STUDY),
        lambda: conjoint.fit_hb(STUDY, attendance=True),
        lambda: conjoint.amce(STUDY),
        lambda: conjoint.marginal_means(STUDY),
    ],
)
def test_what_needs_products_is_refused(call):
    with pytest.raises(DataError, match="MaxDiff study only ranks"):
        call()


@pytest.mark.parametrize("call", [conjoint.item_scores, conjoint.turf])
def test_what_needs_items_is_refused(call):
    with pytest.raises(DataError, match="Only a MaxDiff study"):
        call(conjoint.simulate(20, 4, seed=1)[1])


@pytest.mark.parametrize("seed", range(100))
def test_turf_matches_brute_force(seed):
    rng = np.random.default_rng(seed)
    study = replace(STUDY, weights=rng.exponential(size=120))
    truth = replace(
        TRUTH, study=study, weights=rng.normal(rng.normal(size=7), 1.5, (120, 7))
    )
    scores = conjoint.item_scores(truth, intervals=False)
    rule = (
        {"top": int(rng.integers(1, 4))}
        if seed % 2
        else {"threshold": rng.uniform(12, 30)}
    )
    reached = scores >= rule.get("threshold", 0)
    reached &= scores.rank(axis=1, ascending=False) <= rule.get("top", 8)
    size, (kept, barred) = int(rng.integers(2, 6)), rng.permutation(8)[:2, None] + 1
    kept, barred = (list(kept), list(barred)) if seed % 3 == 0 else ([], [])
    reach = {
        frozenset(items): np.average(
            reached[list(items)].any(axis=1), weights=study.weights
        )
        for items in combinations(scores.columns.drop(barred), size)
        if set(kept) <= set(items)
    }
    found = conjoint.turf(truth, size, include=kept, exclude=barred, **rule)
    best = pytest.approx(max(reach.values()), abs=1e-5)
    assert found.exact and found.reach == best and reach[frozenset(found.items)] == best


def test_turf_says_when_it_cannot_be_trusted(monkeypatch):
    assert "overstated" in conjoint.turf(fitted("classes"), 2).verdict
    monkeypatch.setattr(searching, "MAX_BRANCHES", 5)
    stopped = conjoint.turf(fitted("hb"), 4)
    assert not stopped.exact and "too many sets" in stopped.verdict


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 9}, "size"),
        ({"top": 8}, "top"),
        ({"top": 1, "threshold": 5}, "not both"),
        ({"threshold": 100}, "between 0 and 100"),
        ({"threshold": 99.99}, "reaches anyone"),
        ({"include": [77]}, "no item"),
        ({"include": [1], "exclude": [1]}, "both included"),
    ],
)
def test_turf_refuses_bad_options(options, message):
    with pytest.raises(DataError, match=message):
        conjoint.turf(fitted("hb"), **options)
