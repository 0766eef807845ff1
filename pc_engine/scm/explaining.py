"""Why a row's value is unusual: the Shapley value of each ancestor's noise.

After Budhathoki et al. (2022). What is shared out here is the value's distance from its mean, which
stays informative however far out the row lies.
"""

from collections.abc import Sequence

import numpy as np

from ..threads import in_parallel
from .equations import Equation, Streams, descendants

# The orders in which a row's own noises replace ordinary ones, each also reversed, and the draws
# of ordinary noise for each. A share is then off by about 1/√512 of a deviation of the target.
ORDERS, DRAWS = 8, 32
# Rows that are explained at once.
BATCH = 500


def shares(
    equations: Sequence[Equation], facts: np.ndarray, target: int, rng: np.random.Generator
) -> dict[int, np.ndarray]:
    """Return, for `target` and each ancestor, its share in each row of `facts`.

    Of the noises that pushed the target the way it went, each gets its part of that push.
    """
    needed = {target}
    for equation in reversed(equations):
        needed.update(equation.parents if equation.position in needed else ())
    players, streams = [e for e in equations if e.position in needed], Streams(rng)
    batches = np.array_split(facts, -(-len(facts) // BATCH))
    pushes = np.hstack(in_parallel(lambda own: _pushes(players, own, streams), batches, "batches"))
    along = (pushes * np.sign(pushes.sum(axis=0))).clip(0)
    along[-1, along.sum(axis=0) == 0] = 1  # Nothing moved it, so it is its own cause.
    return {e.position: own for e, own in zip(players, along / along.sum(axis=0), strict=True)}


def _pushes(players: Sequence[Equation], facts: np.ndarray, streams: Streams) -> np.ndarray:
    """Return how far each noise moves the target, or its label's chance, (players, rows)."""
    target, facts = players[-1], np.asfortranarray(np.repeat(facts, DRAWS, axis=0))
    rngs, count = [streams.of(e.column) for e in players], len(facts) // DRAWS
    shuffler, pushes = np.random.default_rng(streams.key), np.zeros((len(players), count))
    places = {equation.position: place for place, equation in enumerate(players)}

    def update(state: np.ndarray, noises: list[np.ndarray], positions: list[int]) -> np.ndarray:
        for j in positions:
            equation = players[places[j]]
            state[:, j] = equation.kind.value(equation.mechanism(state), noises[places[j]])
        x = state[:, target.position]
        score = x == facts[:, target.position] if target.column.labels else x
        return score.reshape(count, DRAWS).mean(axis=1)

    for _ in range(ORDERS):
        order = shuffler.permutation(len(players))
        for turn in (order, order[::-1]):
            pairs = list(zip(players, rngs, strict=True))
            # Every row meets the same ordinary noise.
            noises = [np.concatenate([e.kind.noise(DRAWS, rng)] * count) for e, rng in pairs]
            own = [e.kind.abduce(facts[:, e.position], e.mechanism(facts), r) for e, r in pairs]
            before = update(state := facts.copy(order="F"), noises, list(places))
            for place in turn:
                noises[place], j = own[place], players[place].position
                after = update(state, noises, [j, *descendants(players, [j])])
                pushes[place] += after - before
                before = after
    return pushes / (2 * ORDERS)
