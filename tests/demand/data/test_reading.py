"""The demand readers: outside files, bad input, and what must not change a panel."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from marketlit import datasets, demand
from marketlit.core.errors import DataError

PIZZA = ["brand", "size", "crust", "topping", "coverage", "cheese"]
seeds = st.integers(0, 2**32 - 1)


def offers(seed=0):
    """A long table with unequal trips, and prices that move by week."""
    rng = np.random.default_rng(seed)
    prices, shown = rng.integers(50, 300, (6, 3)) / 100, rng.random((6, 3)) < 0.3
    shown[:2, 0] = True, False
    rows = [
        (f"h{i}", t, t, name, rng.poisson(0.7), prices[t, j], 4 + j, shown[t, j])
        for i in range(11)
        for t in range(rng.integers(2, 7))
        for j, name in enumerate("abc")
    ]
    names = ["household", "trip", "week", "product", "quantity", "price", "size", "ad"]
    return pd.DataFrame(rows, columns=names)


def till_and_prices(table):
    """One line for each unit bought, and one for bread on every trip."""
    lines = table.loc[table.index.repeat(table["quantity"])].assign(quantity=1)
    bread = table[table["product"] == "a"].assign(product="bread", quantity=0.5)
    prices = table.drop(columns=["household", "trip", "quantity"]).drop_duplicates()
    return pd.concat([lines, bread]).drop(columns="price"), prices


def assert_same(left, right):
    for name in ["households", "products", "trips", "trip_start", "quantity", "price"]:
        assert_array_equal(getattr(left, name), getattr(right, name), err_msg=name)
    assert_array_equal(left.sizes, right.sizes)
    assert_array_equal(left.features, right.features)


def test_bundled_yogurt_equals_the_outside_file(outside):
    path = outside / "demand" / "yogurt.csv"
    pd.testing.assert_frame_equal(datasets.table("yogurt"), pd.read_csv(path))
    assert_same(datasets.yogurt(), demand.read(path, size="size"))


def test_pizza_is_read_by_its_attributes(outside):
    path = outside / "demand" / "pizza.csv"
    panel, table = demand.read(path, attributes=PIZZA), pd.read_csv(path)
    assert not panel.constants
    assert panel.features.shape == (170 * 12, 6, 1 + 5 + 1 + 3 + 5 + 1 + 1)
    assert_array_equal(panel.quantity.ravel(), table["quantity"])
    column = panel.features[..., panel.feature_names.index("brand: DiGi")].ravel()
    assert_array_equal(column, (table.brand == "DiGi") * 1 - (table.brand == "Tony"))


@settings(max_examples=15)
@given(seeds)
def test_row_order_changes_nothing(seed):
    table, options = offers(seed), {"size": "size", "promotions": ["ad"]}
    shuffled = table.sample(frac=1, random_state=seed)
    assert_same(demand.read(table, **options), demand.read(shuffled, **options))


@settings(max_examples=15)
@given(seeds, st.permutations(["None", "NA", "007"]))
def test_renaming_moves_labels_but_not_values(seed, names):
    table, label = offers(seed), dict(zip("abc", names, strict=True))
    renamed = table.assign(
        product=table["product"].map(label), household="00" + table["household"].str[1:]
    )
    before, after = demand.read(table), demand.read(renamed)
    columns = [after.position(name) for name in names]
    assert list(after.households) == [f"00{i}" for i in range(11)]
    assert_array_equal(after.quantity[:, columns], before.quantity)
    assert_array_equal(after.price[:, columns], before.price)


@settings(max_examples=15)
@given(seeds)
def test_till_lines_rebuild_the_long_table(seed):
    table, options = offers(seed), {"size": "size", "promotions": ["ad"]}
    tables = [t.sample(frac=1, random_state=seed) for t in till_and_prices(table)]
    built = demand.read_purchases(*tables, on="week", products=list("abc"), **options)
    assert_same(built, demand.read(table, **options))


@settings(max_examples=15)
@given(seeds, st.integers(1, 3))
def test_split_keeps_every_trip_once(seed, last):
    panel = demand.read(offers(seed))
    train, test = panel.split(last=last)
    assert train.quantity.sum() + test.quantity.sum() == panel.quantity.sum()
    assert list(train.households) == list(panel.households)
    assert set(np.diff(test.trip_start)) == {last}
    kept = np.diff(train.trip_start)[train.households.get_indexer(test.households)]
    assert_array_equal(test.trips[test.trip_start[:-1]], kept)


def test_three_ways_to_say_unavailable_agree():
    table = offers()
    gone = (table["week"] == 1) & (table["product"] == "b")
    table.loc[gone, ["quantity", "price"]] = 0, np.nan
    table["stocked"] = ~gone
    missing = demand.read(table[~gone])
    assert np.isinf(missing.price).sum() == gone.sum() == 11
    assert_same(missing, demand.read(table, available="stocked"))
    options = {"on": "week", "products": list("abc"), "available": "stocked"}
    assert_same(missing, demand.read_purchases(*till_and_prices(table), **options))


def test_a_deal_applies_only_where_it_is_named():
    table = offers()
    table["deal"] = np.where(table["ad"], "pair", "")
    panel = demand.read(table, deal="deal", tariffs={"pair": {"buy": 2, "pay": 1}})
    paid = np.where(table["ad"], np.ceil(table["quantity"] / 2), table["quantity"])
    assert_allclose(panel.cost(panel.quantity).ravel(), paid * table["price"])


@pytest.mark.parametrize(
    ("column", "value", "remedy"),
    [
        ("quantity", 1.5, "whole number"),
        ("quantity", -1, "net out returns"),
        ("quantity", 1001, "limit"),
        ("quantity", None, "Type a number"),
        ("price", None, "Fill it in"),
        ("price", 0, "above zero"),
        ("price", "n/a", "Type a number"),
        ("product", "a", "listed twice"),
        ("product", None, "Fill it in"),
        ("size", 99, "one size"),
        ("ad", 2, "0/1"),
    ],
)
def test_a_bad_cell_names_household_column_and_remedy(column, value, remedy):
    table = offers().astype(object)
    table.loc[len(table) - 1, column] = value
    with pytest.raises(DataError, match=f"'{column}'.*household h10.*{remedy}"):
        demand.read(table, size="size", promotions=["ad"])


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda t: t[t["quantity"] > 0], {}, "read_purchases"),
        (lambda t: t.assign(quantity=0), {}, "Every quantity is zero"),
        (lambda t: t.assign(product=t.index), {}, "limit is 100"),
        (lambda t: t.assign(k="x" + t.index.astype(str)), {"attributes": "k"}, "an id"),
        (lambda t: t.assign(k="x"), {"attributes": "k"}, "never varies"),
        (lambda t: t.assign(k=0), {"available": "k"}, "not on offer"),
        (lambda t: t.assign(k="pair"), {"deal": "k"}, "Add a rule"),
        (
            lambda t: t.assign(k=t["ad"]),
            {"promotions": ["ad", "k"]},
            "'k' is collinear",
        ),
        (lambda t: t, {"attributes": ["product", "size"]}, "'size' is collinear"),
        (lambda t: t, {"attributes": ["price"]}, "through the budget"),
        (lambda t: t, {"price": "quantity"}, "two roles"),
        (lambda t: t, {"price": "prize"}, "Did you mean 'price'"),
        (lambda t: t, {"tariffs": {"d": [1, 1.5]}}, "no product 'd'"),
    ],
)
def test_a_bad_table_is_refused(change, options, message):
    with pytest.raises(DataError, match=message):
        demand.read(change(offers()), **options)


def test_till_lines_never_guess():
    lines, prices = till_and_prices(offers())
    category = {"on": "week", "products": list("abc")}
    for tables, options, message in [
        ((lines, prices), {"on": "week"}, "'bread'.*price list lacks it"),
        ((lines, prices.iloc[1:]), category, "no price of 'a'"),
        ((lines, prices[prices["week"] != 1]), category, "no such 'week'"),
        ((lines, prices), {"products": list("abc")}, "two prices at once"),
        ((lines.assign(trip=1), prices), category, "must agree in 'week'"),
        ((lines, prices), {"on": "week", "products": ["a", "z"]}, "has no 'z'"),
    ]:
        with pytest.raises(DataError, match=message):
            demand.read_purchases(*tables, **options)
