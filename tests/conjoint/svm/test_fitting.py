"""The SVM against HiGHS, and on the camera survey."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from joblib import parallel_config
from numpy.testing import assert_allclose
from scipy.optimize import linprog

from marketlit import conjoint
from marketlit.conjoint.svm.elimination import Features, eliminate

ROLES = {"respondent": "respondent", "task": "task", "choice": "chosen"}
BRANDS = ["canon", "sony", "nikon", "panasonic"]
OTHERS = ["pixels", "zoom", "video", "swivel", "wifi", "price"]
COSTS = np.array([1 / 8, 1 / 2, 1, 4, 32])


def raw_weights(rows, people, sparse=True, costs=COSTS, thresholds=(0.0,)):
    """(people, costs, thresholds, K) on the columns as given, each an attribute."""
    K = rows.shape[1]
    features = Features(np.eye(K), np.arange(K + 1), ())
    start = np.arange(people + 1) * (len(rows) // people)
    rows = np.ascontiguousarray(rows, dtype=float)
    return eliminate(rows, start, features, sparse, costs, np.array(thresholds))


def objective(rows, cost, weights):
    return np.abs(weights).sum() + cost * np.maximum(0, 1 - rows @ weights).sum()


# Few distinct values make ties, repeated rows and blank columns common.
knotty = arrays(
    float,
    st.tuples(st.integers(1, 25), st.integers(1, 8)),
    elements=st.sampled_from([-1, -0.5, 0, 1 / 3, 1]),
    fill=st.nothing(),
)


@given(knotty)
def test_solver_reaches_the_linear_programs_optimum(rows):
    M, K = rows.shape
    margins = np.hstack([rows, -rows, np.eye(M)])
    for cost, weights in zip(COSTS, raw_weights(rows, 1)[0, :, 0], strict=True):
        best = linprog(np.r_[np.ones(2 * K), np.full(M, cost)], -margins, -np.ones(M))
        assert_allclose(objective(rows, cost, weights), best.fun, atol=1e-6)


@given(knotty, st.booleans())
def test_order_and_restarts_do_not_matter(rows, sparse):
    thresholds = (0, 0.1, 0.3)
    warm = raw_weights(rows, 1, sparse, COSTS, thresholds)[0, -2]
    cold = raw_weights(rows[::-1, ::-1], 1, sparse, COSTS[-2:-1], thresholds)[0, 0]
    assert_allclose(warm, cold[:, ::-1], atol=2e-6)


def test_no_zigzag_across_a_crease_that_exactly_flattens_the_descent():
    # Each pair is one comparison's chosen and rejected level of ten attributes.
    pairs = """
    1221302023-3113021212 1221300003-2002010300 3301000210-0100000330
    3301030211-0203000002 0010113120-2032202000 0100113120-3303330000
    0201312002-3002103200 0231010002-2103000303 3030120000-0020001000
    0301020022-0000031313 2320003322-0130102231 2020003322-1030302203
    2210000330-3120130220 0212000332-0333300223 0000003003-0103300010
    0000003303-0102112002 0211023130-0300001220 0011220130-3003310211
    """
    levels = np.array(
        [[list(map(int, side)) for side in p.split("-")] for p in pairs.split()]
    )
    rows = np.subtract(*np.eye(4)[levels].swapaxes(0, 1)).reshape(-1, 40)
    features, start = Features(np.eye(40), np.arange(0, 41, 4), ()), np.array([0, 18])
    costs, thresholds = 2.0 ** np.arange(-5, 6), np.array([0.3])
    warm, cold = (
        eliminate(rows, start, features, True, tried, thresholds)[0, -1]
        for tried in (costs, costs[-1:])
    )
    assert_allclose(warm, cold, atol=2e-6)


def test_workers_do_not_matter():
    study, _ = conjoint.simulate(30, 6, dual=True, ragged=True, seed=1)
    with parallel_config(backend="threading", n_jobs=1):
        alone = conjoint.fit_svm(study)
    together = conjoint.fit_svm(study)
    assert alone.tuning.equals(together.tuning)
    assert np.array_equal(alone.person_means, together.person_means)


@pytest.fixture(scope="module")
def camera(outside):
    return pd.read_csv(outside / "conjoint" / "camera.csv")


def test_camera_objectives_and_weights(camera):
    study = conjoint.read(camera, attributes=BRANDS + OTHERS, **ROLES)
    rows = study.split(last=2)[0].differences().rows
    weights = raw_weights(rows, 332)[:, :, 0]
    people = np.split(rows, 332)
    totals = [
        sum(objective(d, cost, w) for d, w in zip(people, weights[:, c], strict=True))
        for c, cost in enumerate(COSTS)
    ]
    expected = [1281.813754, 2847.748991, 4096.157798, 8015.349934, 22217.850062]
    assert_allclose(totals, expected, rtol=1e-9)
    assert_allclose(objective(people[0], 1, weights[0, 2]), 15.324444, atol=1e-6)
    l1 = [0.608889, 0.942222, 1.053333, 1.164444, 0.555556]
    l1 += [0.222222, 0.666667, 0.777778, 0.888889, -1.333333]
    l2 = [0.567146, 0.862065, 0.998786, 1.020265, 0.683602]
    l2 += [0.273441, 0.705080, 0.841801, 0.863280, -1.410161]
    assert_allclose(weights[0, 2], l1, atol=1e-6)
    assert_allclose(raw_weights(people[0], 1, sparse=False)[0, 2, 0], l2, atol=1e-6)


def test_camera_predictions_do_not_depend_on_the_layout(camera):
    other = camera.assign(price=100 * camera["price"]).sample(frac=1, random_state=1)
    roles = ROLES | {"alternative": "alternative"}
    studies = [
        conjoint.read(camera, attributes=BRANDS + OTHERS, **roles),
        conjoint.read(other, attributes=(BRANDS + OTHERS)[::-1], **roles),
        conjoint.read(camera, attributes=OTHERS, groups={"brand": BRANDS}, **roles),
    ]
    predicted = []
    for study in studies:
        train, test = study.split(last=2)
        fit = conjoint.fit_svm(train)
        assert fit.score(test)["hit_rate"] >= 0.68
        predicted.append(fit.predict(test)["probability"])
    assert_allclose(predicted[1:], [predicted[0]] * 2, atol=1e-6)


def test_interactions_and_conditions_do_not_depend_on_units():
    study, _ = conjoint.simulate(30, 8, none=True, seed=2)
    table = study.to_frame()
    options = ROLES | {
        "attributes": list(study.coding.names),
        "none": "none",
        "interactions": [("brand", "price")],
        "conditional": {"roast": {"organic": ["yes"]}},
    }
    predicted = []
    for price in (table["price"], 100 * table["price"] + 50):
        study = conjoint.read(table.assign(price=price), **options)
        fit = conjoint.fit_svm(study)
        assert list(fit.uses) == [*study.coding.names, "brand x price"]
        predicted.append(fit.predict(study)["probability"])
    assert_allclose(*predicted, atol=1e-6)
