"""Student copies hold no solution and need none, and every student has a key."""

import subprocess
import sys

import pytest

from marketlit.course import answer_key, copy_course


def test_nothing_in_a_student_copy_depends_on_a_solution(tmp_path):
    copy_course(tmp_path, student=True)
    undefined_names = ["check", "--isolated", "--target-version=py311", "--select=F821"]
    subprocess.run(
        [sys.executable, "-m", "ruff", *undefined_names, tmp_path], check=True
    )
    for assignment in tmp_path.glob("*/assignment.ipynb"):
        assert "Q1:" not in assignment.read_text(encoding="utf-8")


@pytest.mark.parametrize("family", ["conjoint", "demand", "piles"])
def test_students_get_different_answers_to_the_same_questions(family):
    first, second = answer_key(family, "s1024"), answer_key(family, "s2048")
    questions = [{line.split(":")[0] for line in key} for key in (first, second)]
    assert questions[0] == questions[1] >= {"Q1", "Q2", "Q3", "Q4"}
    assert first != second
