"""Homework 6 by hand: reading relatives, cliques and independences off a drawn graph."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from autograder.questions import Part, Slip, Variant, choice, numbers, question, subset, table
from reference import graphical_models as models
from reference import graphs

from . import mistakes as wrong
from .drawing import (
    BRIDGE,
    HEXAGON,
    LADDER,
    LATTICE,
    NAMES,
    Lists,
    letters,
    spell,
    spell_path,
)

Query = tuple[int, int, list[int]]


def random_query(rng: Generator, neighbours: graphs.Graph, fewest_observed: int) -> Query:
    while True:
        a, b, *rest = rng.permutation(len(neighbours)).tolist()
        if b not in neighbours[a]:
            return min(a, b), max(a, b), sorted(rest[: rng.integers(fewest_observed, 3)])


def ask(query: Query) -> str:
    a, b, observed = query
    return f"{NAMES[a]} and {NAMES[b]}, given {spell(observed) if observed else 'nothing'}"


def listed(queries: Sequence[Query]) -> str:
    return "\n\n" + "\n".join(f"{i + 1}. {ask(q)}" for i, q in enumerate(queries)) + "\n\n"


def yes_no(verdicts: Sequence[bool]) -> list[str]:
    return ["yes" if verdict else "no" for verdict in verdicts]


def verdict_row(label: str, verdicts: Sequence[bool]) -> Part:
    places = [str(i + 1) for i in range(len(verdicts))]
    return choice("separated", label, yes_no(verdicts), ("yes", "no"), columns=places)


@question(
    "Ancestors, descendants and cycles",
    points=2,
    minutes=3,
    hint="Follow the arrows as far as they go: backwards for ancestors, forwards for descendants.",
)
def graph_relatives(rng: Generator) -> Variant | None:
    parents, v = LATTICE.random_dag(rng, 11), int(rng.integers(9))
    above, below = graphs.find_ancestors(parents, v), graphs.find_descendants(parents, v)
    children = graphs.reverse_edges(parents)[v]
    others = sorted(set(range(9)) - children - {v, *parents[v]})
    if above == set(parents[v]) or below == children or len(above | below) > 6:
        return None
    targets = sorted(rng.choice(others, 3, replace=False).tolist())
    closes = [u in above for u in targets]
    if len(set(closes)) == 1:
        return None
    name = NAMES[v]
    arrows = [f"{name}→{NAMES[u]}" for u in targets]
    return Variant(
        statement=f"Find the ancestors and the descendants of **{name}**. A node is not its own"
        f" ancestor or descendant.{LATTICE.draw(parents)}Then say, for each of the new arrows"
        f" {', '.join(arrows)} by itself, whether adding it would make a directed cycle.",
        parts=[
            subset("ancestors", f"Ancestors of {name}", letters(above), LATTICE.names),
            subset("descendants", f"Descendants of {name}", letters(below), LATTICE.names),
            choice(
                "cycle",
                "Whether each arrow makes a directed cycle",
                yes_no(closes),
                ("yes", "no"),
                columns=arrows,
                weight=1,
                follows=lambda ancestors: yes_no([NAMES[u] in ancestors for u in targets]),
            ),
        ],
        working=f"- Parents of {name}: {spell(parents[v])}. Going on against the arrows adds"
        f" {spell(above - set(parents[v]))}.\n- Children of {name}: {spell(children)}. Going on"
        f" along the arrows adds {spell(below - children)}.\n- An arrow out of {name} closes a"
        f" directed cycle exactly when it points at an ancestor of {name}. Among the three, that"
        f" is true of {spell(above.intersection(targets))}.",
        slips=[
            Slip(
                "one generation only",
                "A directed path may be of any length.",
                ancestors=letters(parents[v]),
                descendants=letters(children),
            ),
            Slip(
                "arrows followed the wrong way",
                "Arrows point from ancestors towards descendants.",
                ancestors=letters(below),
                descendants=letters(above),
            ),
        ],
    )


def explain_path(parents: Lists, path: list[int], observed: list[int]) -> str:
    meeting = graphs.colliders(parents, path)
    if blockers := graphs.blocking_nodes(parents, path, observed):
        reason = "an observed non-collider"
        if blockers[0] in meeting:
            reason = "a collider with nothing observed at or below it"
        return f"{spell_path(path, parents)} is blocked at {NAMES[blockers[0]]}, {reason}."
    reasons = [
        f"the collider {NAMES[v]} is observed"
        if v in observed
        else f"the collider {NAMES[v]} has the observed descendant"
        f" {NAMES[min(graphs.find_descendants(parents, v).intersection(observed))]}"
        for v in meeting
    ]
    if len(meeting) < len(path) - 2:
        reasons.append("no non-collider on it is observed")
    return f"{spell_path(path, parents)} is open: {', and '.join(reasons)}."


@question(
    "d-separation",
    points=4,
    minutes=8,
    hint="List the paths, ignoring the arrowheads. Then judge each node on each path: is it a"
    " collider there, and is it, or a descendant, observed?",
)
def d_separation_queries(rng: Generator) -> Variant | None:
    parents = HEXAGON.random_dag(rng, int(rng.integers(7, 9)))
    neighbours = graphs.skeleton(parents)
    meetings = [v for v, nodes in enumerate(parents) if len(nodes) > 1]
    if not any(v in nodes for v in meetings for nodes in parents):
        return None

    # A kind of query is its right verdict, then that of each wrong rule. These four need an
    # unobserved collider, an observed one, an observed descendant, and an observed non-collider.
    needed: list[tuple[bool, ...]] = [
        (True, False, True, True),
        (False, True, False, True),
        (False, False, True, True),
        (True, True, True, True),
    ]
    paths = {
        (a, b): graphs.simple_paths(neighbours, a, b)
        for a, b in itertools.combinations(range(len(parents)), 2)
        if b not in neighbours[a]
    }
    candidates = [
        (a, b, list(observed))
        for (a, b), between in paths.items()
        if 1 <= len(between) <= 3
        for count in range(3)
        for observed in itertools.combinations(sorted({*range(len(parents))} - {a, b}), count)
    ]
    ancestors = [graphs.find_ancestors(parents, v) for v in range(len(parents))]
    rules = [lambda at, below: at or below, *(rule for _, rule, _ in wrong.COLLIDER_RULES)]
    # The fifth is as likely to be "yes" as "no", so that counting the others tells nothing.
    fifth = [rng.random() < 0.5]
    chosen: list[tuple[tuple[bool, ...], Query]] = []
    for index in rng.permutation(len(candidates)).tolist():
        a, b, observed = query = candidates[index]
        above = [u for v in observed for u in ancestors[v]]
        kind = tuple(wrong.all_blocked(parents, paths[a, b], observed, above, r) for r in rules)
        if kind in needed:
            needed.remove(kind)
        elif kind[0] in fifth:
            fifth.clear()
        else:
            continue
        chosen.append((kind, query))
        if len(chosen) == 5:
            break
    else:
        return None
    kinds, queries = zip(*(chosen[i] for i in rng.permutation(5)), strict=True)
    verdicts = [graphs.is_d_separated(parents, [a], [b], observed) for a, b, observed in queries]
    path = max(itertools.chain(*paths.values()), key=lambda p: len(graphs.colliders(parents, p)))
    meeting = graphs.colliders(parents, path)

    def reasons() -> Iterator[str]:
        for i, (a, b, observed) in enumerate(queries):
            shown = paths[a, b]
            if not verdicts[i]:
                shown = [p for p in shown if not graphs.blocking_nodes(parents, p, observed)][:1]
            yield f"{i + 1}. {ask(queries[i])}: **{yes_no(verdicts)[i]}**."
            yield from (f"    - {explain_path(parents, p, observed)}" for p in shown)

    slips = [
        Slip(name, hint, separated=yes_no([kind[i + 1] for kind in kinds]))
        for i, (name, _, hint) in enumerate(wrong.COLLIDER_RULES)
    ]
    if (crowded := [v for v in path[1:-1] if v in meetings]) != meeting:
        hint = "A collider belongs to a path: both of that path's edges must point into it."
        slips.append(
            Slip("any node with two parents called a collider", hint, colliders=letters(crowded))
        )
    return Variant(
        statement=f"Here is a Bayesian network.{HEXAGON.draw(parents)}Name the colliders on the"
        f" path {spell_path(path)}. Then decide whether each pair is d-separated."
        + listed(queries),
        parts=[
            subset("colliders", "Colliders on the path", letters(meeting), HEXAGON.names),
            verdict_row("Whether each pair is d-separated", verdicts),
        ],
        working=lambda: (
            f"With its arrows, the path is {spell_path(path, parents)}. They meet head to head"
            f" at {spell(meeting)}.\n\nA pair is d-separated when every path is blocked. One open path"
            " is enough to say no.\n\n" + "\n".join(reasons())
        ),
        slips=slips,
    )


@question(
    "Separation and maximal cliques",
    points=4,
    minutes=6,
    hint="A clique is maximal when no other node is joined to all of it. For separation, cover the"
    " given nodes and look for a way round.",
)
def separation_and_cliques(rng: Generator) -> Variant | None:
    edges = LADDER.random_dag(rng, int(rng.integers(7, 10)))
    neighbours = graphs.skeleton(edges)
    cliques = graphs.maximal_cliques(neighbours)
    largest, every = wrong.largest_cliques(neighbours), wrong.every_clique(neighbours)
    queries = [random_query(rng, neighbours, 1) for _ in range(3)]
    verdicts = [graphs.is_separated(neighbours, [a], [b], C) for a, b, C in queries]
    hasty = [wrong.one_path_cut(neighbours, [a], [b], C) for a, b, C in queries]
    if largest == cliques or len(set(verdicts)) == 1 or len({q[:2] for q in queries}) < 3:
        return None
    inside = [nodes for nodes in every if len(nodes) > 1 and nodes not in cliques]
    joined = [[u, v, w] for v in range(6) for u, w in itertools.combinations(neighbours[v], 2)]
    gappy = [sorted(nodes) for nodes in joined if sorted(nodes) not in every]
    smaller = [nodes for nodes in cliques if nodes not in largest]
    if not gappy:
        return None
    pools = [largest, smaller, inside, gappy, inside + gappy + cliques]
    candidates = sorted(pool[rng.integers(len(pool))] for pool in pools)
    if any(a == b for a, b in itertools.pairwise(candidates)):
        return None

    def kinds(maximal: Lists) -> list[str]:
        return ["maximal" if c in maximal else "clique" if c in every else "no" for c in candidates]

    def word(nodes: list[int]) -> str:
        return "".join(letters(nodes))

    lines = []
    for nodes in candidates:
        if nodes in cliques:
            reason = "is a clique, and no other node is joined to all of it"
        elif nodes in every:
            reason = f"is a clique inside {word(next(c for c in cliques if set(nodes) < set(c)))}"
        else:
            u, v = next(e for e in itertools.combinations(nodes, 2) if e[0] not in neighbours[e[1]])
            reason = f"is no clique: {NAMES[u]} and {NAMES[v]} are not joined"
        lines.append(f"- {word(nodes)} {reason}.")
    lines.append(f"\nThere are {len(cliques)} maximal cliques: {', '.join(map(word, cliques))}.\n")
    for i, (a, b, C) in enumerate(queries):
        free = [p for p in graphs.simple_paths(neighbours, a, b) if set(p).isdisjoint(C)]
        reason = (
            f"**no**, by the path {spell_path(free[0])}" if free else "**yes**, no path is left"
        )
        lines.append(f"{i + 1}. {ask(queries[i])}: {reason}.")
    slips = [
        Slip(
            "maximum for maximal",
            "A maximal clique is one that cannot grow. It need not be the largest there is.",
            kinds=kinds(largest),
            count=len(largest),
        )
    ]
    if hasty != verdicts:
        hint = "Every path must pass through a given node. One way round connects the pair."
        slips.append(Slip("one cut path taken as enough", hint, separated=yes_no(hasty)))
    return Variant(
        statement=f"Here is a Markov random field.{LADDER.draw(edges, directed=False)}For each of"
        f" the sets {', '.join(map(word, candidates))}, answer **maximal** for a maximal clique,"
        " **clique** for any other clique, and **no** otherwise. Count all the maximal cliques of"
        " the graph. Then decide whether each pair is separated." + listed(queries),
        parts=[
            choice(
                "kinds",
                "The kind of each set",
                kinds(cliques),
                ("maximal", "clique", "no"),
                columns=list(map(word, candidates)),
                weight=4,
            ),
            numbers("count", "Number of maximal cliques", len(cliques)),
            verdict_row("Whether each pair is separated", verdicts),
        ],
        working="\n".join(lines),
        slips=slips,
    )


@question(
    "A Markov blanket",
    points=3,
    minutes=4,
    hint="Write down the factors of the joint that mention the node. Who else appears in them?",
)
def blanket_of_a_node(rng: Generator) -> Variant | None:
    parents, v = LATTICE.random_dag(rng, 11), int(rng.integers(9))
    blanket, children = graphs.markov_blanket(parents, v), graphs.reverse_edges(parents)[v]
    near, name = wrong.parents_and_children(parents, v), NAMES[v]
    if not parents[v] or blanket == near or len(blanket) > 6:
        return None
    family = sorted(children | {v})
    return Variant(
        statement=f"Here is a Bayesian network.{LATTICE.draw(parents)}To find"
        rf" $p({name} \mid \text{{all the others}})$ you need only some of the nodes' conditional"
        f" tables. Whose? Find the Markov blanket of **{name}**. Then find its blanket in the"
        " Markov random field that has the same edges without their arrowheads.",
        parts=[
            subset("tables", "Nodes whose tables are needed", letters(family), LATTICE.names),
            subset("blanket", "Blanket in the network", letters(blanket), LATTICE.names, weight=2),
            subset("field", "Blanket in the field", letters(near), LATTICE.names),
        ],
        working=f"Factors without {name} cancel from the conditional. That leaves its own table"
        f" and those of its children: ${product_of_tables(parents, family)}$.\n\nThe other nodes"
        f" in them are the blanket. Parents: {spell(parents[v])}. Children: {spell(children)}."
        f" Further parents of those children: {spell(blanket - near)}."
        + LATTICE.draw(parents, shaded=blanket)
        + f"A field has no colliders, so there the blanket is just the neighbours: {spell(near)}.",
        slips=[
            Slip(
                "co-parents left out",
                "Observing a child opens a path to that child's other parents.",
                blanket=letters(near),
            ),
            Slip(
                "siblings for co-parents",
                "Take the other parents of the children, not the other children of the parents.",
                blanket=letters(wrong.siblings_for_co_parents(parents, v)),
            ),
            Slip(
                "the children's tables left out",
                "The node also appears to the right of the bar, in its children's tables.",
                tables=[name],
            ),
        ],
    )


def product_of_tables(parents: graphs.Graph, nodes: Sequence[int]) -> str:
    given = [rf" \mid {','.join(letters(parents[v]))}" if parents[v] else "" for v in nodes]
    return r"\,".join(f"p({NAMES[v]}{rest})" for v, rest in zip(nodes, given, strict=True))


@question(
    "Factorisation and parameter count",
    points=4,
    minutes=6,
    hint="A node's table has one row for each combination of its parents' values, and each row"
    " sums to 1.",
)
def network_parameters(rng: Generator) -> Variant | None:
    parents, sizes = BRIDGE.random_dag(rng, 5), rng.choice([2, 2, 3, 3, 4], 5).tolist()
    readings: list[graphs.Graph] = [
        parents,
        graphs.reverse_edges(parents),
        [graphs.find_ancestors(parents, v) for v in range(5)],
        [nodes[:1] for nodes in parents],
    ]
    products = [f"${product_of_tables(reading, range(5))}$" for reading in readings]
    if len(set(products)) < 4:
        return None
    order = rng.permutation(4).tolist()
    letter = ["wxyz"[order.index(i)] for i in range(4)]
    counts = np.array(models.network_parameter_counts(parents, sizes))
    full, free = models.joint_parameter_count(sizes), np.array(sizes) - 1
    lines = [
        f"- ${product_of_tables(parents, [v])}$: $"
        + "".join(rf"{sizes[u]} \times " for u in nodes)
        + f"({sizes[v]} - 1) = {counts[v]}$"
        for v, nodes in enumerate(parents)
    ]
    all_sizes = r" \times ".join(map(str, sizes))
    return Variant(
        statement=f"Here is a Bayesian network of discrete variables.{BRIDGE.draw(parents)}"
        + table([sizes], ["values"], list(BRIDGE.names))
        + "Choose the factorisation that the graph defines. Count the free parameters of each"
        " node's table, of the whole network, and of a joint table that assumes no independence.",
        parts=[
            choice(
                "joint",
                "The joint",
                letter[0],
                "wxyz",
                texts=[products[i] for i in order],
                weight=2,
            ),
            numbers("counts", "Free parameters", counts, columns=list(BRIDGE.names), weight=4),
            numbers("total", "In the network", counts.sum(), follows=lambda counts: counts.sum()),
            numbers("full", "In a full joint table", full),
        ],
        working=f"Each node is conditioned on its parents: {products[0]}.\n\nA table has a row for"
        " each combination of the parents' values, and each row loses one parameter by summing"
        " to 1.\n\n"
        + "\n".join(lines)
        + f"\n\nTogether, ${' + '.join(map(str, counts))} = {counts.sum()}$. A full table has"
        f" ${all_sizes} - 1 = {full}$.",
        slips=[
            Slip(
                "children for parents",
                "A node is conditioned on the nodes whose arrows point into it.",
                joint=letter[1],
            ),
            Slip(
                "ancestors for parents",
                "Given its parents, a node is independent of its other ancestors.",
                joint=letter[2],
            ),
            Slip(
                "every entry counted as free",
                "The last entry of each row is fixed by the others.",
                counts=counts // free * sizes,
            ),
            Slip(
                "one constraint for a whole table",
                "Every row of a conditional table sums to 1, so each row loses a parameter.",
                counts=counts // free * sizes - 1,
            ),
            Slip(
                "the parents' values added",
                "There is a row for each combination of the parents' values, so they multiply.",
                counts=[sum(sizes[u] for u in nodes) or 1 for nodes in parents] * free,
            ),
            Slip(
                "the full table's constraint forgotten",
                "The entries of a joint table sum to 1.",
                full=math.prod(sizes),
            ),
        ],
    )


@question(
    "The zeros of a Gaussian Markov field",
    points=3,
    minutes=4,
    hint="A precision entry is about a pair given all the rest. A covariance is about a pair given"
    " nothing.",
)
def gaussian_field_zeros(rng: Generator) -> Variant | None:
    n_edges = int(rng.integers(2, 6))
    edges = BRIDGE.random_dag(rng, n_edges, lone_nodes=True)
    neighbours = graphs.skeleton(edges)
    pairs = {NAMES[u] + NAMES[v]: (u, v) for u, v in itertools.combinations(range(5), 2)}
    apart = [name for name, (u, v) in pairs.items() if u not in neighbours[v]]
    cut = [name for name, (u, v) in pairs.items() if graphs.is_separated(neighbours, [u], [v], [])]
    u = int(rng.integers(5))
    given = neighbours[u]
    if not (cut and given):
        return None
    return Variant(
        statement="Five jointly Gaussian variables form a Markov random field on this graph."
        + BRIDGE.draw(edges, directed=False)
        + "For which pairs must the entry of the precision matrix be 0? For which must the"
        " covariance be 0? How many free parameters does the precision matrix have? On which"
        f" variables can the mean of {NAMES[u]}, given all the others, depend?",
        parts=[
            subset("precision", "Pairs with zero precision", apart, pairs, weight=2),
            subset("covariance", "Pairs with zero covariance", cut, pairs, weight=2),
            numbers("parameters", "Free parameters", 5 + n_edges),
            subset("mean", f"The mean of {NAMES[u]} depends on", letters(given), BRIDGE.names),
        ],
        working="- By the pairwise Markov property, a pair without an edge is independent given all"
        f" the rest, which is a zero in the precision: {', '.join(apart)}.\n- A covariance must be"
        f" 0 only when no path at all joins the pair: {', '.join(cut)}.\n- The precision is"
        " symmetric, with one parameter for each node and one for each edge:"
        f" $5 + {n_edges} = {5 + n_edges}$.\n- The neighbours of {NAMES[u]} separate it from the"
        f" rest: {spell(given)}.",
        slips=[
            Slip(
                "a missing edge read as zero covariance",
                "Dependence travels along paths, so two nodes without an edge may be correlated.",
                covariance=apart,
            ),
            Slip(
                "each edge counted twice",
                "The precision is symmetric: the two entries of an edge are one parameter.",
                parameters=5 + 2 * n_edges,
            ),
        ],
    )
