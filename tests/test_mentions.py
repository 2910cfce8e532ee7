import ast
import pickle
import re
import shlex
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import peritus
from peritus.mentions import COLUMN, add, as_flag, command, message, option, spelled
from tests.trials import comparison_trials


@pytest.mark.parametrize(
    ("mention", "flag", "keyword"),
    [
        (option("pass_mark"), "--pass-mark", "`pass_mark`"),
        (add("scale", "1..6", opening=True), "Add --scale 1..6", 'Add `scale="1..6"`'),
        (option("missing", "-9"), "--missing=-9", '`missing="-9"`'),
        (option("draws", 200), "--draws 200", "`draws=200`"),
        (option("forced", True), "--forced", "`forced=True`"),
        (add("item", COLUMN), "add --item COLUMN", "add `item=COLUMN`"),
        (command("bayes_factor"), "peritus bayes-factor", "`peritus.bayes_factor`"),
    ],
)
def test_each_interface_spells_a_mention_its_own_way(mention, flag, keyword):
    assert (spelled(message(mention), as_flag), message(mention)) == (flag, keyword)


@given(st.text(min_size=1).filter(lambda text: not text.startswith("-")))
def test_a_value_reaches_a_shell_and_python_as_it_is(value):
    said = message(option("same", value))
    assert shlex.split(spelled(said, as_flag)) == ["--same", value]
    assert ast.literal_eval(said[len("`same=") : -1]) == value


def test_a_users_text_is_never_taken_for_a_mention():
    text = "--scale `scale` \ufdd0ff\ufdd1"
    assert spelled(message(f"{text} {option('key')}"), as_flag).startswith("--scale `scale` ")


def test_mentions_survive_joining_and_another_process():
    error = pickle.loads(pickle.dumps(peritus.InputError("Or " + message(add("key")) + ".", option="key")))
    assert (str(error), spelled(error.message, as_flag), error.option) == (
        "Or add `key`.",
        "Or add --key.",
        "key",
    )


def test_python_is_told_of_keywords():
    study = peritus.load(comparison_trials(), scale=(1, 12))
    with pytest.raises(peritus.InputError, match=r"^`level` must be above 0"):
        peritus.measures(study, level=95)


def test_no_message_spells_a_flag():
    """Only the command line itself, and the code that writes a command line, may."""
    source, spelling = Path(peritus.__file__).parent, []
    for path in (path for path in source.rglob("*.py") if "cli" not in path.relative_to(source).parts):
        tree = ast.parse(path.read_text(encoding="utf-8"))
        docstrings = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
        texts = (
            node.value
            for node in ast.walk(tree)
            if isinstance(node, ast.Constant) and id(node) not in docstrings
        )
        spelling += [(path.name, text) for text in texts if re.search(r" --[a-z]|^--[a-z-]+ ", str(text))]
    assert spelling == []
