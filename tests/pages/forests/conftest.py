import pytest

from pages.boards.forests import study
from pages.boards.kit import cache


@pytest.fixture(autouse=True, scope="module")
def few_draws():
    """Means over four draws are quick. A cache of their own keeps them from the other tests."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(study, "DRAWS", 4)
        patch.setattr(cache, "_entries", {})
        yield
