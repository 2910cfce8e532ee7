"""The rule of `track`, in words for an auditor."""

from collections.abc import Iterator

from peritus.analyses.track.tables import LARGE_ERROR
from peritus.analyses.track.view import Followed
from peritus.analyses.track.wording import weighting
from peritus.analyses.verdicts.scores import counting
from peritus.study import ComparisonStudy, Study

ROLES = {"answers": "answers", "key": "key", "background": "background", "algorithm": "algorithms' scores"}


def errors(study: Study) -> str:
    if isinstance(study, ComparisonStudy):
        return "An error is a conclusion against the truth, which an inconclusive is not."
    return f"An error is an estimate that is off by over {LARGE_ERROR} times the laboratory's mean."


def rule(followed: Followed, study: Study) -> Iterator[tuple[str, str]]:
    """Each step, under its heading."""
    measure, options = followed.measure, followed.result.options
    yield (
        "Score",
        f"{measure.name}. {measure.meaning} {counting(study, measure.key, options['inconclusives'])}",
    )
    yield (
        "Score now",
        "Each person's results are adjusted to a test of the laboratory's usual difficulty, judged from how "
        f"everyone did on each item. {weighting(followed.tables)}",
    )
    if (mark := followed.pass_mark) is None:
        yield "Standing", "No pass mark was set, so nobody is passed or failed."
    else:
        yield (
            "Standing",
            f"The pass mark is {mark}. A person meets it if their whole {followed.interval} does, and falls "
            "short if none of it does. Otherwise, or if their latest round speaks against that verdict, the "
            "record cannot tell. A verdict is withheld where their answers may have been misread.",
        )
    yield (
        "Change",
        "A person has declined or improved if, against colleagues on the same items, they have moved by more "
        "than chance explains. If nobody had changed, the chance of this record's saying that anyone had "
        f"declined would be at most {100 * (1 - options['level']):.3g}%.",
    )
