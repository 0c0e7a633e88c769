"""A simulator file gives the library's shares, and gives nobody away."""

import json
import re
from dataclasses import replace
from functools import cache

import examples
import numpy as np
import pandas as pd
import pytest
from simulators import CURVE_DRAWN, misses, opened

import marketlit
from marketlit import DataWarning, conjoint, datasets
from marketlit.conjoint.market.simulator import RULES

BAGS = {"brand": ["Alba", "Brio", "Duna"], "roast": "dark", "organic": "no", "price": 8}
SHELF = pd.DataFrame(BAGS, list("ABD"))


def surveyed(people):
    """A weighted study with a region for each person."""
    study, _ = conjoint.simulate(people, 12, none=True, seed=1)
    rng, ids = np.random.default_rng(1), pd.Index([f"id-{n}" for n in range(people)])
    facts = pd.DataFrame({"region": rng.choice(["north", "south"], people)}, ids)
    weights = rng.uniform(0.5, 2, people)
    return replace(study, respondents=ids, covariates=facts, weights=weights)


@cache
def fitted(people):
    return conjoint.fit_hb(surveyed(people), seed=1, progress=False)


def assert_agrees(page, market, path, **options):
    opened(page, market, path, **options)
    share, limit = misses(page, market, options.get("segments")).max(axis=(0, 1))
    assert share < 0.5 and limit < 1


@pytest.mark.browser
@pytest.mark.parametrize("rule", RULES)
def test_each_rule_with_weights_segments_and_calibration(rule, page, tmp_path):
    market = conjoint.Market(fitted(200), SHELF, rule=rule, scale=0.8)
    market = market.calibrated({"A": 0.5, "B": 0.3, "D": 0.2})
    assert_agrees(page, market, tmp_path / "a.html")


@pytest.mark.browser
@pytest.mark.parametrize("population", [True, False])
def test_two_thousand_people_fit_in_five_megabytes(population, page, tmp_path):
    market = conjoint.Market(fitted(2000), SHELF, population=population)
    assert_agrees(page, market, tmp_path / "a.html")
    assert (tmp_path / "a.html").stat().st_size < 5e6


def other_models():
    study, quick = surveyed(120), examples.QUICK | {"draws": 100}
    rows = study.to_frame().dropna(subset="brand")
    rows = rows[rows.groupby(["respondent", "task"])["chosen"].transform("any")]
    roles = {"respondent": "respondent", "task": "task", "choice": "chosen"}
    crossed = {"attributes": list(BAGS), "interactions": [("brand", "price")]}
    return {
        "logit": lambda: conjoint.fit_logit(study),
        "classes": lambda: conjoint.fit_classes(study, 3, seed=1),
        "svm": lambda: conjoint.fit_svm(study, C=1, epsilon=0.1, theta=0.3),
        "attendance": lambda: conjoint.fit_hb(study, attendance=True, **quick),
        "bends": lambda: conjoint.fit_hb(
            study, bend=["price"], constraints={"price": "decreasing"}, **quick
        ),
        "interactions": lambda: conjoint.fit_hb(
            conjoint.read(rows, categorical=["price"], **roles, **crossed), **quick
        ),
        "truth": lambda: conjoint.simulate(50, seed=1)[1],
    }


@pytest.mark.browser
@pytest.mark.filterwarnings("ignore::marketlit.ConvergenceWarning")
@pytest.mark.parametrize("kind", other_models())
def test_every_kind_of_fit(kind, page, tmp_path):
    fit = other_models()[kind]()
    for rule in ("preference", "first_choice"):
        assert_agrees(page, conjoint.Market(fit, SHELF, rule=rule), tmp_path / "a.html")


def shown(page):
    return [float(text[:-1]) for text in page.locator(".share b").all_inner_texts()]


