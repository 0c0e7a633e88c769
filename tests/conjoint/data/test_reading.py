"""Small inputs that trip up choice software, and properties of the readers."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from marketlit import conjoint
from marketlit.core.errors import DataError

ROLES = {"respondent": "respondent", "task": "task", "choice": "chosen"}
COFFEE = ["brand", "roast", "organic", "price"]
seeds = st.integers(0, 10_000)
quick = settings(max_examples=10, deadline=None)


def survey(seed=1, **options):
    return conjoint.simulate(20, 8, strength=0.3, seed=seed, **options)[0].to_frame()


def read(frame, **options):
    return conjoint.read(frame, **{**ROLES, "attributes": COFFEE, **options})


def assert_same(study, other):
    pd.testing.assert_frame_equal(study.to_frame(), other.to_frame())


def edited(frame, row, column, value):
    frame = frame.astype({column: object})
    frame.loc[row, column] = value
    return frame


@quick
@given(seeds, st.booleans())
def test_row_order_does_not_matter(seed, none):
    frame = survey(seed, ragged=True, none=none)
    shuffled = frame.sample(frac=1, random_state=seed)
    assert_same(read(shuffled, alternative="alternative"), read(frame))
    assert conjoint.fit_logit(read(shuffled)).log_likelihood == pytest.approx(
        conjoint.fit_logit(read(frame)).log_likelihood
    )


@quick
@given(seeds, st.permutations(["None", "NA", "=1+1", 'Über, "alles"']))
def test_renaming_ids_and_levels_changes_only_names(tmp_path_factory, seed, names):
    frame, path = survey(seed), tmp_path_factory.mktemp("renamed") / "survey.csv"
    brands = dict(zip(["Alba", "Brio", "Corso", "Duna"], names, strict=True))
    frame.assign(
        brand=frame["brand"].map(brands),
        respondent=(frame["respondent"] * 37 % 101).map("{:04}".format),
        price=frame["price"] * 100,
    ).to_csv(path, index=False)
    before, after = (conjoint.fit_logit(read(source)) for source in (frame, path))
    assert after.study.respondents[0].startswith("0")
    assert_allclose(
        after.summary().loc["brand"].loc[names],
        before.summary().loc["brand"],
        atol=1e-6,
    )
    exact = [conjoint.importances(fit, of_means=True) for fit in (after, before)]
    assert_allclose(*exact, atol=1e-6)


@quick
@given(seeds)
def test_every_form_of_answer_gives_the_same_study(seed):
    frame = survey(seed, ragged=True)
    keys = [frame["respondent"], frame["task"]]
    position = (frame["alternative"] * frame["chosen"]).groupby(keys).transform("max")
    first = frame["alternative"] == 1
    for form in (
        frame["chosen"] == 1,
        position,
        position * first,
        position.where(first),
    ):
        assert_same(read(frame.assign(chosen=form)), read(frame))
    letters = {1: "A", 2: "B", 3: "C"}
    labelled = frame.assign(
        chosen=position.map(letters), name=frame["alternative"].map(letters)
    )
    assert_same(read(labelled[::-1], alternative="name"), read(frame))


def test_every_way_of_giving_none_gives_the_same_study():
    frame = survey(none=True)
    study, products = read(frame), frame[frame["none"] == 0]
    assert study.coding.columns[-1] == "none" and study.is_none.sum() == 160
    assert_same(read(frame.astype(object).fillna(0)), study)
    assert_same(read(frame.fillna({"brand": "Alba"}), none="none"), study)
    assert_same(read(frame, alternative="alternative", none=4), study)
    assert_same(read(frame.fillna({"brand": "No thanks"}), none="no thanks"), study)
    assert_same(read(products, none=True), study)
    position = np.repeat(study.chosen + 1, 3)
    assert_same(read(products.assign(chosen=position), none=4), study)
    zero_for_none = np.repeat((study.chosen + 1) % 4, 4)
    assert_same(read(frame.assign(chosen=zero_for_none), none=0), study)
    assert "none=True" in read(products).notes[-1]


def cho_text(study):
    lines = []
    for person, rows in study.to_frame().groupby("respondent"):
        lines.append(
            f"{person} 0 3 {rows['task'].nunique()} {int(study.coding.has_none)}"
        )
        for _, task in rows.groupby("task"):
            shown = task.dropna()[["Att 1", "Att 2", "Att 3"]].to_numpy(int)
            lines += [f"{len(shown)} 1", *(f"{a}  {b} {c}" for a, b, c in shown)]
            lines.append(f"{task['chosen'].argmax() + 1} 12")
    return lines


def coded_study(seed, none):
    levels = {"Att 1": 3, "Att 2": 2, "Att 3": 2}
    return conjoint.simulate(
        8, 6, attributes=levels, none=none, ragged=True, seed=seed
    )[0]


@quick
@given(seeds, st.booleans(), st.sampled_from(["\n", "\r\n", "\r", " \n\n"]))
def test_a_cho_file_gives_back_its_study(tmp_path_factory, seed, none, ending):
    study, path = coded_study(seed, none), tmp_path_factory.mktemp("cho") / "a.cho"
    path.write_bytes(ending.join(cho_text(study)).encode())
    assert_same(conjoint.read_cho(path), study)


@settings(max_examples=60, deadline=None)
@given(st.integers(0, 10_000), st.sampled_from(["lose", "repeat", "garble", "cut"]))
def test_a_damaged_cho_file_is_refused_by_line(tmp_path_factory, at, damage):
    lines, path = list(WHOLE_CHO), tmp_path_factory.mktemp("cho") / "a.cho"
    at %= len(lines)
    lines[at : at + 1] = {
        "lose": [],
        "repeat": [lines[at]] * 2,
        "garble": ["x " + lines[at]],
        "cut": [lines[at][:1]],
    }[damage]
    path.write_text("\n".join(lines))
    with pytest.raises(DataError, match=r"Line \d+"):
        conjoint.read_cho(path)


WHOLE_CHO = cho_text(coded_study(1, True))


def test_a_wide_table_gives_the_long_tables_study():
    frame = survey(covariates=1)
    wide = frame.pivot(index=["respondent", "task", "z1"], columns="alternative")
    choice = wide["chosen"].idxmax(axis=1)
    wide = wide[COFFEE].set_axis([f"{a}{n}" for a, n in wide[COFFEE]], axis=1)
    wide = wide.assign(chosen=choice).reset_index()
    options = {"attributes": COFFEE, "covariates": ["z1"]}
    study = conjoint.read_wide(wide[::-1], **ROLES, alternatives=[1, 2, 3], **options)
    assert_same(study, read(frame, **options))


def test_dual_response_weights_and_covariates_survive_a_round_trip():
    study = conjoint.simulate(20, dual=True, covariates=2, seed=1)[0]
    frame = study.to_frame().assign(
        w=lambda f: f["respondent"] / 2, email="a@b.example"
    )
    again = read(frame, dual="bought", weights="w", covariates=["z1", "z2"])
    assert_array_equal(again.bought, study.bought)
    assert_allclose(again.weights, np.arange(1, 21) / 2)
    assert_allclose(again.covariates, study.covariates)
    assert b"example" not in pickle.dumps(again)


def test_a_weight_of_two_counts_like_two_respondents():
    frame = survey()
    twins = pd.concat([frame, frame[frame["respondent"] == 1].assign(respondent=99)])
    weighted = read(frame.assign(w=1 + (frame["respondent"] == 1)), weights="w")
    a, b = conjoint.fit_logit(weighted), conjoint.fit_logit(read(twins))
    assert_allclose(a.coefficients, b.coefficients, atol=1e-6)
    assert a.log_likelihood == pytest.approx(b.log_likelihood)


def test_an_interaction_fits_like_a_price_column_for_each_level():
    frame = survey()
    crossed = read(frame, interactions=[("organic", "price")])
    by_hand = frame.assign(extra=frame["price"] * (frame["organic"] == "yes"))
    assert conjoint.fit_logit(crossed).log_likelihood == pytest.approx(
        conjoint.fit_logit(read(by_hand, attributes=[*COFFEE, "extra"])).log_likelihood
    )


def test_not_applicable_is_told_from_missing():
    modes = {"mode": ["bus", "car", "walk"], "ride": [10, 20, 30]}
    frame = conjoint.simulate(30, attributes=modes, seed=1)[0].to_frame()
    frame.loc[frame["mode"] == "walk", "ride"] = 0
    options = {
        "attributes": list(modes),
        "conditional": {"ride": {"mode": ["Bus", "car"]}},
    }
    study = read(frame, **options)
    assert study.coding["ride"].low == 10
    assert_same(read(frame.replace({"ride": {0: None}}), **options), study)
    with pytest.raises(DataError, match="'ride' is blank"):
        read(edited(frame, frame["ride"].idxmax(), "ride", None), **options)


def test_a_misspelt_level_gets_a_note():
    assert "misspelt: 'brand: Albq'" in read(edited(FRAME, 3, "brand", "Albq")).notes[0]


def test_unequal_panels_split_and_score():
    study = conjoint.simulate(30, 6, ragged=True, seed=1)[0]
    counts = np.diff(study.person_start)
    train, test = study.split(last=3)
    assert_array_equal(test.respondents, study.respondents[counts > 3])
    assert_array_equal(test.tasks[2::3], counts[counts > 3])
    assert len(train.respondents) == 30
    train, test = study.split(random=2, seed=1)
    assert set(np.diff(test.person_start)) == {2} and set(test.tasks) == set(
        range(1, 7)
    )
    both = pd.concat([train.to_frame(), test.to_frame()])
    assert_same(read(both), study)
    train, test = study.split(respondents=0.2, seed=1)
    assert conjoint.fit_logit(train).score(test)["new_respondents"] == 6


def test_a_test_file_with_fewer_levels_is_matched_by_label():
    study = read(survey())
    fit, frame = conjoint.fit_logit(study), study.to_frame()
    keep = ~(frame["brand"] == "Alba").groupby(
        [frame["respondent"], frame["task"]]
    ).transform("any")
    expected = fit.predict(study)["probability"][keep]
    assert_allclose(fit.predict(read(frame[keep]))["probability"], expected)
    with pytest.raises(DataError, match="never showed 'Elba'"):
        fit.score(read(frame.replace("Alba", "Elba")))


def test_someone_who_always_picks_one_brand_is_predicted_from_their_own_weights():
    study, truth = conjoint.simulate(30, 20, seed=1)
    truth.weights[0] = [30, -10, -10, 0, 0, 0, 0]
    loyal = conjoint.answer(study, truth.weights, seed=1).take(study.owner == 0)
    stranger = read(loyal.to_frame().assign(respondent="new"))
    assert (
        truth.predict(loyal, same_people=True)["known"].all()
        and not truth.predict(stranger)["known"].any()
    )
    own = truth.score(loyal, same_people=True)
    assert own["log_loss"] < truth.score(stranger)["log_loss"] / 2


FRAME = survey()
ROWS = np.arange(len(FRAME))
FEW = FRAME[:4].assign(task=[1, 1, 2, 2], chosen=[1, 2, 2, 1])


def plus(name, values):
    return FRAME.assign(**{name: values}), {"attributes": [*COFFEE, name]}


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (edited(FRAME, [24, 25], "chosen", 1), {}, r"respondent 2\). Task 1 has more"),
        (edited(FRAME, 30, "price", None), {}, r"'price' is blank in row 30 \(respo"),
        (edited(FRAME, 30, "price", "ten"), {}, "'price' holds 'ten' in row 30"),
        (edited(FRAME, 30, "brand", ""), {}, "'brand' is blank in row 30"),
        (edited(FRAME, 30, "respondent", None), {}, "'respondent' is blank in row 30"),
        (edited(FRAME, 30, "chosen", "maybe"), {}, "'maybe' in row 30"),
        (FRAME.assign(task=ROWS), {}, "Every task has one row"),
        (FRAME.assign(chosen=0), {}, "no answer to any task"),
        (FEW, {}, "'chosen'.* holds '1', '2', which are neither flags"),
        (*plus("age", FRAME["respondent"] + 20), "'age' never differs.*covariates"),
        (*plus("saving", -FRAME["price"]), "'price', 'saving' are collinear"),
        (*plus("code", [f"id{n}" for n in ROWS]), "'code' has 480 different.*an id"),
        (*plus("line", ROWS), "'line' numbers the rows"),
        (*plus("size", 1), "'size' is the same for every product"),
        (FRAME, {"attributes": ["brand", "prise"]}, "Did you mean 'price'"),
        (FRAME, {"attributes": ["brand", "chosen"]}, "holds the answers"),
        (FRAME, {"categorical": ["prise"]}, "Did you mean 'price'"),
        (FRAME, {"interactions": ["brand", "price"]}, "as pairs"),
        (FRAME, {"none": "opt out"}, "No column, alternative or answer"),
        (FRAME, {"weights": "price"}, "'price'.* different value"),
        (FRAME.assign(w=-1), {"weights": "w"}, "cannot be negative"),
        (FRAME, {"conditional": {"price": {"brand": "Elba"}}}, "no level 'Elba'"),
        (
            FRAME.assign(a=ROWS % 40, b=ROWS % 41),
            {
                "attributes": ["a", "b"],
                "categorical": ["a", "b"],
                "interactions": ["ab"],
            },
            "as pairs",
        ),
        (
            FRAME.assign(a=ROWS % 40, b=ROWS % 41),
            {
                "attributes": ["a", "b"],
                "categorical": ["a", "b"],
                "interactions": [("a", "b")],
            },
            "1,639 parameters, over the limit",
        ),
    ],
)
def test_bad_input_is_named(frame, options, message):
    with pytest.raises(DataError, match=message):
        read(frame, **options)
