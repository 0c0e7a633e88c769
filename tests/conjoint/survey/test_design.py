"""Designs obey their rules, and their files come back unchanged."""

from hashlib import sha256
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from marketlit import conjoint
from marketlit.conjoint.survey.exchange import d_error, information
from marketlit.core.errors import DataError, refusal


def test_beats_a_thousand_random_designs():
    ban = {"A": 1, "B": 4}
    six = dict.fromkeys("ABCDEF", 4)
    plan = conjoint.design(six, versions=1, prohibitions=[ban], seed=1)
    assert plan.to_frame().query("A == 1 and B == 4").empty
    random = np.random.default_rng(1).integers(4, size=(1000 * 36, 6))
    coded = plan.coding.expand(random.astype(float)).reshape(1000, 12, 3, 18)
    assert plan.d_error < min(d_error(information(each)) for each in coded)


bans = st.dictionaries(st.sampled_from("abc"), st.integers(1, 3), min_size=2)


@given(st.lists(bans, max_size=9))
def test_prohibitions_hold_or_cannot_be_met(prohibitions):
    everything = pd.DataFrame(product([1, 2, 3], repeat=3), columns=list("abc"))

    def legal(table):
        keep = np.ones(len(table), dtype=bool)
        for ban in prohibitions:
            keep &= (table[list(ban)] != pd.Series(ban)).any(axis=1).to_numpy()
        return table[keep]

    options = {"prohibitions": prohibitions, "versions": 2, "holdouts": 1, "seed": 1}
    dummies = pd.get_dummies(legal(everything).astype(str)).to_numpy(float)
    if dummies.size == 0 or np.linalg.matrix_rank(dummies) < 7:
        with pytest.raises(DataError):
            conjoint.design(dict.fromkeys("abc", 3), **options)
        return
    table = conjoint.design(dict.fromkeys("abc", 3), **options).to_frame()
    assert len(legal(table)) == len(table)
    assert not table.drop(columns="Concept").duplicated().any()


AWKWARD = {
    "=name": ["=1+1", "+5 GB", "-10%", "@home"],
    "plain": ["None", "NA", 'say "hi", twice', "café; <b>"],
    "code": ["007", "1/2", "TRUE"],
    "price": ["$0.99", "$1.49", "$10"],
    "fee": [0, 2.5, -1],
}


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_awkward_labels_come_back(tmp_path, suffix):
    plan = conjoint.design(AWKWARD, tasks=6, versions=5, none=True, seed=1)
    path = tmp_path / f"design{suffix}"
    plan.export(path)
    questions = [f"q{n}" for n in range(6)]
    picks = np.random.default_rng(1).integers(1, 5, (40, 6))
    answers = pd.DataFrame(picks, columns=questions)
    answers = answers.assign(id=range(40), version=np.arange(40) % 5 + 1)
    study = conjoint.read_sawtooth(
        path, answers, respondent="id", version="version", choices=questions
    )
    assert study.coding.has_none and np.array_equal(study.chosen, picks.ravel() - 1)
    shown = study.profiles[~study.is_none].reshape(8, *plan.levels.shape)
    assert (shown == plan.levels).all()
    for name in ("=name", "plain", "code", "price"):
        assert set(study.coding[name].levels) == set(AWKWARD[name])
    if suffix == ".csv":
        cells = pd.read_csv(path, header=None, dtype=str, keep_default_na=False)[3]
        assert cells.str.startswith("'").all()


def test_export_keeps_an_existing_file(tmp_path):
    path, plan = tmp_path / "design.csv", conjoint.design({"a": 2, "b": 3}, seed=1)
    path.write_text("mine")
    with pytest.raises(DataError, match="exists"):
        plan.export(path)
    assert path.read_text() == "mine"
    plan.export(path, overwrite=True)
    assert pd.read_csv(path).equals(plan.to_frame())


@pytest.mark.parametrize(
    ("options", "released"),
    [
        ({}, "dfc679b49856"),
        ({"overlap": 0.5, "holdouts": 2, "none": True}, "b4d60e51d70c"),
        ({"prohibitions": [{"brand": "Alba", "price": 6}]}, "6d5920330676"),
    ],
)
def test_a_seed_gives_the_design_that_the_first_release_gave(options, released):
    levels = {
        "brand": ["Alba", "Brio", "Corso", "Duna"],
        "roast": 3,
        "price": [6, 8, 10],
    }
    table = conjoint.design(levels, seed=7, **options).to_frame()
    assert (
        sha256(table.to_csv(lineterminator="\n").encode()).hexdigest()[:12] == released
    )


@pytest.mark.parametrize("none", [False, True])
def test_a_simulated_design_is_the_study_that_its_export_would_give(none):
    levels = {"brand": ["Brio", "Alba"], "roast": 3, "price": [10, 6, 8]}
    plan = conjoint.design(levels, tasks=4, versions=3, holdouts=1, none=none, seed=1)
    study, truth = conjoint.simulate(200, design=plan, seed=1)
    answers = pd.DataFrame(study.chosen.reshape(200, 5) + 1, columns=list("abcdh"))
    answers = answers.assign(id=range(1, 201), version=np.arange(200) % 3 + 1)
    roles = {"respondent": "id", "version": "version", "choices": list("abcd")}
    read = conjoint.read_sawtooth(plan.to_frame(), answers, fixed=["h"], **roles)
    ours, theirs = (each.to_frame().astype(str) for each in (study, read))
    pd.testing.assert_frame_equal(ours, theirs)
    assert truth.partworths()["price"].mean().is_monotonic_decreasing
    again = conjoint.answer(plan, truth.weights, seed=2)
    assert np.array_equal(again.profiles, study.profiles, equal_nan=True)
    assert len(conjoint.answer(plan, truth.mean).respondents) == 3
    assert "drop those" in refusal(conjoint.simulate, 10, 5, design=plan)
    assert "design=plan" in refusal(conjoint.simulate, plan)
