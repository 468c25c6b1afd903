"""What leaves the screen: its numbers, sweeps over them, a script that prints them, and files."""

from functools import partial

from lrcore.examples import FOREST_EXAMPLES
from pages.boards.forests.settings import ROWS, Settings
from pages.boards.forests.study import STYLES, TITLES, Study, forests, path, score, table
from pages.boards.kit import exports
from pages.boards.kit.items import Download
from pages.boards.kit.screen import Reading, Sweep, field_sweep


def readings(now: Settings) -> list[Reading]:
    scores = {method: score(now, method) for method in now.compared}
    return [Reading(f"Ĵ, {TITLES[m]}", each.j_divergence) for m, each in scores.items()] + [
        Reading(f"Pr(err), {TITLES[m]}", each.error, STYLES[m]) for m, each in scores.items()
    ]


def sweeps(now: Settings) -> dict[str, Sweep]:
    offered = (
        {} if now.by_hand else {"Training rows": field_sweep(now, "samples", ROWS[:-1:2], True)}
    )
    offered["Edges k"] = field_sweep(now, "k", range(Study.of(now).dim))
    if now.source == "random":
        offered["Variables"] = field_sweep(now, "dim", [2, 4, 8, 12, 20, 30, 50])
    if now.source == "random" or not now.is_exact:
        offered["Seed"] = field_sweep(now, "seed", range(8))
    return offered


def script(now: Settings) -> str:
    study, rows = Study.of(now), f"rows={now.samples}, seed={now.seed}"
    if now.source == "own":
        data = table(now)
        read = f"lrcore.read_table({data.name!r}), target={data.target!r}, group={data.group!r}"
        lines = [f"data = tables.dataset({read})"]
    elif now.is_table:
        lines = [f'data = samples.dataset("{now.source}")']
    elif now.source in FOREST_EXAMPLES:
        lines = [f'p, q = examples.FOREST_EXAMPLES["{now.source}"].make()']
    elif now.source == "random":
        lines = [f"p, q = examples.random_pair({now.dim}, seed={now.seed})"]
    else:
        given = zip("pq", study.classes or (), strict=True)
        lines = [f"{x} = lrcore.Gaussian({c.mean.tolist()}, {c.cov.tolist()})" for x, c in given]
    modules = [x for x in ("examples", "samples", "tables") if f"= {x}." in lines[0][:20]]
    grown, error = "forest_path(p, q, method)", "error"
    if not now.is_exact:
        split = "table_split(data, {}, {}, {})" if now.is_table else "sampled_split(p, q, {2})"
        lines.append(f"split = splits.{split.format(now.first, now.second, rows)}")
        modules.append("splits")
        grown, error = f'table_path(*split, method, "{study.numeric}")', "held_out.error"
    lines += [
        f"k = {min(now.k, study.dim - 1)}",
        "",
        f"for method in {[method for method in now.compared if method != 'hand']}:",
        f"    path = lrcore.{grown}",
        '    print(method, "J", path.j_divergence[k])',
        f'    print(method, "Pr(err)", path.{error}[k])',
    ]
    if now.by_hand:
        lines += [
            f"mine = path.score{forests(now, 'hand')}  # variables count from 0",
            'print("by hand", "J", mine.j_divergence)',
            'print("by hand", "Pr(err)", mine.error)',
        ]
    imports = [f"from lrcore import {', '.join(sorted(modules))}"] if modules else []
    return "\n".join(["import lrcore", *imports, "", *lines, ""])


def files(now: Settings) -> list[Download]:
    made = []
    for method in now.compared:
        size = max(map(len, forests(now, method))) if method == "hand" else now.k
        k = min(size, Study.of(now).dim - 1)
        label, write = f"{TITLES[method]} as GraphML", partial(_graphml, now, method, k)
        made.append(Download(f"{method}-file", label, f"{method}-k{k}.graphml", write))
    classes = Study.of(now).classes
    return [*made, exports.samples(classes, "ij", now.seed)] if classes else made


def _graphml(now: Settings, method: str, k: int) -> str:
    """One graph of both forests: an edge has a weight for each forest that holds it."""
    import networkx as nx

    study = Study.of(now)
    names, (class_p, class_q) = study.names, study.class_names
    weights = path(study, now.paper if method == "hand" else method).weights
    graph = nx.Graph(method=TITLES[method], k=k, class_p=class_p, class_q=class_q)
    graph.add_nodes_from(names)
    for side, weight, forest in zip("pq", weights, forests(now, method), strict=True):
        for s, t in forest:
            graph.add_edge(names[s], names[t], **{f"weight_{side}": float(weight[s, t])})
    return exports.graphml(graph)
