"""Every reader gives the clean file's result, however the file was saved."""

import inspect
import warnings

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from marketlit import DataError, DataWarning, conjoint, demand, piles
from marketlit.core.cells import clean, spelling
from marketlit.core.tables import read_table
from marketlit.core.writing import write_table

ROLES = {"respondent": "id", "task": "task", "choice": "chosen"}


def survey(levels):
    """Six people see each ordered pair of the levels once."""
    pairs = [(a, b) for a in levels for b in levels if a != b]
    rows = [
        (person, task, level, int(place == (person + task) % 2))
        for person in range(1, 7)
        for task, pair in enumerate(pairs, start=1)
        for place, level in enumerate(pair)
    ]
    return pd.DataFrame(rows, columns=["id", "task", "a", "chosen"])


def tables_of(one, two):
    """For each reader: its files, its options, and where it keeps the two labels."""
    both, pairs = [one, two], {"a_x": [one, two], "a_y": [two, one]}
    design = {"Task": [1, 1, 2, 2], "Concept": [1, 2] * 2, "a": [one, two, two, one]}
    fields = {"F-1-1": "a", "F-1-1-1": both, "F-1-2-1": both[::-1]}
    trips = {"household": 1, "trip": 1, "product": both, "quantity": [1, 0]}
    bought = {"household": 1, "trip": [1, 2], "quantity": 1, "brand": both}
    wide = {"respondent": "id", "choice": "y", "alternatives": ["x", "y"]}
    return {
        conjoint.read: ([survey(both)], ROLES | {"attributes": ["a"]}),
        conjoint.read_wide: (
            [{"id": 1, "y": "x", **pairs}],
            wide | {"attributes": "a"},
        ),
        conjoint.read_qualtrics: (
            [{"ResponseId": [1, 2], "Q1": 1, **fields}],
            {"choices": ["Q1"]},
        ),
        conjoint.read_sawtooth: (
            [design, {"id": [1], "Q1": 1, "Q2": 1}],
            {"respondent": "id", "choices": ["Q1", "Q2"]},
        ),
        demand.read: ([trips | {"price": 2}], {}),
        demand.read_purchases: ([trips, {"product": both, "price": 2}], {}),
        demand.read_wide: (
            [bought | {f"price_{label}": 2 for label in both}],
            {"product": "brand"},
        ),
        piles.read: ([{"participant": 1, "item": both, "pile": [1, 2]}], {}),
        piles.read_matrix: ([{"card": both, "p1": [1, 2], "p2": [1, 1]}], {}),
        piles.read_rows: ([{"participant": 1, one: [1, 0], two: [0, 1]}], {}),
    }


READERS = list(tables_of("a", "b"))
each_reader = pytest.mark.parametrize(
    "reader", READERS, ids=lambda r: f"{r.__module__.split('.')[1]}.{r.__name__}"
)


def labels_read(reader, labels, folder, saved_in, **options):
    tables, own = tables_of(*labels)[reader]
    paths = [folder / f"{n}.csv" for n in range(len(tables))]
    for table, path in zip(tables, paths, strict=True):
        pd.DataFrame(table).to_csv(path, index=False, encoding=saved_in)
    data = reader(*paths, **own, **options)
    if isinstance(data, conjoint.Study):
        return set(data.coding["a"].levels)
    return set(data.products if isinstance(data, demand.Panel) else data.items)


def test_every_reader_takes_an_encoding():
    for family in (conjoint, demand, piles):
        for name in (name for name in family.__all__ if name.startswith("read")):
            assert "encoding" in inspect.signature(getattr(family, name)).parameters


@each_reader
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("mark", ["€", "™", "®", "₹", "海岸"])
def test_utf8_is_never_taken_for_something_else(reader, mark, tmp_path):
    labels = {"plain", f"brand{mark}"}
    assert labels_read(reader, sorted(labels), tmp_path, "utf-8") == labels


