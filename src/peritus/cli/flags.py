"""A set of options as the flags of a command."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, wraps
from typing import Annotated, Any, Literal

from cyclopts import Group, Parameter

from peritus.mentions import as_flag, flag, spelled
from peritus.options import REQUIRED, Option
from peritus.reading.options import FileOptions

OUTPUT, READING = "Output", "Describing the file"
FILE_FLAGS = {name: replace(each, heading=READING) for name, each in FileOptions.listed().items()}
_PLACES = {"Input": 0, "Options": 1, OUTPUT: 3, READING: 4}


@cache
def group(heading: str) -> Group:
    return Group(heading, sort_key=_PLACES.get(heading, 2))


def with_flags(options: Iterable[Option]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command a flag for each option. Its `**given` then holds those that were typed."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        written = inspect.signature(command, eval_str=True)
        own = [each for each in written.parameters.values() if each.kind != each.VAR_KEYWORD]
        parameters = sorted([*map(_parameter, options), *own], key=lambda each: each.kind)
        signature = written.replace(parameters=parameters)

        @wraps(command)
        def call(*args: Any, **keywords: Any) -> None:
            command(**signature.bind(*args, **keywords).arguments)

        call.__dict__["__signature__"] = signature
        call.__annotations__ = {each.name: each.annotation for each in parameters}
        return call

    return decorate


def _parameter(option: Option) -> inspect.Parameter:
    typed: Any = Literal[option.choices] if option.choices else option.typed_as
    default = str(option.default) if typed is str and isinstance(option.default, int) else option.default
    if option.repeatable:
        typed = tuple[typed, ...]
    about = Parameter(
        name=None if option.positional else flag(option.name),
        help=spelled(option.help, as_flag),
        group=group(option.heading or ("Input" if option.positional else "Options")),
        allow_leading_hyphen=option.typed_as is str and not option.positional,
    )
    return inspect.Parameter(
        option.name,
        inspect.Parameter.POSITIONAL_ONLY if option.positional else inspect.Parameter.KEYWORD_ONLY,
        default=inspect.Parameter.empty if default is REQUIRED else default,
        annotation=Annotated[typed | None if option.default is None else typed, about],
    )
