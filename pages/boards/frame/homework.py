"""What a step asks of a student: its goal and its question, and the drawer that hands them in."""

import math
from typing import Any

from pages.boards.frame import goals, hand_ins, places
from pages.boards.frame.courses import Condition, Step
from pages.boards.frame.hand_ins import HandIn
from pages.boards.frame.lens import prose
from pages.boards.frame.state import State
from pages.boards.kit.items import Button, Download, Entry, Item, Note, Opener, Table, Text
from pages.boards.kit.screen import Reading
from pages.boards.kit.text import in_html

_NAME_HELP = "It goes in your hand-in, and some steps take their seed from it."


def changed(state: State, action: str, value: Any) -> State:
    work, step = state.work, state.step
    match action:
        case "name":
            named = state.with_work(work.changed(student=value))
            return places.start(named, step.title) if step and step.own_seed else named
        case "open":
            opened = hand_ins.read_hand_in(value, work.course)
            both = opened.changed(steps=work.steps | opened.steps)
            return places.start(state.with_work(both), state.scenario.lesson)
        case "again" if step:
            return state.with_work(work.noting(step, reply=""))
        case "reply" if step and not _is_revealed(step, work):
            if isinstance(step.correct, int | float) and math.isnan(hand_ins.as_number(value)):
                raise ValueError(f"“{value[:30]}” is not a number such as 12 or 0.5")
            return state.with_work(work.noting(step, reply=value))
    return state


def noted(state: State) -> State:
    """Keep the moves at the moment that they first meet the goal."""
    work, step, moves = state.work, state.step, state.scenario.moves
    if not (step and step.goal) or work.has_met(step) or _needs_name(step, work):
        return state
    opening = work.opening(step)
    if not goals.is_met(step, opening, moves):
        return state
    return state.with_work(work.noting(step, moves=moves, seed=opening.seed))


def task(state: State, step: Step) -> list[Item]:
    """What goes between a step's note and its controls."""
    items: list[Item] = [_name(state.work)] if step.own_seed else []
    return [*items, Note("goal", _goal(state, step), "goal")] if step.goal else items


def question(step: Step, work: HandIn) -> list[Item]:
    """An answer that waits for a reply has no link to unfold it, but a presenter's Next does."""
    if not step.question:
        return []
    reply = work.attempt(step).reply
    html = f'<div class="lr-question">{prose(step.question)}</div>'
    answer = prose(step.answer)
    right = f"<p><b>Answer: {in_html(step.correct)}</b></p>"
    inputs: list[Item] = []
    if not step.takes_reply:
        html += f"<details><summary>Answer</summary>{answer}</details>"
    elif step.correct is None:
        inputs = [Text("work-reply", "Your answer", reply)]
    elif reply and hand_ins.is_right(step, reply):
        html += f'<p role="status"><b>✓ {in_html(reply)}</b></p>{answer}'
    elif reply:
        html += f'<p role="status">✗ You said: {in_html(reply)}</p>{right}{answer}'
    else:
        html += f"<details><summary hidden></summary>{right}{answer}</details>"
        inputs = [Button(f"reply-{n}", x, x, "work-reply") for n, x in enumerate(step.choices)]
        inputs = inputs or [Entry("work-reply", "Your number, then Enter", "")]
    return [Note("question", html, "lesson"), *inputs]


def drawer(state: State) -> list[Item]:
    work, step = state.work, state.step
    signs = {each.title: work.sign(each) for each in state.course.steps if each.is_handed_in}
    done = sum(sign != hand_ins.TO_DO for sign in signs.values())

    def saved() -> str:
        if not work.who:
            raise ValueError("type your name first")
        return work.to_json()

    items: list[Item] = [] if step and step.own_seed else [_name(work)]
    items += [
        Download("work-save", "Save my hand-in", f"hand-in {work.who}.json", saved, span=0),
        Opener("work-open", "Go on from a hand-in", ".json", span=0),
    ]
    if step and _is_revealed(step, work):
        items.append(Button("work-again", "Ask this question again", span=0))
    columns = {"Step": list(signs), "Done": list(signs.values())}
    about = f"{done} of {len(signs)} done. It is kept in this browser."
    return [*items, Table("work", "My work", columns, about)]


def _name(work: HandIn) -> Entry:
    return Entry("work-name", "Your name", work.student, help=_NAME_HELP, span=0)


def _needs_name(step: Step, work: HandIn) -> bool:
    return step.own_seed and not work.who


def _is_revealed(step: Step, work: HandIn) -> bool:
    """A choice or a number stands once it is given. Free text can always be changed."""
    return step.correct is not None and bool(work.attempt(step).reply)


def _goal(state: State, step: Step) -> str:
    found = goals.readings(state.scenario)
    lines = "".join(f"<li>{_condition(each, found)}</li>" for each in step.goal)
    heading = "<b>Goal</b>"
    if state.work.has_met(step):
        when = "" if goals.all_hold(step, found) else " earlier"
        heading = f'<b class="lr-met">✓ Goal met{when}</b>'
    elif _needs_name(step, state.work):
        heading = "<b>Goal: type your name first</b>"
    return f"{heading}<ul>{lines}</ul>"


def _condition(condition: Condition, found: dict[str, Reading]) -> str:
    """What changes has a line to itself, so that the controls below stay put under a drag."""
    reading, bound = goals.sides(condition, found)
    side = "above" if condition.below is None else "below"
    target = str(bound or condition.bound)
    now = f"<b>{reading or 'nothing'}</b>"
    if bound and bound.name:
        target = f"“{bound.name}”"
        now += f" against {bound}"
    if condition.by and reading:
        target += f" by {100 * condition.by:g} points" if reading.error else f" by {condition.by:g}"
    tick = " ✓" if goals.holds(condition, found) else ""
    return in_html(f"Get “{condition.reading}” {side} {target}.") + f"<br>Now {now}{tick}"
