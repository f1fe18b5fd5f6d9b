import os

import pytest

from lab.fleet import Fleet


@pytest.fixture(scope="session")
def fleet():
    return Fleet(os.environ["MOLECULE_SCENARIO_NAME"])
