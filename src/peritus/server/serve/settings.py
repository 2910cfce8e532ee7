"""The study file: what a test shows, asks and assigns."""

import json
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from peritus.mentions import Mention, command
from peritus.planning.lists import Order
from peritus.problems import InputError
from peritus.reading.options import split_values
from peritus.reading.spelling import canonical, quoted
from peritus.server.toml_files import toml_in

DATABASE = "answers.sqlite"
MAX_BYTES = 1024**2
MAX_STEPS = 101
TWELVE_POINTS = tuple(map(str, range(1, 13)))
LIST_SETTINGS = ("order", "trials", "sessions", "repeats", "prevalence", "seed")
ONLY_FOR = {
    "comparison": ("scale", "ends", "inconclusive", "no_value", "sufficiency", "captions", "same"),
    "estimation": ("truth_scale",),
}


def _listed(value: Any) -> Any:
    """A list may also be written as on the command line: "A,B,C" or "1..12"."""
    if not isinstance(value, str):
        return [value] if isinstance(value, int) else value
    try:
        first, last = map(int, value.split(".."))
    except ValueError:
        return split_values(value)
    step = 1 if first <= last else -1
    return list(range(first, last + step, step)[: MAX_STEPS + 1])


def _scale(value: Any) -> Any:
    """As for `load`, two numbers are the ends of a range."""
    is_range = isinstance(value, list) and len(value) == 2 and all(type(end) is int for end in value)
    return _listed("{}..{}".format(*value) if is_range else value)


Text = Annotated[str, Field(min_length=1)]
FileName = Annotated[str, Field(pattern=r"^[^\x00-\x1f]+$")]
Labels = Annotated[tuple[Annotated[str, Field(pattern=r"^[^\r\n]+$")], ...], BeforeValidator(_listed)]


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
        allow_inf_nan=False,
    )


class Background(Section):
    """A question about the examiner: a choice if it has choices, or else a number or free text."""

    name: Annotated[str, Field(pattern=r"^\w{1,40}$")]
    question: Text
    choices: Labels = ()
    number: bool = False
    required: bool = False


class Columns(Section):
    """The headers of the table of items, where they are not the customary ones."""

    item: str | None = None
    truth: str | None = None
    left: str | None = None
    right: str | None = None
    image: str | None = None
    description: str | None = None