@each_reader
@pytest.mark.parametrize(
    ("encoding", "word"),
    [("cp1250", "brežuljčić"), ("cp1251", "холм"), ("gbk", "海岸"), ("cp932", "海岸")],
)
def test_an_old_encoding_is_named_or_flagged(reader, encoding, word, tmp_path):
    call = reader, ["plain", word], tmp_path, encoding
    with warnings.catch_warnings(action="error"):
        assert labels_read(*call, encoding=encoding) == {"plain", word}
    with pytest.warns(DataWarning, match="Windows-1252.*`encoding`") as caught:
        labels_read(*call)
    assert word.encode(encoding).decode("cp1252") in str(caught[0].message)


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ("a,b\n1,。\n".encode("cp932"), None),  # no letter in Windows-1252
        (b"\xef\xbb\xbfa,b\n1,\xe9\n", None),  # marked as UTF-8, but damaged
        (b"a,b\n1,\xe9\n", "utf-8"),
        ("a,b\n1,2\n".encode("utf-16-le"), None),
    ],
)
def test_bytes_that_cannot_be_decoded_are_refused(content, encoding, tmp_path):
    (path := tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(DataError, match="`encoding`"):
        read_table(path, encoding=encoding)
    with pytest.raises(DataError, match="not an encoding"):
        read_table(path, encoding="klingon")


SCRIPTS = [(0x21, 0x24F), (0x370, 0x4FF), (0x5D0, 0x64A), (0x900, 0xE5B)]
SCRIPTS += [(0x20A0, 0x2135), (0x3041, 0x9FFF), (0xAC00, 0xD7A3), (0x1F300, 0x1F64F)]
LETTERS = st.one_of(
    st.characters(min_codepoint=a, max_codepoint=b, exclude_categories=["C", "Z"])
    for a, b in SCRIPTS
)
LABELS = st.text(LETTERS, min_size=1, max_size=8).map(lambda text: clean(f"x{text}"))
STYLES = ["${}", "£{}", "{} €", "€{}", "₹ {}", "R$ {}", "{}円", "₩{}", "{} zł", "{} ₽"]


@given(
    labels=st.lists(LABELS, min_size=2, max_size=4, unique_by=spelling),
    cents=st.lists(st.integers(1, 10**9), min_size=4, max_size=4),
    style=st.sampled_from([*STYLES, "CHF {}", "{} kr.", "{}"]),
    marks=st.sampled_from([",.", ".,", " ,", "'.", "\u202f,"]),
    suffix=st.sampled_from([".csv", ".xlsx"]),
)
def test_labels_and_amounts_come_back(
    tmp_path_factory, labels, cents, style, marks, suffix
):
    local = str.maketrans(",.", marks)
    prices = [style.format(f"{c / 100:,.2f}".translate(local)) for c in cents]
    rows = survey(labels)
    place = np.random.default_rng(1).integers(4, size=len(rows))
    rows["price"] = np.array(prices)[place]
    write_table(rows, path := tmp_path_factory.mktemp("files") / f"survey{suffix}")
    study = conjoint.read(path, **ROLES, attributes=["a"])
    assert list(study.to_frame()["a"]) == list(rows["a"])
    assert list(read_table(path).numbers("price")) == list(np.array(cents)[place] / 100)


def prices_read(prices, folder, separator=","):
    survey(prices).to_csv(folder / "a.csv", index=False, sep=separator)
    attribute = conjoint.read(folder / "a.csv", **ROLES, attributes=["a"]).coding["a"]
    return attribute.levels, attribute.low, attribute.high


@pytest.mark.parametrize("separator", ",;\t")
def test_thousands_are_not_taken_for_decimals(separator, tmp_path):
    assert prices_read(["950 €", "1.200 €"], tmp_path, separator) == (None, 950, 1200)
    assert prices_read(["$950", "$1,200"], tmp_path, separator) == (None, 950, 1200)
    for doubtful in (["950", "1.200"], ["1.200 €", "1.500 €"]):
        with pytest.raises(DataError, match="decimals or thousands"):
            prices_read(doubtful, tmp_path, separator)
    with pytest.raises(DataError, match="mixes"):
        prices_read(["$5", "€6"], tmp_path, separator)


@pytest.mark.parametrize(
    "near", [("1.1", "1.10"), ("$5", "€5"), ("07", "7"), ("100 Mb", "100 MB")]
)
def test_near_levels_stay_apart(near, tmp_path):
    (rows := survey([*near, "2"])).to_csv(path := tmp_path / "a.csv", index=False)
    study = conjoint.read(path, **ROLES, attributes=["a"], categorical=["a"])
    assert list(study.to_frame()["a"]) == list(rows["a"])
    assert "Kept apart" in repr(study)
    again = conjoint.read(survey([near[1], "2"]), **ROLES, like=study)
    assert set(again.to_frame()["a"]) == {near[1], "2"}


def test_merged_spellings_are_listed():
    def retyped(table, column):
        rows = pd.concat([pd.DataFrame(table)] * 3, ignore_index=True)
        rows.loc[rows[column].eq("Sony").idxmax(), column] = "SONY"
        return rows.assign(who=rows.index * 3 // len(rows))

    tables = {r: table for r, ([table, *_], _) in tables_of("LG", "Sony").items()}
    roles = ROLES | {"respondent": "who", "task": "n", "attributes": ["a"]}
    rows = retyped(tables[conjoint.read], "a")
    for data in (
        conjoint.read(rows.assign(n=rows.index // 2), **roles),
        demand.read(retyped(tables[demand.read], "product"), household="who"),
        piles.read(retyped(tables[piles.read], "item"), participant="who"),
    ):
        assert "'SONY = Sony'" in repr(data)


def test_a_workbook_is_read_as_a_person_sees_it(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "sort.xlsx") as book:
        old, sort, failed = map(book.add_worksheet, ["old", "sort", "failed"])
        sort.activate()
        old.hide()
        for sheet, cards in (old, "xyz"), (sort, "abc"), (failed, "abc"):
            sheet.write_row(0, 0, ["card", "Ann", "Bo"])
            for row, card in enumerate(cards, start=1):
                sheet.write_row(row, 0, [card, 1 + row // 2, 1 + row // 3])
        failed.write_formula(2, 2, "=NA()", value="#N/A")
    assert list(piles.read_matrix(path).items) == list("abc")
    with pytest.raises(DataError, match="'Bo' holds '#N/A' in row 3"):
        piles.read_matrix(path, sheet="failed")


@pytest.mark.parametrize("suffix", [".dta", ".sav"])
def test_stata_and_spss_files_keep_their_labels(suffix, tmp_path):
    write = pyreadstat.write_dta if suffix == ".dta" else pyreadstat.write_sav
    rows, brands = survey([1, 2, 3]), {1: "Alba", 2: "Brío", 3: "Corso"}
    labels = {"a": brands, "chosen": {0: "Passed over", 1: "Picked"}}
    write(rows, path := str(tmp_path / f"a{suffix}"), variable_value_labels=labels)
    expected = conjoint.read(
        rows.assign(a=rows["a"].map(brands)), **ROLES, attributes="a"
    )
    study = conjoint.read(path, **ROLES, attributes="a")
    assert study.to_frame().equals(expected.to_frame())
    (tmp_path / f"b{suffix}").write_text("id,task\n")
    with pytest.raises(DataError, match="not a readable"):
        read_table(tmp_path / f"b{suffix}")


def test_statas_single_precision_adds_no_digits(tmp_path):
    prices = pd.DataFrame({"price": np.float32([1.49, 0.1])})
    prices.to_stata(tmp_path / "a.dta", write_index=False)
    assert list(read_table(tmp_path / "a.dta").numbers("price")) == [1.49, 0.1]
