"""Scripts that a release exported keep their numbers. Never rewrite the files in saved/."""

import json
import re
from pathlib import Path

import pytest

EXPORTS = json.loads((Path(__file__).parent / "saved/format-1-exports.json").read_text("utf-8"))
NUMBER = re.compile(r"-?\d+\.\d+(?:e-?\d+)?")


@pytest.mark.parametrize("saved", EXPORTS, ids=lambda saved: saved["link"][:60])
def test_an_exported_script_prints_what_it_did(saved, capsys):
    exec("\n".join(saved["script"]), {})
    now, then = capsys.readouterr().out.strip(), "\n".join(saved["prints"])
    assert NUMBER.sub("#", now) == NUMBER.sub("#", then)
    numbers = [[float(each) for each in NUMBER.findall(text)] for text in (now, then)]
    assert numbers[0] == pytest.approx(numbers[1], rel=1e-9, abs=1e-12)
