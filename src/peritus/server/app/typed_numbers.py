"""Numbers as people type them, such as 80%, 0,8 and 1,000, in the form that an option takes."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import get_args, get_origin

from peritus.options import Option
from peritus.problems import InputError, refusal

_GROUPED = r"[1-9]\d{0,2}(?:%s\d{3})+"
_THOUSANDS = _GROUPED % r"[,'’\s]"
_NUMBER = re.compile(r"(\d[\d.,]*|[.,]\d+)(\s*%)?")


def plain_numbers(text: str, option: Option) -> str:
    """Whatever could be read as two different numbers is asked about. Other faults are left to the option."""
    if any(get_origin(each) is Iterable and get_args(each) == (float,) for each in option.types):
        is_counts = not any(get_origin(each) is Mapping for each in option.types)
        return ",".join(
            _whole(each, option) if is_counts else _decimals(each, option)
            for each in _parts(text, option, is_counts)
        )
    if option.typed_as is int:
        return _whole(text, option)
    if float in option.types and not any(map(get_origin, option.types)):
        return _decimals(text, option)
    return text


def _parts(text: str, option: Option, is_counts: bool) -> list[str]:
    """Where spaces or semicolons part the numbers, any other comma is inside one."""
    between = r"\s*;\s*|,\s+" if "=" in text else r"\s*;\s*|,?\s+(?![\s%]|0\d\d\b|\.\.)"
    if len(parts := re.split(between, text)) > 1:
        return parts
    if not is_counts and re.fullmatch(r"((^|,)([^,=]+=)?0,\d+)+", text):
        return re.findall(r"(?:[^,=]+=)?0,\d+", text)
    if re.search(r"^\d{1,3},\d{3}$|(^|,)\d,\d{3}\b|,0\d\d\b", text) or (
        not is_counts and re.fullmatch(r"\d,\d+|\d+,\d+ ?%", text)
    ):
        if re.fullmatch(r"[1-9]\d{0,2},0\d\d", text) and is_counts:
            return [text]
        raise refusal(
            option.name,
            f"could be read in two ways: {text}. Put a space after each comma that parts two numbers, and "
            "leave out any other comma.",
        )
    return text.split(",")


def _whole(text: str, option: Option) -> str:
    if re.fullmatch(_GROUPED % r"\.", text):
        raise _unclear(text, option)
    return re.sub(r"\D", "", text) if re.fullmatch(_THOUSANDS, text) else text


def _decimals(text: str, option: Option) -> str:
    """A name before = is left alone, and so is the % of an option that reads it itself."""
    name, equals, rest = text.rpartition("=")

    def plain(found: re.Match[str]) -> str:
        digits, percent = found.groups()
        if re.fullmatch(_GROUPED % ",", digits):
            raise _unclear(digits, option)
        if not re.fullmatch(r"\d*[.,]?\d*", digits):
            return found[0]
        digits = digits.replace(",", ".")
        if percent and option.is_share:
            return f"{Decimal(digits) / 100:f}"
        return digits + "%" * bool(percent)

    return name + equals + _NUMBER.sub(plain, rest)


def _unclear(digits: str, option: Option) -> InputError:
    large, small = re.sub(r"\D", "", digits), float(".".join(re.split(r"\D", digits)[:2]))
    return refusal(option.name, f"could be read in two ways: {digits}. Write {large} or {small:g}.")
