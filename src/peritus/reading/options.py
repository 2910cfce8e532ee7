"""The options that describe a file: one model behind flags, keywords, TOML files and the web form.

Values are kept as they are typed on a command line ("1..12", "A,B,C"). Numbers, sequences and mappings from
Python or TOML are turned into that form, with double quotes around a value that holds a comma.
"""

import csv
import tomllib
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from numbers import Real
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from peritus.problems import InputError

ROLES = ("examiner", "item", "truth", "response", "group", "condition", "confidence", "sufficient", "count")
"""The options that name a column."""
NONE = "none"
"""As a column or a list of values: there is none, whatever would be guessed."""
CONFIRMABLE = ("rows", "within", "counterbalanced", "scale", "task", "units", "direction")
"""The doubts that --confirm can lay to rest."""
_TEXTS = ("sequence", "same", "inconclusive", "no_value", "missing", "key_row", "encoding", "sheet", "wide")


def flag(option: str) -> str:
    """An option as the command line spells it."""
    return "--" + option.replace("_", "-")


def split_values(text: str | None) -> list[str]:
    """The values in `A,B,"C, or D"`."""
    values = next(csv.reader([" ".join((text or "").splitlines())], skipinitialspace=True), [])
    return [value.strip() for value in values]


def join_values(values: Iterable[object]) -> str:
    """The text that `split_values` takes apart again."""
    texts = (str(value) for value in values)
    return ",".join('"' + t.replace('"', '""') + '"' if "," in t or '"' in t else t for t in texts)


def spellings_of(step: str) -> list[str]:
    """The spellings in `Identification|ID`. The first is the step's label."""
    return [part.strip() for part in step.split("|") if part.strip()] or [step]


def _as_text(value: Any) -> Any:
    if isinstance(value, Real):
        return str(value)
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping):
        return join_values(value) or NONE
    return value


def _option(description: str) -> Any:
    return Field(default=None, description=description)


