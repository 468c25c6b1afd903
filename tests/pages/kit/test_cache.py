import gc
import weakref

import numpy as np

from lrcore.helpers.lazy import lazy
from pages.boards import screen
from pages.boards.kit import cache
from pages.boards.kit.cache import Request, Upload, answering, later, remembered


def asked(function, *arguments, **request):
    with answering(Request(**request)):
        return function(*arguments)


def test_a_result_is_shared_exactly_when_its_setting_uses_no_upload():
    kind, fresh = screen("correction").settings, remembered(lambda _: object())
    uploads = Upload("first.csv"), Upload("second.csv")
    for source, results in (("random", 1), ("own", 2)):
        keys = [kind(source=source, upload=upload).without() for upload in uploads * 2]
        assert len({asked(fresh, key) for key in keys}) == results


def test_results_go_with_their_upload_at_any_depth_even_if_they_arrive_after_it():
    @remembered
    def ones(key, forget):
        if forget:
            cache.forget(upload)
        return np.ones(3)

    upload = Upload("mine.csv")
    key = ("deep", screen("forests").settings(source="own", upload=upload))
    results = [weakref.ref(asked(ones, key, forget)) for forget in (False, True)]
    gc.collect()
    assert [result() for result in results] == [None, None]


def test_the_cache_is_bounded_in_bytes_also_for_results_that_grow(monkeypatch):
    class Study:
        @lazy
        def rows(self):
            return np.zeros(250_000)[::2]  # a view that keeps 2 MB alive

    monkeypatch.setattr(cache, "MOST_BYTES", 10_000_000)
    monkeypatch.setattr(cache, "_entries", {})
    study, alive = remembered(lambda seed: Study()), weakref.WeakSet()

    def page(seed):
        alive.add(study(seed))
        return study(seed).rows

    for seed in range(30):
        asked(page, seed)
    assert len(alive) == 4
    assert 8_000_000 < cache.size() <= 10_000_000


def test_a_constant_outlasts_any_number_of_other_results_and_can_be_adopted(monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 1_000_000)
    constant, other = remembered(lambda: object()), remembered(lambda _: np.ones(50_000))
    first = asked(constant)
    for number in range(10):
        asked(other, number)
    assert asked(constant) is cache.constants()[constant] is first
    cache.adopt({constant: "ready made"})
    assert asked(constant) == "ready made"


def test_slow_results_arrive_one_at_a_time():
    slow = remembered(lambda number: 2 * number)
    seen = []
    for patience in (0, 1, 0, 1):
        with answering(Request(patience=patience)) as request:
            seen.append((later(slow, 1), later(slow, 2), request.waiting))
    assert seen == [(None, None, True), (2, None, True), (2, None, True), (2, 4, False)]
