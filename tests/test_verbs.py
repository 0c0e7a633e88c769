"""The three families answer to the same verbs, with the same meaning."""

import inspect
import os
import subprocess
import sys

import examples
import numpy as np
import pandas as pd
import pytest

import marketlit
from marketlit import DataError, conjoint, demand, piles

PEOPLE = {
    "study": "respondents",
    "maxdiff": "respondents",
    "panel": "households",
    "sorts": "participants",
}


@pytest.mark.parametrize(("kind", "people"), PEOPLE.items())
def test_people_are_held_out_by_mask_id_or_chance(kind, people):
    data = getattr(examples, kind)()
    ids = getattr(data, people)
    mask = np.arange(len(ids)) % 3 == 1
    for wanted in (mask, list(mask), pd.Series(mask, ids)[::-1], list(ids[mask])):
        train, test = data.split(**{people: wanted})
        assert getattr(test, people).equals(ids[mask])
        assert getattr(train, people).equals(ids[~mask])
    assert len(train.to_frame()) + len(test.to_frame()) == len(data.to_frame())
    assert train.summary().index.equals(data.summary().index)
    one, same, other = (data.split(**{people: 5}, seed=n)[1] for n in (1, 1, 2))
    assert one.to_frame().equals(same.to_frame())
    assert not getattr(one, people).equals(getattr(other, people))


def test_a_panel_comes_back_from_its_frame():
    made, _ = demand.simulate(products=3, promoted=0.2, unavailable=0.1, seed=1)
    rows = made.to_frame()
    rng = np.random.default_rng(1)
    rows["brand"] = rng.choice(["a", "b", "c"], len(rows))
    rows["grams"] = rng.choice([100.0, 150.0, 300.0], len(rows))
    rows["deal"] = rng.choice([1, np.nan], len(rows))
    options = {"attributes": ["brand", "grams"], "promotions": made.promotions}
    options |= {"deal": "deal", "tariffs": {1: {"buy": 2, "pay": 1}}}
    again = demand.read(rows, **options).to_frame()
    pd.testing.assert_frame_equal(again[rows.columns], rows, check_dtype=False)


def test_sorts_come_back_from_their_frame():
    sorts, _ = piles.simulate(12, 15, shown=9, seed=1)
    again = piles.read(sorts.to_frame(), label="label")
    assert np.array_equal(again.piles, sorts.piles)
    assert np.array_equal(again.seen, sorts.seen)


def test_a_maxdiff_comes_back_from_its_frame():
    rows = examples.maxdiff().to_frame()
    pd.testing.assert_frame_equal(conjoint.read_maxdiff(rows).to_frame(), rows)


@pytest.mark.parametrize(
    ("family", "kind"),
    [
        (conjoint, "hb"),
        (conjoint, "classes"),
        (conjoint, "maxdiff"),
        (demand, "linear"),
    ],
)
def test_log_loss_se_is_the_error_of_the_log_loss(family, kind):
    fit = examples.MAKERS[kind]()
    data, people = (
        examples.data_of(fit),
        PEOPLE["study" if family is conjoint else "panel"],
    )
    each = [
        fit.score(data.split(**{people: [person]})[1])["log_loss"]
        for person in getattr(data, people)
    ]
    error = family.compare({"fit": fit}, data).loc["fit", "log_loss_se"]
    assert error == pytest.approx(pd.Series(each).sem(), rel=0.02)  # simulated


SLOW = """conjoint.fit_hb conjoint.fit_svm conjoint.design conjoint.best_products
    conjoint.fit_classes conjoint.turf conjoint.maxdiff_design
    conjoint.willingness_to_pay demand.fit_sequential demand.compare demand.scenario
    demand.elasticities demand.demand_curve demand.best_price demand.predictive_check
    demand.compensating_variation demand.DemandFit.predict demand.DemandFit.score
    demand.best_prices demand.price_check
    piles.fit piles.scan piles.certify piles.PilesFit.stability piles.Scan.fit
    piles.agreement piles.menu piles.product_map piles.segments piles.compare_groups"""


@pytest.mark.parametrize("name", SLOW.split())
def test_what_may_take_seconds_shows_progress(name):
    function = eval(name)
    assert inspect.signature(function).parameters["progress"].default is True


def test_hierarchical_bayes_runs_without_the_compiler():
    code = """
import numpy as np
from marketlit import conjoint
study, _ = conjoint.simulate(6, 4, attributes={"a": ["x", "y", "z"]}, seed=1)
fit = conjoint.fit_hb(study, draws=10, chains=1, seed=1, progress=False)
assert np.isfinite(fit.person_draws).all() and np.ptp(fit.person_draws, axis=0).any()
assert np.isfinite(conjoint.fit_classes(study, 2, starts=1, check=False).log_likelihood)
"""
    plain = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    subprocess.run([sys.executable, "-c", code], env=plain, check=True)


@pytest.mark.parametrize(("family", "kind"), [(conjoint, "hb"), (demand, "poisson")])
def test_a_second_wave_is_not_taken_for_the_same_people(family, kind, tmp_path):
    sizes = {"respondents": 20} if kind == "hb" else {"households": 20}
    first, second = (family.simulate(**sizes, seed=seed)[0] for seed in (1, 2))
    fit = getattr(family, f"fit_{kind}")(first.split(last=2)[0], **examples.QUICK)
    for call in (fit.score, fit.predict, lambda data: family.compare([fit], data)):
        with pytest.raises(DataError, match="same_people"):
            call(second)
    assert not fit.predict(second, same_people=False)["known"].any()
    assert fit.predict(second, same_people=True)["known"].all()
    marketlit.save(fit, tmp_path / "fit.nc")  # another day, with the data read again
    _, test = family.simulate(**sizes, seed=1)[0].split(last=2)
    assert marketlit.load(tmp_path / "fit.nc").predict(test)["known"].all()
