"""The scenarios of Robson et al. (2024). The options are declared from these, so this imports no NumPy."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scenario:
    figure: int
    """The paper's figure that it follows."""
    sweep: str = ""
    steps: tuple[float, ...] = (0,)
    dropped: bool = False
    easy: int = 0
    paired: bool = False


SCENARIOS = {
    "baseline": Scenario(4),
    "response-bias": Scenario(5, "bias", (-1.5, -1, -0.5, 0, 0.5, 1, 1.5)),
    "prevalence": Scenario(6, "prevalence", tuple(same / 8 for same in range(1, 8))),
    "inconclusive-dropped": Scenario(7, "band", (0, 1, 2, 3, 4), dropped=True),
    "inconclusive-half": Scenario(8, "band", (0, 1, 2, 3, 4)),
    "difficulty": Scenario(9, "ease", (-8, -4, -2, 0, 1, 2, 3, 4, 6, 8)),
    "easy-trials": Scenario(10, "easy", (0, 1, 2, 3, 4), paired=True),
    "trial-count": Scenario(11, "trials", (24, 48, 96, 192, 384), easy=4, paired=True),
}
