"""One MaxDiff survey gives one study in every layout, and a bad file says why."""

import numpy as np
import pandas as pd
import pytest

from marketlit import DataError, conjoint

ITEMS = ["Café - dark", "Price", "Range, wide", "Size", "Speed", "Taste"]
PLAN = conjoint.maxdiff_design(ITEMS, tasks=3, versions=2, seed=1)
STUDY = conjoint.simulate_maxdiff(8, PLAN, seed=1)[0]
LONG = STUDY.to_frame()
WIDE = LONG.pivot(index="respondent", columns=["task", "alternative"])


def with_headings(table, titles):
    """A Qualtrics export, with its two further header rows."""
    table = table.rename_axis("ResponseId").reset_index()
    top = [
        {name: titles.get(name, name) for name in table},
        {name: f'{{"ImportId":"{name}"}}' for name in table},
    ]
    return pd.concat([pd.DataFrame(top), table.astype(object)])


def module():
    words = {1: "Most important", -1: "Least important", 0: ""}
    marks = WIDE["chosen"].map(words.get)
    marks.columns = [f"C{task}_{place}" for task, place in marks]
    items = WIDE["item"].set_axis([f"{t}.{p}_MAXDIFF" for t, p in WIDE["item"]], axis=1)
    return with_headings(marks.join(items), {}), {}


def questions(by_name=False):
    table, titles = pd.DataFrame(index=WIDE.index), {}
    for task, rows in LONG.groupby("task"):
        stem = f"Q{task + 5}"
        marks = rows.pivot(index="respondent", columns="item", values="chosen")
        for number, item in enumerate(ITEMS, start=1):
            own = marks.reindex(columns=ITEMS)[item]
            table[f"{stem}_{number}"] = own.map({1: 1, -1: 2})
            titles[f"{stem}_{number}"] = f"Pick two - one each - {item}"
        shown = rows["item"].map(lambda i: i if by_name else str(ITEMS.index(i) + 1))
        table[f"{stem}_DO"] = shown.groupby(rows["respondent"]).agg("|".join)
        titles[f"{stem}_DO"] = "Pick two - one each - Display Order"
    return with_headings(table, titles), {"marks": [1, 2]}


def positions(column="alternative", name="{side}{task}"):
    table = pd.DataFrame({"version": np.arange(8) % 2 + 1}, WIDE.index)
    for side, mark in ("b", 1), ("w", -1):
        for task, rows in LONG[LONG["chosen"] == mark].groupby("task"):
            table[name.format(side=side, task=task)] = rows[column].to_numpy()
    return table.rename_axis("id").reset_index(), {"design": PLAN.to_frame()}


def numbered():
    """Sawtooth's names, with item numbers both in the design and as the answers."""
    numbers = {item: n + 1 for n, item in enumerate(ITEMS)}
    table = positions("item", "MD_{task}_{side}")[0].map(lambda x: numbers.get(x, x))
    names = {"id": "sys_RespNum", "version": "sys_MaxDiffVersion_MD"}
    design = PLAN.to_frame().map(lambda x: numbers.get(x, x))
    return table.rename(columns=names), {"design": design, "items": ITEMS}


def long_design():
    design = LONG[LONG["respondent"] <= 2].drop(columns="chosen")
    names = {"respondent": "Version", "alternative": "Position"}
    return positions()[0], {"design": design.rename(columns=names)}


LAYOUTS = {
    "long": lambda: (LONG, {}),
    "words": lambda: (LONG.replace({"chosen": {1: "Best", -1: "worst", 0: "NA"}}), {}),
    "two flags": lambda: (
        LONG.assign(most=LONG["chosen"] == 1, least=LONG["chosen"] == -1),
        {"bests": "most", "worsts": "least"},
    ),
    "module": module,
    "questions": questions,
    "questions by name": lambda: questions(by_name=True),
    "positions": positions,
    "floats, backwards": lambda: (
        positions()[0].astype(float).iloc[:, ::-1],
        {"design": PLAN.to_frame().iloc[:, ::-1]},
    ),
    "items as answers": lambda: positions("item"),
    "numbered": numbered,
    "long design": long_design,
}


