"""What each of the pages' buttons changes in the history. Pressing one twice does no more than once."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from peritus.problems import InputError
from peritus.reading.options import CONFIRMABLE
from peritus.reading.spelling import fold, number, quoted, spell
from peritus.server.app.fields import Values
from peritus.server.workspace.history.folder import History
from peritus.server.workspace.history.items import correction_key
from peritus.server.workspace.history.omissions import RIGHT, first_doubts
from peritus.server.workspace.history.people import name_keys, pair_key
from peritus.server.workspace.history.questions import TAKE_OUT
from peritus.server.workspace.history.rounds import LONGEST_NAME, Round, checked_date, plain_text
from peritus.study import TRUTHS


def answer(history: History, values: Values) -> None:
    """A question that is no longer asked, as in a page that was left open, is passed over."""
    asked = {each.key: each for each in history.settled().questions}
    question, given = asked.get(values.get("key", "")), values.get("answer", "")
    if question is None or given not in question.choices:
        return
    if given.startswith(TAKE_OUT):
        history.out.add(given.removeprefix(TAKE_OUT))
    else:
        history.said.answers[question.key] = given


def forget(history: History, values: Values) -> None:
    history.said.answers.pop(values.get("key", ""), None)


def join(history: History, values: Values) -> None:
    old, kept = values.get("old", ""), values.get("kept", "")
    settled, key = history.settled(), pair_key(old, kept)
    known = {name for names in settled.names.values() for name in names.values()}
    if old == kept or not {old, kept} <= known:
        if history.said.answers.get(key) == kept != old:
            return
        raise InputError("Choose two different names to join.")
    for each in (each for each in settled.rounds if {old, kept} <= set(settled.names[each.id].values())):
        label = quoted(settled.labels[each.id])
        raise InputError(f"{quoted(old)} and {quoted(kept)} both sat {label}, so they cannot be one person.")
    history.said.answers.pop(key, None)
    history.said.answers[key] = kept


def confirm(history: History, values: Values) -> None:
    """A doubt about one file rests for good. One about all the rounds rests until another comes."""
    for key in first_doubts(history.settled().rounds).keys() & set(values.get("keys", "").split()):
        history.said.answers[key] = RIGHT
    if (code := values.get("code")) in CONFIRMABLE and code not in history.said.confirmed:
        history.said.confirmed.append(code)


def set_aside(history: History, values: Values) -> None:
    for stray in [each for each in history.strays if each.name == values.get("file")]:
        history.set_aside(stray)


def save(history: History, of: Round, values: Values) -> None:
    """Its date, and who is who. An empty name is the one that the round came with."""
    keys = name_keys(of)
    typed = {name: plain_text(values.get(key, "")[:LONGEST_NAME]) for name, key in keys.items()}
    for name, times in Counter(fold(typed[name] or name) for name in keys if any(typed.values())).items():
        if times > 1:
            raise InputError(f"Two examiners of this round would both be called {quoted(name)}.")
    history.put(replace(of, date=checked_date(values.get("date", ""), of.name, "date")))
    for name, key in keys.items():
        _say(history, key, typed[name])


def correct(history: History, of: Round, values: Values) -> None:
    """An item's truth. An empty one is that which the round came with."""
    item, truth = values.get("item", ""), values.get("truth", "").strip()
    if item not in of.names("item"):
        raise InputError("Choose the item whose truth is wrong.")
    if truth and of.kind == "estimation":
        if (value := number(truth.removesuffix("%"))) is None or not 0 <= value <= 100:
            raise InputError(f"A truth is a number from 0 to 100, and not {quoted(truth)}.")
        truth = f"{spell(value)}%"
    elif truth not in ("", *TRUTHS):
        raise InputError("A truth is same source or different source.")
    _say(history, correction_key(of, item), truth)


def _say(history: History, key: str, said: str) -> None:
    if said:
        history.said.answers[key] = said
    else:
        history.said.answers.pop(key, None)


def move_earlier(history: History, of: Round, values: Values) -> None:
    other = history.all.get(values.get("before", ""))
    if other and other.date == of.date and other.place < of.place:
        history.put(replace(other, place=of.place))
        history.put(replace(of, place=other.place))


OF_THE_HISTORY: dict[str, Callable[[History, Values], None]] = {
    each.__name__: each for each in (answer, forget, join, confirm, set_aside)
}
OF_A_ROUND: dict[str, Callable[[History, Round, Values], None]] = {
    "save": save,
    "correct": correct,
    "earlier": move_earlier,
    "take-out": lambda history, of, values: history.out.add(of.id),
    "put-back": lambda history, of, values: history.out.discard(of.id),
}
