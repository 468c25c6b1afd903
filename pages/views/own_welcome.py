"""What the two kinds of table look like, shown until there is a file."""

import streamlit as st

from pages.views import desk

_FEATURES = """
### A table of features
One row a case, and one column with its class. Compare four classifiers on rows they have not
seen, then label a second file.

| age | smoker | site | outcome |
|--:|---|---|---|
| 54 | no | north | well |
| 61 | yes | north | ill |
| 47 | | south | well |

Numbers, categories and gaps are all fine.
"""
_SCORES = """
### A table of scores
One column a class, from any model. Where a speaker, device or site biases the scores, correcting
each group can cut the errors.

| speaker | word | yes | no |
|---|---|--:|--:|
| s1 | yes | −10.2 | −14.9 |
| s1 | no | −12.5 | −12.8 |
| s2 | | −9.7 | −8.1 |

Log-likelihoods or probabilities, partly labelled.
"""


def show() -> None:
    cards = (
        (_FEATURES, "Try the breast cancer table", "breast_cancer"),
        (_SCORES, "Try the vowel scores", "vowel_scores"),
    )
    for column, (text, label, sample) in zip(st.columns(2, border=True), cards, strict=True):
        column.markdown(text)
        column.button(label, on_click=desk.open_sample, args=[sample], type="primary")
    st.caption(
        "Save the file as you usually do: semicolons, decimal commas and a title above the header "
        "are understood."
    )
