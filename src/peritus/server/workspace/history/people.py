"""Who is who: numbered links that start again with each test, and names that were spelt in several ways."""

from collections import Counter

import polars as pl

from peritus.phrases import counted, listed
from peritus.reading.options import split_values
from peritus.reading.spelling import quoted
from peritus.reading.tables.identifiers import close_names
from peritus.server.workspace.history.questions import Asking, key_of
from peritus.server.workspace.history.rounds import LINK, Round

Names = dict[str, dict[str, str]]
"""For each round's id, the name in the history of each of its examiners."""
TWO_PEOPLE = ""


def name_keys(of: Round) -> dict[str, str]:
    """The key under which each examiner's name in this round is kept, if one was typed."""
    links = _links(of)
    return {name: key_of("named", of.id, links.get(name, name)) for name in of.names("examiner")}


def pair_key(a: str, b: str) -> str:
    return key_of("names", *sorted((a, b)))


def people_in(rounds: list[Round], ask: Asking) -> Names:
    names, nameless = {}, set()
    for each in rounds:
        names[each.id], unknown = _named(each, ask)
        nameless |= unknown
    by_id = {each.id: each for each in rounds}
    for topic, *pair in map(split_values, ask.answers):
        if topic == "names" and len(pair) == 2 and set(pair) <= (sat := _rounds_sat(names)).keys():
            kept = _ask(ask, pair[0], pair[1], sat, by_id)
            for own in names.values() if kept else ():
                own.update({given: str(kept) for given, name in own.items() if name in pair})
    sat = {name: each for name, each in _rounds_sat(names).items() if name not in nameless}
    for a, b in close_names(sat):
        if pair_key(a, b) not in ask.answers:
            _ask(ask, a, b, sat, by_id)
    return names


def _links(of: Round) -> dict[str, str]:
    return dict(of.trials.select("examiner", LINK).drop_nulls().rows()) if LINK in of.trials else {}


def _named(of: Round, ask: Asking) -> tuple[dict[str, str], set[str]]:
    """Each examiner's name; and those of the names that are made up, for links of which nobody is known."""
    typed = {name: ask.answers[key] for name, key in name_keys(of).items() if key in ask.answers}
    names = {name: typed.get(name, name) for name in of.names("examiner")}
    numbered, nameless = [name for name in _links(of) if name not in typed], set()
    if numbered:
        answer = ask(
            key_of("numbered", of.id),
            of,
            f"{counted(len(numbered), 'examiner')} of {ask.label(of)} had only a link's number "
            f"({listed(numbered, 3)}), and each test numbers its links afresh. Who are they?",
            {"unknown": "Leave them unnamed", "codes": "A number is always the same person's"},
            "Give their names",
        )
        if answer != "codes":
            names |= {name: f"{name} of {ask.labels[of.id]}" for name in numbered}
            nameless = {names[name] for name in numbered}
    for name, times in Counter(names.values()).items():
        if times > 1:  # A link was made under that name after the test was opened again.
            text = f"Two examiners of {ask.label(of)} are both called {quoted(name)}. Who are they?"
            ask(key_of("twice", of.id, name), of, text, {}, "Give their names")
    return names, nameless


def _rounds_sat(names: Names) -> dict[str, set[str]]:
    sat: dict[str, set[str]] = {}
    for round_id, own in names.items():
        for name in own.values():
            sat.setdefault(name, set()).add(round_id)
    return sat


def _ask(ask: Asking, a: str, b: str, sat: dict[str, set[str]], rounds: dict[str, Round]) -> str | None:
    def latest(ids: set[str]) -> Round:
        return max((rounds[each] for each in ids), key=lambda each: each.when)

    choices = {TWO_PEOPLE: "Two people"}
    if both := sat[a] & sat[b]:
        about = latest(both)
        text = f"{quoted(a)} and {quoted(b)} both sat {ask.label(about)}, so they cannot be one person."
    else:
        about, choices = latest(sat[a] | sat[b]), {name: f"One person, {name}" for name in (a, b)} | choices
        who = (f"{quoted(name)}, last in {ask.label(latest(sat[name]))}," for name in (a, b))
        text = f"Are {' and '.join(who)} one person?"
    return ask(pair_key(a, b), about, text, choices)


def renamed(of: Round, names: Names) -> pl.Series:
    return of.trials["examiner"].replace_strict(names[of.id])
