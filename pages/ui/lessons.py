"""Guided steps: one preset, one question, one thing to drag, and what it shows.

tests/test_lessons.py checks each takeaway against the core.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import streamlit as st

from lrcore.examples import CORRECTION_EXAMPLES
from pages.ui import live
from pages.ui.state import Setting


class Lesson(NamedTuple):
    title: str
    preset: dict[str, Any]
    question: str
    action: str
    takeaway: str


_TWINS = {"mean_p": [-1.2], "cov_p": [[1]], "mean_q": [1.2], "cov_q": [[1]]}

LESSONS = {
    "correction": [
        Lesson(
            "Bayes' rule is a threshold",
            {"pair": _TWINS, "model": "exact"},
            "Bayes' rule says i when the log-likelihood ratio plus the log prior odds is above "
            "zero. Where does the boundary go when class i becomes more common?",
            "Drag the prior.",
            "It moves towards class j, giving i more room. With exact models the best offset "
            "stays at zero: Bayes' rule already has the least error.",
        ),
        Lesson(
            "What Dᵢⱼ measures",
            {"pair": _TWINS, "model": "exact"},
            "The divergence D(i‖j) is the mean evidence for i on i's own data, and Dᵢⱼ is half "
            "of D(i‖j) − D(j‖i). What happens to Dᵢⱼ if class i gets wider?",
            "Drag the blue diamond to the right.",
            "Dᵢⱼ is zero for equal variances and grows with i's variance. Subtracting it "
            "penalises the wider class.",
        ),
        Lesson(
            "Exact models need no help",
            CORRECTION_EXAMPLES["It hurts: exact models"],
            "These models are the truth, and Dᵢⱼ is large. Can any position of the classes make "
            "the correction lower the error?",
            "Drag the mean of class j.",
            "No. The plain test is then the Bayes test, so any offset raises the error. The "
            "correction can only help wrong models.",
        ),
        Lesson(
            "Wrong models can gain",
            CORRECTION_EXAMPLES["It helps, in one dimension"],
            "The models were learned on a population that has since shifted. D̂ᵢⱼ is averaged over "
            "the true data. How much of the damage does it undo?",
            "Drag the shift.",
            "All of it, here. With equal variances and equal priors, −D̂ᵢⱼ is exactly the best "
            "offset, and the corrected error is the Bayes error at every shift.",
        ),
        Lesson(
            "Unequal priors need α*",
            CORRECTION_EXAMPLES["It helps: a shifted population"],
            "The paper derives its correction from α*, assuming equal priors and equal true "
            "divergences. Does the correction follow the prior as α* does?",
            "Drag the prior, and watch the marks on the error curve.",
            "No. −D̂ᵢⱼ ignores the prior, while α* and the best offset move with it. The correction "
            "is an approximation to α*, and α* is not the least error either.",
        ),
    ],
    "game": [
        Lesson(
            "Likelihoods alone never cycle",
            {"strength": 0},
            "Every two classes play a match, and the arrow points at the more likely one. Is "
            "there a point where the arrows form a ring?",
            "Drag the test point anywhere.",
            "No. Likelihoods put all classes on one scale, so one class always beats the rest.",
        ),
        Lesson(
            "The correction makes cycles",
            {"strength": 0},
            "Each pair gets its own handicap, Dᵢⱼ. What happens to the graph as the handicaps "
            "come in?",
            "Drag the correction from 0 to 1.",
            "Some matches flip, and at this point they close a ring. No class beats all the "
            "others any more: the game is intransitive.",
        ),
        Lesson(
            "The order picks the winner",
            {},
            "In a sequential tournament the winner stays on. With no outright winner, does the "
            "order of play matter?",
            "Drag the order of play, under the map.",
            "Yes. Each class of the top cycle wins in some orders, and no other class ever does. "
            "The paper plays many random orders; 2^H counts the typical winners.",
        ),
        Lesson(
            "Most cycles are harmless",
            {"classes": 16},
            "With more classes, much of the map has a cycle somewhere in its game. Does the "
            "winner become uncertain there too?",
            "Drag the number of classes.",
            "Rarely. Most cycles are among classes that lose anyway. Only the hatched patches, "
            "under a tenth of the map, have no outright winner.",
        ),
    ],
    "forests": [
        Lesson(
            "No edges: naive Bayes",
            {"source": "block", "k": 0},
            "A forest models a few dependences and ignores the rest. These classes have the same "
            "means and variances. How well does a model with no edges do?",
            "Drag k from 0 to 1.",
            "It can only guess: the error is 50%. All that tells these classes apart is in their "
            "correlations, and one well-chosen edge already helps.",
        ),
        Lesson(
            "Strong is not telling",
            {"source": "block", "k": 1},
            "Chow-Liu takes each class's strongest dependences first. Discriminative learning "
            "takes those that add most to Ĵ. Who finds the block that differs?",
            "Drag k to 4, then on to 11.",
            "Discriminative learning spans the block at k = 4, and stops. Chow-Liu spends six "
            "edges on correlations that the classes share, and is still guessing.",
        ),
        Lesson(
            "Each forest extends the last",
            {"source": "trees", "k": 0},
            "Kruskal's algorithm adds the heaviest edge that closes no loop. Does a larger k ever "
            "take an edge back?",
            "Drag k, or press play.",
            "Never: the forests are nested, so one pass gives every k. At each k no pair of "
            "forests has a larger Ĵ than the discriminative one, Chow-Liu's included.",
        ),
        Lesson(
            "A larger Ĵ is not a lower error",
            {"source": "redundant", "k": 0},
            "Six of these variables are near-copies, so naive Bayes counts their evidence six "
            "times. Which method repairs that?",
            "Drag k to the end.",
            "Chow-Liu. Counting evidence once lowers Ĵ, so discriminative learning refuses those "
            "edges. It keeps the larger Ĵ and the larger error.",
        ),
        Lesson(
            "Few rows overfit",
            {"source": "random", "dim": 30, "samples": 40, "k": 29},
            "Now the forests are learned from samples. Does the error on the training rows tell "
            "you the error on new ones?",
            "Drag the training rows up from 40.",
            "Not with few rows: the training error is far too low. The gap closes as rows are "
            "added, which is why k is chosen by cross-validation.",
        ),
    ],
}


def picker(setting: Setting[Any]) -> None:
    lessons = LESSONS[setting.kind.view]
    titles = ["Free play", *(f"{n}. {each.title}" for n, each in enumerate(lessons, start=1))]

    def start(title: str) -> None:
        setting.replace(_start(setting.value, titles.index(title)))

    shown = titles[setting.value.lesson] if setting.value.lesson < len(titles) else titles[0]
    st.selectbox("Lesson", titles, **setting.control("lesson", shown, start))


def card(scenario: Any) -> list[live.Item]:
    """The current lesson, if there is one, and the button that leaves it."""
    lessons = LESSONS[scenario.view]
    if not 0 < scenario.lesson <= len(lessons):
        return []
    lesson = lessons[scenario.lesson - 1]
    text = (
        f"<p>{lesson.question} <b>{lesson.action}</b></p>"
        f"<details><summary>Takeaway</summary>{lesson.takeaway}</details>"
    )
    onward = "Next lesson" if scenario.lesson < len(lessons) else "Finish"
    return [live.Note("lesson", text, 10, "lesson"), live.Button("onward", onward)]


def advancing(changed: Callable[[Any, dict[str, Any]], Any]) -> Callable[..., Any]:
    """A board's `changed`, which now also answers the lesson's button."""
    return lambda now, values: (
        _start(now, now.lesson + 1) if "onward" in values else changed(now, values)
    )


def room(scenario: Any, height: int) -> int:
    """A main picture's height, less what a lesson or a comparison takes from the first screen."""
    return max(height - 65 * bool(scenario.lesson) - 115 * bool(scenario.pinned), 320)


def _start(scenario: Any, number: int) -> Any:
    """A lesson's preset. Past either end of the lessons, free play from where one is."""
    lessons = LESSONS[scenario.view]
    if not 0 < number <= len(lessons):
        return scenario.changed(lesson=0)
    return type(scenario)(lesson=number, **lessons[number - 1].preset)
