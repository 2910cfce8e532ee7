"""A set of options, defined once: the keywords, flags, form and reference are all made from its fields."""

import inspect
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import reduce, wraps
from operator import or_
from pathlib import Path
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    ParamSpec,
    Protocol,
    Self,
    TypeVar,
    Union,
    cast,
    get_args,
    get_origin,
    overload,
)

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    SkipValidation,
    ValidationError,
    ValidationInfo,
)

from peritus.mentions import as_keyword, spelled
from peritus.problems import InputError, check_choice, check_share, refusal

REQUIRED: Any = ...
_WANTED = {"int": "a whole number", "float": "a number", "bool": "true or false", "string": "text"}


def _share(value: float, info: ValidationInfo) -> float:
    check_share(value, str(info.field_name))
    return value


Share = Annotated[float, AfterValidator(_share)]
# Each of these may come as text from a flag or a form, and is taken apart where it is used.
Names = SkipValidation[str | Iterable[str]]
"""One name, several, or text such as `A,B`."""
Numbers = SkipValidation[str | float | Iterable[float]]
"""One number, several, or text such as `10,20,40`."""
Named = SkipValidation[str | Mapping[str, Any]]
"""A value for each name: a mapping, or text such as `expert=44,novice=44`."""


def described(default: Any, help: str, **about: Any) -> Any:
    """A field of `Options`. `about` gives further fields of `Option`."""
    return Field(default, description=help, json_schema_extra=about)


@dataclass(frozen=True)
class Option:
    """What an interface needs to know of one option."""

    name: str
    default: Any
    help: str
    types: tuple[Any, ...]
    """Those that Python may give."""
    label: str
    """Its name on a form."""
    heading: str | None = None
    """Under which it is listed, if not with the rest."""
    positional: bool = False
    repeatable: bool = False
    """Whether its flag may be given several times."""
    is_main: bool = False
    """Whether a form shows it before the rest are unfolded."""
    is_share: bool = False
    """Whether a form takes 80% for 0.8. A `Share` is one."""
    names: Literal["column", "nothing"] | None = None
    """What its text names. Text that may name a file or an address has no field on a form."""

    @property
    def choices(self) -> tuple[str, ...]:
        return tuple(word for each in self.types if get_origin(each) is Literal for word in get_args(each))

    @property
    def typed_as(self) -> type:
        """What it is on a command line or a form."""
        if str in self.types or self.choices:
            return str
        return next((each for each in (bool, float, int) if each in self.types), Path)

    @property
    def parameter(self) -> inspect.Parameter:
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD if self.positional else inspect.Parameter.KEYWORD_ONLY
        default = inspect.Parameter.empty if self.default is REQUIRED else self.default
        return inspect.Parameter(self.name, kind, default=default, annotation=reduce(or_, self.types))


