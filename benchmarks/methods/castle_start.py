"""The first weights of the authors' networks, down to TensorFlow's own random numbers.

Their code gives every tensor the same seed. So all sub-networks start alike, and each tensor is the
beginning of one stream. On unscaled tables the results depend on that draw.
"""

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


def tensorflow_normal(count: int, graph_seed: int, seed: int) -> np.ndarray:
    """Return what `tf.random.normal([count], seed=seed)` gives after `set_seed(graph_seed)`."""
    blocks = np.arange(-(-count // 4), dtype=np.uint64)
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


def start_as_the_authors(network: CastleNetwork, draw: int) -> None:
    """Set the weights that their code starts from with the seed `draw`. Variables have one column.

    Their matrices are (inputs, outputs), and their first column is the target, which is our last.
    """
    first, first_bias, *shared, head, head_bias = network.layers()
    _, size, _, columns = first.shape
    stream = tensorflow_normal(size * max(size, columns), draw, draw)

    def tensor(inputs: int, outputs: int) -> np.ndarray:
        return stream[: inputs * outputs].reshape(inputs, outputs).T

    first[:] = FIRST_DEVIATION * np.roll(tensor(columns, size), -1, axis=1)[:, None]
    first *= network.allowed.mT[:, None]
    first_bias[:] = FIRST_DEVIATION * tensor(1, size)[:, None]
    for part in shared:
        part[:] = tensor(part.shape[2], part.shape[1])
    head[:], head_bias[:] = tensor(1, head.shape[1]), stream[0]
