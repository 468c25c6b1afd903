"""A step against the board that it shows: the names that it may use, and its form."""

from collections.abc import Iterable, Mapping, Sequence

from pages.boards import screen
from pages.boards.frame.courses import Course, Step, in_step
from pages.boards.kit import cache
from pages.boards.kit.items import Chart, Control, Handles
from pages.boards.kit.links import Scenario


def parts(scenario: Scenario) -> tuple[dict[str, str], dict[str, str]]:
    """The first screen's controls, and its charts and notes: what each is called, by its name."""
    board = screen(scenario.view).board(scenario)
    items = [item for item in (*board.side, *board.stage) if not isinstance(item, Handles)]
    controls = {x.name: x.label.split(",")[0] for x in items if isinstance(x, Control)}
    titles = {x.name: getattr(x, "title", x.name) for x in items if x.name not in controls}
    return controls, {name: title.split(",")[0] for name, title in titles.items()}


def layers(scenario: Scenario) -> list[str]:
    with cache.answering(cache.Request()):  # which waits for the layers that come later
        stage = screen(scenario.view).board(scenario).stage
    return list(dict.fromkeys(x for item in stage if isinstance(item, Chart) for x in item.layers))


def check_course(course: Course) -> Course:
    """Refuse a name that a step's view lacks. It draws each step, so `read_course` does not."""
    for number, step in enumerate(course.steps, start=1):
        try:
            scenario = step.scenario()
            controls, others = parts(scenario)
            # A setting's control may appear only once another is changed.
            extra = set(step.controls or ()) - type(scenario).fields().keys()
            _named("control", extra, {name: name for name in controls})
            _named("chart or note", step.hide, {name: name for name in others})
            if step.layers:
                _named("layer", step.layers, {name: name for name in layers(scenario)})
        except ValueError as error:
            raise in_step(number, step.title, error) from None
    return course


def boxes(scenario: Scenario, own: Step | None, shown: Step | None) -> dict[str, str]:
    """The form for the step `own`, or for a new one that starts from what `shown` shows."""
    controls, others = parts(scenario)
    kept = controls if shown is None or shown.controls is None else shown.controls
    return {
        "Step title": own.title if own else "",
        "Note (with $maths$)": own.note if own else "",
        "Question (optional)": own.question if own else "",
        "Its answer": own.answer if own else "",
        "Controls to show": ", ".join(controls[name] for name in kept if name in controls),
        "Charts to leave out": ", ".join(others[x] for x in shown.hide if x in others)
        if shown
        else "",
    }


def written_step(scenario: Scenario, texts: Sequence[str]) -> Step:
    """The step that the form describes."""
    title, note, question, answer, shown, hidden = (text.strip() for text in texts)
    controls, others = parts(scenario)
    return Step.showing(
        scenario,
        title=title,
        note=note,
        question=question,
        answer=answer,
        controls=_named("control", shown.replace("\n", ",").split(","), controls),
        hide=_named("chart or note", hidden.replace("\n", ",").split(","), others),
    )


def _named(kind: str, given: Iterable[str], called: Mapping[str, str]) -> list[str]:
    """The names of the things that are called so."""
    names, wanted = {title: name for name, title in called.items()}, [x.strip() for x in given]
    for each in filter(None, wanted):
        if each not in names:
            raise ValueError(
                f"this view has no {kind} “{each}”; it has {', '.join(names) or 'none'}"
            )
    return [names[each] for each in wanted if each]
