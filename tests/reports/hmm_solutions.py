"""Right answers to three HMM exercises, each written afresh in the style of a simulated student.

They are model-written. Several are the obvious NumPy translation of the formula, on purpose.
"""

SOLUTIONS = {
    "loops": """
def forward(start, trans, emit, obs):
    T = len(obs)
    K = len(start)
    alpha = np.zeros((T, K))
    for k in range(K):
        alpha[0][k] = start[k] * emit[k][obs[0]]
    for t in range(1, T):
        for j in range(K):
            s = 0
            for i in range(K):
                s += alpha[t - 1][i] * trans[i][j]
            alpha[t][j] = s * emit[j][obs[t]]
    return alpha

def backward(trans, emit, obs):
    T = len(obs)
    K = len(trans)
    beta = np.zeros((T, K))
    for k in range(K):
        beta[T - 1][k] = 1
    for t in range(T - 2, -1, -1):
        for i in range(K):
            for j in range(K):
                beta[t][i] += trans[i][j] * emit[j][obs[t + 1]] * beta[t + 1][j]
    return beta

def viterbi(start, trans, emit, obs):
    T = len(obs)
    K = len(start)
    score = np.zeros((T, K))
    back = np.zeros((T, K), dtype=int)
    for k in range(K):
        score[0][k] = np.log(start[k]) + np.log(emit[k][obs[0]])
    for t in range(1, T):
        for j in range(K):
            best = -np.inf
            for i in range(K):
                value = score[t - 1][i] + np.log(trans[i][j])
                if value > best:
                    best = value
                    back[t][j] = i
            score[t][j] = best + np.log(emit[j][obs[t]])
    state = np.argmax(score[T - 1])
    path = [state]
    for t in range(T - 1, 0, -1):
        state = back[t][state]
        path.insert(0, state)
    return path
""",
    "textbook": """
def forward(start, trans, emit, obs):
    T, K = len(obs), len(start)
    alpha = np.zeros((T, K))
    alpha[0] = start * emit[:, obs[0]]
    for t in range(1, T):
        alpha[t] = (alpha[t - 1] @ trans) * emit[:, obs[t]]
    return alpha

def backward(trans, emit, obs):
    T, K = len(obs), trans.shape[0]
    beta = np.ones((T, K))
    for t in range(T - 2, -1, -1):
        beta[t] = trans @ (emit[:, obs[t + 1]] * beta[t + 1])
    return beta

def viterbi(start, trans, emit, obs):
    T, K = len(obs), len(start)
    delta = np.zeros((T, K))
    psi = np.zeros((T, K), dtype=int)
    delta[0] = np.log(start) + np.log(emit[:, obs[0]])
    for t in range(1, T):
        scores = delta[t - 1][:, None] + np.log(trans)
        psi[t] = np.argmax(scores, axis=0)
        delta[t] = np.max(scores, axis=0) + np.log(emit[:, obs[t]])
    path = np.zeros(T, dtype=int)
    path[-1] = np.argmax(delta[-1])
    for t in range(T - 2, -1, -1):
        path[t] = psi[t + 1, path[t + 1]]
    return path
""",
    "lecture": """
def forward(start, trans, emit, obs):
    a = np.empty((len(obs), trans.shape[0]))
    a[0] = start * emit[:, obs[0]]
    for i in range(1, len(obs)):
        a[i] = emit[:, obs[i]] * (trans.T @ a[i - 1])
    return a

def backward(trans, emit, obs):
    b = np.empty((len(obs), trans.shape[0]))
    b[-1] = 1.0
    for i in reversed(range(len(obs) - 1)):
        b[i] = trans @ (b[i + 1] * emit[:, obs[i + 1]])
    return b

def viterbi(start, trans, emit, obs):
    A, B = np.log(trans), np.log(emit)
    n = len(obs)
    v = np.log(start) + B[:, obs[0]]
    ptr = np.empty((n, len(start)), int)
    for i in range(1, n):
        cand = A.T + v
        ptr[i] = cand.argmax(axis=1)
        v = cand.max(axis=1) + B[:, obs[i]]
    z = np.empty(n, int)
    z[-1] = v.argmax()
    for i in reversed(range(1, n)):
        z[i - 1] = ptr[i, z[i]]
    return z
""",
    "columns": """
def forward(start, trans, emit, obs):
    n_states = trans.shape[0]
    n_steps = len(obs)
    table = np.zeros((n_steps, n_states))
    table[0, :] = start * emit[:, obs[0]]
    for t in range(1, n_steps):
        for s in range(n_states):
            table[t, s] = np.sum(table[t - 1, :] * trans[:, s]) * emit[s, obs[t]]
    return table

def backward(trans, emit, obs):
    n_states = trans.shape[0]
    n_steps = len(obs)
    table = np.zeros((n_steps, n_states))
    table[-1, :] = 1
    for t in range(n_steps - 2, -1, -1):
        for s in range(n_states):
            table[t, s] = np.sum(trans[s, :] * emit[:, obs[t + 1]] * table[t + 1, :])
    return table

def viterbi(start, trans, emit, obs):
    n_states = trans.shape[0]
    n_steps = len(obs)
    table = np.full((n_steps, n_states), -np.inf)
    parent = np.zeros((n_steps, n_states), dtype=int)
    table[0, :] = np.log(start * emit[:, obs[0]])
    for t in range(1, n_steps):
        for s in range(n_states):
            options = table[t - 1, :] + np.log(trans[:, s])
            parent[t, s] = np.argmax(options)
            table[t, s] = options[parent[t, s]] + np.log(emit[s, obs[t]])
    states = [int(np.argmax(table[-1, :]))]
    for t in range(n_steps - 1, 0, -1):
        states.append(parent[t, states[-1]])
    states.reverse()
    return np.array(states)
""",
    "lists": """
def forward(start, trans, emit, obs):
    states = range(len(start))
    rows = [[start[k] * emit[k, obs[0]] for k in states]]
    for o in obs[1:]:
        last = rows[-1]
        rows.append([emit[k, o] * sum(last[j] * trans[j, k] for j in states) for k in states])
    return np.array(rows)

def backward(trans, emit, obs):
    states = range(len(trans))
    rows = [[1.0 for _ in states]]
    for o in obs[:0:-1]:
        after = rows[0]
        rows = [[sum(trans[k, j] * emit[j, o] * after[j] for j in states) for k in states]] + rows
    return np.array(rows)

def viterbi(start, trans, emit, obs):
    states = range(len(start))
    best = [(np.log(start[k] * emit[k, obs[0]]), [k]) for k in states]
    for o in obs[1:]:
        extended = []
        for k in states:
            logp, route = max((p + np.log(trans[r[-1], k]), r) for p, r in best)
            extended.append((logp + np.log(emit[k, o]), route + [k]))
        best = extended
    return np.array(max(best)[1])
""",
    "einsum": """
def forward(start, trans, emit, obs):
    lik = emit[:, obs].T
    out = lik.copy()
    out[0] *= start
    for t in range(len(obs) - 1):
        out[t + 1] = np.einsum("i,ij,j->j", out[t], trans, lik[t + 1])
    return out

def backward(trans, emit, obs):
    lik = emit[:, obs].T
    out = np.ones(lik.shape)
    for t in range(len(obs) - 1, 0, -1):
        out[t - 1] = np.einsum("ij,j,j->i", trans, lik[t], out[t])
    return out

def viterbi(start, trans, emit, obs):
    cost = -np.log(emit[:, obs].T)
    move = -np.log(trans)
    cost[0] -= np.log(start)
    for t in range(len(obs) - 1):
        cost[t + 1] += np.min(cost[t].reshape(-1, 1) + move, axis=0)
    result = np.argmin(cost, axis=1)
    t = len(obs) - 1
    while t > 0:
        result[t - 1] = np.argmin(cost[t - 1] + move[:, result[t]])
        t -= 1
    return result
""",
    "dots": """
def forward(start, trans, emit, obs):
    K = trans.shape[0]
    T = obs.shape[0]
    alpha = np.zeros((T, K))
    alpha[0] = start * emit[:, obs[0]]
    for t in range(1, T):
        alpha[t] = np.dot(alpha[t - 1], trans) * emit[:, obs[t]]
    return alpha

def backward(trans, emit, obs):
    K = trans.shape[0]
    T = obs.shape[0]
    beta = np.zeros((T, K))
    beta[T - 1] = np.ones(K)
    for t in range(T - 2, -1, -1):
        beta[t] = np.dot(trans, emit[:, obs[t + 1]] * beta[t + 1])
    return beta

def viterbi(start, trans, emit, obs):
    K = trans.shape[0]
    T = obs.shape[0]
    log_trans = np.log(trans)
    log_emit = np.log(emit)
    V = np.zeros((T, K))
    prev = np.zeros((T, K), dtype=int)
    V[0] = np.log(start) + log_emit[:, obs[0]]
    for t in range(1, T):
        for k in range(K):
            temp = V[t - 1] + log_trans[:, k]
            V[t, k] = np.max(temp) + log_emit[k, obs[t]]
            prev[t, k] = np.argmax(temp)
    path = np.zeros(T, dtype=int)
    path[T - 1] = np.argmax(V[T - 1])
    for t in range(T - 1, 0, -1):
        path[t - 1] = prev[t, path[t]]
    return path
""",
    "running": """
def forward(start, trans, emit, obs):
    history = []
    prior = start
    for x in obs:
        current = prior * emit[:, x]
        history.append(current)
        prior = current.dot(trans)
    return np.vstack(history)

def backward(trans, emit, obs):
    current = np.ones(emit.shape[0])
    history = [current]
    for x in reversed(obs[1:]):
        current = (trans * emit[:, x]).dot(current)
        history.append(current)
    return np.vstack(history[::-1])

def viterbi(start, trans, emit, obs):
    current = start * emit[:, obs[0]]
    choices = []
    for x in obs[1:]:
        current = current / current.max()
        grid = current[:, np.newaxis] * trans * emit[:, x]
        choices.append(np.argmax(grid, 0))
        current = np.amax(grid, 0)
    k = np.argmax(current)
    answer = [k]
    while choices:
        k = choices.pop()[k]
        answer = [k] + answer
    return np.asarray(answer)
""",
}
