"""Reports keep users' text as text, leak nothing, and work offline."""

import zipfile

import examples
import pandas as pd
import pytest
import xarray as xr

import marketlit
from marketlit import conjoint, demand
from marketlit.pages import guide_of
from marketlit.reports import reportable
from marketlit.storage import FORMAT


def saved(kind):
    return marketlit.load(examples.SAVED / f"format{FORMAT}" / f"{kind}.nc")


def workbook_xml(path):
    with zipfile.ZipFile(path) as book:
        return b"".join(map(book.read, book.namelist())).decode()


@pytest.mark.parametrize("kind", examples.MAKERS)
def test_labels_stay_text(kind, tmp_path):
    fit = saved(kind)
    marketlit.report(fit, tmp_path / "report.html")
    marketlit.report(fit, tmp_path / "tables.xlsx")
    for markup in (tmp_path / "report.html").read_text("utf-8"), fit._repr_html_():
        assert "<script" not in markup and "<img src=x" not in markup
    assert (
        "&lt;script&gt;" in (tmp_path / "report.html").read_text("utf-8")
        or kind == "scan"
    )
    assert "<f>" not in workbook_xml(tmp_path / "tables.xlsx")


def test_the_workbook_has_utilities_by_original_id(tmp_path):
    fit = saved("hb")
    marketlit.report(fit, tmp_path / "tables.xlsx")
    sheet = "Part-worths by respondent"
    table = pd.read_excel(
        tmp_path / "tables.xlsx", sheet, index_col=0, engine="calamine"
    )
    assert list(table.index) == list(fit.study.respondents)
    assert table["<b>brand: =1+1"].tolist() == pytest.approx(
        fit.partworths()["<b>brand", "=1+1"].tolist()
    )


def test_no_address_reaches_the_results(outside, tmp_path):
    files = [
        outside / "conjoint" / f"solar_{part}.csv" for part in ("design", "responses")
    ]
    fit = conjoint.fit_hb(conjoint.read_sawtooth(*files), **examples.QUICK)
    marketlit.save(fit, tmp_path / "fit.nc")
    marketlit.report(fit, tmp_path / "report.html")
    marketlit.report(fit, tmp_path / "tables.xlsx")
    written = [
        xr.load_dataset(tmp_path / "fit.nc")["description"]
        .to_numpy()
        .tobytes()
        .decode(),
        (tmp_path / "report.html").read_text("utf-8"),
        workbook_xml(tmp_path / "tables.xlsx"),
    ]
    addresses = pd.read_csv(files[1])["sys_IPAddress"].dropna()
    assert len(addresses) > 20 and all("Warranty" in text for text in written)
    assert not [a for a in addresses for text in written if a in text]


@pytest.mark.browser
def test_reports_request_nothing_and_run_nothing(page, tmp_path):
    requests, dialogs = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("dialog", lambda dialog: (dialogs.append(dialog.message), dialog.dismiss()))
    for kind in examples.MAKERS:
        marketlit.report(saved(kind), path := tmp_path / f"{kind}.html")
        page.goto(path.as_uri())
        assert examples.LABELS[0] in page.inner_text("body") or kind == "scan"
        assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
    assert not dialogs
    assert requests == [
        (tmp_path / f"{kind}.html").as_uri() for kind in examples.MAKERS
    ]


def searches():
    offers = {"<b>brand": examples.LABELS[:3], "roast": "dark", "price": 8}
    market = conjoint.Market(saved("hb"), pd.DataFrame(offers, examples.LABELS[:3]))
    ours = examples.LABELS[0]
    return {
        "launch": lambda: conjoint.best_products(market, base_cost=5, own=ours),
        "line": lambda: conjoint.best_products(market, size=2),
        "prices": lambda: conjoint.best_prices(market, {ours: 5}),
        "range": lambda: demand.best_prices(saved("hurdle"), {ours: 0.5}, trips=500),
        "one price": lambda: demand.best_price(saved("hurdle"), ours, {ours: 0.5}),
    }


SEARCHES = ["launch", "line", "prices", "range", "one price"]


@pytest.mark.parametrize("kind", [*examples.MAKERS, *SEARCHES])
def test_a_manager_is_told_the_subject_the_conclusion_and_how_to_read(kind):
    result = reportable(searches()[kind]() if kind in SEARCHES else saved(kind))
    assert result.heading != result.title and result.studied() != f"{result.title}."
    assert 1 <= len(result.conclusion()) <= 3
    assert result.how_sure() or result.failed_checks()
    for name in [*result.tables(), *result.figures()]:
        assert guide_of(name, result.guides())[1].text, name


@pytest.mark.parametrize("kind", SEARCHES)
def test_a_search_has_a_report(kind, tmp_path):
    found = searches()[kind]()
    marketlit.report(found, tmp_path / "tables.xlsx")
    marketlit.report(found, tmp_path / "report.html", title="<i>Spring")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<script" not in page and "<h1>&lt;i&gt;Spring" in page
    assert "<f>" not in workbook_xml(tmp_path / "tables.xlsx")
    assert "had not settled" in page


def test_only_a_failed_check_gets_a_box(tmp_path):
    study, _ = conjoint.simulate(100, seed=1)
    coins = conjoint.answer(study, 0, seed=1)
    for data, fails in (study, False), (coins, True):
        marketlit.report(fit := conjoint.fit_logit(data), tmp_path / "report.html")
        top = (tmp_path / "report.html").read_text("utf-8").split("What was studied")[0]
        assert (
            ("Read this first" in top) == ("Do not act" in fit.conclusion()[0]) == fails
        )


@pytest.mark.browser
@pytest.mark.parametrize("kind", ["attendance", "hurdle", "piles", "launch"])
def test_a_report_fits_a_phone_and_a_printed_page(kind, page, tmp_path):
    result = searches()[kind]() if kind in SEARCHES else saved(kind)
    marketlit.report(result, path := tmp_path / "report.html")
    for media, width in ("screen", 390), ("print", 718):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= width
