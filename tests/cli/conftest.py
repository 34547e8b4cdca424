import pytest


@pytest.fixture(autouse=True)
def use_working_directory(working_directory):
    """Relative paths in these tests resolve in an empty directory."""
