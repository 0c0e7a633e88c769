"""Real survey files, through the public readers, against published log-likelihoods."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from marketlit import conjoint

BRANDS = ["canon", "sony", "nikon", "panasonic"]
CAMERA = {
    "respondent": "respondent",
    "task": "task",
    "choice": "chosen",
    "attributes": [*BRANDS, "pixels", "zoom", "video", "swivel", "wifi", "price"],
}
PLUG_INS = ["phev10", "phev20", "phev40"]
BATTERIES = ["bev75", "bev100", "bev150"]
ORIGINS = ["american", "japanese", "chinese", "skorean"]
CARS = {
    "respondent": "id",
    "task": "obsnum",
    "choice": "choice",
    "attributes": [
        *["hev", *PLUG_INS, *BATTERIES, "phevFastcharge", "bevFastcharge"],
        *["price", "opCost", "accelTime", *ORIGINS],
    ],
}
GROUPED_CARS = {
    "groups": {"engine": ["hev", *PLUG_INS, *BATTERIES], "origin": ORIGINS},
    "conditional": {
        "phevFastcharge": {"engine": PLUG_INS},
        "bevFastcharge": {"engine": BATTERIES},
    },
}
SPORTSCAR = {
    "respondent": "resp_id",
    "task": "ques",
    "choice": "choice",
    "attributes": ["seat", "trans", "convert", "price"],
    "categorical": ["seat"],
}
IMMIGRATION = {
    "respondent": "CaseID",
    "task": "contest_no",
    "choice": "ChosenImmigrant",
    "attributes": [
        *["Education", "Gender", "CountryOfOrigin", "ReasonForApplication", "Job"],
        *["JobExperience", "JobPlans", "PriorEntry", "LanguageSkills"],
    ],
}
FIRST_ROW = {
    "respondent": "unit",
    "task": "set",
    "choice": "y",
    "attributes": ["x1", "x2"],
    "categorical": ["x1", "x2"],
}
YOGURT = {
    "respondent": "id",
    "choice": "choice",
    "alternatives": ["yoplait", "dannon", "hiland", "weight"],
    "attributes": ["price", "feat"],
    "constants": "brand",
}
CHOCOLATE = {
    "respondent": "id",
    "tasks": [f"task{n}" for n in range(1, 7)],
    "choices": [f"choice{n}" for n in range(1, 7)],
}
DUAL = {"dual": [f"dual.response.none{n}" for n in range(1, 7)]}
COMMUNITY = {"choices": [f"Q4.{n}" for n in range(2, 10)]}
BY_SEGMENT = {"interactions": [("price", "segment")]}
SOLAR_FILES = "solar_design.csv solar_responses.csv"
CHOCOLATE_FILES = "chocolate_design.csv chocolate_responses.csv"


def opened(outside, reader, files, **options):
    paths = [outside / "conjoint" / name for name in files.split()]
    return getattr(conjoint, reader)(*paths, **options)


@pytest.mark.parametrize(
    ("reader", "files", "options", "expected"),
    [
        ("read", "camera.csv", CAMERA, -6503.7465),
        ("read", "camera.csv", CAMERA | {"groups": {"brand": BRANDS}}, -6503.7465),
        ("read", "cars_us.csv", CARS, -4616.9518),
        ("read", "cars_us.csv", CARS | GROUPED_CARS, -4616.9518),
        ("read", "cars_us.csv", CARS | {"weights": "weights"}, -3425.6303),
        ("read", "sportscar.csv", SPORTSCAR, -1710.1474),
        ("read", "sportscar.csv", SPORTSCAR | BY_SEGMENT, -1694.9478),
        ("read", "immigration.csv", IMMIGRATION, -3874.8955),
        ("read", "first_row.csv", FIRST_ROW, -9554.2325),
        ("read_wide", "brands_wide.csv", YOGURT, -2656.8879),
        ("read_cho", "cruise.cho", {}, -11371.8382),
        ("read_cho", "cruise_skipped.cho", {}, -11368.8877),
        ("read_sawtooth", SOLAR_FILES, {}, -405.7724),
        ("read_sawtooth", CHOCOLATE_FILES, CHOCOLATE, -3243.5866),
        ("read_sawtooth", CHOCOLATE_FILES, CHOCOLATE | DUAL, -4327.2339),
        ("read_qualtrics", "community_qualtrics.csv", COMMUNITY, -2185.8128),
    ],
)
def test_log_likelihood(outside, reader, files, options, expected):
    fit = conjoint.fit_logit(opened(outside, reader, files, **options))
    assert fit.log_likelihood == pytest.approx(expected, abs=1e-3)


def test_camera_estimates_and_holdout(outside):
    study = opened(outside, "read", "camera.csv", **CAMERA)
    fit = conjoint.fit_logit(study)
    expected = [0.465, 0.2384, 0.3117, 0.0227, 0.7583, 0.8194, 0.6279, 0.3671, 0.5778]
    assert_allclose(fit.coefficients, [*expected, -1.4856], atol=1e-4)
    assert fit.null_log_likelihood == pytest.approx(-8549.334191)
    train, test = study.split(last=2)
    score = conjoint.fit_logit(train).score(test)
    assert_allclose(score[["hit_rate", "log_loss"]], [0.5075, 1.1524], atol=1e-4)


def test_clustered_errors_match_a_sandwich_built_from_the_raw_file(outside):
    fit = conjoint.fit_logit(opened(outside, "read_wide", "brands_wide.csv", **YOGURT))
    raw = pd.read_csv(outside / "conjoint" / "brands_wide.csv")
    brands = list(fit.study.coding["brand"].levels)
    x = np.zeros((len(raw), 4, 5))
    x[:, :, :3] = np.vstack([np.eye(3), -np.ones(3)])
    for k, stem in ((3, "price"), (4, "feat")):
        x[:, :, k] = raw[[f"{stem}.{brand}" for brand in brands]]
    p = np.exp(x @ fit.coefficients.to_numpy())
    p /= p.sum(axis=1, keepdims=True)
    centred = x - np.einsum("tj,tjk->tk", p, x)[:, None]
    bread = np.linalg.inv(np.einsum("tj,tjk,tjl->kl", p, centred, centred))
    scores = centred[np.arange(len(raw)), raw["choice"].map(brands.index)]
    sums = pd.DataFrame(scores).groupby(raw["id"]).sum().to_numpy()
    sandwich = bread @ sums.T @ sums @ bread * len(sums) / (len(sums) - 1)
    assert_allclose(fit.covariance, sandwich, rtol=1e-6)


def test_labels_name_a_cho_file_without_changing_its_fit(outside):
    labels = outside / "conjoint" / "cruise_labels.xlsx"
    study = opened(outside, "read_cho", "cruise.cho", labels=labels)
    assert study.coding["Att 5"].levels == ("Condition 1", "Condition 2")
    assert conjoint.fit_logit(study).log_likelihood == pytest.approx(-11371.8382)


def test_skipped_tasks_and_empty_responses_are_counted(outside):
    skipped = opened(outside, "read_cho", "cruise_skipped.cho")
    assert "no answer: 1 " in skipped.notes[0]
    study = opened(outside, "read_qualtrics", "community_qualtrics.csv", **COMMUNITY)
    assert any("no usable answer: 104." in note for note in study.notes)


def test_a_study_holds_no_column_that_was_not_asked_for(outside):
    study = opened(outside, "read_sawtooth", SOLAR_FILES, fixed=["InstallerCBC_Fixed1"])
    everything = pickle.dumps(conjoint.fit_logit(study))
    assert b"Warranty" in everything
    assert b"192.0.2." not in everything and b"CBC1_" not in everything


def test_everyones_fixed_task_gives_a_share_error(outside):
    study = opened(outside, "read_sawtooth", SOLAR_FILES, fixed=["InstallerCBC_Fixed1"])
    train, test = study.split(tasks=["fixed 1"])
    fit = conjoint.fit_logit(train)
    assert fit.log_likelihood == pytest.approx(-405.7724, abs=1e-3)
    shares = fit.predict(test).groupby("alternative")[["chosen", "probability"]].mean()
    expected = (shares["chosen"] - shares["probability"]).abs().mean()
    assert conjoint.compare([fit], test)["share_error"].iloc[0] == pytest.approx(
        expected
    )
