import pytest
from hypothesis import given
from hypothesis import strategies as st

from peritus.reading.spelling import canonical
from peritus.server.serve.keys import keys_of


@pytest.mark.parametrize(
    ("labels", "keys"),
    [
        ("Exclusion|Identification|No value", "1 2 3"),
        ("−1|0|+1|No value", "-1 0 +1 N"),
        ("–2 Strong|Exclusion - 1|Level-3|Grade 0,5", "-2 1 3 0,5"),
        ("Different|2|1|Same|Smudged|Élimé", "D 2 1 A B C"),
        ("10 to 1 against|Even|10 to 1 on|5", "A E B 5"),
    ],
)
def test_a_key_is_the_number_that_the_label_shows_or_else_a_letter(labels, keys):
    assert keys_of(labels.split("|")) == keys.split()


@given(st.lists(st.text("012.,-+ABa é", min_size=1, max_size=4).filter(str.strip), max_size=101))
def test_no_two_choices_share_a_key(labels):
    assert len(set(map(canonical, keys_of(labels)))) == len(labels)
