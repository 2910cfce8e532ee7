"""The options that describe a file: one model behind flags, keywords, TOML files and the web form.

Values are kept as they are typed on a command line ("1..12", "A,B,C"). Numbers, sequences and mappings from
Python or TOML are turned into that form, with double quotes around a value that holds a comma.
"""

import csv
import tomllib
from collections.abc import Iterable, Mapping
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Generic, Literal, Self, TypeVar

from pydantic import BeforeValidator, field_validator

from peritus.mentions import option, tokens
from peritus.options import Options, described
from peritus.problems import InputError, refusal
from peritus.reading.spelling import fold, quoted

MAIN_ROLES = ("examiner", "item", "truth", "response", "group")
ROLES = (*MAIN_ROLES, "condition", "confidence", "sufficient", "count")
"""The options that name a column."""
FACTORS = ("group", "condition", *(f"factor_{place}" for place in range(3, 17)))
"""The roles of the design's factors. Those after the second are filled from the option `factors`."""
JOINED = {"key": "item", "background": "examiner", "algorithm": "item"}
"""The options that name a second table, each with the role that it is joined on."""
NONE = "none"
"""As a column or a list of values: there is none, whatever would be guessed."""
CONFIRMABLE = (
    "rows",
    "within",
    "counterbalanced",
    "scale",
    "task",
    "units",
    "direction",
    "algorithm",
    "rounds",
    "reused",
    "numbered",
)
"""The doubts that the option `confirm` can lay to rest."""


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


def _text(value: Any) -> Any:
    value = _as_text(value)
    return (value.strip() or None) if isinstance(value, str) else value


def _rules(value: Any) -> Any:
    if isinstance(value, Mapping):
        lists = {name: [kept] if isinstance(kept, str) else kept for name, kept in value.items()}
        return tuple(f"{name}={_as_text(kept)}" for name, kept in lists.items())
    return ((value,) if value.strip() else ()) if isinstance(value, str) else value


def _source(value: Any) -> Any:
    return Path(value) if isinstance(value, str | PathLike) else value


_Values = str | float | Iterable[object] | None
_Rules = str | Iterable[str] | Mapping[str, object]

if TYPE_CHECKING:
    Given = TypeVar("Given")
    Kept = TypeVar("Kept")

    class Converted(Generic[Given, Kept]):
        """Tells a type checker that a field is given as one type and kept as another."""

        def __get__(self, options: object, owner: object) -> Kept: ...
        def __set__(self, options: object, value: Given) -> None: ...

    Text = Converted[_Values, str | None]
    Rules = Converted[_Rules, tuple[str, ...]]
    Source = Any
else:
    Text = Annotated[str | None, BeforeValidator(_text, json_schema_input_type=_Values)]
    Rules = Annotated[tuple[str, ...], BeforeValidator(_rules, json_schema_input_type=_Rules)]
    Source = Annotated[Any, BeforeValidator(_source, json_schema_input_type=PathLike | Any | None)]


