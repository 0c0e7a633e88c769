"""Latent classes reach the known optima, and stand wherever any other fit can."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

from marketlit import ConvergenceWarning, DataError, conjoint, datasets
from marketlit.conjoint.widgets import respondent_view

fit_classes = partial(conjoint.fit_classes, check=False, seed=1, progress=False)
STUDY, TRUTH = conjoint.simulate_classes(seed=1)
OFFERS = pd.DataFrame(
    {"brand": ["Alba", "Duna"], "roast": ["light", "dark"], "organic": "no", "price": 8}
)


@pytest.fixture(scope="module")
def fit():
    return fit_classes(STUDY, 3)


@pytest.mark.parametrize("seed", range(10))
def test_electricity_gives_the_known_optima(seed):
    two, three = (fit_classes(datasets.electricity(), c, seed=seed) for c in (2, 3))
    assert two.log_likelihood == pytest.approx(-4526.83, abs=0.005)
    assert two.sizes.tolist() == pytest.approx([0.513, 0.487], abs=0.0005)
    assert three.log_likelihood == pytest.approx(-4298.03, abs=0.005)


def test_one_class_is_the_pooled_logit():
    study, _ = conjoint.simulate(100, 8, dual=True, ragged=True, seed=1)
    study = replace(study, weights=np.linspace(0, 3, 100))
    one, pooled = fit_classes(study, 1), conjoint.fit_logit(study)
    np.testing.assert_allclose(one.class_weights[0], pooled.coefficients, atol=1e-4)
    assert one.log_likelihood == pytest.approx(pooled.log_likelihood)
    assert one.tables() and one.figures() and one.conclusion()


def test_weights_move_the_sizes_and_their_scale_does_not():
    weights = np.where(TRUTH.classes == 3, 4.0, 1.0)
    light, heavy = (
        fit_classes(replace(STUDY, weights=weights * s), 3) for s in (1, 1e4)
    )
    expected = pd.Series(weights).groupby(TRUTH.classes.values).sum() / weights.sum()
    assert light.sizes.tolist() == pytest.approx(sorted(expected)[::-1], abs=0.04)
    np.testing.assert_allclose(light.class_sizes(), heavy.class_sizes(), atol=1e-3)


def test_the_units_of_price_do_not_matter(fit):
    rows = STUDY.to_frame().assign(price=lambda rows: rows["price"] * 15_000)
    roles = {"respondent": "respondent", "task": "task", "choice": "chosen"}
    dear = fit_classes(conjoint.read(rows, **roles, attributes=list(OFFERS)), 3)
    np.testing.assert_allclose(dear.membership(), fit.membership(), atol=1e-4)


def test_the_draws_agree_with_the_estimates(fit):
    assert np.abs(fit.person_draws.mean(axis=0) - fit.person_means).mean() < 0.02
    strangers = fit.new_people(50, seed=1).mean(axis=(0, 1))
    np.testing.assert_allclose(strangers, fit.sizes @ fit.class_weights, atol=0.03)


def test_the_tools_take_a_class_fit(fit):
    market, true = (conjoint.Market(f, OFFERS) for f in (fit, TRUTH))
    np.testing.assert_allclose(
        market.shares()["share"], true.shares()["share"], atol=0.05
    )
    assert (
        np.abs(conjoint.importances(fit) - conjoint.importances(TRUTH)).mean().max() < 5
    )
    found = conjoint.best_products(market, progress=False)
    assert found.table.iloc[0]["brand"] in ("Corso", "Duna")
    assert len(conjoint.willingness_to_pay(fit))
    assert conjoint.explore_market(market) and conjoint.explore_respondents(fit)
    assert "12 tasks" in respondent_view(fit, 1)[0]


@pytest.mark.parametrize("held", [{"last": 3}, {"respondents": 100}])
def test_classes_predict_better_than_the_pooled_logit(held):
    train, test = STUDY.split(**held, seed=1)
    table = conjoint.compare({"classes": fit_classes(train, 3)}, test)
    assert table.loc["Pooled logit", "log_loss_gap"] > (
        0.1 if "last" in held else -0.01
    )


def test_segments_are_not_shrunk_together():
    """With few tasks, people are hard to place, and a plain average halves the gap."""
    gaps, plain_gaps, misses = [], [], []
    for seed in range(8):
        options = {"sizes": [0.6, 0.4], "separation": 0.8, "seed": seed}
        study, truth = conjoint.simulate_classes(1_500, 3, **options)
        urban = (truth.classes == 2) ^ (np.arange(1_500) % 10 == 0)
        fit = fit_classes(study, 2, starts=5)
        gaps.append(np.ptp(fit.profile(urban).xs(True, level="level")["mean"]))
        plain_gaps.append(np.ptp(urban @ fit.membership() / fit.membership().sum()))
        found, true = (conjoint.Market(f, OFFERS).shares(urban) for f in (fit, truth))
        misses.append((found - true)["share"].abs().mean())
    assert np.mean(gaps) == pytest.approx(0.8, abs=0.06) and np.mean(plain_gaps) < 0.6
    assert np.mean(misses) < 0.04


def test_a_class_that_never_strays_is_reported():
    weights = TRUTH.weights.copy()
    weights[TRUTH.classes == 3, 5] = -60  # they take organic whenever it is offered
    with pytest.warns(ConvergenceWarning, match="class 3.*'organic: no' run off"):
        fit = fit_classes(conjoint.answer(STUDY, weights, seed=1), 3)
    assert np.argwhere(fit.unbounded).tolist() == [[2, 5]]
    assert fit.by_class().loc[(3, "organic", "yes"), "lower"] > 0
    assert "infinity" in fit.failed_checks()[0]


def test_a_tiny_class_is_reported():
    study, _ = conjoint.simulate_classes(
        200, 20, sizes=[0.96, 0.04], separation=1, seed=1
    )
    assert "Class 2 is tiny" in repr(fit_classes(study, 2))


def test_unchecked_classes_are_not_called_real(fit):
    assert "not tested" in fit.findings()[0] and "not tested" in fit.conclusion()[0]


@pytest.mark.parametrize("classes", [0, 21, 2.5, "three", [], range(1, 10**12), True])
def test_a_bad_count_is_refused(classes):
    with pytest.raises(DataError, match="classes must be"):
        fit_classes(STUDY, classes)
