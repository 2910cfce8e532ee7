import json

import numpy as np
import pytest
from polars.testing import assert_frame_equal

import peritus
from peritus.cli.main import run

SCALE = "Elimination,Inconclusive,Identification"
SAME = {"Identification": 1075, "Inconclusive": 11, "Elimination": 4}
DIFFERENT = {"Inconclusive": 737, "Identification": 22, "Elimination": 1421}


def command(capsys, *arguments):
    status = run(["errors", *arguments])
    return status, *capsys.readouterr()


def test_named_counts_may_come_in_any_order():
    named = peritus.errors(same_source=SAME, different_source=DIFFERENT)
    ordered = peritus.errors(
        same_source=np.array([4, 11, 1075]), different_source=(1421.0, 737, 22), scale=SCALE.split(",")
    )
    assert_frame_equal(named.tables["rates"], ordered.tables["rates"])
    assert named.tables["rates"].select("k", "n", "upper", "one_in_binomial").row(0) == (22, 1443, None, 46)


def test_the_settings_give_the_result_again():
    result = peritus.errors(same_source="4,NA,1075", different_source="1421,737,22", scale=SCALE)
    assert peritus.errors(**result.settings["input"]["options"]).to_dict() == result.to_dict()


def test_no_errors_in_twelve_is_a_bound_and_not_zero():
    result = peritus.errors(different_source={"same": 0, "different": 12})
    assert result.tables["rates"]["upper_binomial"][0] == pytest.approx(0.2209, abs=5e-5)
    assert "at most 22.1%" in result.findings[0]
    assert result.tables["rates"].filter(error="false_negative")["estimate"].is_null().all()


def test_no_value_and_unanswered_trials_can_be_typed():
    result = peritus.errors(
        same_source=SAME | {"no value": 7}, different_source=DIFFERENT | {"unanswered": 57}
    )
    assert result.tables["counts"]["trials"].to_list() == [1421, 737, 22, 0, 57, 4, 11, 1075, 7, 0]
    assert result.tables["non_response"].select("least", "most").row(0) == (22 / 1500, 79 / 1500)


def test_the_command_says_how_it_read_the_counts(capsys):
    arguments = ["--same-source", "4,11,1075", "--different-source", "1421,737,22", "--scale", SCALE]
    status, out, _ = command(capsys, *arguments)
    assert status == 0
    assert "Same source: Elimination 4, Inconclusive 11, Identification 1,075." in out
    assert "1 in 46" in out
    assert len(json.loads(command(capsys, *arguments, "--json")[1])["tables"]["rates"]) == 20


def test_the_command_reads_a_file(capsys, tmp_path):
    path = tmp_path / "counts.csv"
    path.write_text(
        "truth,response,n\nsame,same,9\nsame,different,1\ndifferent,same,2\ndifferent,different,6\n"
    )
    rates = json.loads(command(capsys, str(path), "--count", "n", "--json")[1])["tables"]["rates"]
    assert (rates[0]["estimate"], rates[-1]["estimate"]) == (0.25, 0.1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Give a file"),
        ("--same-source 4,11,1075", "does not say which count is which"),
        ("--same-source 1075,11,4 --scale Identification,Inconclusive,Elimination", "Change the order"),
        (f"--same-source 4,1075 --scale {SCALE}", "one count for each of the 3"),
        (f"--same-source 4,1,075 --scale {SCALE}", "not a count"),
        (f"--same-source -4,1,75 --scale {SCALE}", "not a count"),
        (f"--same-source 4,1.5,75 --scale {SCALE}", "not a count"),
        (f"--same-source 0,0,0 --scale {SCALE}", "no answered trial"),
        ("--same-source Elimination=4,Identification=1,175", "names some counts and not others"),
        ("--same-source Elimination=4,elimination=5", "twice"),
        (f"--same-source Elimination=4,Identification=9 --scale {SCALE}", 'no count for "Inconclusive"'),
        (f"--same-source Elimnation=4,Identification=9 --scale {SCALE}", "is not on the scale"),
        (f"--same-source 4,11,1075 --scale {SCALE} --group Study", "--group describes a file"),
    ],
)
def test_counts_that_could_be_misread_are_refused(capsys, arguments, message):
    status, out, error = command(capsys, *arguments.split())
    assert (status, out) == (2, "")
    assert message in error
    assert "data frame" not in error