class Options(BaseModel):
    """An option that is given as None is one that is not given."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, arbitrary_types_allowed=True)

    @classmethod
    def listed(cls) -> dict[str, Option]:
        """The class's own options first, then those that it inherits."""
        found = {}
        for name in (name for each in cls.__mro__ for name in inspect.get_annotations(each)):
            if name not in found and (field := cls.model_fields.get(name)):
                about: dict[str, Any] = {"label": name.replace("_", " ").capitalize()}
                about["is_share"] = _is_share(field.rebuild_annotation())
                about |= cast(dict, field.json_schema_extra)
                given = [getattr(each, "json_schema_input_type", None) for each in field.metadata]
                types = tuple(dict.fromkeys(_members(next(filter(None, given), field.annotation))))
                default = REQUIRED if field.is_required() else field.default
                found[name] = Option(name, default, field.description or "", types, **about)
        return found

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """Options from keywords, a TOML table or a form, with an InputError for any that is wrong."""
        named = {name.strip().lower().replace("-", "_"): value for name, value in values.items()}
        for name in sorted(named.keys() - cls.model_fields.keys()):
            near = get_close_matches(name, cls.model_fields, n=1)
            hint = f"Did you mean {near[0]}?" if near else f"The options are {', '.join(cls.listed())}."
            raise InputError(f'There is no option "{name}". {hint}')
        try:
            return cls(**{name: value for name, value in named.items() if value is not None})
        except ValidationError as error:
            fault = error.errors()[0]
        name = str(fault["loc"][0])
        if isinstance(own := fault.get("ctx", {}).get("error"), InputError):
            raise own
        if fault["type"] == "missing":
            raise refusal(name, f"is missing. {cls.listed()[name].help}")
        if fault["type"] == "literal_error":
            check_choice(fault["input"], cls.listed()[name].choices, name)
        if wanted := _WANTED.get(fault["type"].partition("_")[0]):
            raise refusal(name, f"takes {wanted}, not {fault['input']!r}.")
        raise refusal(name, f"cannot be {fault['input']!r}. {fault['msg'].removeprefix('Value error, ')}.")

    def given(self, among: "type[Options] | None" = None) -> dict[str, Any]:
        """The keywords that were given; with `among`, only those that are also its options."""
        wanted = self.model_fields_set & (among or type(self)).model_fields.keys()
        return {name: value for name, value in self if name in wanted}


def _is_share(annotation: Any) -> bool:
    return getattr(annotation, "func", None) is _share or any(map(_is_share, get_args(annotation)))


def _members(annotation: Any) -> Iterator[Any]:
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin in (Annotated, Union, UnionType):
        for part in parts[:1] if origin is Annotated else parts:
            yield from _members(part)
    else:
        yield NoneType if annotation is None else annotation


Keywords = ParamSpec("Keywords")
Returned = TypeVar("Returned")


class WithKeywords(Protocol[Keywords, Returned]):
    """A function of a study, a file or a question, and of a set of options as keywords."""

    __name__: str

    @overload
    def __call__(self, subject: Any, /, *args: Keywords.args, **kwargs: Keywords.kwargs) -> Returned: ...
    @overload
    def __call__(
        self, subject: Any, to: Any, /, *args: Keywords.args, **kwargs: Keywords.kwargs
    ) -> Returned: ...
    @overload
    def __call__(self, *args: Keywords.args, **kwargs: Keywords.kwargs) -> Returned: ...


def with_options(
    model: Callable[Keywords, Options], returns: str = ""
) -> Callable[[Callable[..., Returned]], WithKeywords[Keywords, Returned]]:
    """Give a function a typed and documented keyword for each option, in place of its parameter `options`."""
    fields = cast(type[Options], model)
    listed = fields.listed()

    def decorate(function: Callable[..., Returned]) -> Any:
        written = inspect.signature(function)
        own = [each for each in written.parameters.values() if each.name != "options"]
        parameters = sorted([*own, *(each.parameter for each in listed.values())], key=lambda each: each.kind)
        signature = written.replace(parameters=parameters)

        @wraps(function)
        def call(*args: Any, **keywords: Any) -> Returned:
            known = {name: keywords.pop(name) for name in signature.parameters if name in keywords}
            keywords |= signature.bind_partial(*args, **known).arguments
            subjects = {each.name: keywords.pop(each.name) for each in own if each.name in keywords}
            return function(**subjects, options=fields.of(keywords))

        entries = (f"{each.name}: {spelled(each.help, as_keyword)}" for each in listed.values())
        sections = [inspect.getdoc(function), documented("Options", entries), returns]
        annotations = {each.name: each.annotation for each in parameters}
        call.__dict__.update(__signature__=signature, options=fields)
        call.__annotations__ = annotations | {"return": written.return_annotation}
        call.__doc__ = "\n\n".join(filter(None, sections))
        return call

    return decorate


def documented(heading: str, entries: Iterable[str]) -> str:
    """A section of a docstring."""
    wrapper = textwrap.TextWrapper(100, initial_indent=" " * 4, subsequent_indent=" " * 8)
    return "\n".join([f"{heading}:", *map(wrapper.fill, entries)])
