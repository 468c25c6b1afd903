"""The digits, their pens and drawings, against SciPy's image tools and plain counting."""

import numpy as np
import pytest
from scipy import ndimage

from lrcore import digits
from tests.oracles.handwriting import STYLES, written


@pytest.fixture(scope="module")
def split():
    return digits.split()


@pytest.fixture(scope="module")
def pairwise(split):
    return digits.Reader(split[0], "discriminative")


def test_a_split_deals_every_saved_digit_once_with_its_own_label(split):
    with np.load(digits.PATH) as saved:
        expected = sorted(zip(saved["labels"], map(bytes, saved["ink"]), strict=True))
    dealt = [(y, bytes(np.packbits(x))) for part in split for x, y in zip(*part, strict=True)]
    assert sorted(dealt) == expected
    assert np.bincount(split[1].labels).tolist() == [170] * 10
    assert (digits.split(seed=1)[1].ink != split[1].ink).any()


def test_a_pair_is_held_out_as_it_is_among_all_ten(split):
    ink, labels = digits.split(classes=(9, 4))[1]
    for label, digit in enumerate((9, 4)):
        assert (ink[labels == label] == split[1].ink[split[1].labels == digit]).all()


def test_a_pixel_has_ink_where_two_of_its_four_have(split):
    ink = split[1].ink[:50]
    squares = ink.reshape(-1, 14, 2, 14, 2).sum(axis=(2, 4))
    assert (digits.pooled(ink) == (squares >= 2).reshape(-1, 196)).all()


@pytest.mark.parametrize("thicker", [-1, 0, 1, 2, 3])
def test_another_pen_dilates_or_erodes_by_a_square(split, thicker):
    ink, size = split[1].ink[:50], abs(thicker) + 1
    change = ndimage.maximum_filter if thicker > 0 else ndimage.minimum_filter
    expected = change(ink, size=(1, size, size), mode="constant")
    assert (digits.rewritten(ink, thicker) == expected).all()


def test_a_slant_leans_an_upright_line_to_the_right():
    line = np.zeros((1, 28, 28), dtype=bool)
    line[:, 4:25, 14] = True
    _, rows, columns = np.nonzero(digits.rewritten(line, slant=0.3))
    assert rows.tolist() == list(range(4, 25))
    assert np.abs(columns - (14 + 0.3 * (14 - rows))).max() <= 0.5


def test_drawings_have_the_size_centre_and_weight_of_the_real_digits(split):
    styles = [style for each in STYLES.values() for style in each]
    drawn = np.array([digits.traced(digits.centred(written(x, 7, 40 + 3j))) for x in styles])
    middle = ndimage.center_of_mass(split[0].ink.sum(axis=0))
    for ink in drawn:
        assert ndimage.center_of_mass(ink) == pytest.approx(middle, abs=0.6)
        assert max(np.ptp(np.nonzero(ink), axis=1)) + 1 == pytest.approx(20, abs=1)
    assert drawn.mean() == pytest.approx(split[0].ink.mean(), rel=0.1)


@pytest.mark.parametrize(("size", "corner"), [(26, 1 + 1j), (6, 0j), (10, 17 + 16j)])
def test_ordinary_digits_are_read_rightly_at_any_size_and_place(pairwise, size, corner):
    labels = [digit for digit, styles in STYLES.items() for _ in styles]
    strokes = [written(style, size, corner) for styles in STYLES.values() for style in styles]
    ink = np.array([digits.traced(digits.centred(each)) for each in strokes])
    [game] = pairwise.games(ink, [20])
    assert game.winners.tolist() == labels


def test_a_dot_and_an_empty_pad_are_drawings_too():
    assert digits.traced(digits.centred([np.array([3 + 2j])]))[14, 14]
    assert not digits.traced(digits.centred([])).any()


def test_with_no_edges_the_tournament_is_naive_bayes(split, pairwise):
    (ink, labels), held_out = split
    pixels, held = digits.pooled(ink), digits.pooled(held_out.ink)
    overall = (pixels.sum(axis=0) + 1) / (len(pixels) + 2)  # two rows like these are added
    inked = np.array([(pixels[labels == c].sum(axis=0) + 2 * overall) / 332 for c in range(10)])
    seen = pixels.any(axis=0)
    scores = (
        held[:, seen] @ np.log(inked[:, seen]).T + (1 - held[:, seen]) @ np.log1p(-inked[:, seen]).T
    )
    [game] = pairwise.games(held_out.ink, [0])
    assert (game.winners == scores.argmax(axis=1)).all()
    assert not game.has_cycle.any()


def test_forests_for_each_pair_make_cycles_on_digits_that_are_mostly_wrong(split, pairwise):
    ink, labels = split[1]
    [game] = pairwise.games(ink, [20])
    wrong = game.winners != labels
    assert 0.003 < len(game.open_rows) / len(ink) < 0.03
    assert wrong[game.open_rows].mean() > 0.5 > 4 * wrong.mean()
