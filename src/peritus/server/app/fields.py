"""The fields of a form, and messages that point at fields in place of flags."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from markupsafe import Markup, escape

from peritus.mentions import as_flag, spelled
from peritus.planning.checks import one_number
from peritus.problems import InputError

Values = Mapping[str, str]
"""What a form holds, as it was typed."""

_FLAG = re.compile(
    r"(?P<lead>\b(?:[Aa]dd|or|otherwise) |[:,] )?(?<![\w-])--(?P<name>[a-z][a-z-]*)"
    r"(?:(?P<blank> (?:COLUMN|VALUE|PATTERN|FILE|NAME)\b)"
    r"|(?P<value>=| (?=[\"'\d]|(?:none|absolute_error)\b)))?"
)


@dataclass(frozen=True)
class Field:
    label: str
    hint: str = ""
    kind: Literal["text", "number", "lines", "tick"] = "text"
    choices: Mapping[str, str] = field(default_factory=dict)
    """For a menu, the words for each value."""
    default: str = ""
    """What applies if the field is left empty."""
    clears: str = ""
    """The fields whose values no longer apply once this one changes."""


LEVEL = Field("Confidence level", "Of every interval.", "number", default="0.95")


def keywords(fields: Mapping[str, Field], values: Values) -> dict[str, str | float | bool]:
    """The fields that were filled in, as keywords. Anything else that a request holds is passed over."""
    given: dict[str, str | float | bool] = {}
    for name, each in fields.items():
        if not (text := values.get(name, "").strip()):
            continue
        if each.kind == "number":
            number = one_number(text, name)
            given[name] = int(number) if number.is_integer() else number
        else:
            given[name] = each.kind == "tick" or text
    return given


def menu(values: Iterable[str]) -> dict[str, str]:
    return {value: value for value in values}


def reworded(message: str, fields: Mapping[str, Field]) -> Markup:
    """A message for the command line, with a link to a field for each flag: "Set Scale to 1..6"."""
    message = spelled(message, as_flag)
    parts: list[str] = []
    end = 0
    for found in _FLAG.finditer(message):
        if (name := found["name"].replace("-", "_")) in fields:
            lead, rest = found["lead"] or "", message[found.end() :]
            word = None if found["value"] or found["blank"] else re.match(r" (\w+)", rest)
            chosen = bool(word and word[1] in fields[name].choices)
            value = found["value"] or chosen
            if lead and (value or found["blank"] or lead.lower() == "add "):
                lead = {"Add ": "Set ", "add ": "set "}.get(lead, f"{lead}set ")
            link = Markup('<a href="#{}">{}</a>').format(name, fields[name].label)
            then = "" if not value else " to " if lead else " set to "
            parts += [message[end : found.start()], lead, link, then]
            end = found.end() + chosen
    return Markup().join(map(escape, [*parts, message[end:]]))


def problem(error: InputError | None, fields: Mapping[str, Field]) -> tuple[str | None, Markup]:
    """The field that mends an error, if the form has it, and what to say there."""
    if error is None:
        return None, Markup()
    return error.option if error.option in fields else None, reworded(error.message, fields)