@pytest.mark.parametrize("separator", [",", ";"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_study(layout, separator, tmp_path):
    table, options = LAYOUTS[layout]()
    table.to_csv(path := tmp_path / "answers.csv", index=False, sep=separator)
    study = conjoint.read_maxdiff(path, **options)
    pd.testing.assert_frame_equal(study.to_frame(), LONG)


@pytest.mark.parametrize("layout", ["module", "questions", "positions"])
def test_weights_covariates_and_a_silent_respondent(layout):
    table, options = LAYOUTS[layout]()
    table = table.reset_index(drop=True).astype(object)
    table.iloc[-1, 1:] = None
    table = table.assign(weight=np.arange(len(table))[::-1] + 1, home="city")
    study = conjoint.read_maxdiff(
        table, weights="weight", covariates=["home"], **options
    )
    assert list(study.weights) == [8, 7, 6, 5, 4, 3, 2]
    assert (study.covariates["home"] == "city").all()
    assert any("no usable answer: 1" in note for note in study.notes)


def test_a_best_alone_counts_and_a_worst_alone_is_reported():
    rows = LONG.copy()
    rows.loc[(rows.index < 4) & (rows["chosen"] == -1), "chosen"] = 0
    rows.loc[rows.index.isin(range(4, 8)) & (rows["chosen"] == 1), "chosen"] = 0
    study = conjoint.read_maxdiff(rows)
    assert len(study.tasks) == 23 and study.worst[0] == -1
    assert len(study.differences().task) == 45
    assert "a worst but no best: 1 (the first is task 2 of respondent 1)" in repr(study)
    table, options = positions()
    bests = conjoint.read_maxdiff(table.drop(columns=["w1", "w2", "w3"]), **options)
    assert np.array_equal(bests.chosen, STUDY.chosen) and (bests.worst < 0).all()


def changed(layout, column, value):
    table, options = LAYOUTS[layout]()
    table = table.reset_index(drop=True).astype(object)
    table.loc[len(table) - 1, column] = (
        value(table.iloc[-1]) if callable(value) else value
    )
    return table, options


@pytest.mark.parametrize(
    ("case", "message"),
    [
        (("positions", "w2", lambda row: row["b2"]), "Task 2 has one item as both"),
        (("positions", "b2", 9), "'b2' holds '9'.*no such position"),
        (("positions", "version", 3), "no such number"),
        (("long", "chosen", "maybe"), "holds 'maybe'"),
        (("long", "item", LONG["item"].iloc[-2]), "Task 3 .*(twice|both)"),
        (("long", "item", None), "'item' is blank"),
        (("module", [f"C3_{n}" for n in (1, 2)], "Most important"), "than one best"),
        (("module", "2.1_MAXDIFF", None), "'2.1_MAXDIFF' is blank"),
        (("questions", "Q7_DO", "1|2|77"), "has no column"),
        (("questions", "Q7_DO", None), "not among those shown"),
    ],
)
def test_a_fault_is_named_with_its_respondent(case, message):
    table, options = changed(*case)
    with pytest.raises(DataError, match=message) as error:
        conjoint.read_maxdiff(table, **options)
    assert "(respondent 8)" in str(error.value)


def test_codes_one_and_two_are_not_guessed():
    with pytest.raises(DataError, match="marks"):
        conjoint.read_maxdiff(questions()[0])


def test_items_that_never_meet_are_refused():
    other = LONG[LONG["respondent"] == 1].assign(respondent=9, item=[*"wxyz"] * 3)
    with pytest.raises(DataError, match=r"respondent 9\). Task 1 is cut off.*'w'"):
        conjoint.read_maxdiff(pd.concat([LONG, other], ignore_index=True))


@pytest.mark.parametrize(
    ("name", "roles", "heights"),
    [
        (
            "issues.csv",
            {"task": "block", "item": "issue", "choice": "value"},
            (-10284.8283, -11280.7177),
        ),
        ("features_qualtrics.csv", {}, (-503.8093, -552.1075)),
    ],
)
def test_real_files_give_the_known_log_likelihoods(outside, name, roles, heights):
    for worst, height in zip(["rest", "all"], heights, strict=True):
        study = conjoint.read_maxdiff(outside / "maxdiff" / name, worst=worst, **roles)
        assert conjoint.fit_logit(study).log_likelihood == pytest.approx(
            height, abs=1e-3
        )
