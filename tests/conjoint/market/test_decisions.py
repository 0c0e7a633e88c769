"""The simulator, willingness to pay and the search, on small and awkward inputs."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import softmax

from marketlit import conjoint
from marketlit.conjoint import Market, best_products, willingness_to_pay
from marketlit.core.errors import DataError

WIFI = {"wifi": ["no", "yes"], "price": [2, 4, 6]}


def known(weights, attributes=WIFI, **survey):
    """A stand-in for a fit, in which people have exactly these weights."""
    weights = np.array(weights, dtype=float)
    _, truth = conjoint.simulate(len(weights), attributes=attributes, seed=1, **survey)
    return replace(truth, weights=weights)


def offer(wifi, price):
    return pd.DataFrame({"wifi": wifi, "price": price})


@pytest.fixture(scope="module")
def coffee():
    _, truth = conjoint.simulate(40, none=True, covariates=1, seed=3)
    rows = [["Alba", "dark", "no", 8], ["Brio", "light", "yes", 10]]
    return Market(truth, pd.DataFrame(rows, ["A", "B"], truth.study.coding.names))


@pytest.mark.parametrize("rule", ["preference", "first_choice"])
def test_equal_utilities_give_a_third_each(rule):
    fit = known([[0, 0, 0]], none=True)
    shares = Market(fit, offer(["no", "yes"], [2, 6]), rule=rule).shares()
    assert shares.index.tolist() == [0, 1, "none"]
    assert_allclose(shares["share"], 1 / 3)
    assert shares["lower"].isna().all()


def test_prices_interpolate_and_extrapolate_only_on_request():
    fit = known([[0, 1, 0.2]], categorical=["price"])  # worths 1, 0.2, -1.2
    shares = Market(fit, offer("no", [4.5, 2])).shares()["share"]
    assert_allclose(shares, softmax([0.75 * 0.2 + 0.25 * -1.2, 1]), atol=1e-6)
    with pytest.raises(DataError, match=r"'price'.*7 is out of range"):
        Market(fit, offer("no", [7, 2]))
    beyond = Market(fit, offer("no", [7, 2]), extrapolate=True).shares()["share"]
    assert_allclose(beyond, softmax([-1.9, 1]), atol=1e-6)


def test_opposite_people_are_simulated_one_by_one():
    fit = known([[4, 0], [-4, 0]])
    shares = Market(fit, offer(["no", "yes", "yes"], 4)).shares()["share"]
    assert_allclose(shares, [0.5, 0.25, 0.25], atol=1e-3)


def test_price_that_is_not_monotone_is_solved_and_flagged():
    worths = np.array([0, 0.1, -1]) + 0.3
    market = Market(
        known([[-0.25, *worths[:2]]], categorical=["price"]), offer("no", [2, 4])
    )
    found = willingness_to_pay(market, 0).iloc[0]
    assert found["wtp"] == pytest.approx(2 + 2 * 0.6 / 1.1, abs=1e-3)
    assert not found["extrapolated"] and "constrain" in found["note"]
    found = willingness_to_pay(market.with_products(offer("no", [6, 4])), 0).iloc[0]
    assert found["wtp"] == pytest.approx(2 * 0.5 / 1.1, abs=1e-3)
    assert found["extrapolated"] and "outside the tested 2 to 6" in found["note"]


def test_people_who_ignore_or_like_price_are_counted():
    fit = known([[-0.5, slope] for slope in (-1, -0.5, -0.25, -1e-9, 0.01, 0)])
    row = willingness_to_pay(fit).iloc[0]
    assert row["wtp"] == pytest.approx(4)  # the middle of 1, 2, 4, 1e9 and infinity
    assert (row["wrong_sign"], row["undefined"]) == (1, 1)
    assert np.isnan(willingness_to_pay(known([[-0.5, 0]]))["wtp"].item())


@pytest.mark.parametrize("slope", [0, 0.3])
def test_no_price_restores_the_share(slope):
    market = Market(known([[-0.5, slope]]), offer("no", [4, 4]))
    row = willingness_to_pay(market, 0).iloc[0]
    assert np.isnan(row["wtp"]) and "cannot tell" in row["note"]


def test_one_person_with_twenty_tasks_gets_an_honest_interval():
    study, _ = conjoint.simulate(
        1, 20, attributes=WIFI, mean=[-0.5, -0.1], covariance=0, seed=2
    )
    market = Market(conjoint.fit_logit(study), offer("no", [4, 4]))
    row = willingness_to_pay(market, 0).iloc[0]
    assert np.isinf(row["upper"]) and row["note"]


def test_first_choice_willingness_is_the_marginal_buyers():
    fit = known([[-1, -1], [-0.25, -1], [-2, -1]])  # the feature is worth 2, 0.5 and 4
    market = Market(fit, offer(["no", "yes"], [2, 3]), rule="first_choice")
    assert market.shares()["share"][0] == pytest.approx(1 / 3)
    assert willingness_to_pay(market, 0)["wtp"].item() == pytest.approx(1, abs=1e-3)


def test_money_units_do_not_matter():
    cents = {"wifi": ["no", "yes"], "price": [20_000, 40_000, 60_000]}
    tastes = np.array([[-0.5, -0.8], [0.1, -0.3], [-1, -0.6]])
    small = Market(known(tastes), offer(["no", "yes"], [3, 5]))
    large = Market(known(tastes * [1, 1e-4], cents), offer(["no", "yes"], [3e4, 5e4]))
    assert_allclose(large.shares()["share"], small.shares()["share"], atol=1e-6)
    wtp = [willingness_to_pay(market, 0)["wtp"].item() for market in (small, large)]
    assert wtp[1] == pytest.approx(1e4 * wtp[0], rel=1e-3)


def test_weights_and_segments(coffee):
    ids = coffee.fit.study.respondents
    weights = pd.Series(np.arange(40.0), ids)
    chances = softmax(coffee.fit.weights @ coffee.rows.T, axis=1)
    weighted = replace(coffee, weights=weights[::-1])
    assert_allclose(
        weighted.shares()["share"], np.average(chances, 0, weights), atol=1e-6
    )
    old = np.asarray(ids > 30)
    by = weighted.shares(by=pd.Series(np.where(old, "old", "young"), ids))
    wanted = np.average(chances, 0, weights * old)
    assert_allclose(by.loc["old", "share"], wanted, atol=1e-6)
    fit = replace(
        coffee.fit, study=replace(coffee.fit.study, weights=weights.to_numpy())
    )
    chosen = Market(fit, coffee.products, weights=pd.Series(old, ids))
    assert_allclose(chosen.shares()["share"], wanted, atol=1e-6)


def test_a_market_keeps_its_own_copy(coffee):
    products = coffee.products.copy()
    market = Market(coffee.fit, products)
    products.loc["A", "price"] = 12
    assert market.products.loc["A", "price"] == 8


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (
            lambda m: m.with_products(m.products.assign(roast="burnt")),
            "'burnt'.*'roast'",
        ),
        (lambda m: m.with_products(m.products.drop(columns="organic")), "'organic'"),
        (lambda m: m.with_products(m.products[:0]), "from 1 to"),
        (
            lambda m: m.with_products(m.products.set_axis(["A", "none"])),
            "added for you",
        ),
        (lambda m: replace(m, rule="first choice"), "first_choice"),
        (lambda m: replace(m, scale=0), "scale"),
        (lambda m: replace(m, weights=[1] * 40), "respondent id"),
        (lambda m: Market(m.fit.study, m.products), "fit"),
        (lambda m: Market(known([[0, 0]]), offer("no", [2]), none=True), "no none"),
        (lambda m: m.sensitivity("C"), "no product 'C'"),
        (lambda m: m.price_curve("A", [5]), "out of range"),
        (lambda m: m.price_curve("A", price="cost"), "price="),
        (lambda m: willingness_to_pay(m), "Name the product"),
        (lambda m: willingness_to_pay(m, "A", {"price": 8}), "measure"),
        (lambda m: willingness_to_pay(m, "A", bundle={"roast": "burnt"}), "'burnt'"),
        (
            lambda m: best_products(m, banned=[{"organic": ["no", "yes"]}]),
            "organic no or yes",
        ),
        (lambda m: best_products(m, banned=[{"colour": "red"}]), "'colour'"),
        (lambda m: best_products(m, size=6, method="exact"), "limited to"),
        (lambda m: best_products(m, objective="margin"), "objective"),
        (lambda m: best_products(m, own="C"), "no product 'C'"),
    ],
)
def test_bad_input_is_named(coffee, call, words):
    with pytest.raises(DataError, match=words):
        call(coffee)


@settings(max_examples=12, deadline=None)
@given(
    st.sampled_from(["share", "revenue", "profit"]),
    st.sampled_from(["preference", "first_choice"]),
    st.sampled_from(["exact", "swaps"]),
    st.integers(1, 2),
    st.booleans(),
)
def test_search_agrees_with_trying_each_line(
    coffee, objective, rule, method, size, own
):
    market = replace(coffee, rule=rule)
    options = {
        "brand": ["Alba"],
        "roast": ["dark", "medium"],
        "organic": ["no", "yes"],
        "price": [7, 11],
    }
    names, values = list(options), []
    for line in combinations(product(*options.values()), size):
        ours = pd.DataFrame(
            [*market.products.to_numpy()[: int(own)], *line], columns=names
        )
        if ours.duplicated(names[:3]).any():
            continue
        everything = pd.concat([ours, market.products[int(own) :]], ignore_index=True)
        shares = market.with_products(everything).draws().to_numpy()[0, : len(ours)]
        margin = ours["price"] - 4 - 2 * (ours["organic"] == "yes")
        worth = {"share": shares.sum(), "revenue": 50 * shares @ ours["price"]}
        values.append(worth.get(objective, 50 * shares @ margin - 3 * size))
    money = {"base_cost": 4, "costs": {"organic": {"yes": 2}}, "fixed_costs": 3}
    found = best_products(
        market,
        objective=objective,
        size=size,
        options=options,
        own=["A"] * own,
        market_size=50,
        method=method,
        top=3,
        **money,
    )
    assert found.exact == (method == "exact")
    assert_allclose(found.table.iloc[::size, 5], sorted(values)[:-4:-1], rtol=1e-5)


def test_conditional_attributes_and_interactions():
    levels = {
        "form": ["beans", "ground"],
        "grind": ["coarse", "fine"],
        "price": [2, 4, 6],
    }
    table = conjoint.simulate(100, attributes=levels, seed=4)[0].to_frame()
    roles = {"respondent": "respondent", "task": "task", "choice": "chosen"}
    study = conjoint.read(
        table,
        attributes=list(levels),
        categorical=["price"],
        conditional={"grind": {"form": ["ground"]}},
        interactions=[("form", "price")],
        **roles,
    )
    products = pd.DataFrame(
        {"form": ["beans", "ground"], "grind": [None, "fine"], "price": [3, 5]}
    )
    market = Market(conjoint.fit_logit(study), products, extrapolate=True)
    assert "grind" not in market.sensitivity(0).index
    found = best_products(market, base_cost=1)
    assert len(found.table) == 9
    assert (found.table["grind"].isna() == (found.table["form"] == "beans")).all()
    assert found.table["probability_best"].sum() == pytest.approx(1)
    share = found.market.shares().loc["new", "share"]
    assert found.table.loc[1, "share"] == pytest.approx(share, abs=1e-6)
    rise = willingness_to_pay(market, 1, {"grind": "coarse"})["wtp"].item()
    restored = products.assign(grind="coarse", price=[3, 5 + rise])
    assert abs(market.compare(restored).loc[1, "change"]) < 0.002


def test_camera(outside):
    brands = ["canon", "sony", "nikon", "panasonic"]
    columns = [*brands, "pixels", "zoom", "video", "swivel", "wifi", "price"]
    roles = {"respondent": "respondent", "task": "task", "choice": "chosen"}
    study = conjoint.read(outside / "conjoint/camera.csv", attributes=columns, **roles)
    worths = pd.read_csv(outside / "conjoint/camera_partworths.csv")[columns]
    fit = replace(known([[0, 0]]), study=study, weights=worths.to_numpy())

    zoom = willingness_to_pay(fit).loc["zoom", 1]
    ratios = worths["zoom"] / (-worths["price"]).clip(1e-9)
    assert zoom["wtp"] == pytest.approx(ratios.median())
    assert zoom["wrong_sign"] == (worths["price"] > 0).sum() > 0

    rival = pd.DataFrame([[0, 1, 0, 0, 1, 1, 0, 0, 0, 1.79]], columns=columns)
    market = Market(fit, rival)
    popular = best_products(market, objective="share", base_cost=1)
    assert (popular.table[brands].sum(axis=1) == 1).all()
    assert popular.table.loc[1, "profit"] < 0
    assert market.sensitivity(0).loc[brands, "change"].abs().max() < 1e-6
