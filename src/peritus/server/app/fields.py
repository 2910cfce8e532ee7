"""A form's fields, made from a set of options, and messages that point at those fields."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from types import NoneType
from typing import Any, Literal, get_args, get_origin

from markupsafe import Markup

from peritus.analyses.power import PowerOptions
from peritus.analyses.report import ReportOptions
from peritus.mentions import Mention, as_flag, parts_of
from peritus.options import Option, Options
from peritus.problems import InputError
from peritus.reading.options import FileOptions

Values = Mapping[str, str]
"""What a form holds, as it was typed. Several values of one field are on a line each."""

_DECLARED = PowerOptions.listed() | ReportOptions.listed() | FileOptions.listed()
_BEFORE_AN_ALTERNATIVE = (", ", ": ", " or ", "otherwise ")


@dataclass(frozen=True)
class Field:
    label: str
    hint: str = ""
    kind: Literal["text", "lines", "tick"] = "text"
    choices: Mapping[str, str] = field(default_factory=dict)
    """The words for each value: a menu, or with `lines` a box to tick for each."""
    default: str = ""
    """What applies if the field is left empty."""
    clears: str = ""
    """The fields whose values no longer apply once this one changes."""
    heading: str | None = None


def fields_of(model: type[Options], **menus: Mapping[str, str]) -> dict[str, Field]:
    """A field for each option that a form may take. `menus` give choices that a declaration does not list."""
    fields = {}
    for name, each in model.listed().items():
        choices = menus.get(name) or in_words(each.choices)
        if name in menus or is_safe(each):
            kind: Any = "lines" if each.repeatable else "tick" if each.typed_as is bool else "text"
            default = str(each.default) if isinstance(each.default, str | int | float) else ""
            fields[name] = Field(
                each.label, each.help, kind, choices, choices.get(default, default), heading=each.heading
            )
    return fields


def is_safe(option: Option) -> bool:
    """Whether its type shows that it names no file or address, which a request must never be able to do.

    Numbers, switches, choices and lists of names are safe. Text that has no other form may be anything.
    """
    return set(option.types) - {NoneType} != {str} and all(map(_is_plain, option.types))


def _is_plain(annotation: Any) -> bool:
    if (origin := get_origin(annotation)) is None:
        return annotation in (NoneType, bool, int, float, str)
    members = [each for each in get_args(annotation) if each not in (Any, object, ...)]
    return origin is Literal or (origin in (Iterable, Mapping, tuple) and all(map(_is_plain, members)))


def keywords(model: type[Options], fields: Mapping[str, Field], values: Values) -> dict[str, Any]:
    """The fields that were filled in, as checked options. Anything else in a request is passed over."""
    typed: dict[str, Any] = {}
    for name, each in fields.items():
        # A report shows a value in a shell's quotes, and it may be copied with them.
        lines = [re.sub(r"^'([^']*)'$", r"\1", line.strip()) for line in values.get(name, "").splitlines()]
        if lines := [line for line in lines if line]:
            typed[name] = {"lines": tuple(lines), "tick": True, "text": "\n".join(lines)}[each.kind]
    return model.of(typed).given()


def menu(values: Iterable[str]) -> dict[str, str]:
    return {value: value for value in values}


def in_words(values: Iterable[str]) -> dict[str, str]:
    return {value: value.replace("_", " ").capitalize() for value in values}


def on_form(message: str, fields: Mapping[str, Field]) -> Markup:
    """A message with a link to the field of each option that it mentions: "set Scale to 1..6"."""
    shown = Markup()
    for part in parts_of(message):
        shown += part if isinstance(part, str) else _spelled(part, fields, shown)
    return shown


def _spelled(mention: Mention, fields: Mapping[str, Field], before: str) -> str:
    name, value = mention.name, None if mention.is_placeholder else mention.value
    if mention.is_command:
        return f"the command “{as_flag(mention)}”"
    if name in fields:
        label = Markup('<a href="#{}">{}</a>').format(name, fields[name].label)
        value = fields[name].choices.get(value, value) if isinstance(value, str) else value
    else:
        words = _DECLARED[name].label if name in _DECLARED else in_words([name])[name]
        label = Markup("“{}” (not on this page)").format(words)
    verb = "tick" if value is True else "set"
    # In "add this; if not, that", the verb is understood before the second.
    is_advice = mention.verb or (mention.value is not None and before.endswith(_BEFORE_AN_ALTERNATIVE))
    if is_advice:
        label = Markup("{} {}").format(verb.capitalize() if mention.verb.istitle() else verb, label)
    if value is None or value is True:
        return label
    return Markup("{} {} <b>{}</b>").format(label, "to" if is_advice else "set to", value)


def form_page(fields: Mapping[str, Field], error: InputError | None) -> dict[str, Any]:
    """What a page needs of its fields and its error, with the field that mends that, if the form has it."""
    return {
        "fields": fields,
        "hints": {name: on_form(each.hint, fields) for name, each in fields.items()},
        "at": error.option if error and error.option in fields else None,
        "message": on_form(error.message if error else "", fields),
    }