@pytest.mark.browser
def test_the_client_edits_adds_and_removes_products(page, tmp_path):
    offers = [["fixed", 9, 0, 1, 0], ["seasonal", None, 1, 0, 1]]
    fit = conjoint.fit_logit(datasets.electricity(by_tariff=True))
    offers = pd.DataFrame(offers, ["Utility", "National"], fit.study.coding.names)
    market, errors = conjoint.Market(fit, offers), []
    page.on("pageerror", lambda error: errors.append(error))
    opened(page, market, tmp_path / "a.html")

    def expect(*rows):
        products = pd.DataFrame(rows, columns=offers.columns)
        shares = 100 * market.with_products(products).shares()["share"]
        assert shown(page) == pytest.approx(shares.tolist(), abs=0.06)

    utility, national = (page.locator(".card").nth(n) for n in (0, 1))
    assert national.get_by_label("price").is_hidden()
    for typed in "8.5", "99":  # the second is out of range, and is put back
        utility.get_by_label("price").fill(typed)
        utility.get_by_label("price").blur()
        expect(["fixed", 8.5, 0, 1, 0], offers.loc["National"].tolist())
    assert "price only at 7, 9" in utility.inner_text()
    page.wait_for_function(f"() => {CURVE_DRAWN}")
    cheapest = market.price_curve("Utility", [7])["share"].item()
    assert f"7: {cheapest:.1%}" in page.inner_text("#points")
    page.click("#add")
    national.get_by_label("tariff").select_option(label="fixed")
    national.get_by_label("local").select_option(label="yes")
    assert "never showed" in national.inner_text()
    utility.get_by_text("Remove").click()
    expect(["fixed", 7, 1, 1, 1], offers.loc["National"].tolist())
    page.click("#reset")
    expect(*offers.to_numpy().tolist())
    assert not errors


@pytest.mark.browser
def test_labels_stay_text_and_nothing_is_requested(page, tmp_path):
    events, labels = [], examples.LABELS
    for kind in ("request", "dialog", "pageerror"):
        page.on(kind, lambda event: events.append(event))
    offers = pd.DataFrame({"<b>brand": labels, "roast": "dark", "price": 8}, labels)
    market = conjoint.Market(conjoint.fit_logit(examples.study()), offers)
    split = pd.Series(np.resize(labels[::3], 20), market.fit.study.respondents)
    page.set_viewport_size({"width": 390, "height": 800})
    opened(page, market, tmp_path / "a.html", title=labels[0], segments={"<u>": split})
    before = shown(page)
    page.select_option("#segment", label=f"<u>: {labels[0]} (10 people)")
    assert shown(page) != before
    assert page.locator(".share > span").all_inner_texts()[:4] == labels
    assert len(events) == 1 and not page.locator("img, u").count()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def model_of(market, path, **options):
    marketlit.report(market, path, **options)
    return json.loads(re.search(r'json">(.*?)</script>', path.read_text("utf-8"))[1])


@pytest.mark.parametrize("rule", ["preference", "first_choice"])
def test_the_file_is_the_same_whoever_answered_first(rule, tmp_path):
    _, truth = conjoint.simulate(60, seed=1)
    order = np.random.default_rng(1).permutation(60)
    others = replace(truth, weights=truth.weights[order])
    markets = [conjoint.Market(fit, SHELF, rule=rule) for fit in (truth, others)]
    assert model_of(markets[0], tmp_path / "a.html") == model_of(
        markets[1], tmp_path / "b.html"
    )


def test_no_id_or_personal_fact_is_in_the_file(tmp_path):
    study = surveyed(60)
    facts = study.covariates.assign(
        job=["surgeon"] + ["nurse"] * 59,
        income=np.append(np.arange(59.0), 987654.0),
        email=[f"{who}@example.org" for who in study.respondents],
    )
    fit = conjoint.fit_logit(replace(study, covariates=facts))
    market, path = conjoint.Market(fit, SHELF), tmp_path / "a.html"
    with pytest.warns(DataWarning, match="'job'"):
        marketlit.report(market, path)
    text = path.read_text("utf-8")
    assert "region: north" in text
    marketlit.report(market, path, segments=["income"])
    text += path.read_text("utf-8")
    assert "income: over" in text
    assert not re.search(r"id-\d|surgeon|nurse|example\.org|987654|9\.877e", text)
