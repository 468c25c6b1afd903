"""What leaves the screen: its numbers, sweeps over them, a script that prints them, and files."""

from functools import partial

from lrcore.examples import FOREST_EXAMPLES
from lrcore.helpers import scripts
from lrcore.helpers.scripts import call
from pages.boards.forests.graphs import edge_rows
from pages.boards.forests.settings import ROWS, Settings
from pages.boards.forests.study import (
    STYLES,
    TITLES,
    Study,
    draws,
    edges_k,
    forests,
    is_dragged,
    score,
    size,
)
from pages.boards.kit import exports
from pages.boards.kit.items import Download
from pages.boards.kit.screen import Reading, Sweep, field_sweep


def readings(now: Settings) -> list[Reading]:
    scores = {method: score(now, method) for method in now.scored}
    found = [Reading(f"Ĵ, {TITLES[method]}", j) for method, (j, _) in scores.items()]
    for method, (_, error) in scores.items():
        name = f"Pr(err), {TITLES[method]}"
        found.append(Reading(name, error, STYLES[method], one_draw=not now.is_exact))
    if not (now.is_exact or is_dragged()):
        found += [
            Reading(f"Mean Pr(err), {TITLES[x]}", y, STYLES[x]) for x, y in _means(now).items()
        ]
    return [*found, Reading("Edges used", size(now, now.compared[1]))]


def saved(now: Settings) -> float:
    """How much less the second graph errs than the first; with rows, on average."""
    first, second = (
        (score(now, x).error for x in now.compared) if now.is_exact else _means(now).values()
    )
    return first - second


def _means(now: Settings) -> dict[str, float]:
    errors = draws(Study.of(now).for_draws(), now.compared).errors
    return {method: float(each[:, edges_k(now)].mean()) for method, each in errors.items()}


def sweeps(now: Settings) -> dict[str, Sweep]:
    offered = {}
    if not now.by_hand:
        # A map has a cell for all rows, where a logarithmic axis has no place.
        rows = ROWS[::2] if now.against else ROWS[:-1:2]
        offered["Training rows"] = field_sweep(now, "samples", rows, log=True)
    offered["Edges k"] = field_sweep(now, "k", range(Study.of(now).dim))
    if now.source == "random":
        offered["Variables"] = field_sweep(now, "dim", [2, 4, 8, 12, 20, 30, 50])
        offered["Seed"] = field_sweep(now, "seed", range(8))
    return offered


def script(now: Settings) -> str:
    study = Study.of(now)
    methods = [method for method in now.scored if method != "hand"]
    lines = [*_classes(now), f"k = {edges_k(now)}", "", f"for method in {methods}:"]
    if now.is_exact:
        lines += ["    path = lrcore.forest_path(p, q, method)", "    error = path.error[k]"]
    else:
        split = (
            "sampled_split(p, q"
            if study.classes
            else f"table_split(data, {now.first}, {now.second}"
        )
        seeds = draws(study.for_draws(), now.compared).seeds
        lines += [
            "    errors = []",
            f"    for seed in {[*seeds, now.seed]}:  # the last is the draw on show",
            f"        split = splits.{split}, rows={now.samples}, seed=seed)",
            f'        path = lrcore.table_path(*split, method, "{study.numeric}")',
            "        errors.append(path.held_out.error[k])",
            "    error = errors.pop()",
            '    print(method, "mean Pr(err)", np.mean(errors))',
        ]
    lines += ['    print(method, "J", path.j_divergence[k])', '    print(method, "Pr(err)", error)']
    if now.by_hand:
        lines += [
            f"mine = path.score{forests(now, 'hand')}  # variables count from 0",
            'print("hand", "J", mine.j_divergence)',
            'print("hand", "Pr(err)", mine.error)',
        ]
    return scripts.script(*lines)


def _classes(now: Settings) -> list[str]:
    """The lines that make `p` and `q`, or a table's `data`."""
    if now.uses_upload:
        return list(now.upload.reading)
    if now.is_table:
        return [f'data = samples.dataset("{now.source}")']
    if now.source in FOREST_EXAMPLES:
        return [f'p, q = examples.FOREST_EXAMPLES["{now.source}"].make()']
    if now.source == "random":
        return [f"p, q = examples.random_pair({now.dim}, seed={now.seed})"]
    typed = zip("pq", Study.of(now).classes or (), strict=True)
    return [f"{name} = {call('lrcore.Gaussian', each.mean, each.cov)}" for name, each in typed]


def files(now: Settings) -> list[Download]:
    made = []
    for method in now.compared:
        k = size(now, method) if method == "hand" else edges_k(now)
        label, write = f"{TITLES[method]} as GraphML", partial(_graphml, now, method, k)
        made.append(Download(f"{method}-file", label, f"{method}-k{k}.graphml", write))
    classes = Study.of(now).classes
    return [*made, exports.samples(classes, "ij", now.seed)] if classes else made


def _graphml(now: Settings, method: str, k: int) -> str:
    """One graph of both forests: an edge has a weight for each forest that holds it."""
    import networkx as nx

    study = Study.of(now)
    class_p, class_q = study.class_names
    graph = nx.Graph(method=TITLES[method], k=k, class_p=class_p, class_q=class_q)
    graph.add_nodes_from(study.names)
    for side, s, t, weight in edge_rows(now, method):
        graph.add_edge(study.names[s], study.names[t], **{f"weight_{'pq'[side]}": weight})
    return exports.graphml(graph)
