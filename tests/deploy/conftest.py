import functools

import pytest
from launch import run_pipeline


@pytest.fixture(scope="session")
def native(tmp_path_factory):
    """A workflow's run from the checkout with no container, which every other must equal."""

    @functools.cache
    def run(workflow):
        return run_pipeline(tmp_path_factory.mktemp(f"native_{workflow}"), workflow)

    return run