class FileOptions(Options):
    """How to read a file of trials. What is left out is recognised from the file, where that is safe."""

    examiner: Text = described(None, "The column that names the examiner, or several: lab,examiner.")
    item: Text = described(None, "The column that names the item, or several, or none.")
    truth: Text = described(None, "The column of ground truth.")
    response: Text = described(None, "The column of conclusions, ratings or estimates.")
    group: Text = described(None, "The column of groups to compare, or none.")
    condition: Text = described(
        None, "A second factor crossed with group, such as before and after training."
    )
    factors: Text = described(
        None, "All the factors of the design, as A,B,C. The first two are the group and the condition."
    )
    round: Text = described(
        None,
        "The column of rounds of testing, or sheet or file; COLUMN=A,B to list them from the earliest.",
    )
    covariates: Text = described(None, "Columns of numbers that may go with performance, as A,B.")
    confidence: Text = described(None, "A column of confidence beside a two-way decision.")
    confidence_scale: Literal["rating", "probability"] | None = described(
        None, "Whether the confidence, or else the response, is a probability: 0 to 1, or 0 to 100."
    )
    response_time: Text = described(None, "The column of response times, or none.")
    time_unit: Literal["ms", "s", "min"] | None = described(
        None, "The unit of the response times, where their column's name does not give it."
    )
    sequence: Text = described(
        None,
        "The column that puts repeats in order; COLUMN=A,B to order its labels; none for the file's order.",
    )
    same: Text = described(None, "The truth value that means same source.", label="Same source")
    scale: Text = described(
        None,
        "The responses from surest different to surest same: 1..12, 12..1 or A,B,C. "
        "A|a gives one step two spellings. For estimates, 0..100 or 0..1.",
    )
    inconclusive: Text = described(
        None, "Responses that decide nothing, or none. By default, the middle of an odd number of steps."
    )
    sufficient: Text = described(
        None,
        "A column with a separate answer beside a forced choice; "
        f"{option('inconclusive')} then names its values.",
        label="Sufficiency",
    )
    no_value: Text = described(None, "Responses that judge the evidence unsuitable.")
    missing: Text = described(None, "Further codes for no answer.")
    where: Rules = described(
        (),
        "Keep rows with COLUMN=VALUE or COLUMN!=VALUE (A,B is either), or COLUMN>NUMBER with >, >=, < or <=. "
        "Repeatable.",
        label="Rows to keep",
        repeatable=True,
    )
    exclude: Rules = described(
        (),
        "Leave out the examiners who meet a rule such as 'median_time<300', on trials, unanswered, "
        "inconclusive, median_time, accuracy, sensitivity, specificity or absolute_error. Repeatable.",
        label="Examiners to exclude",
        repeatable=True,
    )
    key: Source = described(None, "A second file with the truth, joined on item.")
    background: Source = described(None, "A file with a row for each examiner, joined on examiner.")
    algorithm: Source = described(
        None,
        "A file with an item column and a column of scores for each algorithm; higher means same source.",
    )
    algorithm_scale: Literal["score", "probability", "ratio", "log10"] | None = described(
        None, "What the algorithms' numbers are: scores unless given. ratio and log10 are likelihood ratios."
    )
    key_sheet: Text = described(None, "The sheet that holds the key, if its file has several.")
    background_sheet: Text = described(None, "The sheet that holds the background, if its file has several.")
    algorithm_sheet: Text = described(None, "The sheet that holds the scores, if their file has several.")
    key_row: Text = described(None, "The examiner whose answers are really the key, or none.")
    encoding: Text = described(None, "The encoding of a text file that is guessed wrongly, such as cp1250.")
    sheet: Text = described(
        None, "The sheet of a workbook, or the table in an R or JSON file. A list or * stacks several."
    )
    count: Text = described(
        None,
        "The column that says how many trials each row stands for, or a list or pattern of one for each "
        "response, or for each truth and response.",
    )
    wide: Text = described(
        None,
        "With one row per person, the columns that are items, such as 'Q*'; with one per item, the "
        "examiners.",
        label="Item columns",
    )
    kind: Literal["comparison", "estimation"] | None = described(
        None, "The kind of study, where the data leave it open.", label="Kind of study"
    )
    blanks: Literal["unanswered", "unshown"] | None = described(
        None, "Whether an empty response is an unanswered trial, or no trial at all."
    )
    duplicates: Literal["drop", "keep"] | None = described(
        None, "Whether rows that are alike in every column are copies to drop, or trials to keep."
    )
    spellings: Literal["merge", "keep"] | None = described(
        None, "Whether names that are spelt almost alike are one examiner, item or group, or are kept apart."
    )
    confirm: Text = described(
        None, f"Doubts about which the file is right as it stands: any of {', '.join(CONFIRMABLE)}."
    )
    config: Source = described(None, "A TOML file of these options. Those given here override it.")

    @field_validator("scale", mode="before")
    @classmethod
    def _scale(cls, value: Any) -> Any:
        is_pair = isinstance(value, tuple | list) and len(value) == 2
        if is_pair and all(isinstance(end, Real) and not isinstance(end, bool) for end in value):
            return f"{value[0]:g}..{value[1]:g}"
        return value

    @field_validator(
        "kind",
        "blanks",
        "duplicates",
        "spellings",
        "confidence_scale",
        "time_unit",
        "algorithm_scale",
        mode="before",
    )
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
    def from_toml(cls, path: Path) -> Self:
        """The options saved in a file. A path in it is relative to that file."""
        try:
            saved = cls.of(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        except OSError as error:
            raise InputError(f"Cannot open {path}: {error.strerror}.", option="config") from None
        except UnicodeDecodeError:
            raise InputError(f"{path.name} is not UTF-8 text. Save it as UTF-8.", option="config") from None
        except (tomllib.TOMLDecodeError, InputError) as error:
            cause = tokens(error.message) if isinstance(error, InputError) else error
            raise InputError(f"{path.name} is not a TOML file of options: {cause}", option="config") from None
        if saved.config:
            raise InputError(f"{path.name} names another file of options. Merge the two.", option="config")
        files = {name: file for name in JOINED if (file := getattr(saved, name))}
        return saved.model_copy(
            update={name: path.parent / file.expanduser() for name, file in files.items()}
        )

    def keywords(self) -> dict[str, Any]:
        """The options that were given, as plain JSON values: `load(file, **options.keywords())`."""
        frames = {name for name, value in self if not isinstance(value, str | tuple | Path)}
        return self.model_dump(mode="json", exclude_defaults=True, exclude=frames)

    def columns(self) -> list[str]:
        """The columns that the roles, factors, covariates, sequence and round are said to have."""
        names = [name for role in ROLES if (name := getattr(self, role))]
        names += [part for name in names if "," in name for part in split_values(name)]
        names += [*split_values(self.factors), *split_values(self.covariates)]
        return names + [text.partition("=")[0] for text in (self.sequence, self.round) if text]

    def over(self, defaults: "FileOptions") -> Self:
        """These options, and for each that was not given, that of `defaults`."""
        return self.of(defaults.keywords() | self.keywords())

    def resolved(self) -> Self:
        """These options with those of the `config` file filled in, and the first two factors named."""
        own = self.model_copy(update={"config": None})
        options = own.over(self.from_toml(self.config)) if self.config else own
        if options.factors is None:
            return options
        named = {fold(name) for name in (options.group, options.condition) if name}
        names = [name for name in split_values(options.factors) if name and fold(name) != NONE]
        if twice := [name for at, name in enumerate(names) if fold(name) in map(fold, names[:at])]:
            raise refusal("factors", f"names {quoted(twice[0])} twice.")
        free = (name for name in names if fold(name) not in named)
        first = {role: getattr(options, role) or next(free, NONE) for role in FACTORS[:2]}
        if len(list(free)) > len(FACTORS) - 2:
            raise refusal("factors", f"names more than {len(FACTORS)} columns, which is the limit.")
        return options.model_copy(update=first)
