"""Homework 6: the comparison and known mistakes of each exercise."""

import math

import numpy as np
from scipy.special import softmax

from autograder.authoring import Exercise, Mistake
from autograder.runtime.comparisons import Close, Exact, SameSet
from reference import gaussian, graphs
from reference import graphical_models as models

from . import inputs
from . import mistakes as wrong

PROBABILITIES = Close(atol=1e-12)
WHICH_WAY = "`parents[v]` lists the nodes whose arrows point into v."
KEEP_GOING = "A directed path may be of any length. Go on until you find nothing new."
EVERY_PAIR = "Every node of A must be cut off from every node of B."

GIVEN = [gaussian.sample_gaussian]

EXERCISES = [
    Exercise(
        gaussian.gaussian_log_density,
        inputs=inputs.gaussian_points,
        points=2,
        bans=["scipy.stats"],
        mistakes=[
            Mistake(
                "multiplying by the normaliser",
                lambda X, mean, cov: wrong.log_density_with(X, mean, cov, wrong.log_volume(cov)),
                "A wider Gaussian is lower. Both 2π and the determinant belong in the denominator.",
            ),
            Mistake(
                "2π counted once",
                lambda X, mean, cov: (
                    gaussian.gaussian_log_density(X, mean, cov)
                    + (len(mean) - 1) * np.log(2 * np.pi) / 2
                ),
                "Each of the d dimensions contributes a factor of √(2π).",
            ),
            Mistake(
                "no square root on the determinant",
                lambda X, mean, cov: (
                    gaussian.gaussian_log_density(X, mean, cov) - np.linalg.slogdet(cov)[1] / 2
                ),
                "In one dimension the density is divided by σ, and the determinant is σ².",
            ),
            Mistake(
                "the covariance not inverted",
                lambda X, mean, cov: wrong.log_density_with(
                    X, mean, np.linalg.inv(cov), -wrong.log_volume(cov)
                ),
                "The exponent measures distance with the inverse of the covariance.",
            ),
            Mistake(
                "correlations ignored",
                lambda X, mean, cov: gaussian.gaussian_log_density(X, mean, np.diag(np.diag(cov))),
                "The coordinates are not independent: the whole covariance matrix matters.",
            ),
            Mistake(
                "the density underflows",
                lambda X, mean, cov: np.log(np.exp(gaussian.gaussian_log_density(X, mean, cov))),
                "Take the logarithm of the formula on paper, so that the code never calls exp.",
            ),
            Mistake(
                "the determinant underflows",
                lambda X, mean, cov: wrong.log_density_with(
                    X, mean, cov, -(len(mean) * np.log(2 * np.pi) + np.log(np.linalg.det(cov))) / 2
                ),
                "Find the log-determinant without forming the determinant itself.",
            ),
            Mistake(
                "the Cholesky factor's determinant used for the covariance's",
                lambda X, mean, cov: (
                    gaussian.gaussian_log_density(X, mean, cov) + np.linalg.slogdet(cov)[1] / 4
                ),
                "The covariance is A Aᵀ, so its log-determinant is twice that of A.",
            ),
        ],
    ),
    Exercise(
        graphs.find_ancestors,
        inputs=inputs.relatives,
        points=1,
        compare=SameSet(),
        mistakes=[
            Mistake("parents only", lambda parents, node: set(parents[node]), KEEP_GOING),
            Mistake("two generations only", wrong.two_generations, KEEP_GOING),
            Mistake("arrows followed the wrong way", graphs.find_descendants, WHICH_WAY),
            Mistake(
                "the node itself included",
                lambda parents, node: graphs.find_ancestors(parents, node) | {node},
                "A node is not its own ancestor.",
            ),
        ],
    ),
    Exercise(
        graphs.find_descendants,
        inputs=inputs.relatives,
        points=1,
        compare=SameSet(),
        mistakes=[
            Mistake(
                "children only",
                lambda parents, node: graphs.reverse_edges(parents)[node],
                KEEP_GOING,
            ),
            Mistake(
                "two generations only",
                lambda parents, node: wrong.two_generations(graphs.reverse_edges(parents), node),
                KEEP_GOING,
            ),
            Mistake("arrows followed the wrong way", graphs.find_ancestors, WHICH_WAY),
            Mistake(
                "the node itself included",
                lambda parents, node: graphs.find_descendants(parents, node) | {node},
                "A node is not its own descendant.",
            ),
            Mistake(
                "one pass over the nodes",
                wrong.descendants_in_one_pass,
                "A child may have a lower number than its parent, so one pass can miss it.",
            ),
        ],
    ),
    Exercise(
        models.network_joint,
        inputs=inputs.networks,
        points=2,
        compare=PROBABILITIES,
        mistakes=[
            Mistake(
                "parents taken in rising order",
                wrong.joint_reading(lambda v, nodes: [*sorted(nodes), v]),
                "A table's axes follow the order of `parents[v]`, which need not be rising.",
            ),
            Mistake(
                "a table's axes taken to be in the joint's order",
                wrong.joint_reading(lambda v, nodes: sorted([*nodes, v])),
                "A table's last axis is the variable itself, even if a parent has a higher number.",
            ),
            Mistake(
                "the variable's own value looked up first",
                wrong.joint_reading(lambda v, nodes: [v, *nodes]),
                "We write p(x | parents), but the table is indexed by the parents first.",
            ),
            Mistake(
                "tables reshaped but not transposed",
                wrong.joint_by_reshaping,
                "Reshaping keeps the order of the entries. Put a table's axes in the joint's "
                "order first.",
            ),
            Mistake(
                "every variable taken to be binary",
                lambda parents, tables: models.network_joint(parents, tables)[
                    (slice(2),) * len(parents)
                ],
                "The last axis of a variable's table says how many values it has.",
            ),
        ],
    ),
    Exercise(
        models.query_by_enumeration,
        inputs=inputs.joint_queries,
        points=2,
        compare=PROBABILITIES,
        mistakes=[
            Mistake(
                "no normalisation",
                wrong.query_unnormalised,
                "That is the joint of the target and the evidence. Condition on the evidence.",
            ),
            Mistake(
                "the evidence ignored",
                lambda joint, target, evidence: models.query_by_enumeration(joint, target, {}),
                "Add up only the configurations that agree with the evidence.",
            ),
            Mistake(
                "an observed 0 ignored",
                lambda joint, target, evidence: models.query_by_enumeration(
                    joint, target, {v: x for v, x in evidence.items() if x}
                ),
                "0 is a value like any other, but Python treats it as false.",
            ),
            Mistake(
                "axes renumbered by slicing",
                wrong.query_with_stale_axis,
                "Picking one value of an axis removes it, and the later axes move down by one.",
            ),
        ],
    ),
    Exercise(
        graphs.markov_blanket,
        inputs=inputs.relatives,
        points=1,
        compare=SameSet(),
        mistakes=[
            Mistake(
                "co-parents left out",
                wrong.parents_and_children,
                "Observing a child opens a path to that child's other parents.",
            ),
            Mistake(
                "siblings for co-parents",
                wrong.siblings_for_co_parents,
                "The blanket holds the other parents of the children, not the other children of "
                "the parents.",
            ),
            Mistake(
                "the node itself included",
                lambda parents, node: (
                    graphs.markov_blanket(parents, node)
                    | ({node} if any(node in nodes for nodes in parents) else set())
                ),
                "The node is one of its children's parents, but is not in its own blanket.",
            ),
        ],
    ),
    Exercise(
        graphs.maximal_cliques,
        inputs=inputs.fields,
        points=2,
        compare=SameSet(),
        mistakes=[
            Mistake(
                "every clique listed",
                wrong.every_clique,
                "Leave out a clique if some other node is joined to all of its nodes.",
            ),
            Mistake(
                "maximum for maximal",
                wrong.largest_cliques,
                "A maximal clique is one that cannot grow. It need not be the largest there is.",
            ),
            Mistake(
                "lone nodes left out",
                lambda neighbours: [c for c in graphs.maximal_cliques(neighbours) if len(c) > 1],
                "A node with no neighbours is a clique that cannot grow.",
            ),
            Mistake(
                "the whole graph never tried",
                wrong.cliques_short_of_everything,
                "All the nodes together may be a clique. Check where your range of sizes stops.",
            ),
        ],
    ),
    Exercise(
        graphs.is_separated,
        inputs=inputs.separations,
        points=2,
        compare=Exact(),
        mistakes=[
            Mistake(
                "one cut path taken as enough",
                wrong.one_path_cut,
                "A single path that avoids C is enough to connect A and B.",
            ),
            Mistake(
                "one pair taken as enough", wrong.one_pair_suffices(graphs.is_separated), EVERY_PAIR
            ),
            Mistake(
                "the search walks through C",
                lambda neighbours, A, B, C: graphs.is_separated(neighbours, A, B, []),
                "A path ends for our purposes when it meets a node of C.",
            ),
            Mistake(
                "only direct edges checked",
                lambda neighbours, A, B, C: all(B.isdisjoint(neighbours[a]) for a in A),
                "A path may pass through any number of nodes outside C.",
            ),
            Mistake(
                "the verdict reversed",
                lambda neighbours, A, B, C: not graphs.is_separated(neighbours, A, B, C),
                "Reaching B means that the sets are not separated.",
            ),
            Mistake(
                "only one node of A tried",
                lambda neighbours, A, B, C: graphs.is_separated(neighbours, [min(A)], B, C),
                EVERY_PAIR,
            ),
        ],
    ),
    Exercise(
        models.partition_function,
        inputs=inputs.clique_tables,
        points=2,
        mistakes=[
            Mistake(
                "potentials added",
                lambda n_values, cliques, potentials: np.sum(
                    wrong.lookups(n_values, cliques, potentials)
                ),
                "Energies add, but potentials multiply.",
            ),
            Mistake(
                "each potential summed by itself",
                lambda n_values, cliques, potentials: math.prod(map(np.sum, potentials)),
                "Cliques share variables, so multiply first and sum afterwards.",
            ),
            Mistake(
                "cliques taken in rising order",
                lambda n_values, cliques, potentials: np.sum(
                    math.prod(wrong.lookups(n_values, list(map(sorted, cliques)), potentials))
                ),
                "A potential's axes follow the order in which its clique lists the variables.",
            ),
            Mistake(
                "a variable in no clique skipped",
                wrong.skips_loose_variables,
                "The sum runs over the values of every variable, even one that no potential uses.",
            ),
        ],
    ),
    Exercise(
        models.boltzmann_joint,
        inputs=inputs.machines,
        points=2,
        compare=PROBABILITIES,
        mistakes=[
            Mistake(
                "each pair counted twice",
                lambda weights, biases: models.boltzmann_joint(2 * weights, biases),
                "A symmetric matrix holds each pair twice, but the energy counts it once.",
            ),
            Mistake(
                "the sign of the energy",
                lambda weights, biases: models.boltzmann_joint(-weights, -biases),
                "Low energy is high probability: a positive bias favours switching a unit on.",
            ),
            Mistake(
                "units of -1 and +1",
                lambda weights, biases: softmax(wrong.boltzmann_scores(weights, biases, off=-1)),
                "Here a unit is 0 or 1.",
            ),
            Mistake(
                "axes in reverse order",
                lambda weights, biases: models.boltzmann_joint(weights, biases).T,
                "The first axis belongs to unit 0. In a flat list of states it changes slowest.",
            ),
            Mistake(
                "overflow",
                lambda weights, biases: wrong.normalised(
                    np.exp(wrong.boltzmann_scores(weights, biases))
                ),
                "Adding a constant to every energy changes no probability. Use that before exp.",
            ),
        ],
    ),
    Exercise(
        graphs.moralise,
        inputs=inputs.dags,
        points=1,
        mistakes=[
            Mistake(
                "parents left unjoined",
                graphs.skeleton,
                "A child's table involves all its parents at once, so they must form a clique.",
            ),
            Mistake(
                "some pairs of parents missed",
                wrong.marries_neighbours_in_the_list,
                "Three parents make three pairs. Join every two of them.",
            ),
            Mistake(
                "siblings joined",
                lambda parents: graphs.moralise(graphs.reverse_edges(parents)),
                "Join the parents of a common child, not the children of a common parent.",
            ),
            Mistake(
                "arrows kept one way",
                lambda parents: [
                    {u for u in near if v not in parents[u]}
                    for v, near in enumerate(graphs.moralise(parents))
                ],
                "An undirected edge is listed at both its ends: a child is its parent's neighbour "
                "too.",
            ),
            Mistake(
                "a parent joined to itself",
                lambda parents: [
                    near | {v} if any(v in nodes for nodes in parents) else near
                    for v, near in enumerate(graphs.moralise(parents))
                ],
                "Join each parent to the other parents only.",
            ),
        ],
    ),
    Exercise(
        graphs.is_d_separated,
        inputs=inputs.d_separations,
        points=3,
        compare=Exact(),
        mistakes=[
            *(
                Mistake(name, wrong.d_separation_by(opens), hint)
                for name, opens, hint in wrong.COLLIDER_RULES
            ),
            Mistake(
                "the whole graph moralised",
                lambda parents, A, B, C: graphs.is_separated(graphs.moralise(parents), A, B, C),
                "A collider with nothing observed at or below it must block. Keep only A, B, C "
                "and their ancestors before you moralise.",
            ),
            Mistake(
                "C and its ancestors dropped",
                wrong.ancestors_of_the_ends_only,
                "The observed nodes and their ancestors stay in the graph that you moralise.",
            ),
            Mistake(
                "only directed paths followed",
                wrong.directed_paths_only,
                "A path may run against the arrows: a common cause makes its effects dependent.",
            ),
            Mistake(
                "one pair taken as enough",
                wrong.one_pair_suffices(graphs.is_d_separated),
                EVERY_PAIR,
            ),
            Mistake(
                "A, B and C dropped, and only their ancestors kept",
                wrong.ancestors_alone,
                "A node is not its own ancestor, so add A, B and C to the nodes that you keep.",
            ),
        ],
    ),
    Exercise(
        models.network_precision,
        inputs=inputs.linear_networks,
        points=2,
        mistakes=[
            Mistake(
                "the covariance returned",
                lambda weights, variances: np.linalg.inv(
                    models.network_precision(weights, variances)
                ),
                "The precision is the inverse of the covariance, and needs no matrix inverse.",
            ),
            Mistake(
                "the transpose on the wrong factor",
                lambda weights, variances: models.network_precision(weights.T, variances),
                "Row i of the weights belongs to the child i. Write the exponent in terms of the "
                "noises, and see where the transpose falls.",
            ),
            Mistake(
                "multiplying by the variances",
                lambda weights, variances: models.network_precision(weights, 1 / variances),
                "More noise means less precision.",
            ),
            Mistake(
                "variances taken for standard deviations",
                lambda weights, variances: models.network_precision(weights, variances**2),
                "The variances are already squared.",
            ),
            Mistake(
                "the sign of the weights",
                lambda weights, variances: models.network_precision(-weights, variances),
                "Solve each equation for its noise: the parents move to the other side.",
            ),
            Mistake(
                "* for a matrix product",
                lambda weights, variances: np.diag(1 / variances),
                "`*` multiplies entry by entry, which loses the weights here. The matrix product "
                "is `@`.",
            ),
        ],
    ),
]
