from xml.etree.ElementTree import fromstring

import pytest

from pages.boards.kit.markup import markdown, maths


def test_aligned_equations_are_rows_that_meet_at_their_signs():
    tree = fromstring(maths(r"\begin{aligned} a &= b \\ &= c \end{aligned}", True))
    rows = [["".join(cell.itertext()) for cell in row] for row in tree.iter("mtr")]
    assert rows == [["a", "=b"], ["", "=c"]]


def test_a_styled_letter_is_one_that_browsers_can_draw():
    assert "".join(fromstring(maths(r"\mathcal L \mathbb{E}")).itertext()) == "ℒ𝔼"


def test_an_unknown_command_is_named():
    assert "\\" not in maths(r"\arg\min_x \ln x")
    with pytest.raises(ValueError, match=r"unknown command \\alhpa"):
        maths(r"1 + \alhpa")


def test_display_maths_may_stand_in_a_sentence_and_money_stays_money():
    html = markdown("So $$a + b$$ costs $5 or $6.")
    assert html.count('<math display="block">') == 1
    assert html.count("$") == 2
