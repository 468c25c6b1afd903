"""What a step asks of a student: its goal and its question, and the drawer that hands them in."""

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
    work, step = _work(state), state.step
    match action:
        case "name":
            named = state.with_work(work.changed(student=value))
            return places.start(named, step.title) if step and step.own_seed else named
        case "open":
            opened = hand_ins.read_hand_in(value)
            if opened.course != work.course:
                raise ValueError(f"this hand-in is for the course “{opened.course}”")
            both = opened.changed(steps=work.steps | opened.steps)
            return places.start(state.with_work(both), state.scenario.lesson)
        case "again" if step:
            return state.with_work(work.noting(step, reply=""))
        case "reply" if step and not _is_revealed(step, work):
            if step.correct is not None:
                hand_ins.is_right(step, value)  # which refuses what is not a number
            return state.with_work(work.noting(step, reply=value))
    return state


def noted(state: State) -> State:
    """Keep the moves at the moment that they first meet the goal."""
    work, step, now = _work(state), state.step, state.scenario
    if not (step and step.goal) or work.has_met(step) or _needs_name(step, work):
        return state
    opening = work.opening(step)
    if not goals.is_met(step, opening, now.moves):
        return state
    return state.with_work(work.noting(step, moves=now.moves, seed=opening.seed))


def asked(state: State, step: Step) -> list[Item]:
    """The step's goal and question, for the side of the page."""
    work = _work(state)
    items: list[Item] = [_name(work)] if step.own_seed else []
    if step.goal:
        items.append(Note("goal", _goal(state, step, work), "goal"))
    if step.question:
        items += _question(step, work)
    return items


def drawer(state: State) -> list[Item]:
    course, work = state.course_of(state.scenario.lesson), _work(state)
    steps = list(filter(hand_ins.is_set, course.steps))
    done = [work.has_done(step) for step in steps]
    columns = {"Step": [x.title for x in steps], "Done": ["✓" if x else "not yet" for x in done]}

    def saved() -> str:
        if not work.who:
            raise ValueError("type your name first")
        return work.to_json()

    step = state.step
    items: list[Item] = [] if step and step.own_seed else [_name(work)]
    items += [
        Download("work-save", "Save my hand-in", f"hand-in {work.who}.json", saved, span=0),
        Opener("work-open", "Go on from a hand-in", ".json", span=0),
    ]
    if step and _is_revealed(step, work):
        items.append(Button("work-again", "Ask this question again", span=0))
    about = f"{sum(done)} of {len(done)} done. It is kept in this browser."
    return [*items, Table("work", "My work", columns, about)]


def _work(state: State) -> HandIn:
    return state.work(state.course_of(state.scenario.lesson))


def _name(work: HandIn) -> Entry:
    return Entry("work-name", "Your name", work.student, help=_NAME_HELP, span=0)


def _needs_name(step: Step, work: HandIn) -> bool:
    return step.own_seed and not work.who


def _is_revealed(step: Step, work: HandIn) -> bool:
    """A choice or a number stands once it is given. Free text can always be changed."""
    return step.correct is not None and bool(work.attempt(step).reply)


def _goal(state: State, step: Step, work: HandIn) -> str:
    found = goals.readings(state.scenario)
    lines = "".join(f"<li>{_condition(each, found)}</li>" for each in step.goal)
    if work.has_met(step):
        return f'<b class="lr-met">✓ Goal met</b><ul>{lines}</ul>'
    heading = "Goal: type your name first" if _needs_name(step, work) else "Goal"
    return f"<b>{heading}</b><ul>{lines}</ul>"


def _condition(condition: Condition, found: dict[str, Reading]) -> str:
    reading, bound = goals.sides(condition, found)
    side = "above" if condition.below is None else "below"
    target = in_html(bound or condition.bound)
    if bound and bound.name:
        target = f"<i>{in_html(bound.name)}</i>, {bound},"
    if condition.by and reading:
        target += f" by {100 * condition.by:g} points" if reading.error else f" by {condition.by:g}"
    now = f"{reading or 'nothing'}" + (" ✓" if goals.holds(condition, found) else "")
    return f"Get <i>{in_html(condition.reading)}</i> {side} {target.rstrip(',')}. Now <b>{now}</b>"


def _question(step: Step, work: HandIn) -> list[Item]:
    reply = work.attempt(step).reply
    html = f'<div class="lr-question">{prose(step.question)}</div>'
    if not step.takes_reply:
        html += f"<details><summary>Answer</summary>{prose(step.answer)}</details>"
    items: list[Item] = [Note("question", html, "lesson")]
    if _is_revealed(step, work):
        right = hand_ins.is_right(step, reply)
        verdict = f"✓ {reply}" if right else f"✗ You said: {reply}. Right: {step.correct}"
        return [*items, Note("reveal", f"<b>{in_html(verdict)}</b>{prose(step.answer)}", "lesson")]
    if step.choices:
        choices = enumerate(step.choices)
        return items + [Button(f"reply-{n}", each, each, "work-reply") for n, each in choices]
    if step.correct is not None:
        return [*items, Entry("work-reply", "Your number, then Enter", "")]
    return [*items, Text("work-reply", "Your answer", reply)] if step.takes_reply else items
