import pytest
from hypothesis import settings

import purereg as pr

from golden_files import Golden

settings.register_profile("seeded", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def golden():
    return Golden


@pytest.fixture(scope="session")
def gala():
    return pr.load("gala")


@pytest.fixture(scope="session")
def globwarm():
    return pr.load("globwarm")


@pytest.fixture
def toy():
    """Ten rows near a line, the base of most edge cases. A test may change its copy."""
    return {
        "x": [1.0, 2, 3, 4, 5, 6, 7, 8, 9, 10],
        "y": [1.2, 1.9, 3.4, 3.8, 5.3, 5.7, 7.4, 7.9, 9.1, 10.6],
        "z": [3.0, 1, 4, 1, 5, 9, 2, 6, 5, 3],
    }


def pytest_collection_modifyitems(items):
    """The audit of the golden files must come after every test that reads one."""
    items.sort(key=lambda item: item.name == "test_every_golden_value_is_compared")
