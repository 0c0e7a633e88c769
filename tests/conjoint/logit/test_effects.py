"""Marginal means and AMCEs, and their clustered errors, are those of statsmodels."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from marketlit import conjoint, datasets
from tools.bench import surveys


def regression(rows, x):
    weights = rows.get("respondent_weight", 1.0)
    clusters = {"groups": rows["respondent"].to_numpy()}
    model = sm.WLS(rows["chosen"], x.astype(float), weights)
    return model.fit(cov_type="cluster", cov_kwds=clusters, use_t=True)


def assert_same(ours, theirs):
    expected = [theirs.params, theirs.bse, *theirs.conf_int().to_numpy().T]
    np.testing.assert_allclose(ours.to_numpy().T, expected, atol=1e-9)


@pytest.mark.parametrize("segment", ["All", "1"])
def test_a_weighted_ragged_survey_with_none(segment):
    study, _ = conjoint.simulate(90, 8, 4, none=True, ragged=True, seed=1)
    study = replace(study, weights=np.linspace(0.2, 3, 90))
    by, names = study.respondents.to_series() % 2, list(study.coding.names)
    rows = study.to_frame().query("none == 0")
    rows = rows if segment == "All" else rows[rows["respondent"] % 2 == 1]
    means = conjoint.marginal_means(study, by).summary().loc[segment]
    for name in names:
        assert_same(means.loc[name], regression(rows, pd.get_dummies(rows[name])))
    x = pd.get_dummies(rows[names], columns=names, drop_first=True).assign(one=1)
    effects = conjoint.amce(study, by).summary().loc[segment]
    theirs = regression(rows, x)
    ours = effects[effects["standard_error"] > 0][["effect", "standard_error"]]
    np.testing.assert_allclose(ours.T, [theirs.params[:-1], theirs.bse[:-1]], atol=1e-9)


def test_immigration_averages_over_the_allowed_pairs(outside):
    study = surveys.immigration(outside)
    rows, ours = study.to_frame(), conjoint.amce(study).summary()
    partner = {"Education": "Job", "CountryOfOrigin": "ReasonForApplication"}
    for a, b in partner.items():
        rows[f"{a} cell"] = rows[a] + "/" + rows[b]
    free = [n for n in study.coding.names if n not in {*partner, *partner.values()}]
    x = pd.get_dummies(rows[[*free, *(f"{a} cell" for a in partner)]], drop_first=True)
    theirs = regression(rows, x := x.assign(one=1))

    def cell(name, level, other):
        if name in free:
            return x.columns == f"{name}_{level}"
        if name in partner:
            return x.columns == f"{name} cell_{level}/{other}"
        return x.columns == f"{tied[name]} cell_{other}/{level}"

    tied = partner | {b: a for a, b in partner.items()}
    for name, level in ours.index:
        base = study.coding[name].levels[0]
        met = rows.groupby(name)[tied.get(name, "task")].agg(set)
        pairs = [
            1.0 * cell(name, level, m) - cell(name, base, m)
            for m in met[level] & met[base]
        ]
        contrast = np.mean(pairs, axis=0)
        error = np.sqrt(contrast @ theirs.cov_params() @ contrast)
        found = ours.loc[(name, level), ["effect", "standard_error"]]
        assert found.tolist() == pytest.approx(
            [contrast @ theirs.params, error], abs=1e-9
        )


def test_coin_flips_rarely_give_a_finding():
    study, _ = conjoint.simulate(100, 8, seed=1)
    by, claims = study.respondents.to_series() % 2, []
    for seed in range(60):
        guessed = conjoint.answer(study, 0, seed=seed)
        for method in conjoint.amce, conjoint.marginal_means:
            said = method(guessed, by).findings()
            claims += ["No level" not in said[0], "do not clearly" not in said[-1]]
    assert np.mean(claims) < 0.08


def test_an_attribute_that_only_some_products_have():
    effects = conjoint.amce(datasets.electricity(by_tariff=True))
    assert effects.summary().loc["tariff", "effect"].iloc[1:].lt(0).all()
    assert "'tariff' and 'price'" in " ".join(effects.notes)


def test_a_lone_respondent_gets_no_limits_and_a_warning():
    study, _ = conjoint.simulate(40, 8, seed=1)
    found = conjoint.marginal_means(study, study.respondents.to_series() == 1)
    assert found.summary().loc["True"]["lower"].isna().all()
    assert "under 30 people" in repr(found) and found.findings() and found.plot()
