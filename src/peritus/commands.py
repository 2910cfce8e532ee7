"""The list of commands. Each is a Python function of the same name, imported when it is first used."""

from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple


class Command(NamedTuple):
    summary: str
    home: str | None = None
    """The module that holds its function. An analysis needs none: that is `analyses/NAME/run.py`."""


COMMANDS = {
    "demo": Command("Write and analyse a simulated study of each kind.", "analyses.demo"),
    "report": Command("Each analysis that fits the study, in one self-contained page."),
    "measures": Command("Performance by examiner, item and group, and the contrasts."),
    "explain": Command("Which factors and covariates go with good performance."),
    "errors": Command("Error rates, upper bounds, likelihood ratios and agreement."),
    "teams": Command("What a second or third examiner buys; agreement in casework."),
    "track": Command("Each examiner's standing and changes over a laboratory's rounds."),
    "ability": Command("Examiner skill and caution, separated from item difficulty."),
    "calibrate": Command("Miscalibration against imprecision, by examiner and group."),
    "pool": Command("One estimate or likelihood ratio for each item, from many examiners."),
    "combine": Command("Error rates over several studies: the typical one, and the range."),
    "bayes_factor": Command("Default Bayes factors for linear mixed models."),
    "simulate": Command("How a design choice distorts each measure."),
    "power": Command("How many examiners and trials a study needs."),
    "design": Command("Trial lists from a table of items, with a draft preregistration."),
    "assemble": Command("The next test, chosen from the bank of items, with its pass mark."),
    "starter": Command("Write a test with generated images, to try and then edit.", "server.starter"),
    "serve": Command("Run a blind test in the browser.", "server.serve.serving"),
    "export": Command("A test's answers as a trial file.", "server.serve.exporting"),
    "app": Command("A local page: drop a file, check the columns, get the report.", "server.app.serving"),
    "sheets": Command("A sheet for each examiner, which names nobody else.", "analyses.sheets.run"),
    "record": Command(
        "A laboratory's record over its rounds, to sign for an auditor.", "analyses.record.run"
    ),
}
ANALYSES = [name for name, command in COMMANDS.items() if command.home is None]
"""The commands that return a result, in the order in which a report has them."""
QUESTIONS = {
    "report": "How did they do? All that fits the file",
    "sheets": "What do I hand each examiner?",
    "track": "Is anyone slipping, from round to round?",
    "teams": "What does a second examiner buy? How often do they agree in casework?",
    "explain": "What goes with good performance?",
    "combine": "What are the error rates over several studies?",
    "measures": "How accurate is each examiner, group or algorithm?",
    "errors": "How often are the conclusions wrong?",
    "record": "What do I show an auditor?",
    "assemble": "Which items should the next test have?",
    "ability": "Who is skilled, and who is cautious, allowing for the items?",
    "calibrate": "Are their estimates biased, or imprecise?",
    "pool": "What do the examiners conclude together, on each item?",
    "bayes_factor": "How strong is the evidence for an effect, or for none?",
}
"""What the app offers to answer from a file, the commonest first."""


def function_of(name: str) -> Any:
    home = COMMANDS[name].home if name in COMMANDS else None
    return getattr(import_module(f"peritus.{home}") if home else module_of(name, "run"), name)


def module_of(analysis: str, part: str = "") -> ModuleType:
    """An analysis's package, which is quick to import and declares it; or its `run` or its `view`."""
    return import_module(f"peritus.analyses.{analysis}.{part}".rstrip("."))
