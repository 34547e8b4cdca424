import pytest


@pytest.fixture
def working_directory(tmp_path, monkeypatch):
    """Changes to an empty temporary directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path
