"""Reports keep users' text as text, leak nothing, and work offline."""

import zipfile

import examples
import pandas as pd
import pytest
import xarray as xr

import marketlit
from marketlit import conjoint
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
