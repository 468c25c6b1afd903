from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from lrcore.helpers.lazy import lazy


def test_two_instances_work_at_the_same_time_and_each_only_once():
    both_inside = Barrier(2, timeout=10)

    class Slow:
        @lazy
        def value(self):
            return both_inside.wait()

    pair = Slow(), Slow()
    with ThreadPoolExecutor(2) as pool:
        values = list(pool.map(lambda slow: slow.value, pair))
    assert sorted(values) == [0, 1]
    assert [slow.value for slow in pair] == values
