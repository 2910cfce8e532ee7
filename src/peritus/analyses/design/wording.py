"""A design in words: what it is, what to beware of, and a draft of its preregistration."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from peritus.analyses.design.items import Items
from peritus.mentions import add, command, option
from peritus.phrases import counted, listed
from peritus.planning.lists import ListPlan
from peritus.reading.spelling import quoted
from peritus.result import Caution
from peritus.version import __version__

FEW_ITEMS = 20

_ORDERS = {
    "random": "Each examiner has their own random draw from the pool, in their own random order.",
    "yoked": "Each list is a random draw from the pool in a random order, and goes to one examiner of every "
    "group (yoking).",
    "fixed": "Every examiner has the same items in the same order, drawn once at random.",
    "counterbalanced": "The items form one fixed set for each session. Within each group the sets rotate "
    "over the sessions in a Latin square, and each examiner meets a set in their own random order.",
}


@dataclass(frozen=True, eq=False)
class Draft:
    plan: ListPlan
    pool: Items
    sizes: dict[str, int]
    use: pl.DataFrame
    level: float
    seed: int

    def findings(self) -> tuple[str, ...]:
        used = self.use["examiners"].to_numpy()
        least, most = used[used > 0].min(), used.max()
        seen = counted(most, "examiner") if least == most else f"{least:,} to {most:,} examiners"
        return (
            f"There are lists for {self._examiners}. {self._trials}",
            f"{self._order} {np.count_nonzero(used):,} of the {counted(len(used), 'item')} are used, each by "
            f"{seen}.",
        )

    def methods(self) -> tuple[str, ...]:
        return (
            self._trials,
            self._order,
            "No rule limited runs of one truth, so that a trial's position says nothing of its truth.",
            f"The lists were made with Peritus {__version__}.",
        )

    def cautions(self) -> tuple[Caution, ...]:
        plan, sizes = self.plan, list(self.sizes.values())
        used = int((self.use["examiners"] > 0).sum())
        formula = self._formula_like
        possible = [
            (
                "names_give_truth",
                self._names_give_truth,
                "Sorted by name, the items fall into one truth and then the other, so a name gives away the "
                "truth. Keep names and file names from the examiners, or rename the items at random.",
            ),
            (
                "unequal_truths",
                len(set(plan.quotas)) > 1,
                "The lists have unequal numbers of the two truths, so proportion correct will reward a bias "
                "towards the commoner one. Rely on AUC or d′.",
            ),
            (
                "sessions_confounded",
                plan.order == "fixed" and plan.sessions > 1,
                "Everyone meets the same items in each session, so a few easy items can pass for a change "
                f"between sessions. Use {option('order', 'counterbalanced')}, or include a control group.",
            ),
            (
                "incomplete_rotation",
                plan.order == "counterbalanced" and any(n % plan.sessions for n in sizes),
                f"A group's size is not a multiple of the {plan.sessions} sessions, so some sets come first "
                "more often than others.",
            ),
            (
                "unyoked",
                plan.order == "yoked" and len(set(sizes)) > 1,
                f"The groups differ in size, so only the first {min(sizes):,} lists go to every group.",
            ),
            (
                "few_items",
                used < FEW_ITEMS,
                f"The study uses only {counted(used, 'item')}. What it finds about other items will be "
                f"uncertain, however many examiners take part. See {command('power')}.",
            ),
            (
                "formula_like",
                formula,
                f"A spreadsheet would take {quoted(formula)} for a formula, so CSV files have an apostrophe "
                f"before such text. If an experiment tool needs it exactly, {add('verbatim')} to "
                f"{option('lists')}.",
            ),
        ]
        return tuple(Caution(code, message) for code, applies, message in possible if applies)

    def preregistration(self) -> list[tuple[str, str]]:
        """Sections and their text. It names no item and no item's truth, so it can be made public."""
        reading = self.pool.reading
        fingerprint = f" The table of items has the SHA-256 hash {reading.sha256}." if reading.sha256 else ""
        repeats = " Only the first showing of a repeated trial is scored." if self.plan.repeats else ""
        return [
            (
                "Question and hypotheses",
                "[State the question, and what you predict for each contrast below.]",
            ),
            ("Examiners", f"The study will have {self._examiners}. [Say how they will be recruited.]"),
            (
                "Sample size",
                "[Give the smallest effect that matters, and the power to find it, from peritus power.] Data "
                "collection will stop at the numbers above, whatever the results.",
            ),
            ("Items", f"{self._pool} [Say where they come from and how their truth is known.]{fingerprint}"),
            ("Trial lists", " ".join([*self.methods(), f"The seed was {self.seed}."])),
            ("Responses", self._responses),
            (
                "Blinding",
                "Examiners will not be told any item's truth or name, nor the mix of truths, until all data "
                "are in. [Say who else knows the truths.]",
            ),
            ("Planned analysis", self._analysis + repeats),
            (
                "Exclusions and missing answers",
                "Unanswered trials will be counted, reported and not scored. [State any rule for leaving "
                "out an examiner or an item. Without one, none will be left out.]",
            ),
        ]

    @property
    def _examiners(self) -> str:
        total = counted(sum(self.sizes.values()), "examiner")
        groups = listed([f"{size:,} in {quoted(group)}" for group, size in self.sizes.items()], 50)
        return total if len(self.sizes) == 1 else f"{total} ({groups})"

    @property
    def _trials(self) -> str:
        plan = self.plan
        mix = (
            ""
            if self.pool.same is None
            else " ({:,} same source, {:,} different source)".format(*plan.quotas)
        )
        each = f" in each of {plan.sessions:,} sessions that share no item" if plan.sessions > 1 else ""
        again = (
            f", and meets {plan.repeats:,} of them a second time later in the session" if plan.repeats else ""
        )
        return f"Each examiner has {counted(plan.trials, 'trial')}{mix}{each}{again}."

    @property
    def _order(self) -> str:
        return _ORDERS["random" if self.plan.order == "yoked" and len(self.sizes) == 1 else self.plan.order]

    @property
    def _pool(self) -> str:
        same = self.pool.same
        mix = "" if same is None else f": {same.sum():,} same source and {(~same).sum():,} different source"
        return f"The pool has {counted(len(self.use), 'item')}{mix}."

    @property
    def _responses(self) -> str:
        if self.pool.same is None:
            return (
                "Examiners will estimate each item's frequency or probability. [State the scale and wording.]"
            )
        return (
            "Examiners will make a forced choice between same source and different source, with their "
            "confidence. Whether the evidence suffices for a conclusion will be asked separately. [State the "
            "scale and wording, or amend this.]"
        )

    @property
    def _analysis(self) -> str:
        if self.pool.same is None:
            measures = "The primary measure is each examiner's mean absolute error."
        else:
            measures = (
                "The primary measure is each examiner's area under the empirical ROC curve (AUC), from the "
                "forced choice. Proportion correct, sensitivity, specificity, d′ and criterion are "
                "secondary. Error rates will be given with upper bounds, under each way of counting "
                "inconclusives."
            )
        groups, sessions = len(self.sizes) > 1, self.plan.sessions > 1
        wanted = {
            "each pair of groups": groups,
            "each pair of sessions": sessions,
            "the groups' changes between sessions": groups and sessions,
        }
        contrasts = listed([name for name, applies in wanted.items() if applies])
        tests = (
            f" The contrasts are between {contrasts}, tested two-sided at {1 - self.level:.3g} with Holm's "
            "adjustment within each measure."
        )
        return (
            f"{measures} Group means will have {100 * self.level:g}% intervals that treat both examiners and "
            f"items as samples, from peritus measures.{tests if contrasts else ''}"
        )

    @property
    def _names_give_truth(self) -> bool:
        """With five of each truth, chance would sort them so once in 126 times."""
        same = self.pool.same
        return same is not None and bool(min(same.sum(), (~same).sum()) >= 5 and np.diff(same).sum() == 1)

    @property
    def _formula_like(self) -> str:
        texts = [
            *self.pool.table.select(pl.col(pl.String)),
            pl.Series([*self.sizes, *self.pool.table.columns]),
        ]
        values = pl.concat([text.rename("") for text in texts])
        runs = values.filter(values.str.contains(r"^[=+\-@]") & ~values.str.contains(r"^[+-]?\d+(\.\d+)?$"))
        return runs[0] if len(runs) else ""
