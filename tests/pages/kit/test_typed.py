import numpy as np
import pytest

from pages.boards.kit import typed


@pytest.mark.parametrize(
    "text",
    [
        "2 -0.5\n-0.5 1",
        "2, -0.5; -0.5, 1",
        "[[2, -0.5],\n [-0.5, 1]]",
        "[[ 2.  -0.5]\n [-0.5  1. ]]",
        "2\t-0,5\r\n-0,5\t1\r\n",
        "array([[ 2. , -0.5],\n       [-0.5,  1. ]], dtype=float32)",
        "np.array([[2,-0.5],[-0.5,1]])",
        "\n2  −0.5\n\n−5e-1 1\n",
    ],
)
def test_a_matrix_reads_the_same_however_it_is_typed(text):
    assert typed.read_rows(text) == [[2, -0.5], [-0.5, 1]]


def test_a_mean_may_be_a_row_or_a_column_and_survives_writing():
    cov = typed.write_rows(np.array([[1 / 3, 1e-9], [1e-9, 2e7]]))
    pair = typed.read_pair(["1\n2", cov, "(1, 2)", cov])
    assert pair["mean_p"] == pair["mean_q"] == [1, 2]
    assert pair["cov_p"][0] == pytest.approx([1 / 3, 1e-9], rel=1e-11)


@pytest.mark.parametrize(
    ("mean", "cov", "cause"),
    [
        ("", "1", "empty"),
        ("0 0", "1 0\n0 x", "row 2"),
        ("0 0", "1 0\n0", "equal length"),
        ("0,5", "2", "sizes do not match"),
        ("0", "10,000", "10,000 can be read in two ways"),
        ("0\t0", "10,000\t0\n0\t1", "two ways"),
        ("nan", "1", "finite"),
    ],
)
def test_mistakes_are_named(mean, cov, cause):
    with pytest.raises(ValueError, match=f"class j.*{cause}"):
        typed.read_pair(["0", "1", mean, cov])
