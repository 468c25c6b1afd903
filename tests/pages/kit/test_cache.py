import gc
import weakref

import numpy as np

from lrcore.helpers.lazy import lazy
from pages.boards.kit import cache
from pages.boards.kit.cache import Request, Upload, answering, later, remembered


def asked(function, *arguments, **request):
    with answering(Request(**request)):
        return function(*arguments)


def test_what_has_seen_an_upload_is_never_shared_at_any_depth():
    runs = []

    @remembered
    def name():
        return cache.upload().name

    @remembered
    def greeting():
        return f"from {name()}"

    @remembered
    def generated(seed):
        runs.append(seed)
        return seed

    def page():
        return name(), greeting(), generated(1)

    first, second = Upload("first.csv"), Upload("second.csv")
    assert asked(page) == ("", "from ", 1)
    for upload in (first, second, first):
        assert asked(page, upload=upload) == (upload.name, f"from {upload.name}", 1)
    assert asked(page) == ("", "from ", 1)
    assert runs == [1]


def test_results_go_with_their_upload_even_if_they_arrive_after_it():
    @remembered
    def doubled(forget):
        if forget:
            cache.forget(cache.upload())
        return np.ones(3) * len(cache.upload().name)

    upload = Upload("mine.csv")
    results = [weakref.ref(asked(doubled, forget, upload=upload)) for forget in (False, True)]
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
    private = remembered(lambda: cache.upload().name)
    first = asked(constant)
    for number in range(10):
        asked(other, number)
    asked(private, upload=Upload("mine.csv"))
    assert asked(constant) is cache.constants()[constant] is first
    assert private not in cache.constants()
    cache.adopt({constant: "ready made"})
    assert asked(constant) == "ready made"


def test_slow_results_arrive_one_at_a_time():
    slow = remembered(lambda number: 2 * number)
    seen = []
    for patience in (0, 1, 0, 1):
        with answering(Request(patience=patience)) as request:
            seen.append((later(slow, 1), later(slow, 2), request.waiting))
    assert seen == [(None, None, True), (2, None, True), (2, None, True), (2, 4, False)]
