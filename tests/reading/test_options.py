import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from peritus import load
from peritus.reading.described import describe
from peritus.reading.options import FileOptions, join_values, split_values
from peritus.study import UNANSWERED
from tests.reading.samples import EXPECTED, FRAME, one_examiner, refusal, responses, text, trials
from tests.refusals import refused


def test_python_values_take_the_form_of_flags():
    options = FileOptions.of(
        {"scale": (12, 1), "same": 1, "no-value": ["NV", "no, value"], "where": {"set": ["A", 2], "n": "x,y"}}
    )
    assert options.keywords() == {
        "same": "1",
        "scale": "12..1",
        "no_value": 'NV,"no, value"',
        "where": ["set=A,2", 'n="x,y"'],
    }


@given(st.lists(st.text('ab ,"é', min_size=1).map(str.strip).filter(bool), min_size=1))
def test_lists_of_values_survive_joining(values):
    assert split_values(join_values(values)) == values


@pytest.mark.parametrize(("options", "message"), [({"examinr": "x"}, "examiner"), ({"kind": "x"}, "--kind")])
def test_a_wrong_option_is_an_input_error(options, message):
    with refused(message):
        FileOptions.of(options)


def test_options_import_no_array_library():
    code = "import sys, peritus.reading.options; sys.exit('numpy' in sys.modules or 'polars' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_toml_paths_are_relative_to_it_and_keywords_override_it(write, tmp_path):
    write("item,truth\nP1,same\nP2,different\n", "key.csv")
    config = tmp_path / "saved" / "study.toml"
    config.parent.mkdir()
    config.write_text('scale = "12..1"\nkey = "../key.csv"\n')
    assert load(FRAME.drop("truth"), config=config).scale.labels[0] == "12"
    assert trials(load(FRAME.drop("truth"), config=config, scale=(1, 12))) == EXPECTED


def test_broken_toml_names_its_line(write):
    assert "line 2" in str(refusal(write(text()), config=write("same = 1\nscale = 1..12\n", "a.toml")))


def test_a_described_file_needs_no_options(write):
    scale = ["No, never", "NA", "Perhaps", "Yes"]
    frame = FRAME.with_columns(
        response=FRAME["response"].replace_strict({12: "Yes", 1: "No, never", 7: "NA"}, default=None),
        enough=FRAME["response"].replace_strict({12: "yes", 1: "no", 7: "yes"}, default=None),
        simulated=True,
    )
    described = describe(frame, kind="comparison", scale=scale, sufficient="enough", inconclusive="no")
    study = load(write(described.write_csv()))
    assert list(study.scale.labels) == scale
    assert responses(study) == ["Yes", "No, never", "NA", UNANSWERED, UNANSWERED, UNANSWERED]
    assert study.insufficient.tolist() == [False, True, False, False, False, False]
    assert study.reading.simulated


def test_a_file_cannot_name_another_file_or_mix_descriptions():
    assert load(one_examiner(["same", "different"], peritus_key=["absent.csv"] * 2)).reading.paths == ()
    assert "mixes studies" in str(refusal(one_examiner([1, 2], peritus_scale=["1..6", "1..12"])))


def test_simulated_must_be_true_throughout():
    assert not load(one_examiner(["same", "different"], simulated=[True, False])).reading.simulated