class FileOptions(BaseModel):
    """How to read a file of trials. What is left out is recognised from the file, where that is safe."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    examiner: str | None = _option("The column that names the examiner, or several: lab,examiner.")
    item: str | None = _option("The column that names the item, or several, or none.")
    truth: str | None = _option("The column of ground truth.")
    response: str | None = _option("The column of conclusions, ratings or estimates.")
    group: str | None = _option("The column of groups to compare, or none.")
    condition: str | None = _option("A second factor crossed with group, such as before and after training.")
    confidence: str | None = _option("A column of confidence beside a two-way decision.")
    sequence: str | None = _option(
        "The column that puts repeats in order; COLUMN=A,B to order its labels; none for the file's order."
    )
    same: str | None = _option("The truth value that means same source.")
    scale: str | None = _option(
        "The responses from surest different to surest same: 1..12, 12..1 or A,B,C. "
        "A|a gives one step two spellings. For estimates, 0..100 or 0..1."
    )
    inconclusive: str | None = _option(
        "Responses that decide nothing, or none. By default, the middle of an odd number of steps."
    )
    sufficient: str | None = _option(
        "A column with a separate answer beside a forced choice; --inconclusive then names its values."
    )
    no_value: str | None = _option("Responses that judge the evidence unsuitable.")
    missing: str | None = _option("Further codes for no answer.")
    where: tuple[str, ...] = Field(
        default=(), description="Keep rows with COLUMN=VALUE or COLUMN!=VALUE; A,B is either. Repeatable."
    )
    key: Path | None = _option("A second file with the truth, joined on item.")
    key_row: str | None = _option("The examiner whose answers are really the key, or none.")
    encoding: str | None = _option("The encoding of a text file that is guessed wrongly, such as cp1250.")
    sheet: str | None = _option("The sheet of a workbook, or the table in an R or JSON file.")
    count: str | None = _option(
        "The column that says how many trials each row stands for, or a list of one for each response."
    )
    wide: str | None = _option(
        "With one row per person, the columns that are items, such as 'Q*'; with one per item, the examiners."
    )
    kind: Literal["comparison", "estimation"] | None = _option(
        "The kind of study, where the data leave it open."
    )
    blanks: Literal["unanswered", "unshown"] | None = _option(
        "Whether an empty response is an unanswered trial, or no trial at all."
    )
    duplicates: Literal["drop", "keep"] | None = _option(
        "Whether rows that are alike in every column are copies to drop, or trials to keep."
    )
    spellings: Literal["merge", "keep"] | None = _option(
        "Whether names that are spelt almost alike are one examiner, item or group, or are kept apart."
    )
    confirm: str | None = _option(
        f"Doubts about which the file is right as it stands: any of {', '.join(CONFIRMABLE)}."
    )
    config: Path | None = _option("A TOML file of these options. Those given here override it.")

    @field_validator(*ROLES, *_TEXTS, mode="before")
    @classmethod
    def _text(cls, value: Any) -> Any:
        value = _as_text(value)
        return (value.strip() or None) if isinstance(value, str) else value

    @field_validator("scale", mode="before")
    @classmethod
    def _scale(cls, value: Any) -> Any:
        is_pair = isinstance(value, tuple | list) and len(value) == 2
        if is_pair and all(isinstance(end, Real) and not isinstance(end, bool) for end in value):
            return f"{value[0]:g}..{value[1]:g}"
        return cls._text(value)

    @field_validator("where", mode="before")
    @classmethod
    def _filters(cls, value: Any) -> Any:
        if isinstance(value, Mapping):
            quoted = {name: [kept] if isinstance(kept, str) else kept for name, kept in value.items()}
            return tuple(f"{name}={_as_text(kept)}" for name, kept in quoted.items())
        if isinstance(value, str):
            return (value,) if value.strip() else ()
        return () if value is None else value

    @field_validator("kind", "blanks", "duplicates", "spellings", mode="before")
    @classmethod
    def _choice(cls, value: Any) -> Any:
        return (value.strip().lower() or None) if isinstance(value, str) else value

    @field_validator("confirm", mode="before")
    @classmethod
    def _confirmed(cls, value: Any) -> Any:
        text = cls._choice(_as_text(value))
        if isinstance(text, str) and not set(split_values(text)) <= {*CONFIRMABLE, NONE}:
            raise ValueError(f"It takes any of {', '.join(CONFIRMABLE)}")
        return text

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """Options from keywords, a TOML table or a form, with an InputError for any that is wrong."""
        named = {name.strip().lower().replace("-", "_"): value for name, value in values.items()}
        for name in sorted(named.keys() - cls.model_fields.keys()):
            near = get_close_matches(name, cls.model_fields, n=1)
            hint = f"Did you mean {near[0]}?" if near else f"The options are {', '.join(cls.model_fields)}."
            raise InputError(f'There is no option "{name}" for reading a file. {hint}')
        try:
            return cls(**named)
        except ValidationError as error:
            fault = error.errors()[0]
            option = str(fault["loc"][0])
            cause = fault["msg"].removeprefix("Value error, ")
            message = f"{flag(option)} cannot be {fault['input']!r}. {cause}."
            raise InputError(message, option=option) from None

    @classmethod
    def from_toml(cls, path: Path) -> Self:
        """The options saved in a file. A path in it is relative to that file."""
        try:
            saved = cls.of(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        except OSError as error:
            raise InputError(f"Cannot open {path}: {error.strerror}.", option="config") from None
        except UnicodeDecodeError:
            raise InputError(f"{path.name} is not UTF-8 text. Save it as UTF-8.", option="config") from None
        except (tomllib.TOMLDecodeError, InputError) as error:
            raise InputError(f"{path.name} is not a TOML file of options: {error}", option="config") from None
        if saved.config:
            raise InputError(f"{path.name} names another file of options. Merge the two.", option="config")
        return saved.model_copy(update={"key": path.parent / saved.key}) if saved.key else saved

    def keywords(self) -> dict[str, Any]:
        """The options that were given, as plain JSON values: `load(file, **options.keywords())`."""
        return self.model_dump(mode="json", exclude_defaults=True)

    def over(self, defaults: "FileOptions") -> Self:
        """These options, and for each that was not given, that of `defaults`."""
        return self.of(defaults.keywords() | self.keywords())

    def resolved(self) -> Self:
        """These options with those of the `config` file filled in."""
        if self.config is None:
            return self
        return self.model_copy(update={"config": None}).over(self.from_toml(self.config))
