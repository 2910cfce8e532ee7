"""The form that plans a study with `power`."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from peritus.analyses.measure_list import MEASURES
from peritus.analyses.pilots import PLANNABLE
from peritus.analyses.power import PowerOptions
from peritus.analyses.power.plans import TAKES
from peritus.analyses.power.run import power
from peritus.problems import InputError
from peritus.server.app.fields import Field, Values, fields_of, form_page, keywords
from peritus.server.app.file_form import BESIDE, FileForm
from peritus.server.app.work import OPTIONS_FILE, Work, work_of

QUESTIONS = {
    "groups": "Two groups differ",
    "training": "Training changes examiners' scores",
    "pass-mark": "A proficiency test tells a good examiner from a weak one",
    "error-rate": "An error rate is below a limit",
    "width": "A score is known to a given precision",
}
_SCORES = {
    "groups": "What you expect of the two groups, as 0.85, 0.75.",
    "training": "What you expect before and after, as 0.75, 0.85.",
    "pass-mark": "Of a good examiner and a weak one, as 0.9, 0.7.",
    "width": "What you expect, as 0.85; or two scores, for their difference.",
}
PLANNING = fields_of(
    PowerOptions, measure={key: each.name for key, each in MEASURES.items() if key in PLANNABLE}
)
_FIRST = (
    "measure", "scores", "compare", "pass_mark", "width", "bound", "error_rate", "error", "examiners",
    "trials", "target", "control", "same_items",
)  # fmt: skip
_ONLY_WITH_A_PILOT, _ONLY_WITHOUT = ("compare", "error"), ("points", "top")


@dataclass(frozen=True)
class PlanForm:
    values: Values
    pilot: FileForm | None = None

    @property
    def question(self) -> str:
        asked = self.values.get("question", "")
        return asked if asked in QUESTIONS else "groups"

    @property
    def fields(self) -> dict[str, Field]:
        """Those that have a part in the question."""
        hidden = set(" ".join(TAKES.values()).split()) - set(TAKES[self.question].split())
        hidden |= {"question", *(_ONLY_WITHOUT if self.pilot else _ONLY_WITH_A_PILOT)}
        fields = PLANNING | {
            "measure": replace(
                PLANNING["measure"], default=f"As suits the {'pilot' if self.pilot else 'question'}"
            ),
            "scores": replace(PLANNING["scores"], hint=_SCORES.get(self.question, "")),
        }
        return {name: each for name, each in fields.items() if name not in hidden}

    def work(self) -> Work:
        options = keywords(PowerOptions, self.fields, self.values)
        arguments = [self.question]
        if self.pilot:
            arguments += ["--pilot", self.pilot.argument, "--config", OPTIONS_FILE]
        return work_of(
            "power",
            lambda: self.question,
            arguments,
            options,
            title=f"Plan: {QUESTIONS[self.question]}",
            where=BESIDE if self.pilot else "",
            function=partial(power, pilot=self.pilot.saved_study() if self.pilot else None),
        )

    def shown(self, error: InputError | None) -> dict[str, Any]:
        fields = self.fields
        folded: dict[str, list[str]] = {}
        for name in (name for name in fields if name not in _FIRST):
            folded.setdefault(fields[name].heading or "Other assumptions", []).append(name)
        return form_page(fields | {"pilot": Field(PowerOptions.listed()["pilot"].label)}, error) | {
            "form": self,
            "questions": QUESTIONS,
            "main": [name for name in _FIRST if name in fields],
            "folded": folded,
        }
