from functools import cache

import pytest

import peritus
from tests.published import load_published


@pytest.fixture(scope="session")
def published(shared):
    return cache(lambda name, **changes: peritus.measures(load_published(shared, name, **changes)))
