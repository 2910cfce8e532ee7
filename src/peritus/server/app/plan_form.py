"""The form that plans a study with `power`."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from peritus.analyses.measure_list import MEASURES, measures_on
from peritus.analyses.pilots import PLANNABLE
from peritus.analyses.power import PowerOptions
from peritus.analyses.power.plans import TAKES
from peritus.analyses.power.run import power
from peritus.problems import InputError
from peritus.server.app.fields import Field, Values, fields_of, form_page, keywords
from peritus.server.app.file_form import FileForm
from peritus.server.app.work import OPTIONS_FILE, Work, work_of
from peritus.version import __version__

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
_SHARES = [key for key, each in measures_on(None).items() if each.limits == (0, 1)]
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
    def entered(self) -> dict[str, str]:
        names = ["from", "question", *self.fields]
        return {name: value for name in names if (value := self.values.get(name))}

    @property
    def version(self) -> str:
        return f"{__version__} {self.pilot.version if self.pilot else ''}".strip()

    @property
    def fields(self) -> dict[str, Field]:
        """Those that have a part in the question."""
        hidden = set(" ".join(TAKES.values()).split()) - set(TAKES[self.question].split())
        hidden |= {"question", *(_ONLY_WITHOUT if self.pilot else _ONLY_WITH_A_PILOT)}
        # Without a measure, a pilot of estimates has errors in points, and any other plan has shares.
        key = self.values.get("measure")
        is_share = key in _SHARES if key else not self._is_of_estimates
        fields = PLANNING | {
            "width": replace(PLANNING["width"], is_share=is_share),
            "measure": replace(
                PLANNING["measure"], default=f"As suits the {'pilot' if self.pilot else 'question'}"
            ),
            "scores": replace(PLANNING["scores"], hint=_SCORES.get(self.question, ""), is_share=is_share),
        }
        return {name: each for name, each in fields.items() if name not in hidden}

    @cached_property
    def _is_of_estimates(self) -> bool:
        with suppress(InputError):
            return bool(self.pilot and self.pilot.read()[0].options.get("kind") != "comparison")
        return True

    def work(self) -> Work:
        options = keywords(PowerOptions, self.fields, self.values)
        arguments = [self.question]
        if self.pilot:
            if len(self.pilot.files.answers) > 1:
                raise InputError("A pilot must be one file. Save its answers together, and open that.")
            arguments += ["--pilot", self.pilot.arguments[0], "--config", OPTIONS_FILE]
        return work_of(
            "power",
            lambda: self.question,
            arguments,
            options,
            title=f"Plan: {QUESTIONS[self.question]}",
            where=self.pilot.where if self.pilot else "",
            version=self.version,
            also=self.pilot.renamed if self.pilot else None,
            function=partial(power, pilot=self.pilot.saved_study() if self.pilot else None),
        )

    def shown(self, error: InputError | None) -> dict[str, Any]:
        fields = self.fields
        folded: dict[str, list[str]] = {}
        for name in (name for name in fields if name not in _FIRST):
            folded.setdefault(fields[name].heading or "Other assumptions", []).append(name)
        return form_page(
            fields | {"pilot": Field(PowerOptions.listed()["pilot"].label)}, self.values, error
        ) | {
            "form": self,
            "questions": QUESTIONS,
            "main": [name for name in _FIRST if name in fields],
            "folded": folded,
        }
