"""The command line, as a user meets it."""

import os
import signal
import subprocess
import sys
import time
from functools import partial

import pytest
from click.testing import CliRunner

import marketlit
from marketlit import datasets
from marketlit.cli import main

SURVEY = "--respondent respondent --task task --choice chosen --attributes price,local"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("electricity", "yogurt", "kinship"):
        datasets.table(name).head(3000).to_csv(f"{name}.csv", index=False)
    return lambda line: CliRunner().invoke(main, line, catch_exceptions=False)


@pytest.mark.parametrize(
    "line",
    [
        f"conjoint electricity.csv {SURVEY} --draws 20"
        """ --constraints '{"price": "decreasing"}' """,
        "demand yogurt.csv --size size --storage --draws 20 --chains 1",
        "piles kinship.csv --item term",
    ],
    ids=["conjoint", "demand", "piles"],
)
def test_each_family_writes_three_files_once(run, line):
    first = run(f"{line} --seed 3 --out results")
    fit = marketlit.load("results/fit.nc")
    assert first.exit_code == 0 and repr(fit) in first.output
    assert fit.settings()["seed"] == 3
    assert sorted(os.listdir("results")) == ["fit.nc", "report.html", "tables.xlsx"]
    again = run(f"{line} --out results")
    assert again.exit_code == 1 and "--overwrite" in again.output


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("piles absent.csv", "no file"),
        ("piles kinship.csv --item terms", "Did you mean 'term'"),
        ("piles kinship.csv --item term --k six", "not INTEGER"),
        ("piles kinship.csv --item term --k 400", "distinct"),
        ("piles kinship.csv --item term --out kinship.csv", "folder"),
        ("conjoint electricity.csv --task task", "needs --respondent, --choice"),
        (f"conjoint electricity.csv {SURVEY} --model logit --draws 9", "--draws"),
        (f"conjoint electricity.csv {SURVEY} --groups brand", "not JSON"),
        ("demand yogurt.csv --quantity price --price week", "(household "),
    ],
)
def test_bad_input_gets_one_message_and_no_files(run, line, message):
    result = run(line)
    assert result.exit_code and result.output.count("Error:") == 1
    assert message in result.output and len(os.listdir()) == 3


def test_a_card_sort_gets_a_menu_and_its_groups_compared(run):
    rows = datasets.table("kinship")
    made = rows.groupby("participant")["pile"].transform("nunique")
    rows["style: few/many"] = (made > 4).map({True: "many", False: "few"})
    rows.to_csv("kinship.csv", index=False)
    shown = run(
        "piles kinship.csv --item term --categories 5 --facts 'style: few/many'"
    )
    for words in ("more than chance", "5 categories", "  - niece", "sort differently"):
        assert words in " ".join(shown.output.split("\n"))
    assert max(map(len, shown.output.splitlines())) < 80
    helps = " ".join(run("piles --help").output.split())
    for words in ("says who sorted", "names the card", "which pile the card went into"):
        assert helps.count(words) == 1


def test_other_layouts(run, outside):
    folder = outside / "conjoint"
    solar = f"{folder}/solar_design.csv --responses {folder}/solar_responses.csv"
    assert (
        run(f"conjoint {solar} --layout sawtooth --model logit --out a").exit_code == 0
    )
    assert marketlit.load("a/fit.nc").log_likelihood == pytest.approx(
        -405.7724, abs=1e-3
    )
    assert (
        run(f"piles {outside}/piles/juice.xlsx --layout matrix --k 4 --out b").exit_code
        == 0
    )
    assert marketlit.load("b/fit.nc").mismatches == 208


@pytest.mark.skipif(os.name == "nt", reason="needs SIGINT")
def test_ctrl_c_ends_a_fit_and_writes_nothing(run):
    line = ["demand", "yogurt.csv", "--draws", "1000000", "--out", "results"]
    command = [
        sys.executable,
        "-u",
        "-c",
        "from marketlit.cli import main; main()",
        *line,
    ]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # A test run started in the background would hand down "ignore Ctrl-C".
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, preexec_fn=listen, **pipes) as process:
        try:
            process.stderr.read(1)  # the progress bar has appeared
            time.sleep(0.2)
            process.send_signal(signal.SIGINT)
            _, errors = process.communicate(timeout=120)
        finally:
            process.kill()
    assert process.returncode == 1 and "Aborted" in errors and "Traceback" not in errors
    assert not os.path.exists("results")


@pytest.mark.parametrize(
    ("options", "title"),
    [
        ("--model classes --classes 1,2 --starts 3 --no-check", "2 classes"),
        (""" --model amce --baselines '{"local": 1}' """, "component effects"),
        ("--model means --covariates respondent --by respondent", "Marginal means"),
    ],
)
def test_classes_and_marginal_means(run, options, title):
    result = run(f"conjoint electricity.csv {SURVEY} {options} --seed 1 --out results")
    assert result.exit_code == 0 and title in marketlit.load("results/fit.nc").title


def test_a_maxdiff_and_its_turf(run):
    study, _ = marketlit.conjoint.simulate_maxdiff(40, list("abcdef"), seed=1)
    study.to_frame().replace({"chosen": {-1: 2}}).to_csv("items.csv", index=False)
    line = "conjoint items.csv --layout maxdiff --draws 40 --seed 1"
    assert "marks" in run(line).output and run(f"{line} --marks 1,2").exit_code == 0
    result = run("turf items-results/fit.nc --size 2 --top 1 --include f")
    found = marketlit.load("turf-results/fit.nc")
    assert repr(found) in result.output and "f" in found.items
    assert "Pass a fit" in run("turf turf-results/fit.nc --out again").output
