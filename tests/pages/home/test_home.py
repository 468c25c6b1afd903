import re

import pytest
from scipy.stats import norm

from tests.pages.tab import Tab


@pytest.mark.parametrize("reading", [38.16, 38.2, 38.24])
def test_the_verdict_names_the_reading_that_it_weighs(reading):
    verdict = Tab(f"v=2&view=home&reading={reading}").items["verdict"]["html"]
    shown, times = map(float, re.search(r"of (\S+) °C is <b>(\S+) times", verdict).groups())
    assert shown == reading
    assert times == round(norm.pdf(shown, 38.3, 0.6) / norm.pdf(shown, 36.9, 0.45), 1)
