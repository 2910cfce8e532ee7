"""How a message refers to an option or a command, which each interface then spells in its own way.

`option`, `add` and `command` give a token to put into a sentence. An `InputError`, a reading and a result
turn such a sentence into a `Message`: text that spells its mentions as Python does, and remembers them.
"""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Callable, Iterable
from typing import NamedTuple, Self

# Unicode sets these two noncharacters aside for a program's own use.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
_TOKEN = re.compile(f"{_OPEN}((?:[0-9a-f]{{2}})+){_CLOSE}")

Value = str | float | bool | None


class Placeholder(str):
    """What kind of value to give, such as COLUMN, in place of a value."""


COLUMN, FILE, VALUE = map(Placeholder, ("COLUMN", "FILE", "VALUE"))


class Mention(NamedTuple):
    name: str
    value: Value = None
    """True for a switch."""
    is_placeholder: bool = False
    verb: str = ""
    """`add` or `Add`, where the reader is told to give the option."""
    is_command: bool = False

    @property
    def token(self) -> str:
        return _OPEN + json.dumps(self).encode().hex() + _CLOSE


Spelling = Callable[[Mention], str]


def option(name: str, value: Value = None) -> str:
    """`--scale 1..6` on a command line, and `scale="1..6"` in Python."""
    return Mention(name, value, isinstance(value, Placeholder)).token


def add(name: str, value: Value = None, *, opening: bool = False) -> str:
    """The advice to give an option, which on a form is to set a field. `opening` starts a sentence."""
    return Mention(name, value, isinstance(value, Placeholder), "Add" if opening else "add").token


def command(name: str) -> str:
    """`peritus bayes-factor` on a command line, and `peritus.bayes_factor` in Python."""
    return Mention(name, is_command=True).token


def flag(name: str) -> str:
    """`for` cannot be a keyword in Python."""
    return "--for" if name == "audience" else "--" + name.replace("_", "-")


def as_flag(mention: Mention) -> str:
    """A value is quoted so that a shell passes it on as it is."""
    name, value = mention.name, mention.value
    if mention.is_command:
        return f"peritus {name.replace('_', '-')}"
    if value is None or value is True:
        return f"{mention.verb} {flag(name)}".lstrip()
    text = str(value)
    if shlex.quote(text) != text:
        text = shlex.quote(text) if re.search(r'["$`\\!]', text) else f'"{text}"'
    return f"{mention.verb} {flag(name)}{'=' if str(value).startswith('-') else ' '}{text}".lstrip()


def as_keyword(mention: Mention) -> str:
    name, value = mention.name, mention.value
    if mention.is_command:
        return f"`peritus.{name}`"
    if isinstance(value, str) and not mention.is_placeholder:
        value = json.dumps(value, ensure_ascii=False)
    return f"{mention.verb} `{name}{'' if value is None else f'={value}'}`".lstrip()


class Message(str):
    """Text with mentions. An f-string or `join` forgets them, unless it is given `tokens(message)`."""

    parts: tuple[str | Mention, ...]

    def __new__(cls, text: str) -> Self:
        found = parts_of(text)
        made = super().__new__(cls, _joined(found, as_keyword))
        made.parts = found
        return made

    def __add__(self, other: str) -> str:
        return Message(tokens(self) + tokens(other))

    def __radd__(self, other: str) -> str:
        return Message(tokens(other) + tokens(self))


def message(text: str) -> str:
    """The text, as a `Message` if it holds a token."""
    return Message(text) if _OPEN in text else text


def parts_of(text: str) -> tuple[str | Mention, ...]:
    """Plain text and mentions, in turn."""
    if isinstance(text, Message):
        return text.parts
    return tuple(_mention(part) if place % 2 else part for place, part in enumerate(_TOKEN.split(text)))


def spelled(text: str, spelling: Spelling) -> str:
    return _joined(parts_of(text), spelling)


def tokens(text: str) -> str:
    return spelled(text, lambda mention: mention.token)


def _joined(parts: Iterable[str | Mention], spelling: Spelling) -> str:
    return "".join(part if isinstance(part, str) else spelling(part) for part in parts)


def _mention(digits: str) -> Mention | str:
    try:
        return Mention(*json.loads(bytes.fromhex(digits)))
    except (ValueError, TypeError):  # A user's own text, which only looks like a token.
        return digits
