"""The names that columns customarily have."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from peritus.reading.options import MAIN_ROLES
from peritus.reading.spelling import letters


def _tiers(*tiers: str) -> tuple[frozenset[str], ...]:
    return tuple(frozenset(tier.split()) for tier in tiers)


CUSTOMARY = {
    "examiner": _tiers(
        "examiner",
        "participant subject subj sub reader judge rater analyst observer respondent forecaster assessor "
        "person candidate worker annotator ppt pp ppn pid anonid participantprivate",
        "participantpublic prolificpid user responseid name",
        "id",
    ),
    "item": _tiers(
        "item",
        "pair itempair imagepair comparison comparisonset feature question statement qkset testset testitem",
        "case stimulus stim image img sample set event",
    ),
    "truth": _tiers(
        "truth groundtruth",
        "true mating mated truevalue truefrequency trueprobability actual correctanswer correctresponse "
        "samesource ismatch issame truesource goldstandard gt "
        "expectedresult expectedconclusion expectedanswer correctconclusion",
        "trialtype pairtype match same",
    ),
    "response": _tiers(
        "response",
        "rating conclusion decision estimate est judgement judgment answer resp forecast determination "
        "opinion likert comparevalue examinerconclusion examinerdecision examinerresponse "
        "reportedresult reportedconclusion",
        "choice probability prob p prediction",
    ),
    "group": _tiers("group", "expertise examinergroup participantgroup cohort grp"),
    "sufficient": _tiers("sufficient sufficiency"),
    "confidence": _tiers("confidence conf confidencerating"),
    "condition": _tiers("condition", "treatment modality"),
    "round": _tiers("round testround testinground ptround proficiencyround"),
    "occasion": _tiers("date testdate year period quarter month wave cycle session"),
    "count": _tiers("count counts", "n number freq frequency ntrials trials"),
}
"""For each role, names from the surest to the least sure."""
KEY_TRUTHS = _tiers("answer key correct outcome label source type frequency value")
"""Names that mean the truth in a key, and may mean something else beside the responses."""
(AFFILIATIONS,) = _tiers(
    "lab laboratory site agency institution organisation organization centre center office team school "
    "country cohort arm expertise profession examinergroup participantgroup sex gender"
)
"""Names of columns that say where a person belongs, and so do not change within one."""

_IDENTIFIERS = ("examiner", "item", "group", "condition", "round")
_ENDING = re.compile(r"(anonid|idx|id|code|name|number|num|no|nr)$")


@lru_cache(10_000)
def _forms(header: str, role: str) -> frozenset[str]:
    """`Participant (AnonID)`, `participant_id` and `participants` are all `participant`."""
    name = letters(re.sub(r"\(.*?\)|\[.*?\]", "", header[:200]))
    return frozenset(
        (name, _ENDING.sub("", name), name.removesuffix("s")) if role in _IDENTIFIERS else [name]
    )


def customary(role: str, headers: Collection[str], *, in_key: bool = False) -> list[list[str]]:
    """The headers that suggest this role, in tiers from the surest down."""
    tiers = CUSTOMARY.get(role, ()) + (KEY_TRUTHS if in_key and role == "truth" else ())
    forms = {header: _forms(header, role) for header in headers}
    return [found for tier in tiers if (found := [header for header in headers if forms[header] & tier])]


def is_affiliation(header: str) -> bool:
    return not AFFILIATIONS.isdisjoint(_forms(header, "group"))


def is_study(header: str) -> bool:
    return not _forms(header, "group").isdisjoint(("study", "studies", "experiment", "paper", "dataset"))


def ends_like(role: str, header: str) -> bool:
    """Whether a name such as `QKRset` ends in a customary one for this role."""
    endings = tuple(name for tier in CUSTOMARY[role] for name in tier)
    return any(form.endswith(endings) for form in _forms(header, role))


def header_score(cells: Iterable[str], declared: Collection[str]) -> int:
    """How many of a row's cells are names that we expect a header to have."""
    cells = {cell for cell in cells if cell and not cell[0].isdigit()}
    wanted = {letters(name) for name in declared}
    named = {cell for cell in cells if letters(cell) in wanted} if wanted else set()
    return len(named) + sum(bool(customary(role, cells - named)) for role in MAIN_ROLES)
