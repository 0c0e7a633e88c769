"""Default answers that once misled: intervals, segments, findings and near-copies."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import marketlit
from marketlit import conjoint
from marketlit.conjoint import Market, importances, willingness_to_pay
from marketlit.core.errors import ConvergenceWarning, DataError
from tools import calibration
from tools.calibration import SHELF, fitted, labelled, normal, survey

PRODUCTS = labelled(SHELF)
KEEN = pd.Series(np.arange(200) < 50)
FITTERS = {
    "hb": lambda study, **more: fitted(study, np.random.default_rng(1), **more),
    "logit": conjoint.fit_logit,
    "svm": lambda study: conjoint.fit_svm(study, C=1, theta=0.7, epsilon=0, mode="all"),
}
every_fitter = pytest.mark.parametrize("fitter", FITTERS.values(), ids=FITTERS)


def camps(**options):
    """A quarter of the people like organic by 2 more than the rest."""
    rng = np.random.default_rng(1)
    tastes = normal(0.5, rng, 200) + 2 * np.outer(KEEN, calibration.ORGANIC)
    return survey(rng, tastes, **options)


def width(table):
    return table["upper"] - table["lower"]


@every_fitter
def test_every_estimate_lies_inside_its_interval(fitter):
    fit = fitter(camps())
    market = Market(fit, PRODUCTS)
    tables = [
        importances(fit, KEEN, intervals=True),
        fit.partworths(intervals=True),
        conjoint.zero_centred_diffs(fit, intervals=True),
        fit.compare_segments(KEEN),
        market.shares(KEEN),
        willingness_to_pay(fit).iloc[:, 1:],
        willingness_to_pay(market, 0, progress=False),
    ]
    for table in tables:
        assert table.iloc[:, 0].between(table["lower"], table["upper"]).all()
    assert_allclose(tables[0].loc["All", "mean"], importances(fit).mean())


@every_fitter
def test_segments_named_afterwards_keep_their_gap(fitter):
    fit = fitter(camps())
    worths = fit.partworths()["organic", "yes"].groupby(KEEN.to_numpy()).mean()
    found = fit.compare_segments(KEEN, "partworths").iloc[6]
    assert found.name[2:] == ("organic", "yes") and found["upper"] < 0
    assert -found["difference"] > 1.3 * (worths[True] - worths[False])
    assert fit.for_segments(KEEN) is fit.for_segments(KEEN)
    picked = Market(fit, PRODUCTS, weights=KEEN).shares()
    assert_allclose(picked, Market(fit, PRODUCTS).shares(KEEN).loc[True], atol=0.03)


def test_only_the_population_has_sampling_error():
    fit = FITTERS["hb"](survey(rng := np.random.default_rng(1), normal(2, rng, 200)))
    search = {"options": {"brand": "A"}, "top": 1, "progress": False}
    widths = [
        pd.concat(
            [
                width(market.shares()),
                width(conjoint.best_products(market, **search).table),
                width(importances(fit, intervals=True, population=market.population)),
            ]
        )
        for market in (Market(fit, PRODUCTS), Market(fit, PRODUCTS, population=False))
    ]
    assert (widths[0] > 1.1 * widths[1]).all()


@pytest.mark.parametrize("attendance", [False, True])
def test_a_weighted_study_has_weighted_headlines(attendance):
    study = camps(weights=np.where(KEEN, 9.0, 1.0), none=np.where(KEEN, -50.0, 50.0))
    fit = FITTERS["hb"](study, attendance=attendance)
    organic = fit.summary().loc["organic", "yes"]
    assert organic["lower"] > 0.75  # unweighted it is 0.5, and weighted 1
    assert "none of the products in 25% of tasks" in fit.findings()[-1]
    assert np.isfinite(fit.score(study, same_people=False)["log_loss"])


@every_fitter
def test_coin_flips_support_no_ranking(fitter):
    study = survey(np.random.default_rng(1), np.zeros((60, 5)))
    [finding] = fitter(study).findings()
    assert "no better than chance" in finding


def test_answers_by_position_or_none_are_called_that():
    study = conjoint.simulate(60, 8, none=True, seed=1)[0]
    first = FITTERS["hb"](replace(study, chosen=0 * study.chosen)).findings()
    assert "alternative 1 in 100%" in first[0] and "no preference" in first[1]
    none = FITTERS["hb"](replace(study, chosen=study.sizes - 1)).findings()
    assert "no preference" in none[0] and "none of the products in 100%" in none[1]


def test_one_answer_each_is_refused():
    with pytest.raises(DataError, match="Is `respondent` the right column"):
        conjoint.fit_hb(conjoint.simulate(30, 1, seed=1)[0])


@pytest.mark.parametrize("constraints", [None, {"price": "decreasing"}])
def test_no_price_effect_gives_no_willingness_to_pay(constraints):
    rng = np.random.default_rng(1)
    study = survey(rng, normal(0.5, rng, 200) * [1, 1, 1, 1, 0])
    fit = FITTERS["hb"](study, constraints=constraints)
    for table in willingness_to_pay(fit), willingness_to_pay(Market(fit, PRODUCTS), 0):
        assert table["wtp"].isna().all() and np.isinf(width(table)).all()
        assert table["note"].str.contains("cannot tell").all()


def test_a_perfect_predictor_takes_nearly_all():
    study = conjoint.simulate(50, 8, 2, attributes={"a": 2, "b": 3}, seed=1)[0]
    with pytest.warns(ConvergenceWarning):
        fit = conjoint.fit_logit(conjoint.answer(study, [100, 0, 0], seed=1))
    share = Market(fit, pd.DataFrame({"a": [1, 2], "b": 1})).shares().iloc[0]
    assert share["share"] > 0.98 and 0.9 < share["lower"] < 0.999
    assert (fit.summary()["standard_error"] > 0.05).all()


def test_the_pooled_logit_predicts_the_shares_that_it_simulates():
    fit = conjoint.fit_logit(
        survey(rng := np.random.default_rng(1), normal(1, rng, 12))
    )
    predicted = fit.predict(PRODUCTS.assign(task=1))["probability"]
    assert_allclose(predicted, Market(fit, PRODUCTS).shares()["share"], atol=1e-6)


def test_a_bent_fit_works_everywhere(tmp_path):
    study = camps(none=np.zeros(200))
    fit = FITTERS["hb"](study, bend=["price"], attendance=True)
    assert fit.study.coding.columns[:6] == study.coding.columns
    assert ((fit.person_draws[..., 4] == 0) == (fit.person_draws[..., 7] == 0)).all()
    marketlit.save(fit, tmp_path / "fit.nc")
    again = marketlit.load(tmp_path / "fit.nc")
    assert again.score(again.study).equals(fit.score(fit.study))
    marketlit.report(again, tmp_path / "report.html")
    assert len(conjoint.zero_centred_diffs(fit)["price"].columns) == 4
    assert len(conjoint.best_products(Market(fit, PRODUCTS), size=2, top=1).table) == 2
    for straight in FITTERS["logit"], FITTERS["svm"]:
        assert straight(fit.study).person_means.shape == (200, 6)
    assert not FITTERS["hb"](fit.study, prior="bayesm").study.coding.bends


def test_a_few_surveys_of_the_long_studies():
    copies = calibration.run(calibration.near_copy, 0.5, surveys=2)
    assert copies.filter(like="extra").max() < 1.5 < copies.filter(like="pref").max()
    assert calibration.run(calibration.guessers, 1.5, 2)["guessers caught"] > 0.8
    assert calibration.run(calibration.coverage, 0, 4)["prefer the opposite"] < 0.08


def test_the_svm_claims_no_more_users_than_there_are():
    rng = np.random.default_rng(1)
    tastes = 3 * normal(0.3, rng, 200)
    tastes[16:, 3] = 0  # 8% use organic
    use = conjoint.fit_svm(survey(rng, tastes), progress=False).attribute_use()
    assert use.loc["organic", "at_least"] <= 0.08 < use.loc["organic", "kept"]
    assert use.loc["price", "at_least"] > 0.5


def test_a_reports_tables_leave_out_a_segment_of_a_few_people():
    study, _ = conjoint.simulate(42, 6, seed=1)
    roles = ["buyer"] * 20 + ["user"] * 20 + ["director"] * 2
    long = study.to_frame()
    long["role"] = long["respondent"].map(
        dict(zip(study.respondents, roles, strict=True))
    )
    names = {"respondent": "respondent", "task": "task", "choice": "chosen"}
    study = conjoint.read(
        long, **names, attributes=list(study.coding.names), covariates=["role"]
    )
    tables = conjoint.fit_hb(study, draws=20, seed=1, progress=False).tables()
    for name in "Importance by role", "Differences by role":
        text = tables[name].to_string()
        assert "buyer" in text and "director" not in text
