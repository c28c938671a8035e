import itertools

import networkx as nx
import numpy as np
import pytest

from reference import graphs


def random_dags(count=40):
    rng = np.random.default_rng(0)
    for _ in range(count):
        n = int(rng.integers(4, 8))
        G = nx.empty_graph(n, nx.DiGraph)
        pairs = itertools.combinations(rng.permutation(n).tolist(), 2)
        G.add_edges_from(pair for pair in pairs if rng.random() < 0.45)
        yield rng, G, [list(G.predecessors(v)) for v in range(n)]


def adjacency(G):
    return [set(G[v]) for v in range(len(G))]


def random_sets(rng, n):
    a, b, *rest = rng.permutation(n).tolist()
    role = {v: rng.integers(6) for v in rest}
    A, B = ({first} | {v for v in rest if role[v] == k} for k, first in enumerate([a, b]))
    return A, B, {v for v in rest if role[v] in (2, 3)}


def test_relatives_match_networkx():
    for _, G, parents in random_dags():
        moral = adjacency(nx.moral_graph(G))
        assert graphs.moralise(parents) == moral
        assert graphs.reverse_edges(parents) == adjacency(G)
        assert graphs.skeleton(parents) == adjacency(G.to_undirected())
        for v in G:
            assert graphs.find_ancestors(parents, v) == nx.ancestors(G, v)
            assert graphs.find_descendants(parents, v) == nx.descendants(G, v)
            assert graphs.markov_blanket(parents, v) == moral[v]


def test_cliques_match_networkx():
    for seed in range(60):
        G = nx.gnp_random_graph(1 + seed % 9, 0.6, seed)
        cliques = graphs.maximal_cliques(adjacency(G))
        assert cliques == sorted(map(sorted, nx.find_cliques(G)))
        assert all(graphs.is_clique(adjacency(G), clique) for clique in cliques)
        assert graphs.is_complete(adjacency(G)) == (len(cliques) == 1)


def test_a_large_clique_is_found_without_listing_its_subsets():
    assert graphs.maximal_cliques(adjacency(nx.complete_graph(60))) == [list(range(60))]


def test_separation_matches_networkx():
    verdicts = set()
    for rng, G, parents in random_dags():
        for _ in range(5):
            A, B, C = random_sets(rng, len(G))
            rest = G.to_undirected().subgraph(set(G) - C)
            joined = any(nx.has_path(rest, a, b) for a in A for b in B)
            assert graphs.is_separated(graphs.skeleton(parents), A, B, C) == (not joined)
            assert graphs.is_d_separated(parents, A, B, C) == nx.is_d_separator(G, A, B, C)
            verdicts.add((joined, nx.is_d_separator(G, A, B, C)))
    assert len(verdicts) == 4


def test_paths_match_networkx_and_blocking_them_all_is_d_separation():
    for _, G, parents in random_dags():
        paths = graphs.simple_paths(graphs.skeleton(parents), 0, 1)
        assert sorted(paths) == sorted(nx.all_simple_paths(G.to_undirected(), 0, 1))
        assert sorted(graphs.directed_paths(parents, 0, 1)) == sorted(nx.all_simple_paths(G, 0, 1))
        for C in (set(), {2}, {2, 3}):
            blocked = all(graphs.blocking_nodes(parents, path, C) for path in paths)
            assert blocked == nx.is_d_separator(G, {0}, {1}, C)


def test_being_a_collider_depends_on_the_path():
    parents = [[], [], [0, 1], [2]]
    assert graphs.colliders(parents, [0, 2, 1]) == [2]
    assert graphs.colliders(parents, [0, 2, 3]) == []


def test_cycles_and_orders():
    for _, G, parents in random_dags():
        order = graphs.topological_order(parents)
        assert all(order.index(u) < order.index(v) for u, v in G.edges)
        G.add_edge(order[-1], order[0])
        parents[order[0]].append(order[-1])
        assert graphs.is_dag(parents) == nx.is_directed_acyclic_graph(G)
        assert all(G.has_edge(u, v) for u, v in itertools.pairwise(graphs.find_cycle(parents)))


def test_a_subgraph_keeps_only_its_own_edges():
    assert graphs.subgraph([[], [0], [0, 1]], {1, 2}) == [set(), set(), {1}]


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (graphs.find_ancestors, ([[1], [0]], 0), "cycle"),
        (graphs.find_ancestors, ([[], [0]], 2), "not a node"),
        (graphs.find_ancestors, ([[], [0, 0]], 1), "twice"),
        (graphs.moralise, ([],), "not empty"),
        (graphs.maximal_cliques, ([[1], []],), "both ends"),
        (graphs.is_d_separated, ([[], [0], [1]], {0}, {2}, {0}), "disjoint"),
        (graphs.is_separated, ([[1], [0]], 0, {1}, set()), "collection"),
        (graphs.colliders, ([[], [0], [1]], [0, 2]), "no edge"),
    ],
)
def test_bad_arguments_are_refused(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)


@pytest.mark.parametrize(
    ("rule", "good", "bad", "complaint"),
    [
        (graphs.one_node, 2, 3, "not a node from 0 to 2"),
        (graphs.node_list, [2, 0], [1, 1], "twice"),
        (graphs.directed, [[1], [0]], [[2], []], "not a node from 0 to 1"),
        (graphs.acyclic, [[], [0]], [[1], [0]], "directed cycle"),
        (graphs.undirected, [{1}, {0}], [{1}, set()], "both ends"),
    ],
)
def test_the_rules_for_graph_arguments(rule, good, bad, complaint):
    assert rule("it", good, {"nodes": 3}) == good
    with pytest.raises(ValueError, match=complaint):
        rule("it", bad, {"nodes": 3})
