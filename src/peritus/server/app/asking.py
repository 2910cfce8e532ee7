"""What the file form needs of each command that it offers: its fields, and how it reads files."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from peritus.analyses import declared
from peritus.analyses.measure_list import measures_of, measures_on
from peritus.analyses.report import PARTS
from peritus.analyses.report.run import reportable
from peritus.analyses.sheets.run import load_for_sheets
from peritus.commands import ANALYSES, function_of, module_of
from peritus.options import Options
from peritus.reading.loading import load, load_rounds, read_table
from peritus.reading.options import FileOptions
from peritus.server.app.fields import Field, fields_of, in_words, menu
from peritus.study import Reading, Study

UNFOLDED = 6
_READS = {"sheets": "study or rounds", "record": "rounds"}
_READERS: dict[str, Callable[..., Study]] = {"rounds": load_rounds, "study or rounds": load_for_sheets}


@dataclass(frozen=True)
class Asked:
    name: str

    @property
    def model(self) -> type[Options]:
        model: type[Options] = function_of(self.name).options
        return model

    @property
    def reads(self) -> str:
        return declared(self.name).reads if self.name in ANALYSES else _READS.get(self.name, "study")

    @property
    def noun(self) -> str:
        return self.name if self.name in ("report", *_READS) else "analysis"

    def study(self, source: Any, **options: Any) -> Study:
        study = _READERS.get(self.reads, load)(source, **options)
        return reportable(study) if self.name == "report" else study

    def table_reading(self, source: Any, **options: Any) -> Reading:
        """Of an analysis that reads its own files, and may say how in a function `reading_of`."""
        own = getattr(module_of(self.name, "run"), "reading_of", None)
        reading: Reading = own(source, **options) if own else read_table(source, **options).reading
        return reading

    def fields(self, study: Study | None = None, columns: list[str] | None = None) -> dict[str, Field]:
        """Those of its own options, with the choices that this study offers."""
        listed = self.model.listed()
        menus = {name: menu(columns or ()) for name, each in listed.items() if each.names == "column"}
        menus |= {"only": in_words(PARTS), "skip": in_words(PARTS)} if self.name == "report" else {}
        fields = {
            n: f for n, f in fields_of(self.model, **menus).items() if n not in FileOptions.model_fields
        }
        if "pass_measure" in fields:
            usual, *others = (measures_of(study) if study else measures_on(None)).values()
            names = {each.key: each.name for each in sorted(others, key=lambda each: not each.featured)}
            fields["pass_measure"] = replace(
                fields["pass_measure"], choices=names, default=usual.name, hint=""
            )
            if usual.lower_is_better:
                hint = f"The largest {usual.in_text} that passes, such as 20%."
                fields["pass_mark"] = replace(fields["pass_mark"], hint=hint)
        return fields

    @property
    def main(self) -> list[str]:
        """The options that are not folded away. A report's optional parts are."""
        optional = [
            each.in_report.needs for each in PARTS.values() if each.in_report and self.name == "report"
        ]
        return [name for name, each in self.model.listed().items() if each.is_main and name not in optional]
