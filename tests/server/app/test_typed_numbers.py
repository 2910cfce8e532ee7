import pytest

from peritus.analyses.power import PowerOptions
from peritus.problems import InputError
from peritus.server.app.fields import keywords
from peritus.server.app.plan_form import PLANNING, PlanForm


def read(name, text, measure=""):
    fields = PLANNING | PlanForm({"question": "width", "measure": measure}).fields
    return keywords(PowerOptions, fields, {name: text})[name]


@pytest.mark.parametrize(
    ("name", "text", "meant"),
    [
        ("target", "80%", 0.8),
        ("target", "80 %", 0.8),
        ("target", "0,8", 0.8),
        ("level", "0,950", 0.95),
        ("bound", "0,5%", 0.005),
        ("error_rate", "0.07%", 0.0007),
        ("prevalence", "50%", 0.5),
        ("width", "10%", 0.1),
        ("ratio", "1,5", 1.5),
        ("pass_mark", "0,8", "0.8"),
        ("pass_mark", "82,5 %", "82.5%"),
        ("experiments", "1,000", 1000),
        ("experiments", "10 000", 10_000),
        ("trials", "1,000", "1000"),
        ("trials", "1 000", "1000"),
        ("trials", "500, 1,500", "500,1500"),
        ("trials", "50,100,200", "50,100,200"),
        ("trials", "24 48; 96", "24,48,96"),
        ("scores", "85%, 75%", "0.85,0.75"),
        ("scores", "85%,75%", "0.85,0.75"),
        ("scores", "0.85,0.75", "0.85,0.75"),
        ("scores", "0,85, 0,75", "0.85,0.75"),
        ("scores", "0,85,0,75", "0.85,0.75"),
        ("scores", "0,85", "0.85"),
        ("scores", "lab 1,5=0,85; new staff=75%", "lab 1,5=0.85,new staff=0.75"),
    ],
)
def test_what_has_one_reading_is_taken(name, text, meant):
    assert read(name, text) == meant


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ratio", "1,000"),
        ("pass_mark", "1,250"),
        ("experiments", "1.000"),
        ("trials", "1,500"),
        ("trials", "20,100"),
        ("trials", "500,1,000"),
        ("trials", "1.000"),
        ("scores", "1,5"),
        ("scores", "82,5%"),
    ],
)
def test_what_has_two_is_asked_about(name, text):
    with pytest.raises(InputError, match="could be read in two ways") as refusal:
        read(name, text)
    assert refusal.value.option == name


@pytest.mark.parametrize(
    ("name", "measure"), [("ratio", ""), ("width", "absolute_error"), ("width", "d_prime")]
)
def test_a_percentage_is_refused_where_it_has_no_whole(name, measure):
    with pytest.raises(InputError, match="takes a number"):
        read(name, "10%", measure)
