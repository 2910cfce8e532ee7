from functools import partial

import pytest

from validation import sbc
from validation.ability import DESIGNS, replicate


@pytest.mark.parametrize("design", ["3 steps", "5 steps, two groups"])
def test_true_values_rank_evenly_among_the_draws(design):
    """A short run of the validation, which would show a gross fault in any move."""
    found = sbc.ranks(partial(replicate, design=DESIGNS[design]), 80)
    assert sbc.lowest_p(found)[1] > 0.001
