"""What a second examiner would catch, and how often two agree in casework."""

from collections.abc import Iterator

from peritus.analyses.errors.headline import NAMES
from peritus.analyses.report.answers.fitting import Draft, Parts, sentences, span
from peritus.analyses.report.people import (
    MOST_NAMES,
    names_or_count,
)
from peritus.analyses.teams.wording import LOST, with_enough_errors, with_outcomes
from peritus.phrases import counted, listed, percent, whole_percent


def second_examiner(parts: Parts) -> Iterator[Draft]:
    if (teams := parts.get("teams")) is None or teams.tables["trade"].is_empty():
        return
    assert teams.design is not None
    pairs = with_outcomes(teams.tables).filter(rule="unanimous", size=2).drop_nulls("estimate")
    if not pairs["measure"].str.ends_with("_caught").any():
        return
    question, enough = "What would a second examiner catch?", with_enough_errors(pairs, teams.design.keys)
    found = {name: enough.filter(measure=f"{error}s_caught") for error, name in NAMES.items()}
    caught = [
        f"{span(rows['estimate'], whole_percent)} of {name}s "
        f"(perhaps only {whole_percent(rows['lower'].sort()[0])})"
        for name, rows in found.items()
        if len(rows)
    ]
    if not caught:
        yield Draft(question, "There were too few errors to tell.")
        return
    lost = [
        f"{span(rows['estimate'], whole_percent)} of correct {kind}-source"
        for kind, outcome in LOST.items()
        if len(rows := pairs.filter(measure=outcome))
    ]
    few = [f" There were too few {name}s to tell." for name, rows in found.items() if rows.is_empty()]
    if not few and len(enough) < len(pairs):
        few = [" Some groups made too few errors to tell."]
    cost = f", losing {listed(lost)} conclusions" * bool(lost)
    yield Draft(question, f"Estimated by pairing independent answers: {listed(caught)}{cost}.{''.join(few)}")


def agreement(parts: Parts) -> Iterator[Draft]:
    if "teams" not in parts or (table := parts["teams"].tables["agreement"]).is_empty():
        return
    agreed, opposed = (table.filter(measure=each) for each in table["measure"][[0, 2]])
    shares = span(agreed["estimate"], percent)
    if len(agreed) == 1:
        level = f"{100 * parts['teams'].options['level']:g}%"
        shares += f" ({level} interval {percent(agreed['lower'][0])} to {percent(agreed['upper'][0])})"
    against = counted(items, "item") if (items := float(opposed["items_affected"].sum())) else "no item"
    yield Draft(
        "How often do two examiners agree?",
        f"{shares} of the time, on {counted(float(agreed['items'].sum()), 'item')} with no known truth. On "
        f"{against} did one say same source and another different source. Agreement gives no error rate: "
        "both may be wrong.",
    )
    people = parts["teams"].tables["examiners"]
    if len(names := people.filter("stands_out")["examiner"].unique(maintain_order=True)):
        told = (
            "Colleagues disagreed with {} more often than chance explains. That does not say who was right."
        )
        yield Draft(
            "Does anyone stand out?", *(told.format(names_or_count(names, most)) for most in MOST_NAMES)
        )
    elif nobody := [each for each in parts["teams"].findings if each.startswith("Nobody was disagreed")]:
        yield Draft("Does anyone stand out?", sentences(nobody[0])[0])
