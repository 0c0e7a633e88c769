"""Facts about participants, and the exports of sorting tools."""

import pandas as pd
import pytest
from card_sorts import real_sorts

import marketlit
from marketlit import DataError, piles

MATRIX = pd.DataFrame(
    {
        "Ann": [1, 1, 2, 2, "cook"],
        "Bo": [1, 2, 2, 1, None],
        "Cy": [1, 1, 1, 2, "Guest"],
    },
    pd.Index(["tea", "milk", "rice", "jam", "role"], name="name"),
)
ROLES = {"Ann": "cook", "Bo": "", "Cy": "Guest"}


def test_each_layout_keeps_the_named_facts_and_no_others(tmp_path):
    MATRIX.to_csv(tmp_path / "cards.csv")
    sorts = piles.read_matrix(tmp_path / "cards.csv", facts="role")
    rows = pd.DataFrame(sorts.piles * 1, columns=sorts.items)
    rows["participant"] = sorts.participants[sorts.owner]
    rows["role"] = rows["participant"].map(ROLES)
    long = sorts.to_frame().assign(email="someone@example.com")
    marketlit.save(sorts, tmp_path / "sorts.nc")
    for same in (
        sorts,
        piles.read_matrix(MATRIX.T, rows="participants", facts="role"),
        piles.read_rows(rows, facts="role"),
        piles.read(long.sample(frac=1, random_state=1), facts=["role"]),
        marketlit.load(tmp_path / "sorts.nc"),
    ):
        assert same.facts.to_dict() == {"role": ROLES} and len(same.items) == 4
    assert piles.read(long).facts is None
    assert sorts.split(participants=["Cy"])[1].facts["role"].tolist() == ["Guest"]


def test_a_fact_must_exist_and_cannot_change():
    long = piles.read_matrix(MATRIX, facts="role").to_frame()
    long.loc[2, "role"] = "guest"
    with pytest.raises(DataError, match=r"row 2 \(participant Ann\)"):
        piles.read(long, facts="role")
    for read, source in (piles.read, long), (piles.read_matrix, MATRIX):
        with pytest.raises(DataError, match="Did you mean 'role'"):
            read(source, facts="roles")


@pytest.mark.parametrize(
    ("file", "name", "where"),
    [("kardsort.csv", "kardsort", ()), ("uxtweak.csv", "B30", "variant=B30")],
)
def test_exports_need_no_column_names(outside, file, name, where):
    sorts = piles.read(outside / "piles" / file, where=where)
    assert sorts.to_frame().equals(real_sorts(outside, name).to_frame())
    assert "export" in repr(sorts)
