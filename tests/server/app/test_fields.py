import pytest

from peritus.server.app.fields import reworded
from peritus.server.app.reading_fields import READING


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Add --same VALUE", "Set Same source"),
        ('If so add --item "A"; otherwise --item COLUMN', 'If so set Item to "A"; otherwise set Item'),
        ("if it means no answer, --missing=-1", "if it means no answer, set Missing to -1"),
        ("leave it out with --where 'a!=b'", "leave it out with Rows to keep set to 'a!=b'"),
        ("add --spellings merge; or --blanks if", "set Spellings to merge; or Blanks if"),
        ("both --missing and --no-value.", "both Missing and No value."),
        ("--unknown stays, as does a--scale", "--unknown stays, as does a--scale"),
    ],
)
def test_flags_become_the_names_of_fields(message, expected):
    assert reworded(message, READING).striptags() == expected


def test_a_flag_is_a_link_and_a_cell_stays_text():
    assert reworded("<i> --scale", READING) == '&lt;i&gt; <a href="#scale">Scale</a>'
