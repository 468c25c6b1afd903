import orjson
import pytest

from lrcore.scenarios import CorrectionScenario
from pages.ui import preview
from pages.views import correction


@pytest.fixture(autouse=True)
def shown(monkeypatch):
    view = preview.View(CorrectionScenario, correction.items, correction.changed)
    monkeypatch.setitem(preview.VIEWS, "correction", view)


def ask(scenario, values, held=()):
    request = {"id": "1", "query": scenario.to_link(), "values": values, "held": held}
    return orjson.loads(preview.answer(orjson.dumps(request)))


def test_a_preview_is_the_board_after_the_change_less_what_is_held():
    expected = [item.encoded[0] for item in correction.items(CorrectionScenario(prior=0.2))]
    items = ask(CorrectionScenario(), {"prior": 0.2}, held=expected[:1])["items"]
    assert [digest for _, digest, _ in items] == expected
    assert [body is None for *_, body in items[:2]] == [True, False]


def test_uploads_and_impossible_values_get_no_preview():
    own = CorrectionScenario(source="own")
    assert ask(own, {"prior": 0.2}) is None
    assert ask(CorrectionScenario(pinned=own), {"prior": 0.2}) is None
    assert ask(CorrectionScenario(), {"dim": 10**6}) is None


@pytest.mark.parametrize(
    "body", [b"", b"[]", b'{"query": 1}', b'{"query": "view=x", "values": {}}']
)
def test_a_malformed_request_gets_no_preview(body):
    assert preview.answer(body) == b"null"
