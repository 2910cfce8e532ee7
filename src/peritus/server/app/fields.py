"""A form's fields, made from a set of options, and messages that point at those fields."""

import re
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from types import NoneType
from typing import Any, Literal, get_args, get_origin

from markupsafe import Markup
from starlette.datastructures import ImmutableMultiDict

from peritus.analyses.power import PowerOptions
from peritus.analyses.report import ReportOptions
from peritus.mentions import Mention, as_flag, parts_of
from peritus.options import Option, Options
from peritus.problems import InputError
from peritus.reading.options import FileOptions
from peritus.server.app.typed_numbers import plain_numbers

Values = Mapping[str, str]
"""What a form holds, as it was typed. Several values of one field are on a line each."""

_DECLARED = PowerOptions.listed() | ReportOptions.listed() | FileOptions.listed()
# A report shows a value in a shell's quotes, and it may be copied with them. A tablet curls them.
_QUOTED = re.compile("^['‘’“]([^'‘’“”]*)['’”]$")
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
    is_open: bool = False
    """Whether a value that is not on its menu can be typed."""
    is_share: bool = False


def fields_of(model: type[Options], **menus: Mapping[str, str]) -> dict[str, Field]:
    """A field for each option that a form may take. `menus` give choices that a declaration does not list."""
    fields = {}
    for name, each in model.listed().items():
        choices = menus.get(name) or in_words(each.choices)
        if name in menus or is_safe(each):
            kind: Any = "lines" if each.repeatable else "tick" if each.typed_as is bool else "text"
            default = str(each.default) if isinstance(each.default, str | int | float) else ""
            fields[name] = Field(
                each.label,
                _in_words(each.help, choices),
                kind,
                choices,
                choices.get(default, default),
                heading=each.heading,
                is_share=each.is_share,
            )
    return fields


def _in_words(hint: str, choices: Mapping[str, str]) -> str:
    """With a menu's words for `false_positive`."""
    return re.sub(r"\w+_\w+", lambda found: choices.get(found[0], found[0]).lower(), hint)


def values_in(sent: ImmutableMultiDict[str, Any]) -> dict[str, str]:
    return {name: "\n".join(filter(None, map(str, sent.getlist(name)))) for name in sent}


def is_safe(option: Option) -> bool:
    """Whether its type shows that it names no file or address, which a request must never be able to do.

    Numbers, switches, choices and lists of names are safe. Text that has no other form may be anything.
    """
    is_text = set(option.types) - {NoneType} == {str}
    return bool(option.names) or (not is_text and all(map(_is_plain, option.types)))


def _is_plain(annotation: Any) -> bool:
    if (origin := get_origin(annotation)) is None:
        return annotation in (NoneType, bool, int, float, str)
    members = [each for each in get_args(annotation) if each not in (Any, object, ...)]
    return origin is Literal or (origin in (Iterable, Mapping, tuple) and all(map(_is_plain, members)))


def keywords(model: type[Options], fields: Mapping[str, Field], values: Values) -> dict[str, Any]:
    """The fields that were filled in, as checked options. Anything else in a request is passed over."""
    typed: dict[str, Any] = {}
    listed = model.listed()
    for name, each in fields.items():
        lines = [_QUOTED.sub(r"\1", line.strip()) for line in values.get(name, "").splitlines()]
        if lines := [line for line in lines if line]:
            text = plain_numbers("\n".join(lines), replace(listed[name], is_share=each.is_share))
            typed[name] = {"lines": tuple(lines), "tick": True, "text": text}[each.kind]
    return model.of(typed).given()


def menu(values: Iterable[str]) -> dict[str, str]:
    return {value: value for value in values}


def in_words(values: Iterable[str]) -> dict[str, str]:
    return {value: value.replace("_", " ").capitalize() for value in values}


def on_form(message: str, fields: Mapping[str, Field], empty: Container[str] = ()) -> Markup:
    """A message with a link to the field of each option that it mentions: "set Scale to 1..6".

    A value that it advises for one of the `empty` fields is a button, which fills it in.
    """
    shown = Markup()
    for part in parts_of(message):
        shown += part if isinstance(part, str) else _spelled(part, fields, shown, empty)
    return shown


def off_form(message: str) -> str:
    """A message as plain text, for where there is no form."""
    return on_form(message, {}).striptags()


def _spelled(mention: Mention, fields: Mapping[str, Field], before: str, empty: Container[str]) -> str:
    name, value = mention.name, None if mention.is_placeholder else mention.value
    if mention.is_command:
        the = "The" if before.endswith(". ") else "the"
        if "analysis" in fields and name in fields["analysis"].choices:
            link = Markup('{} question <a href="#analysis-{}">{}</a>')
            return link.format(the, name, name.replace("_", "-"))
        return f"{the} command “{as_flag(mention)}”"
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
    if is_advice and name in empty:
        button = Markup('<button type="button" class="value" data-fills="{}" value="{}">{}</button>')
        return Markup("{} to {}").format(label, button.format(name, mention.value, value))
    return Markup("{} {} <b>{}</b>").format(label, "to" if is_advice else "set to", value)


def form_page(fields: Mapping[str, Field], values: Values, error: InputError | None) -> dict[str, Any]:
    """What a page needs of its fields and its error, with the field that mends that, if the form has it."""
    empty = [name for name in fields.keys() & FileOptions.model_fields if not values.get(name)]
    return {
        "fields": fields,
        "hints": {name: on_form(each.hint, fields) for name, each in fields.items()},
        "at": error.option if error and error.option in fields else None,
        "message": on_form(error.message if error else "", fields, empty),
    }
