"""What /forests says at each k, and the script for its numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lrcore import examples
from lrcore.forests import trees
from lrcore.scenarios import ForestScenario
from lrcore.significance import compare
from pages.ui.downloads import gaussians_source
from pages.ui.figures.forest_curves import TITLES
from pages.ui.symbols import explained
from pages.ui.text import in_html, number, percent
from pages.views.forest_study import Study, is_table, numeric


def verdicts(found: Study) -> list[str]:
    rival, ours = found.paths
    curves, title = [found.error(path) for path in found.paths], TITLES[ours.method]
    wrong = [path.held_out.wrong for path in found.paths] if found.split else None
    measure = (
        f"error on {len(found.split.held_is_p):,} held-out rows" if found.split else "[Pr(err)]"
    )
    lines = []
    for k, (theirs, mine) in enumerate(zip(*curves, strict=True)):
        head = f"{title} learning is ahead" if mine < theirs else "Chow-Liu is ahead"
        if np.isclose(theirs, mine, rtol=1e-4, atol=0):
            head = "The methods tie"
        elif wrong and compare(wrong[0][k], wrong[1][k]).p_paired > 0.05:
            head = "The difference is within chance"
        text = (
            f"<b>{head} at [k] = {k}:</b> {measure} is {percent(mine)} for {title.lower()} forests "
            f"and {percent(theirs)} for Chow-Liu's; [Ĵ] is {number(ours.j_divergence[k])} and "
            f"{number(rival.j_divergence[k])}."
        )
        if not found.split:
            text += f" [Bayes] has {percent(ours.bayes_error)}, and [J] is {number(ours.true_j)}."
        if ours.stop <= k and ours.stop < len(curves[0]) - 1:
            text += f" {title} learning stops at k = {ours.stop}: no other edge adds to Ĵ."
        lines.append(explained(text))
    return lines


def confusions(found: Study) -> list[str]:
    def table(path: Any, k: int) -> str:
        rows = "".join(
            f"<tr><th>is {side}</th><td>{said[0]}</td><td>{said[1]}</td></tr>"
            for side, said in zip("pq", path.held_out.confusion(k), strict=True)
        )
        head = "<tr><td></td><th>called p</th><th>called q</th></tr>"
        title, auc = TITLES[path.method], path.held_out.auc(k)
        return (
            f"<p><b>{title}</b>, held out, at k = {k}: [AUC] {auc:.3f}</p>"
            f'<table class="lr-wide">{head}{rows}</table><p></p>'
        )

    return [
        explained("".join(table(path, k) for path in found.paths)) for k in range(len(found.names))
    ]


def reasons(found: Study, row: int) -> list[str]:
    """For each k, the terms that add up to one held-out row's log-odds."""
    path, names = found.paths[1], [in_html(name) for name in found.names]
    truth = "p" if path.held_out.is_p[row] else "q"
    title = f"<p><b>Behind its {TITLES[path.method].lower()} decision</b> (+ favours p)</p>"
    frames = []
    for k in range(path.stop + 1):
        terms = path.terms(row, k)
        edges = sorted(terms.edges.items(), key=lambda edge: -abs(edge[1]))
        parts = [("prior odds", terms.prior), ("all variables, one at a time", terms.nodes.sum())]
        parts += [(f"edge {names[s]} – {names[t]}", term) for (s, t), term in edges[:6]]
        if edges[6:]:
            parts.append((f"{len(edges) - 6} smaller edges", sum(term for _, term in edges[6:])))
        said = "p" if path.held_out.log_odds[k, row] > 0 else "q"
        parts.append(
            (f"<b>total: says {said}, {'rightly' if said == truth else 'wrongly'}</b>", terms.total)
        )
        rows = "".join(
            f"<tr><td>{name}</td><td>{number(term, True)}</td></tr>" for name, term in parts
        )
        frames.append(f"{title}<table>{rows}</table>")
    return frames


def kruskal_steps(steps: Sequence[trees.Step], names: Sequence[str]) -> list[str]:
    why = {
        trees.ACCEPTED: "<b>accepted</b> as edge {k}.",
        trees.LOOP: "<b>rejected</b>: its ends are already joined, so it would close a loop.",
        trees.NOT_POSITIVE: "<b>rejected</b>: its weight is not positive, nor is any later one.",
    }
    return [
        "Kruskal's algorithm looks at the pairs from the heaviest down. Press play, or step."
    ] + [
        f"{in_html(names[step.s])} – {in_html(names[step.t])}, weight {number(step.weight)}, is "
        + why[step.verdict].format(k=step.k)
        for step in steps
    ]


def script(scenario: ForestScenario, found: Study) -> str:
    lines = ["import lrcore", ""]
    modules, rows = set(), f"rows={scenario.samples}, seed={scenario.seed}"
    if scenario.source == "own":
        lines.append('data = tables.dataset(lrcore.read_table("FILE"), target="COLUMN")')
        modules.add("tables")
    elif is_table(scenario):
        lines.append(f'data = samples.dataset("{scenario.source}")')
        modules.add("samples")
    elif scenario.source == "given":
        lines.append(gaussians_source(*scenario.classes()))
    else:
        named = scenario.source in examples.FOREST_EXAMPLES
        made = (
            f'FOREST_EXAMPLES["{scenario.source}"].make()'
            if named
            else f"random_pair({scenario.dim}, seed={scenario.seed})"
        )
        lines.append(f"p, q = examples.{made}")
        modules.add("examples")
    path, error = "lrcore.forest_path(p, q, method)", "path.error"
    if found.split:
        modules.add("splits")
        table = f"table_split(data, {scenario.first}, {scenario.second}, {rows})"
        lines.append(f"split = splits.{f'sampled_split(p, q, {rows})' if found.classes else table}")
        kind = numeric(found.classes[0]) if found.classes else "auto"
        path, error = f'lrcore.table_path(*split, method, "{kind}")', "path.held_out.error"
    if modules:
        lines.insert(1, f"from lrcore import {', '.join(sorted(modules))}")
    return (
        "\n".join(lines)
        + f"""
k = {min(scenario.k, len(found.names) - 1)}

for method in ("chow-liu", "{scenario.method}"):
    path = {path}
    print(method, "J", path.j_divergence[k])
    print(method, "Pr(err)", {error}[k])
"""
    )
