"""What the history cannot tell by itself, and what the laboratory has said."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from pydantic import BaseModel

from peritus.phrases import counted
from peritus.problems import InputError
from peritus.reading.options import join_values
from peritus.reading.spelling import quoted
from peritus.server.toml_files import toml_in, write_toml
from peritus.server.workspace.history.rounds import SHOWN, Round

TAKE_OUT = "take out "
Answer = tuple[str, ...]
Answers = Mapping[str, list[Answer]]


class Said(BaseModel):
    """The file history.toml."""

    laboratory: str = ""
    marks: dict[str, dict[str, str]] = {}
    """For each kind of study, the options that say how it is marked."""
    answers: dict[str, str] = {}
    """By the key of each question."""
    confirmed: list[str] = []
    """The reader's doubts that were laid to rest. They are raised again when a round is added."""
    reopened: dict[str, tuple[str, int]] = {}
    """The date and place that each test's round had, and takes again when the test is closed."""

    @classmethod
    def read(cls, path: Path) -> "Said":
        try:
            return cls(**toml_in(path)) if path.exists() else cls()
        except (OSError, ValueError):
            raise InputError(
                f"{path} cannot be read. Mend it, or delete it to be asked its questions again."
            ) from None

    def save(self, path: Path) -> None:
        write_toml(path, self.model_dump(exclude_defaults=True))


def key_of(*parts: str) -> str:
    return join_values(parts)


@dataclass(frozen=True)
class Question:
    key: str
    round: Round
    """The one whose file cannot be read while this is open."""
    text: str
    choices: Mapping[str, str]
    """The words for each answer."""
    answer: str | None
    elsewhere: str = ""
    """The words of a link to the round's own page, where that gives another answer."""


@dataclass
class Asking:
    """Notes each question as it is put, and gives any answer that it has had."""

    answers: Mapping[str, str]
    labels: Mapping[str, str]
    questions: list[Question] = field(default_factory=list)

    def __call__(
        self, key: str, about: Round, text: str, choices: Mapping[str, str], elsewhere: str = ""
    ) -> str | None:
        answer = given if (given := self.answers.get(key)) in choices else None
        self.questions.append(Question(key, about, text, choices, answer, elsewhere))
        return answer

    def label(self, of: Round) -> str:
        return quoted(self.labels[of.id])


def ask_about_order(rounds: list[Round], ask: Asking) -> None:
    """A year or a month does not say where a round stands among others within it. `rounds` are in order."""
    for earlier, later in pairwise(rounds):
        as_read = (earlier.batch, earlier.date) == (later.batch, later.date)
        if later.date.startswith(earlier.date) and earlier.date.count("-") < 2 and not as_read:
            ask(
                key_of("order", earlier.id, later.id),
                earlier,
                f"{ask.label(earlier)} is dated only {earlier.date}. Did it come before {ask.label(later)}, "
                f"of {later.date}?",
                {"before": "It came before"},
                "Give more of its date",
            )


def ask_about_copies(rounds: list[Round], ask: Asking) -> None:
    """A test may have been copied into a workbook, or a file added under two names."""
    answers = {each.id: each.answers() for each in rounds}
    for at, later in enumerate(rounds):
        for earlier, people, differing in _alike(later, rounds[:at], answers):
            but = f", but for {differing:,}" * bool(differing)
            ask(
                key_of("copy", earlier.id, later.id),
                later,
                f"{ask.label(later)} has the very answers that {counted(people, 'examiner')} gave in "
                f"{ask.label(earlier)}{but}. Is it a copy?",
                {TAKE_OUT + each.id: f"Take out {ask.label(each)}" for each in (later, earlier)}
                | {"both": "Both were really sat"},
            )
            break


def _alike(
    later: Round, others: list[Round], answers: Mapping[str, Answers]
) -> Iterator[tuple[Round, int, int]]:
    """Each round that it may copy, the number of examiners who sat both, and of answers that differ."""
    for earlier in (each for each in reversed(others) if each.batch != later.batch):
        are_tests = later.is_test and earlier.is_test
        if are_tests and set(later.trials[SHOWN]).isdisjoint(earlier.trials[SHOWN]):
            continue
        a, b = answers[earlier.id], answers[later.id]
        if 2 * len(both := a.keys() & b.keys()) <= min(len(a), len(b)):
            continue
        # One of them may have been taken before everybody had finished.
        pairs = [(set(a[name]), set(b[name])) for name in both]
        differing = sum(min(len(x - y), len(y - x)) for x, y in pairs)
        if not differing or (not are_tests and _is_corrected(pairs, differing, earlier.date == later.date)):
            yield earlier, len(both), differing


def _is_corrected(pairs: list[tuple[set[Answer], set[Answer]]], differing: int, one_date: bool) -> bool:
    """Good examiners who sit a test again give much the same answers, but do not make the same slips."""
    shared = Counter(answer for x, y in pairs for answer in x & y)
    usual = {item: times for (item, *_), times in reversed(shared.most_common())}
    slips = shared.total() - sum(usual.values())
    return 4 * differing < shared.total() and (one_date or slips > differing)
