"""Takes each choice and kind of link on the opening boards, with only a site's libraries."""

import html
import json
import re
import sys

from pages.boards import PATHS
from pages.boards.frame.answer import Question, answer
from pages.site.ready import ABSENT


def refusals():
    sys.modules.update(dict.fromkeys(ABSENT))
    found = []
    for view in PATHS.keys() - {"your_data"}:
        board = _ask(f"view={view}")
        while board["waiting"]:
            board = _ask(board["link"], patient=True)
        for event in _offers(board):
            found += [(event, x) for x in _ask(board["link"], events=[event])["notices"]]
    return found


def _ask(link, **more):
    return json.loads(answer(Question(link=link, **more)))


def _offers(board):
    for name, _, spec in (entry for region in board["regions"].values() for entry in region):
        if spec["kind"] == "Choice" and name != "lesson":  # publishing itself tries the steps
            yield from ((name, option[0]) for option in spec["options"])
        links = re.findall(r'data-go=\\"(.*?)\\"', json.dumps(spec))
        by_data = {tuple(re.findall(r"(?:view|source|section)=(\w+)", x)): x for x in links}
        yield from (("go", html.unescape(link)) for link in by_data.values())
