import numpy as np

from validation.verdicts import wrong_verdicts


def test_someone_at_the_mark_seldom_falls_short():
    people = 600
    found = wrong_verdicts(people, [30], [2.0], ["Four, on the same items"], np.random.default_rng(0))
    assert max(np.max(shares) for shares in found.values()) < 0.025 + 4 * np.sqrt(0.025 * 0.975 / people)
