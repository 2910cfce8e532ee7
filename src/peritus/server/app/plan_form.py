"""The form that plans a study with `power`."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, get_args

from peritus.analyses.measure_list import MEASURES
from peritus.analyses.power.assumptions import EXAMPLES
from peritus.analyses.power.plans import TAKES
from peritus.analyses.power.run import power
from peritus.planning.lists import Order
from peritus.problems import InputError
from peritus.server.app.fields import LEVEL, Field, Values, keywords, menu, problem
from peritus.server.app.file_form import FileForm
from peritus.server.app.jobs import OPTIONS_FILE, Work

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
_SPREAD = "An SD, relative to the noise of one trial."
MAIN = {
    "measure": Field(
        "Measure", "The score that the study will use.", choices={m: MEASURES[m].in_text for m in EXAMPLES}
    ),
    "scores": Field("True scores"),
    "compare": Field("Groups of the pilot", "Which two to plan for, as A, B."),
    "pass_mark": Field("Pass mark", "Between the two scores, as 0.8 or 80%."),
    "width": Field("Widest interval", "From end to end, as 0.1.", "number"),
    "bound": Field("Limit", "What the rate is to be shown to be below. For 1%, write 0.01.", "number"),
    "error_rate": Field("True error rate", "What you expect it to be, as 0.002.", "number"),
    "error": Field(
        "Kind of error",
        "Which of the pilot's errors.",
        choices={"false_negative": "false negative"},
        default="false positive",
    ),
    "examiners": Field("Examiners", "The numbers to try in each group, as 10, 20, 40.", default="A range"),
    "trials": Field("Trials", "The numbers to try for each examiner, as 24, 48, 96.", default="A range"),
    "target": Field("Chance of success", "What a design must reach.", "number", default="0.8"),
    "control": Field("Add an untrained group", kind="tick"),
    "same_items": Field("Show the same items before and after", kind="tick"),
}
FURTHER = {
    "level": LEVEL,
    "points": Field("Steps of the scale", "2 for a bare decision.", "number", default="12"),
    "top": Field("Top of the scale", "For estimates: 100 or 1.", "number", default="100"),
    "prevalence": Field("Share of same-source trials", "From 0 to 1.", "number", default="0.5"),
    "order": Field("Trial lists", "Who sees which items.", choices=menu(get_args(Order))),
    "pool": Field("Pool of items", "How many items random or yoked lists draw on.", "number"),
    "ratio": Field("Ratio of groups", "How many times larger the second is.", "number", default="1"),
    "examiner_sd": Field("Variation in skill", _SPREAD, "number"),
    "bias_sd": Field("Variation in bias", _SPREAD, "number"),
    "item_sd": Field("Variation in items", _SPREAD, "number"),
    "interaction_sd": Field("Item by group variation", _SPREAD, "number"),
    "retest": Field("Retest correlation", "Of an examiner's skill before and after.", "number"),
    "experiments": Field("Simulated studies", "Of each size.", "number", default="1000"),
}
_ALWAYS = ("trials", "target", "level", "item_sd", "experiments")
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
        taken = {*_ALWAYS, *TAKES[self.question].split()}
        taken -= set(_ONLY_WITHOUT if self.pilot else _ONLY_WITH_A_PILOT)
        usual = "proportion correct" if self.question == "pass-mark" else "AUC"
        fields = MAIN | FURTHER
        fields["measure"] = replace(MAIN["measure"], default="As suits the pilot" if self.pilot else usual)
        fields["scores"] = replace(MAIN["scores"], hint=_SCORES.get(self.question, ""))
        return {name: each for name, each in fields.items() if name in taken}

    def work(self) -> Work:
        options: dict[str, Any] = keywords(self.fields, self.values)
        arguments = ["power", self.question]
        if self.pilot:
            arguments += ["--pilot", self.pilot.argument, "--config", OPTIONS_FILE]
        question: Any = self.question
        run = partial(power, question, pilot=self.pilot.saved_study() if self.pilot else None, **options)
        return Work("plan", run, arguments, options)

    def shown(self, error: InputError | None) -> dict[str, Any]:
        at, message = problem(error, self.fields | {"pilot": Field("A pilot study")})
        return {
            "form": self,
            "fields": self.fields,
            "at": at,
            "message": message,
            "questions": QUESTIONS,
            "main": [name for name in MAIN if name in self.fields],
            "further": [name for name in FURTHER if name in self.fields],
        }
