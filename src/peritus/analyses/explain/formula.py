"""The terms that a formula names."""

import re
from collections.abc import Callable, Iterable
from itertools import combinations

from peritus.problems import refusal
from peritus.reading.options import NONE

Term = tuple[str, ...]
"""The columns that are multiplied."""

MOST_VARIABLES = 12
_FORM = "It takes columns joined by +, : and *, as in group*orientation + years."


def terms_in(formula: str | Iterable[str], find: Callable[[str], str], columns: Iterable[str]) -> list[Term]:
    """`find` gives the column that a name means. Nothing in a formula is ever run as code."""
    text = formula if isinstance(formula, str) else " + ".join(formula)
    if text.strip().lower() in (NONE, "1", ""):
        return []
    if len(text) > 1000 or len(re.findall(r"[*:/]", text)) >= MOST_VARIABLES:
        raise refusal("terms", f"is too long. It may have {MOST_VARIABLES} columns.")
    written = [tuple(dict.fromkeys(map(find, names))) for names in _parsed(_with_names_quoted(text, columns))]
    return with_parts(written)


def with_parts(written: list[Term]) -> list[Term]:
    """With every part of each interaction, since without its parts it would depend on their coding."""
    order = list(dict.fromkeys(name for term in written for name in term))
    if len(order) > MOST_VARIABLES:
        raise refusal("terms", f"names {len(order)} columns, and the limit is {MOST_VARIABLES}.")
    parts = {
        part
        for term in written
        for size in range(len(term))
        for part in combinations(sorted(map(order.index, term)), size + 1)
    }
    return [tuple(order[at] for at in part) for part in sorted(parts, key=lambda part: (len(part), part))]


def _with_names_quoted(text: str, columns: Iterable[str]) -> str:
    """A column's name may hold spaces, brackets or dashes, and a comma may stand for a plus."""
    awkward = sorted(
        (name for name in columns if re.search(r"\W", name) and "`" not in name), key=len, reverse=True
    )
    pattern = "|".join(["`[^`]*`", *(rf"(?<!\w){re.escape(name)}(?!\w)" for name in awkward), ","])
    return re.sub(
        pattern, lambda found: "+" if found[0] == "," else f"`{found[0].strip('`')}`", text, flags=re.I
    )


def _parsed(text: str) -> list[list[str]]:
    from formulaic import Formula, SimpleFormula
    from formulaic.errors import FormulaicError

    if re.search(r"[~|]", re.sub("`[^`]*`", "", text)):
        raise refusal("terms", f"needs no outcome and no random effects, which come from the study. {_FORM}")
    if re.search(r"\^|\*\*", re.sub("`[^`]*`", "", text)):
        raise refusal("terms", "cannot work out a power. Add a column that holds it to the file.")
    try:
        parsed = Formula(text)
    except (FormulaicError, SyntaxError, ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, SimpleFormula):
        raise refusal("terms", f'cannot be "{text}". {_FORM}')
    for factor in (
        factor for term in parsed for factor in term.factors if factor.eval_method.value == "python"
    ):
        raise refusal("terms", f"cannot work out {factor.expr}. Add a column that holds it to the file.")
    named = ([each.expr for each in term.factors if each.eval_method.value == "lookup"] for term in parsed)
    return list(filter(None, named))
