"""The one error that users are meant to see."""

from collections.abc import Collection

from peritus import mentions


class InputError(ValueError):
    """Something in a file or an option stops the run.

    The message says where, what, and how to mend it. `option` is the keyword that settles the doubt, where
    there is one, so that a form can show the message beside that field.
    """

    def __init__(self, message: str, *, option: str | None = None) -> None:
        self.message, self.option = mentions.message(message), option
        super().__init__(self.message)


def refusal(option: str, problem: str) -> InputError:
    """The error whose sentence starts with the option at fault."""
    return InputError(f"{mentions.option(option)} {problem}", option=option)


def check_share(value: float, option: str) -> None:
    """Refuse a level, prevalence or other share that is not strictly between 0 and 1."""
    if not 0 < value < 1:
        hint = f" For {value:g}%, write {value / 100:g}." if 1 < value < 100 else ""
        raise refusal(option, f"must be above 0 and below 1, not {value:g}.{hint}")


def check_choice(value: object, choices: Collection[str], option: str) -> None:
    """Refuse a value that is not one of an option's choices."""
    if value not in tuple(choices):
        raise refusal(option, f"must be one of {', '.join(choices)}, not {value!r}.")
