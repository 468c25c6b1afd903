"""What leaves the screen: its numbers, sweeps over them, a script that prints them, and files."""

from functools import partial
from math import inf

from lrcore.examples import FOREST_EXAMPLES
from lrcore.helpers import scripts
from pages.boards.forests.graphs import weights_of
from pages.boards.forests.settings import ROWS, Settings, is_dragged
from pages.boards.forests.study import ALL_ROWS, STYLES, TITLES
from pages.boards.kit import exports, models
from pages.boards.kit.items import Download
from pages.boards.kit.screen import Reading, Sweep, field_sweep


def readings(now: Settings) -> list[Reading]:
    is_exact = now.study.is_exact
    scores = {method: now.score(method) for method in _scored(now)}
    found = [Reading(f"Ĵ, {TITLES[method]}", j) for method, (j, _) in scores.items()]
    for method, (_, error) in scores.items():
        name = f"Pr(err), {TITLES[method]}"
        found.append(Reading(name, error, STYLES[method], one_draw=not is_exact))
    if not (is_exact or is_dragged()):
        for method, mean in zip(now.compared, _errors(now), strict=True):
            found.append(Reading(f"Mean Pr(err), {TITLES[method]}", mean, STYLES[method]))
    return [*found, Reading("Edges used", now.size(now.compared[1]))]


def saved(now: Settings) -> float:
    first, second = _errors(now)
    return first - second


def _errors(now: Settings) -> list[float]:
    """Of the two graphs; with rows, on average."""
    if now.study.is_exact:
        return [now.score(method).error for method in now.compared]
    return now.study.drawn_errors(now.compared)[..., now.edges_k].mean(axis=1).tolist()


def _scored(now: Settings) -> tuple[str, ...]:
    """The methods whose numbers are given. The joint pass is set against the optimum."""
    is_joint = now.method == "joint" and now.study.is_exact
    return (*now.compared, "discriminative") if is_joint else now.compared


def sweeps(now: Settings) -> dict[str, Sweep]:
    offered = {}
    if not now.by_hand:
        # A map has a last cell for endless rows, where a logarithmic axis has no place.
        offered["Training rows"] = Sweep(
            [*ROWS[:-1:2], inf] if now.against else ROWS[:-1:2],
            lambda rows: now.changed(samples=min(rows, ALL_ROWS)),
            inf if now.samples == ALL_ROWS else now.samples,
            log=True,
        )
    offered["Edges k"] = field_sweep(now, "k", range(now.study.dim))
    if now.source == "random":
        offered["Variables"] = field_sweep(now, "dim", [2, 4, 8, 12, 20, 30, 50])
        offered["Seed"] = field_sweep(now, "seed", range(8))
    return offered


def script(now: Settings) -> str:
    study = now.study
    methods = [method for method in _scored(now) if method != "hand"]
    lines = [*_classes(now), f"k = {now.edges_k}", "", f"for method in {methods}:"]
    if study.is_exact:
        lines += ["    path = lrcore.forest_path(p, q, method)", "    error = path.error[k]"]
    else:
        of_table = f"table_split(data, {now.first}, {now.second}"
        split = of_table if study.is_table else "sampled_split(p, q"
        seeds = study.any_draw.draws(now.compared)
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
            f"mine = path.score{now.forests('hand')}  # variables count from 0",
            'print("hand", "J", mine.j_divergence)',
            'print("hand", "Pr(err)", mine.error)',
        ]
    return scripts.script(*lines)


def _classes(now: Settings) -> list[str]:
    """The lines that make `p` and `q`, or a table's `data`."""
    if now.uses_upload:
        return list(now.upload.reading)
    if now.study.is_table:
        return [f'data = samples.dataset("{now.source}")']
    if now.source in FOREST_EXAMPLES:
        return [f'p, q = examples.FOREST_EXAMPLES["{now.source}"].make()']
    return [models.classes_line(now, now.study.classes())]


def files(now: Settings) -> list[Download]:
    made = []
    for method in now.compared:
        k = now.size(method) if method == "hand" else now.edges_k
        label, write = f"{TITLES[method]} as GraphML", partial(_graphml, now, method, k)
        made.append(Download(f"{method}-file", label, f"{method}-k{k}.graphml", write))
    if not now.study.is_table:
        made.append(exports.samples(now.study.classes(), "ij", now.seed))
    return made


def _graphml(now: Settings, method: str, k: int) -> str:
    """One graph of both forests: an edge has a weight for each forest that holds it."""
    import networkx as nx

    study = now.study
    names, weights = study.names(), weights_of(study, method)
    class_p, class_q = map(study.class_name, (0, 1))
    graph = nx.Graph(method=TITLES[method], k=k, class_p=class_p, class_q=class_q)
    graph.add_nodes_from(names)
    for side, s, t in now.edges(method):
        graph.add_edge(names[s], names[t], **{f"weight_{'pq'[side]}": float(weights[side, s, t])})
    return exports.graphml(graph)
