"""Refusals and cautions, as a user of the command line reads them."""

import re
from contextlib import contextmanager

import pytest

from peritus import InputError
from peritus.mentions import as_flag, spelled


def with_flags(text):
    return spelled(text.message if isinstance(text, InputError) else text, as_flag)


@contextmanager
def refused(match=""):
    with pytest.raises(InputError) as caught:
        yield caught
    assert re.search(match, with_flags(caught.value)), with_flags(caught.value)
