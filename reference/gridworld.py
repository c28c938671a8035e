"""Models for `reference.mdp`: gridworlds, and Gymnasium's toy-text transition tables."""

from collections.abc import Mapping, Sequence

import numpy as np

from reference.arguments import UNIT_INTERVAL, Array, Matrix, checked, jointly

Cell = tuple[int, int]
Jumps = Mapping[Cell, tuple[Cell, float]]
Outcome = tuple[float, int, float, bool]


def _is_a_map(layout: Sequence[str], exits: Mapping[str, float], jumps: Jumps | None) -> None:
    if isinstance(layout, str) or len({len(row) for row in layout}) != 1 or not layout[0]:
        raise ValueError("layout must be a list of strings, all of one length")
    if unknown := set("".join(layout)) - {".", "#", *exits}:
        raise ValueError(f"layout holds {sorted(unknown)}, which are not '.', '#' or in exits")
    for source, (target, _) in (jumps or {}).items():
        for (row, column), allowed in ((source, {"."}), (target, {".", *exits})):
            inside = 0 <= row < len(layout) and 0 <= column < len(layout[0])
            if not inside or layout[row][column] not in allowed:
                raise ValueError(f"a jump cannot use the cell {(row, column)}")


@checked(slip=UNIT_INTERVAL)
@jointly(_is_a_map)
def gridworld(
    layout: Sequence[str],
    exits: Mapping[str, float],
    step_reward: float = 0,
    slip: float = 0,
    bump_reward: float = 0,
    jumps: Jumps | None = None,
) -> tuple[Array, Matrix]:
    """Return (P, R) for a grid. State row * width + column; actions up, right, down, left.

    Args:
        layout: one string a row. "." is open, "#" is a wall, and any other character is an
            exit. Walls and exits are terminal states.
        exits: the extra reward for entering each kind of exit, such as {"G": 1}.
        step_reward: the reward for every move.
        slip: the probability of veering at a right angle, half of it to each side.
        bump_reward: the extra reward for hitting a wall or the edge, which leaves you in place.
        jumps: {cell: (target, reward)}. Any action there goes to the target, for that reward.
    """
    height, width = len(layout), len(layout[0])
    # Fractions among the arguments give exact arrays.
    dtype = np.result_type(float, np.array([step_reward, slip, bump_reward]))
    P = np.zeros((height * width, 4, height * width), dtype=dtype)
    R = np.zeros((height * width, 4), dtype=dtype)
    steps = [(-1, 0), (0, 1), (1, 0), (0, -1)]
    # For each way that the agent may go, the actions that can send it there, and how likely each is.
    veering = [(turn, chance) for turn in (-1, 1) if (chance := slip / 2)]
    senders = [[((way + turn) % 4, p) for turn, p in [(0, 1 - slip), *veering]] for way in range(4)]
    for state, (row, column) in enumerate(np.ndindex(height, width)):
        if layout[row][column] != ".":
            P[state, :, state] = 1
        elif jumps and (row, column) in jumps:
            (r, c), R[state] = jumps[row, column]
            P[state, :, r * width + c] = 1
        else:
            for heading, (down, across) in enumerate(steps):
                r, c = row + down, column + across
                if 0 <= r < height and 0 <= c < width and layout[r][c] != "#":
                    target, extra = r * width + c, exits.get(layout[r][c], 0)
                else:
                    target, extra = state, bump_reward
                for action, chance in senders[heading]:
                    P[state, action, target] += chance
                    R[state, action] += chance * (step_reward + extra)
    return P, R


def from_gymnasium(table: Mapping[int, Mapping[int, Sequence[Outcome]]]) -> tuple[Array, Matrix]:
    """Return (P, R) from `env.unwrapped.P`, with one extra terminal state at the end.

    table[s][a] lists (probability, next state, reward, terminated). A move that terminates leads
    to the extra state: in Taxi and CliffWalking the state that it names is not absorbing.
    """
    n_states = len(table)
    if n_states == 0 or set(table) != set(range(n_states)):
        raise ValueError("the table's states must be numbered from 0, without gaps")
    n_actions = len(table[0])
    P = np.zeros((n_states + 1, n_actions, n_states + 1))
    R = np.zeros((n_states + 1, n_actions))
    P[n_states, :, n_states] = 1
    for state, actions in table.items():
        if set(actions) != set(range(n_actions)):
            raise ValueError(f"state {state} must have the actions 0 to {n_actions - 1}")
        for action, outcomes in actions.items():
            for probability, target, reward, terminated in outcomes:
                if target not in table:
                    raise ValueError(f"state {state} leads to the unknown state {target}")
                P[state, action, n_states if terminated else target] += probability
                R[state, action] += probability * reward
    if (P < 0).any() or not np.allclose(P.sum(axis=2), 1):
        raise ValueError("the outcomes of each action must have probabilities that sum to 1")
    return P, R
