"""One small survey, written as each tool writes it, gives the same study."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import marketlit
from marketlit import DataError, conjoint
from marketlit.cli import main

RNG = np.random.default_rng(1)
INDEX = [range(1, 21), [1, 2], [1, 2]]
LONG = pd.MultiIndex.from_product(INDEX, names=["id", "task", "alt"]).to_frame(False)
LONG["Origin"] = RNG.choice(["coast", "hill"], 80)
LONG["Roast"] = RNG.choice(["dark", "light"], 80)
PICKS, BUYS = RNG.integers(1, 3, size=(2, 20, 2))
LONG["chosen"] = (LONG["alt"] == PICKS.repeat(2)).astype(int)
ROLES = {"respondent": "id", "task": "task", "choice": "chosen"}
ROLES |= {"attributes": ["Origin", "Roast"]}
ANSWERS = pd.DataFrame({"id": INDEX[0], "Q1": PICKS[:, 0], "Q2": PICKS[:, 1]})
OWN = {"respondent": "id", "choices": ["Q1", "Q2"]}


@pytest.fixture
def saved(tmp_path):
    def save(table, name="survey.csv"):
        table.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return save


def same(study, rows=LONG, **options):
    expected = conjoint.read(rows, **ROLES, **options).to_frame()
    pd.testing.assert_frame_equal(study.to_frame(), expected)


def qualtrics(level, title):
    """An export in which every other person saw the attributes the other way round."""
    export = ANSWERS.copy()
    for row in LONG.itertuples():
        for line, name in enumerate(["Origin", "Roast"][:: (-1) ** row.id]):
            place = {"t": row.task, "p": row.alt, "n": line, "m": line + 1, "a": name}
            export.loc[row.id - 1, level.format(**place)] = getattr(row, name)
            if title:
                export.loc[row.id - 1, title.format(**place)] = name
    headings = [list(export), [f'{{"ImportId":"{name}"}}' for name in export]]
    return pd.concat([pd.DataFrame(headings, columns=export.columns), export])


RANDOMISER = "F-{t}-{p}-{m}", "F-{t}-{m}"


@pytest.mark.parametrize(
    "fields",
    [
        RANDOMISER,
        ("feature{n}.{t}.{p}_CBCONJOINT", "feature{n}.DISPLAY_NAME"),
        ("3f2a-9c{n}.{t}.{p}_CBCONJOINT", "3f2a-9c{n}.DISPLAY_NAME"),
        ("{a}.{t}.{p}_CBCONJOINT", None),
    ],
)
def test_qualtrics_fields(saved, fields):
    same(conjoint.read_qualtrics(saved(qualtrics(*fields)), **OWN))


def test_someone_without_fields_is_left_out_with_a_note(saved):
    lost = pd.DataFrame({"id": [99], "Q1": 1, "Q2": 2})
    export = pd.concat([qualtrics(*RANDOMISER), lost], ignore_index=True)
    same(study := conjoint.read_qualtrics(saved(export), **OWN))
    assert "no fields say what was shown: 2 (from '99')" in repr(study)
    export.loc[4, "F-2-1-2"] = None
    with pytest.raises(DataError, match=r"'F-2-1-2' is blank in row 6 .*`optional`"):
        conjoint.read_qualtrics(saved(export), **OWN)


def test_rs_na_is_a_skipped_task(saved):
    skipped = (LONG["id"] == 5) & (LONG["task"] == 2)
    for answers in (LONG["chosen"], PICKS.repeat(2)):
        rows = LONG.assign(chosen=np.where(skipped, "NA", answers.astype(str)))
        same(conjoint.read(saved(rows), **ROLES), LONG[~skipped])
    export = qualtrics(*RANDOMISER)
    export.loc[export["id"] == 5, "Q2"] = "NA"
    same(conjoint.read_qualtrics(saved(export), **OWN), LONG[~skipped])
    answers = ANSWERS.astype(object).assign(version=ANSWERS["id"])
    answers.loc[4, "Q2"] = "NA"
    files = saved(DESIGN), saved(answers, "answers.csv")
    same(conjoint.read_sawtooth(*files, **OWN, version="version"), LONG[~skipped])


DESIGN = LONG.drop(columns="chosen").rename(columns={"id": "Version", "alt": "Concept"})


def test_a_design_that_lost_a_row_invents_no_none_option():
    lost = DESIGN.drop(index=LONG.index[(LONG["alt"] == 2) & (LONG["chosen"] == 1)][0])
    with pytest.raises(DataError, match="no such concept"):
        conjoint.read_sawtooth(
            lost, ANSWERS.assign(v=ANSWERS["id"]), **OWN, version="v"
        )


def test_a_design_may_name_its_own_columns(saved):
    names = {"Version": "block", "task": "question", "Concept": "option"}
    design = saved(DESIGN.rename(columns=names), "design.csv")
    answers = saved(ANSWERS.assign(block=ANSWERS["id"]))
    with pytest.raises(DataError, match="design_task"):
        conjoint.read_sawtooth(design, answers, **OWN, version="block")
    named = {"version": "block", "design_task": "question", "design_concept": "option"}
    same(conjoint.read_sawtooth(design, answers, **OWN, **named))


@pytest.mark.parametrize("columns", [["Q1_none", "Q2_none"], ["buy1", "buy2"]])
def test_sawtooths_dual_response(saved, tmp_path, columns):
    answers = ANSWERS.assign(v=ANSWERS["id"], **dict(zip(columns, BUYS.T, strict=True)))
    files = saved(DESIGN, "design.csv"), saved(answers)
    dual = None if "Q1_none" in columns else columns
    expected = LONG.assign(buy=(BUYS == 1).repeat(2))
    study = conjoint.read_sawtooth(*files, **OWN, version="v", dual=dual)
    same(study, expected, dual="buy")
    same(conjoint.read_sawtooth(*files, **OWN, version="v", dual=[]))
    line = (
        f"conjoint {files[0]} --responses {files[1]} --layout sawtooth --respondent id "
        f"--choices Q1,Q2 --version v --model logit --out {tmp_path}"
    )
    result = CliRunner().invoke(main, line + (" --dual buy1,buy2" if dual else ""))
    assert result.exit_code == 0, result.output
    same(marketlit.load(tmp_path / "fit.nc").study, expected, dual="buy")


def test_a_wide_tables_error_names_its_own_column(saved):
    wide = pd.DataFrame({"id": 1, "y": "a", "cost_a": [1, 2], "cost_b": [3, None]})
    roles = {"respondent": "id", "choice": "y", "alternatives": ["a", "b"]}
    with pytest.raises(DataError, match=r"'cost_b' is blank in row 3.*`conditional`"):
        conjoint.read_wide(saved(wide), **roles, attributes=["cost"])


def test_new_tasks_need_no_answers_and_no_variety(saved):
    fit = conjoint.fit_logit(conjoint.read(LONG, **ROLES))
    new = pd.DataFrame({"task": 1, "Roast": ["light", "dark"], "Origin": "hill"})
    light = 1 / (1 + np.exp(2 * fit.coefficients["Roast: dark"]))
    predicted = fit.predict(saved(new))
    assert list(predicted["probability"]) == pytest.approx([light, 1 - light], abs=0.01)
    assert "chosen" not in predicted and not predicted["known"].any()
    answered = conjoint.read(
        saved(new.assign(id=1, chosen=[1, 0])), **ROLES, like=fit.study
    )
    assert fit.score(answered)["log_loss"] == pytest.approx(-np.log(light), abs=0.02)
    with pytest.raises(DataError, match="row '3' has no 'Roast'"):
        fit.predict(saved(new.assign(Roast=["light", ""])))