class Settings(Section):
    """A setting with a title has a field on the app's page. One that names a file must never have."""

    title: Text = Field("Test", title="Title", description="Examiners see it.")
    kind: Literal["comparison", "estimation"]
    database: FileName = DATABASE

    items: FileName
    images: FileName | None = None
    sheet: str | None = None
    where: str | tuple[str, ...] = ()
    missing: Labels | None = None
    columns: Columns = Columns()
    same: str | bool | None = None
    truth_scale: Literal["0..100", "0..1"] | None = None
    practice: FileName | None = None
    feedback: bool = Field(True, title="Show the truth after each practice item")

    instructions: str = Field("", title="Instructions", description="Shown before the first trial.")
    consent: str = Field(
        "", title="Consent", description="If there is any, examiners must agree to it first."
    )
    thanks: str = Field("", title="Thanks", description="Shown at the end.")
    background: Annotated[tuple[Background, ...], Field(max_length=50)] = ()

    question: Text | None = Field(None, title="Question", description="What each trial asks.")
    captions: tuple[str, str] = Field(("Left image", "Right image"), title="Headings of the two images")
    scale: Annotated[Labels, BeforeValidator(_scale)] = TWELVE_POINTS
    ends: tuple[str, str] = Field(("Sure different", "Sure same"), title="Words under a scale of numbers")
    inconclusive: Labels | None = None
    no_value: Labels = ()
    sufficiency: Literal["two-way", "three-way"] | None = Field(
        None,
        title="Sufficiency",
        description="A further question, beside a scale with no inconclusive. Two-way asks if there is "
        "enough to conclude, and three-way what would be reported in casework.",
    )
    sufficiency_asked: Literal["before", "after"] = Field(
        "after", title="When sufficiency is asked", description="Before or after the answer on the scale."
    )
    time_limit: Annotated[float, Field(gt=0, le=7 * 24 * 3600)] | None = Field(
        None, title="Time limit", description="Seconds for each trial."
    )

    groups: Annotated[Labels, Field(min_length=1)] = Field(
        ("all",), title="Groups", description="Those that you make links for, one on each line."
    )
    lists: FileName | None = None
    order: Order = Field(
        "yoked",
        title="Order",
        description="Yoked: shuffled, and matched across groups. Random: shuffled for each examiner. Fixed: "
        "one order for all. Counterbalanced: sets of items take turns over the sessions.",
    )
    trials: int | Literal["all"] | None = Field(
        None,
        title="Trials",
        description='For each examiner in a session: "all" for every item, or a number. If it is empty, as '
        "many as can be balanced.",
    )
    sessions: int | None = Field(None, title="Sessions", description="Each has its own link and items.")
    repeats: int = Field(0, title="Repeats", description="How many items come a second time in a session.")
    prevalence: float | None = Field(
        None, title="Prevalence", description='The share that is same source, unless trials is "all".'
    )
    seed: int | None = Field(None, title="Seed", description="Leave it empty, and the order is secret.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        given = self.model_fields_set
        for kind, names in ONLY_FOR.items():
            if kind != self.kind and (stray := sorted(given.intersection(names))):
                raise ValueError(f"{stray[0]} is only for a study whose kind is {kind}. Remove it")
        if self.lists and (stray := sorted(given.intersection([*LIST_SETTINGS, "groups"]))):
            raise ValueError(f"the file of lists already settles {stray[0]}. Remove one of the two")
        if self.trials == "all" and self.prevalence is not None:
            raise ValueError('where trials is "all", the items settle the prevalence. Remove one of the two')
        if "sufficiency_asked" in given and not self.sufficiency:
            raise ValueError('sufficiency_asked needs sufficiency = "two-way" or "three-way"')
        if not 2 <= len(self.scale) <= MAX_STEPS:
            raise ValueError(f"the scale must have from 2 to {MAX_STEPS} steps")
        if self.sufficiency and (self.inconclusive or len(self.scale) % 2):
            raise ValueError(
                "with sufficiency asked apart, the scale is a forced choice. Give it an even number of "
                "steps, none of them inconclusive"
            )
        _check_distinct([*self.scale, *self.no_value], "the choices of answer")
        _check_distinct(list(self.groups), "groups")
        _check_distinct([each.name for each in self.background], "the names of background questions")
        return self


def _check_distinct(labels: list[str], where: str) -> None:
    seen = set()
    for label in labels:
        if canonical(label) in seen:
            raise ValueError(f"{quoted(label)} comes twice in {where}")
        seen.add(canonical(label))


def read_settings(path: Path) -> Settings:
    try:
        return Settings(**read_toml(path))
    except ValidationError as error:
        # A misspelt setting is also a missing one, and the misspelling is the better clue.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        raise InputError(f"{path.name}: {_explained(dict(fault))}") from None


def as_setting(mention: Mention) -> str:
    """An option of the reader or the planner, as the line of a study file that gives it."""
    if mention.is_command:
        return mention.token
    name = f"columns.{mention.name}" if mention.name in Columns.model_fields else mention.name
    if name.partition(".")[0] not in Settings.model_fields:
        line = f'the option "{name.replace("_", " ")}" (which a study file does not have)'
    elif mention.value is None:
        line = f"the setting {name}"
    else:
        line = f"{name} = {json.dumps(mention.value, ensure_ascii=False)}"
    return f"{mention.verb} {line}".lstrip()


def database_of(path: Path) -> Path:
    """Where a study keeps its answers, whatever else is wrong with its file."""
    return beside(path, str(read_toml(path).get("database", DATABASE)).strip())


def cache_of(database: Path) -> Path:
    """Where a study keeps its converted images."""
    return database.with_name(f"{database.stem}-cache")


def beside(path: Path, name: str) -> Path:
    """A file that another file names, with either kind of slash."""
    return path.parent / name.replace("\\", "/")


def read_toml(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"There is no study file {path}. For one to start from, run {command('starter')}")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path.name} is over 1 MB, so it is not a study file such as study.toml.")
    try:
        values = toml_in(path)
    except UnicodeDecodeError:
        raise InputError(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path.name} is not a TOML study file: {error}. Text goes in straight quotes, and paths take "
            'forward slashes: items = "tables/items.csv"'
        ) from None
    return {name.lower().replace("-", "_"): value for name, value in values.items()}


def _explained(fault: dict[str, Any]) -> str:
    names = [part for part in fault["loc"] if isinstance(part, str)]
    setting = ".".join(names[:2] if names[:1] in (["background"], ["columns"]) else names[:1])
    match fault["type"]:
        case "value_error":
            return f"{fault['ctx']['error']}."
        case "missing" if len(fault["loc"]) == 1 or names[0] == "background":
            return f"the setting {setting} is missing. For an example, run {command('starter')}"
        case "extra_forbidden" if len(names) > 1 and names[-1] in Settings.model_fields:
            return f"{names[-1]} stands under the heading [{names[0]}]. Move it above the first heading."
        case "extra_forbidden":
            sections = {"background": Background.model_fields, "columns": Columns.model_fields}
            known = sections.get(names[0], Settings.model_fields)
            near = get_close_matches(names[-1], known, n=1)
            hint = f"Did you mean {near[0]}?" if near else f"The settings are {', '.join(known)}."
            return f"there is no setting {quoted(setting)}. {hint}"
        case "string_pattern_mismatch":
            rule = (
                "Use up to 40 letters, digits and underscores"
                if names[-1] == "name"
                else "Write one line of text, and any path with forward slashes"
            )
            return f"{setting} cannot be {quoted(fault['input'])}. {rule}."
    return f"{setting} cannot be {quoted(str(fault['input']))}. {fault['msg']}."
