"""The study file's settings as fields, generated from `Settings`, and what was typed in them as settings."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from types import NoneType
from typing import Any, Literal, get_args, get_origin

from markupsafe import Markup
from pydantic import ValidationError

from peritus.mentions import Mention, as_flag, parts_of
from peritus.problems import InputError
from peritus.reading.options import NONE
from peritus.reading.spelling import number, spell
from peritus.server.serve.settings import LIST_SETTINGS, ONLY_FOR, Settings

WORDS = ("title", "instructions", "consent", "thanks")
TITLED = {name: each for name, each in Settings.model_fields.items() if each.title}
LABELS = {"scale": "Scale", "inconclusive": "Inconclusive", "no_value": "No value"} | {
    name: str(each.title) for name, each in TITLED.items()
}
Kind = Literal["text", "number", "prose", "lines", "two", "tick", "menu"]


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    hint: str
    kind: Kind
    choices: Sequence[str]
    shown: list[str]
    """What its controls hold, which is also what they send."""


def fields_of(settings: Settings) -> dict[str, Field]:
    """Those that apply to this test."""
    absent = {name for kind, names in ONLY_FOR.items() if kind != settings.kind for name in names}
    absent |= {"prevalence"} if settings.kind == "estimation" else set()
    absent |= set() if settings.sufficiency else {"sufficiency_asked"}
    absent |= {*LIST_SETTINGS, "groups"} if settings.lists else set()
    return {name: _field(name, getattr(settings, name)) for name in TITLED if name not in absent}


def _field(name: str, value: Any) -> Field:
    about = TITLED[name]
    types = _members(about.annotation)
    choices = [each or "" for each in types if each is None or isinstance(each, str)]
    kind: Kind
    if about.annotation is bool:
        kind, shown = "tick", ["on"] * value
    elif isinstance(value, tuple):
        is_two = about.annotation == tuple[str, str]
        kind, shown = ("two", list(value)) if is_two else ("lines", ["\n".join(value)])
    else:
        kind = "menu" if len(choices) == len(types) else "prose" if about.default == "" else "text"
        kind = "number" if int in types or float in types else kind
        shown = ["" if value is None else spell(value) if isinstance(value, float) else str(value)]
    return Field(name, LABELS[name], about.description or "", kind, choices, shown)


def _members(annotation: Any) -> list[Any]:
    """The plain types and literal values that an annotation allows."""
    if get_origin(annotation) is None:
        return [None if annotation is NoneType else annotation]
    return [each for part in get_args(annotation) for each in _members(part)]


def with_fields(
    values: Mapping[str, Any], settings: Settings, names: Sequence[str], sent: Mapping[str, list[str]]
) -> dict[str, Any]:
    """Only what differs from the page is written, so the rest stays as it was in the study file."""
    new = dict(values)
    for name, field in fields_of(settings).items():
        typed = [text.replace("\r\n", "\n").strip() for text in sent.get(name, [])]
        if name in names and typed != field.shown:
            if field.kind == "tick" or any(typed):
                new[name] = _value(field, typed)
            else:
                new.pop(name, None)
    if not new.get("sufficiency"):
        new.pop("sufficiency_asked", None)
    elif new.get("inconclusive") == [NONE]:
        del new["inconclusive"]
    return new


def _value(field: Field, typed: list[str]) -> Any:
    if field.kind in ("tick", "two"):
        return bool(typed) if field.kind == "tick" else typed
    text = typed[0]
    if field.kind != "number":
        return lines_of(text) if field.kind == "lines" else text
    if text.lower() in field.choices:
        return text.lower()
    with suppress(ValueError):
        return int(text)
    # 1,000 seconds must not become one.
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text) or (value := number(text.removesuffix("%"))) is None:
        raise InputError(f"{field.label} must be a plain number.", option=field.name)
    return value / 100 if text.endswith("%") else value


def with_background(values: Mapping[str, Any], sent: Mapping[str, str]) -> dict[str, Any]:
    """The questions about the examiner. The page always has one more, which counts once it has words."""
    questions, old = list[dict[str, Any]](), len(values.get("background", ()))
    for at in range(old + 1):
        text, name, kind = (sent.get(f"{part}-{at}", "").strip() for part in ("question", "name", "kind"))
        if sent.get("remove") == str(at) or (at == old and not text):
            continue
        if not text:
            raise InputError("Type the question, or remove it.", option=f"question-{at}")
        taken = {each.strip() for key, each in sent.items() if key.startswith("name-")}
        name = name or next(each for n in range(at + 1, 999) if (each := f"question_{n}") not in taken)
        if not re.fullmatch(r"\w{1,40}", name):
            raise InputError("A short name is one word of letters or digits.", option=f"name-{at}")
        question: dict[str, Any] = {"name": name, "question": text}
        if kind == "choices":
            question["choices"] = lines_of(sent.get(f"choices-{at}", ""))
            if not question["choices"]:
                raise InputError("List its choices, one on each line.", option=f"choices-{at}")
        switches = {"number": kind == "number", "required": f"required-{at}" in sent}
        questions.append(question | {switch: True for switch, is_on in switches.items() if is_on})
    rest = {name: value for name, value in values.items() if name != "background"}
    return rest | ({"background": questions} if questions else {})


def lines_of(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def settings_of(values: Mapping[str, Any]) -> Settings:
    try:
        return Settings(**values)
    except ValidationError as error:
        fault = error.errors()[0]
    if fault["type"] == "value_error":
        raise InputError(f"{fault['ctx']['error']}.")
    name = str(fault["loc"][0])
    raise InputError(f"{LABELS.get(name, 'Questions')}: {fault['msg'].lower()}.", option=name)


def unspelled(mention: Mention) -> str:
    """A setting that a message mentions is left for `with_links`."""
    return mention.token


def with_links(message: str, edit: str) -> Markup:
    """A message with a link to the field of each setting that it mentions. `edit` is the editor's address."""
    parts = [part if isinstance(part, str) else _link(part, edit) for part in parts_of(message)]
    if isinstance(first := parts[0], str) and not re.match(r"\S*\w\.\w", first):
        parts[0] = first[:1].upper() + first[1:]
    return Markup().join(parts)


def _link(mention: Mention, edit: str) -> str:
    if mention.is_command:
        return f"the command “{as_flag(mention)}”"
    said = Markup("“{}” (not on this page)").format(mention.name.replace("_", " "))
    if mention.name in LABELS:
        step = "words" if mention.name in WORDS else "answers"
        said = Markup('<a href="{0}/{1}#{2}">{3}</a>').format(edit, step, mention.name, LABELS[mention.name])
    if mention.verb:
        said = Markup("{} {}").format("Set" if mention.verb.istitle() else "set", said)
    if mention.value is None or mention.is_placeholder:
        return said
    return Markup("{} {} <b>{}</b>").format(said, "to" if mention.verb else "set to", mention.value)
