"""What a second or third examiner buys, and agreement in casework."""

from peritus.analyses import Analysis, InReport
from peritus.analyses.shared_options import Level
from peritus.options import Numbers, described

LARGEST = 15


class TeamsOptions(Level):
    sizes: Numbers | None = described(
        None, f"The sizes of team, up to {LARGEST}, as 1,2,3 or 1..3. By default, 1 to 5.", is_main=True
    )


ANALYSIS = Analysis(
    TeamsOptions,
    tables={
        "rates": "The rates and examinations of each rule and size, and what independent errors would give.",
        "trade": "What each team catches, loses and adds, against one examiner on the same items.",
        "with_algorithm": "Both of those, for teams of which an algorithm is a member.",
        "thresholds": "The scores at which each algorithm's conclusions turn.",
        "sizes": "The items and trials that each size rests on, and those that it leaves out.",
        "agreement": "On items with no truth: how often two examiners disagree, and how often they are "
        "opposed.",
        "examiners": "How often each examiner's colleagues disagree with them there.",
        "pairs": "The same, for each pair of examiners.",
        "disagreements": "The items on which they disagreed, with who said what.",
    },
    figures=("trade", "examiners"),
    in_report=InReport("comparison", quick_options=lambda study: {"sizes": (1, 2, 3)}),
)
