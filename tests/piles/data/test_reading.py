"""The card-sort readers: real files, and what must not change a result."""

import numpy as np
import pandas as pd
import pytest
from card_sorts import real_sorts
from hypothesis import given
from hypothesis import strategies as st

from marketlit import piles
from marketlit.core.errors import DataError

seeds = st.integers(0, 2**32 - 1)


def long_table(sorts):
    pile, card = sorts.piles.nonzero()
    who = sorts.participants[sorts.owner[pile]]
    return pd.DataFrame({"participant": who, "item": sorts.items[card], "pile": pile})


def content(sorts):
    """Each person's cards and piles, whatever their order."""
    return {
        person: (
            set(sorts.items[sorts.seen[at]]),
            sorted(
                sorted(sorts.items[pile]) for pile in sorts.piles[sorts.owner == at]
            ),
        )
        for at, person in enumerate(sorts.participants)
    }


@given(seeds, st.integers(6, 8))
def test_the_three_layouts_agree_in_any_row_order(seed, shown):
    sorts, _ = piles.simulate(12, 8, piles=3, shown=shown, seed=seed)
    long = long_table(sorts).sample(frac=1, random_state=seed)
    matrix = long.pivot(index="item", columns="participant", values="pile")
    cells = np.where(sorts.seen[sorts.owner], sorts.piles, np.nan)
    rows = pd.DataFrame(cells, sorts.participants[sorts.owner], sorts.items)
    for same in (
        piles.read(long),
        piles.read_matrix(matrix),
        piles.read_matrix(matrix.T, rows="participants"),
        piles.read_rows(rows.sample(frac=1, random_state=seed)),
    ):
        assert content(same) == content(sorts)


@given(seeds)
def test_renamed_ids_give_the_same_fit(seed):
    long = long_table(piles.simulate(10, 9, piles=3, seed=seed)[0])
    rng = np.random.default_rng(seed)
    renamed = long.assign(
        participant=[f"{n:03}" for n in rng.permutation(11)[long["participant"]]],
        pile=[f"group {n}" for n in rng.permutation(30)[long["pile"]]],
    ).sample(frac=1, random_state=seed)
    one, two = (
        piles.fit(piles.read(t), 3, restarts=1, seed=1) for t in (long, renamed)
    )
    assert one.piles.equals(two.piles)


@given(seeds)
def test_similarity_counts_each_person_once(seed):
    sorts, _ = piles.simulate_copies(6, 5, k=3, error=0.2, seed=seed)
    own = [sorts.piles[sorts.owner == person] for person in range(6)]
    expected = [np.mean([(p[:, 0] & p[:, j]).any() for p in own]) for j in range(1, 5)]
    np.testing.assert_allclose(piles.similarity(sorts).iloc[0, 1:], expected)


@pytest.mark.parametrize(
    ("name", "people", "cards", "each_saw"),
    [
        ("kardsort", 5, 10, 10),
        ("choc", 25, 14, 14),
        ("aroma", 31, 16, 16),
        ("perfume", 30, 12, 12),
        ("juice", 42, 10, 10),
        ("uxrozum", 107, 20, 20),
        ("B50", 40, 50, 50),
        ("E50", 40, 50, 50),
        ("B30", 40, 50, 30),
        ("E30", 40, 50, 30),
    ],
)
def test_real_files(outside, name, people, cards, each_saw):
    sorts = real_sorts(outside, name)
    assert sorts.seen.shape == (people, cards)
    assert (sorts.seen.sum(axis=1) == each_saw).all()
    assert sorts.piles.sum() == people * each_saw


def test_studies_in_one_file_are_not_merged_unasked(outside):
    columns = {"participant": "respondent", "item": "card", "pile": "categoryId"}
    with pytest.raises(DataError, match="'variant' seems to hold several studies"):
        piles.read(outside / "piles" / "uxtweak.csv", **columns)


def test_odd_entries_are_counted():
    table = pd.DataFrame(
        [
            (1, "a", "x"),
            (1, "a", "x"),
            (1, "a", "y"),
            (1, "b", "y"),
            (1, "c", None),
            (2, "a", None),
        ],
        columns=["participant", "item", "pile"],
    ).assign(address="1 High Street")
    sorts = piles.read(table)
    assert content(sorts) == {1: ({"a", "b", "c"}, [["a"], ["a", "b"]])}
    notes = " ".join(sorts.notes)
    for phrase in ("counted once: 1", "no pile: '2'", "several piles: 1", "unsorted"):
        assert phrase in notes


def test_cards_that_differ_only_in_case_stay_apart_if_someone_had_both():
    table = pd.DataFrame({"participant": 1, "item": ["A", "a", "b"], "pile": [1, 2, 2]})
    assert len(piles.read(table).items) == 3


def test_na_among_numbered_piles_is_a_blank(tmp_path):
    (path := tmp_path / "sorts.csv").write_text(
        '"",P1,P2\na,1,1\nb,1,NA\nc,2,NA\nd,2,2'
    )
    assert content(piles.read_matrix(path))["P2"] == ({"a", "d"}, [["a"], ["d"]])


def test_a_sheet_of_ones_and_blanks_has_no_unseen_cards():
    table = pd.DataFrame({"participant": [1, 2], "a": [1, None], "b": [1, 1]})
    assert piles.read_rows(table).seen.all()


def test_refusals():
    long = long_table(piles.simulate(5, 6, seed=1)[0])
    many = pd.DataFrame({"participant": 1, "item": range(5000), "pile": 1})
    for call, message in [
        (lambda: piles.read(long, item="itme"), "Did you mean 'item'"),
        (lambda: piles.read(long, where="pile"), "column=value"),
        (lambda: piles.read(long, where="item=card 77"), "No row has"),
        (lambda: piles.read(long, missing="zero"), "missing cannot be"),
        (lambda: piles.read(long.assign(pile=None)), "at least two cards and one pile"),
        (lambda: piles.read(long.assign(item=None)), "participant 1"),
        (lambda: piles.read(many), "limits"),
        (lambda: piles.read_matrix(long), "each once"),
    ]:
        with pytest.raises(DataError, match=message):
            call()
