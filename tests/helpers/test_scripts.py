import numpy as np

from lrcore.helpers.scripts import Variable, call, script


def test_a_script_imports_what_it_uses_and_no_more():
    text = script(
        f"p = {call('lrcore.Gaussian', np.zeros(40), cov=np.eye(40) / 3)}",
        f"models = {call('offsets.diagonal_models', Variable('p'), Variable('p'))}",
        "samples = models[0].cov[39, 39]",
    )
    assert text.startswith("import lrcore\nfrom lrcore import offsets\n\np = ")
    found = {}
    exec(text, found)
    assert found["samples"] == 1 / 3


def test_text_stays_text():
    name = "'); raise SystemExit('\n\\"
    assert eval(call("str", name)) == name
