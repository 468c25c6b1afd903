import pytest


@pytest.fixture
def few_rounds(monkeypatch):
    """For tests that are not about boosting, which would run on and show nothing more."""
    monkeypatch.setattr("lrcore.tables.learning.selection.MOST_ROUNDS", 4)
