"""Sorts typed in by hand, or saved from R and spreadsheets with more than the sort."""

import pandas as pd
import pytest
from click.testing import CliRunner

from marketlit import DataError, piles
from marketlit.cli import main

SORT = pd.DataFrame(
    {"p1": [1, 1, 1, 2, 2], "p2": [2, 2, 1, 1, 3], "p3": [3, 3, 1, 2, 2]},
    pd.Index(["fig", "plum", "pear", "leek", "kale"], name="card"),
)
WORDS = SORT.map(["", "fruit", "greens", "other"].__getitem__)


def cards_together(sorts):
    made = zip(sorts.owner, sorts.piles, strict=True)
    return {(owner, frozenset(sorts.items[pile])) for owner, pile in made}


EXPECTED = cards_together(piles.read_matrix(SORT))


@pytest.mark.parametrize(("separator", "quoting"), [("\t", 0), (",", 0), (" ", 2)])
def test_rs_header_is_one_cell_short(tmp_path, separator, quoting):
    path = tmp_path / "sort.txt"
    SORT.to_csv(path, sep=separator, index_label=False, quoting=quoting)
    sorts = piles.read_matrix(path)
    assert list(sorts.participants) == list(SORT) and cards_together(sorts) == EXPECTED


@pytest.mark.parametrize("sort", [SORT, WORDS], ids=["numbers", "words"])
@pytest.mark.parametrize("rows", ["items", "participants"])
@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Email", ["a@example.com", "b@example.com", "c@example.com"]),
        ("Kontakt", ["a@example.com", "b@example.com", "c@example.com"]),
        ("Total", [7, 9, 11]),
        ("Alter", [25, 31, 25]),
        ("finished", ["2024-01-30", "2024-01-30", "2024-02-01"]),
    ],
)
def test_a_fact_about_people_is_no_card(tmp_path, sort, rows, name, values):
    table = pd.concat([sort, pd.DataFrame([values], [name], sort.columns)])
    (table if rows == "items" else table.T).to_csv(path := tmp_path / "sort.csv")
    with pytest.raises(DataError, match=f"ignore='{name}'"):
        piles.read_matrix(path, rows=rows)
    assert cards_together(piles.read_matrix(path, rows=rows, ignore=name)) == EXPECTED
    assert name in piles.read_matrix(path, rows=rows, keep=name).items


def test_a_total_is_no_person():
    with pytest.raises(DataError, match="ignore='Total'"):
        piles.read_matrix(SORT.assign(Total=SORT.sum(axis=1)))


def test_consent_is_no_card():
    sorts = piles.read_matrix(SORT)
    rows = pd.DataFrame(sorts.piles.astype(int), columns=sorts.items)
    rows = rows.assign(participant=sorts.owner, consent="yes", pilot=sorts.owner == 1)
    for ignore, stray in ([], "consent"), (["consent"], "pilot"):
        with pytest.raises(DataError, match=f"ignore='{stray}'"):
            piles.read_rows(rows, ignore=ignore)
    assert (
        cards_together(piles.read_rows(rows, ignore=["consent", "pilot"])) == EXPECTED
    )


@pytest.mark.parametrize("separator", [", ", ";", "\t", " "])
def test_a_line_a_pile(tmp_path, separator):
    people = [
        "\n".join(separator.join(pile.index) for _, pile in own.groupby(own))
        for _, own in SORT.items()
    ]
    (path := tmp_path / "piles.txt").write_text("\n\n".join(people))
    assert cards_together(piles.read_lists(path)) == EXPECTED
    line = f"piles {path} --layout lists --k 2 --encoding utf-8 --out {tmp_path}"
    assert "3 participants, 5 cards, 8 piles" in CliRunner().invoke(main, line).output
