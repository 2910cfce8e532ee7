"""What the customary words for truths and conclusions mean.

A conclusion's strength is positive for same source, negative for different source, and within ±1 (exclusive)
for an inconclusive. Only the order of strengths matters.
"""

import re
from collections.abc import Iterable

from peritus.reading.spelling import canonical, fold, word


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


SAME = _words(
    "same samesource sameorigin sameperson samewriter samespeaker sameidentity samefinger samegun samepair "
    "match matches matched matching amatch mate mates mated matedpair knownmatch km ss identification id "
    "ident identified identify sourceidentification individualization individualisation individualized "
    "individualised written"
)
DIFFERENT = _words(
    "different diff differentsource differentsources diffsource differentorigin differentperson "
    "differentpeople differentwriter differentspeaker differentidentity differentfinger differentgun "
    "differentpair notsame notsamesource nonmatch nonmatches nonmatched nonmatching nomatch notmatch "
    "notamatch mismatch mismatched unmatched closenonmatch nonmate nonmates nonmated unmated notmated "
    "nonmatedpair knownnonmatch knm ds exclusion excl exc exclude excluded sourceexclusion elimination elim "
    "eliminate eliminated notwritten"
)
INCONCLUSIVE = dict.fromkeys(
    _words(
        "inconclusive inc inconc incon noconc noconclusion noopinion nodecision undecided undetermined "
        "indeterminate unsure notsure uncertain dontknow idontknow donotknow canttell cannottell cantsay "
        "cannotsay cannotdetermine inconclusiveb incb"
    ),
    0.0,
) | {"inconclusivea": 0.5, "inca": 0.5, "inconclusivec": -0.5, "incc": -0.5}
"""In the AFTE range of conclusions, A leans to identification and C to elimination."""
NO_VALUE_WORDS = _words("novalue ofnovalue nv unsuitable notsuitable unsuitableforcomparison")
DEFINITIVE = 6.0
QUALIFIERS = {
    qualifier: strength
    for strength, words in {
        1.0: "guess",
        2.0: "possibly possible maybe perhaps lean leaning indications limitedsupportfor weaksupportfor",
        3.0: "probably probable prob likely supportfor moderatesupportfor",
        4.0: "verylikely veryprobably highlylikely highlyprobable highprobability strongsupportfor",
        5.0: "almostcertainly verystrongsupportfor extremelystrongsupportfor",
        7.0: "sure surely definitely definite certainly certain",
        8.0: "verysure absolutelysure absolutelycertain",
    }.items()
    for qualifier in words.split()
}
PAIRS = (
    ("1", "0"), ("1", "-1"), ("true", "false"), ("yes", "no"), ("y", "n"), ("t", "f"), ("m", "n"),
    ("m", "nm"), ("s", "d"), ("target", "lure"), ("target", "foil"), ("target", "distractor"),
    ("old", "new"), ("present", "absent"), ("signal", "noise"), ("genuine", "impostor"),
    ("target-present", "target-absent"), ("target present", "target absent"),
)  # fmt: skip
"""Same and different source, in words that mean so only beside each other."""
CONFIDENCE = (
    "guess guessing notatallconfident", "verylow", "low unsure notsure notconfident",
    "slightlyconfident maybe possibly", "somewhatconfident",
    "medium med moderate probably moderatelyconfident fairlyconfident", "high sure confident",
    "veryhigh verysure veryconfident", "certain definitely extremelyconfident completelyconfident",
)  # fmt: skip
"""Words for confidence, from the least to the most."""

PICKS = re.compile(r"\b(filler|foil|distract[oe]r)")
"""Responses that choose a known innocent from a line-up."""
PEOPLE = re.compile(
    r"expert|novice|trainee|student|examiner|\blay|control|professional|junior|senior|resident|\blab|male|trained"
)
"""Labels of groups that a person belongs to, and does not move between."""

_UNDECIDED = re.compile(r"inconcl|\binc\b|insuff|unsuit|undecid|undeterm|unclear|no (value|opinion|concl)")
_LEANING = re.compile(
    r"prob|likel|lean|possib|perhaps|maybe|support|guess|sure|certain|defin|think|suggest|indicat|believe|"
    r"weak|strong|confiden|slight|somewhat|fairly|rather|moderate"
)
_NEGATIVE_HEADER = re.compile(r"diff|mismatch|non_?-?mat|no_?match|exclu|insuff|inconcl|unsuit|\bnot\b|^not_")


def source_side(text: str) -> int:
    """1 if the text says same source in so many words, -1 if different source, otherwise 0."""
    key = word(text)
    return (key in SAME) - (key in DIFFERENT)


def strength(text: str) -> float | None:
    """Where a conclusion stands between different source and same source, if its words say."""
    key = word(text)
    if side := source_side(key):
        return side * DEFINITIVE
    if key in INCONCLUSIVE:
        return INCONCLUSIVE[key]
    for qualifier, size in QUALIFIERS.items():
        for rest in (key.removeprefix(qualifier), key.removesuffix(qualifier)):
            if rest != key and (side := -1 if rest == "not" else source_side(rest)):
                return side * size
    return None


def leaning(text: str) -> bool | None:
    """Whether words that are not a customary conclusion still take a side; None if they give no sign."""
    folded = fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text))
    if _UNDECIDED.search(folded):
        return False
    return bool(_LEANING.search(folded) or any(map(source_side, re.split(r"[\W_]+", folded)))) or None


def side_of(size: float) -> int:
    """The side of the scale that a strength is on."""
    return (size >= 1) - (size <= -1)


def paired(values: Iterable[str], header: str) -> tuple[str, str] | None:
    """The pair of words that these values come from, unless a header like `mismatch` turns it round."""
    if _NEGATIVE_HEADER.search(fold(header)):
        return None
    present = set(map(canonical, values))
    return next((pair for pair in PAIRS if present <= set(pair)), None)


def speaks_of_sources(values: Iterable[str]) -> bool:
    """Whether truths are about sources, as `match` and M beside N are, and true and false are not."""
    values = list(values)
    return any(map(source_side, values)) or paired(values, "") in (("m", "n"), ("m", "nm"), ("s", "d"))


def confidence_rank(text: str) -> int | None:
    key = word(text).removesuffix("confidence")
    return next((rank for rank, words in enumerate(CONFIDENCE) if key in words.split()), None)
