"""Scales and windows that are hard to lay out."""

STRENGTHS = ["Extremely strong", "Strong", "Moderate", "Limited"]
SUPPORT = "{} support for the proposition that the prints come from {}"
NINE_LONG = [
    *(SUPPORT.format(strength, "different sources") for strength in STRENGTHS),
    "The findings support neither proposition more than the other",
    *(SUPPORT.format(strength, "the same source") for strength in reversed(STRENGTHS)),
]
LONG_QUESTION = (
    "Considering the quantity and quality of the ridge detail in both impressions, any distortion, and every "
    "difference that you cannot explain, how strongly do your findings support the proposition that they "
    "come from the same finger rather than the proposition that they come from different people?"
)
SCALES = {
    "twelve steps": {},
    "three conclusions": {"scale": ["Exclusion", "Inconclusive", "Identification"], "no_value": ["No value"]},
    "nine long labels": {"scale": NINE_LONG, "no_value": ["No value"], "inconclusive": [NINE_LONG[4]]},
    "eleven letters": {"scale": list("ABCDEFGHIJK"), "inconclusive": ["F"]},
    "101 steps": {"scale": "0..100"},
    "long question": {"question": LONG_QUESTION, "no_value": ["No value"], "sufficiency": "three-way"},
}
# Width, height and whether it is touched.
WINDOWS = [
    (1366, 650, False),
    (1440, 800, False),
    (1180, 750, True),
    (1024, 700, True),
    (820, 1110, True),
    (768, 950, True),
    (390, 750, True),
]
