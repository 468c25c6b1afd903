"""Home: what this is, and the way to each page."""

import base64

import streamlit as st

from pages.ui.server import ASSETS

PAGES = {
    "correction": (
        "The KL correction",
        "Drag two Gaussian classes and their imperfect models. See when subtracting half the "
        "difference of their divergences lowers the error, and when it raises it.",
    ),
    "tournaments": (
        "Tournaments and cycles",
        "With three classes or more, corrected matches can go round in a ring. Find the cycles, "
        "play the brackets, and rerun the paper's experiments.",
    ),
    "forests": (
        "Forests",
        "Add edges one at a time. Compare forests that fit each class with forests that tell the "
        "classes apart, on generated classes and real tables.",
    ),
    "your_data": (
        "Your data",
        "Upload a table, or any model's scores. Get held-out errors, a plain verdict, and "
        "predictions to download.",
    ),
}

st.title("Likelihood-ratio classifiers, live", anchor=False)
st.markdown(
    "A likelihood-ratio classifier picks the class whose model makes the data most likely.  \n"
    "Two papers improve on it: one corrects the ratio, the other learns models meant for it.  \n"
    "Here you can move every part of both, and see exactly when they help and when they do not."
)
for column, (name, (title, summary)) in zip(st.columns(4, border=True), PAGES.items(), strict=True):
    sketch = base64.b64encode((ASSETS / f"{name}.svg").read_bytes()).decode()
    column.html(f'<img alt="" width="100%" src="data:image/svg+xml;base64,{sketch}">')
    column.page_link(f"pages/{name}.py", label=f"**{title}** →", width="stretch")
    column.write(summary)
st.markdown(
    "New to this? The first three pages each have a **Lesson** box of short guided steps that "
    "assume only Bayes' rule."
)
st.caption(
    "Bilmes, Ji and Meilă, *Intransitive Likelihood-Ratio Classifiers*. "
    "Tan, Fisher and Willsky, *Learning Max-Weight Discriminative Forests*."
)
