import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def outside():
    """The folder of real files that we may read but not distribute."""
    if not (folder := os.environ.get("MARKETLIT_TEST_DATA")):
        pytest.skip("MARKETLIT_TEST_DATA is not set")
    return Path(folder)
