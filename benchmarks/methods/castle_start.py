"""The first weights of the authors' networks, down to TensorFlow's own random numbers.

Their code gives every first layer and every head one seed, so all sub-networks start alike. The
shared layers had no seed when the paper's figures were made (their commit eae6ddc). The released
script gives them that same seed.
"""

from typing import Any

import numpy as np

from pc_engine import CastleNetwork

# Philox-4x32-10 (Salmon et al. 2011): its multipliers, and what each round adds to the key.
MULTIPLIERS, KEY_STEPS, ROUNDS = (0xD2511F53, 0xCD9E8D57), (0x9E3779B9, 0xBB67AE85), 10
WORD = 0xFFFFFFFF
# TensorFlow reads the seeds (0, 0) as "unseeded", so it puts this in the second one's place.
INSTEAD_OF_ZERO = 2**31 - 1
# It makes a uniform number from this many bits, and keeps it above a floor for the logarithm.
BITS, FLOOR = 23, 1e-7
# The deviation of the first layer's weights and biases. All others have 1.
FIRST_DEVIATION = 0.01
# An operation without a seed takes its place in the graph as one. In the TensorFlow 1.15 graph that
# their repository once held, the first shared matrix is drawn at place 12 + 40 D, and each later
# tensor 9 places on.
FIRST_PLACE, PLACES_A_VARIABLE, PLACES_A_TENSOR = 12, 40, 9


def tensorflow_normal(count: int, graph_seed: int, seed: int) -> np.ndarray:
    """Return what `tf.random.normal([count], seed=seed)` gives after `set_seed(graph_seed)`."""
    blocks: Any = np.arange(-(-count // 4), dtype=np.uint64)  # Each gives four numbers.
    second_seed = seed if graph_seed or seed else INSTEAD_OF_ZERO
    a, b, c, d = blocks, 0 * blocks, 0 * blocks + second_seed, 0 * blocks
    for round_ in range(ROUNDS):
        low, high = (graph_seed + round_ * KEY_STEPS[0]) & WORD, (round_ * KEY_STEPS[1]) & WORD
        first, second = a * MULTIPLIERS[0], c * MULTIPLIERS[1]
        a, b, c, d = second >> 32 ^ b ^ low, second & WORD, first >> 32 ^ d ^ high, first & WORD
    uniform = (np.stack([a, b, c, d], axis=1).reshape(-1, 2) % 2**BITS) / 2**BITS
    # Box and Muller's transform.
    radius, angle = np.sqrt(-2 * np.log(uniform[:, :1].clip(FLOOR))), 2 * np.pi * uniform[:, 1:]
    return (radius * np.hstack([np.sin(angle), np.cos(angle)])).ravel()[:count]


def start_as_the_authors(
    network: CastleNetwork, member: int, draw: int, released: bool = False
) -> None:
    """Give a member the weights that their code starts from with the seed `draw`.

    Each variable has one column. Their matrices are (inputs, outputs), and their first column is
    the target, which is our last.
    """
    first, first_bias, *shared, head, head_bias = (part[member] for part in network.layers())
    size, _, columns = first.shape

    def tensor(inputs: int, outputs: int, seed: int = draw) -> np.ndarray:
        return tensorflow_normal(inputs * outputs, draw, seed).reshape(inputs, outputs).T

    first[:] = FIRST_DEVIATION * np.roll(tensor(columns, size), -1, axis=1)[:, None]
    first *= network.allowed[member].T
    first_bias[:] = FIRST_DEVIATION * tensor(1, size)[:, None]
    for index, part in enumerate(shared):
        place = FIRST_PLACE + PLACES_A_VARIABLE * columns + PLACES_A_TENSOR * index
        part[:] = tensor(part.shape[1], part.shape[0], draw if released else place)
    head[:], head_bias[:] = tensor(1, len(head)), tensor(1, 1)
