"""The hierarchical logit against bayesm's posterior, on real files and odd shapes."""

import numpy as np
import pandas as pd
import pytest
from arviz_stats.base import array_stats
from hypothesis import given, settings
from hypothesis import strategies as st
from joblib import parallel_config

from marketlit import conjoint
from tools.bench.surveys import camera, cars, sportscar


def fit_hb(study, **options):
    return conjoint.fit_hb(study, **{"seed": 1, "progress": False} | options)


def test_camera_matches_bayesm(outside):
    fit = fit_hb(camera(outside), prior="bayesm")
    reference = pd.read_csv(outside / "conjoint/camera_posterior.csv", index_col=0)
    for kind in "mean", "sd":
        draws = fit.posterior[f"population_{kind}"].transpose("parameter", ...)
        theirs = reference.loc[[f"{kind}_{name}" for name in draws.parameter.values]]
        error = array_stats.mcse(draws.to_numpy(), method="mean")
        gap = draws.mean(["chain", "draw"]).to_numpy() - theirs["bayesm_mean"]
        assert (abs(gap) < 4 * np.hypot(error, theirs["bayesm_mcse"])).all()
    worths = pd.read_csv(outside / "conjoint/camera_partworths.csv")
    ours = pd.DataFrame(fit.person_means, columns=fit.study.coding.columns)
    assert (ours.corrwith(worths[ours.columns]) > 0.99).all()


@pytest.mark.parametrize("prior", ["default", "bayesm", "maldonado"])
def test_camera_holdout(outside, prior):
    train, test = camera(outside).split(last=2)
    fit = fit_hb(train, prior=prior)
    score = fit.score(test)
    assert fit.converged
    assert score["hit_rate"] >= 0.71 and score["log_loss"] <= 0.725


@pytest.mark.parametrize("read", [cars, sportscar])
def test_defaults_converge(outside, read):
    assert fit_hb(read(outside)).converged


def test_a_class_of_thirty_converges():
    assert fit_hb(conjoint.simulate(30, seed=1)[0]).converged


def test_dummies_that_stand_for_none_have_no_switch(outside):
    fit = fit_hb(camera(outside), attendance=True, draws=20, chains=1)
    ignored = fit.ignored()
    assert (ignored["canon"] == 0).all() and ignored["zoom"].between(0, 1).all()
    assert ignored["zoom"].max() > 0.5
    assert any("groups" in note for note in fit.notes())


def test_dual_response_recovers_none():
    study, truth = conjoint.simulate(300, 12, dual=True, strength=0.5, seed=1)
    means = fit_hb(study, draws=300, chains=2).posterior["population_mean"]
    gap = means.mean(["chain", "draw"]) - truth.mean
    assert (abs(gap) < 4 * means.std(["chain", "draw"])).all()


def test_interaction_is_recovered_and_goes_with_its_attributes():
    survey = conjoint.simulate(300, 12, attributes={"a": 2, "b": 3}, seed=1)[0]
    roles = {"respondent": "respondent", "task": "task", "choice": "chosen"}
    study = conjoint.read(
        survey.to_frame(),
        **roles,
        attributes=["a", "b"],
        categorical=["a", "b"],
        interactions=[("a", "b")],
    )
    mean = np.array([0.5, 0.4, -0.6, 0.7, -0.3])
    weights = np.random.default_rng(1).normal(mean, 0.4, (300, 5))
    study = conjoint.answer(study, weights, seed=2)
    means = fit_hb(study, draws=300, chains=2).posterior["population_mean"]
    gap = means.mean(["chain", "draw"]) - mean
    assert (abs(gap) < 4 * means.std(["chain", "draw"])).all()

    used = fit_hb(study, attendance=True, draws=20, chains=1).person_draws != 0
    assert not used.all()
    assert (used[..., 3] == (used[..., 0] & used[..., 1])).all()


def test_one_seed_gives_one_result_on_any_number_of_threads():
    study = conjoint.simulate(40, ragged=True, seed=1)[0]
    fits = []
    for workers in 1, 2:
        with parallel_config(backend="threading", n_jobs=workers):
            fits.append(fit_hb(study, attendance=True, draws=30))
    assert fits[0].posterior.equals(fits[1].posterior)
    assert np.array_equal(fits[0].person_draws, fits[1].person_draws)
    assert not fits[0].posterior.equals(fit_hb(study, draws=30, seed=2).posterior)


@settings(max_examples=15, deadline=None)
@given(
    people=st.integers(4, 35),
    levels=st.lists(st.integers(2, 5), min_size=1, max_size=3),
    kind=st.sampled_from([{}, {"none": True}, {"dual": True}]),
    covariates=st.integers(0, 2),
    attendance=st.booleans(),
)
def test_any_shape_gives_finite_ordered_draws(
    people, levels, kind, covariates, attendance
):
    attributes = {f"a{n}": count for n, count in enumerate(levels)}
    study, _ = conjoint.simulate(
        people,
        4,
        attributes=attributes,
        ragged=True,
        covariates=covariates,
        **kind,
        seed=1,
    )
    rule = {"a0": list(range(1, levels[0] + 1))}
    fit = fit_hb(study, constraints=rule, attendance=attendance, draws=10, chains=1)
    assert np.isfinite(fit.person_draws).all() and np.isfinite(fit.new_people(3)).all()
    assert not conjoint.reversals(fit, rule).any(axis=None)
    assert fit.run.acceptance["respondents"] > 0.5
