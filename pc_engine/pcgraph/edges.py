"""What edges are: blocks of linear maps, and torch modules. `links` runs them fast."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from numbers import Real
from typing import Any

import torch
from torch import Tensor, nn

from ..errors import InputError
from .activations import ACTIVATIONS
from .layers import Chain, Layers
from .nodes import Nodes, as_tuple, width, within
from .products import has_wide_layer

Pair = tuple[str, str]

# These constants set only the speed.
# Up to this many weights, the calls to torch are a large part of a step. So one product with zeros
# in it replaces several without.
SMALL_BLOCK = 2**16
# Each block costs a few calls to torch in every step. More blocks than this are merged into one,
# provided that edges fill at least this share of it.
MAX_BLOCKS, MIN_FILL = 8, 0.5
# A product into this many units is long enough to hide the cost of its call.
WIDE_NODE = 512
# Writing one zero by its index costs as much as multiplying about this many weights by the mask.
INDEXING_COST = 32


class LinearBlock(nn.Module):
    r"""Many linear edges as one product: μ = f(x) (W ∘ M ∘ A). Salvatori et al. (2024), Eq. 2.

    W spans the columns from the first source to the last, and from the first target to the last.
    The mask M is 0 where there is no edge, and so is W. A is the adjacency, if there is one.
    A block that is not `learned` holds fixed numbers.
    """

    mask: Tensor
    zeros: Tensor | None
    source_nodes: Tensor
    target_nodes: Tensor

    def __init__(self, nodes: Nodes, pairs: Sequence[Pair], activation: str, learned: bool) -> None:
        super().__init__()
        self.learned = learned
        self.nodes, self.pairs, self.activation = nodes, list(pairs), activation
        self.sources = nodes.span(source for source, _ in pairs)
        self.targets = nodes.span(target for _, target in pairs)
        mask = torch.zeros(width(self.sources), width(self.targets))
        for source, target in pairs:
            mask[self.window(source, target)] = 1
            if source == target:  # A unit that predicted itself would never have an error.
                mask[self.window(source, target)].fill_diagonal_(0)
        zeros = (mask == 0).flatten().nonzero().flatten()
        few_zeros = len(zeros) <= mask.numel() // INDEXING_COST
        self.register_buffer("zeros", zeros if few_zeros else None, persistent=False)
        self.register_buffer("mask", mask, persistent=False)
        self.register_buffer("source_nodes", nodes.owners()[self.sources], persistent=False)
        self.register_buffer("target_nodes", nodes.owners()[self.targets], persistent=False)
        self.weight = nn.Parameter(torch.zeros_like(mask), requires_grad=learned)

    def window(self, source: str, target: str) -> tuple[slice, slice]:
        """Return where an edge's weights lie in W."""
        columns = self.nodes.columns
        return self.within(columns[source], columns[target])

    def matrix(self, source: str, target: str) -> Tensor:
        return self.weight.detach()[self.window(source, target)]

    def within(self, sources: slice, targets: slice) -> tuple[slice, slice]:
        """Translate columns of the state into rows and columns of W."""
        return within(sources, self.sources), within(targets, self.targets)

    def apply_mask(self, gradient: Tensor) -> None:
        """Multiply by M in place, without a pass over the whole if M has few zeros."""
        if self.zeros is None:
            gradient *= self.mask
        elif len(self.zeros):
            gradient.view(-1).index_fill_(0, self.zeros, 0)

    def forward(self, state: Tensor, adjacency: Tensor | None) -> Tensor:
        weight = self.weight * self.mask
        if adjacency is not None:
            weight = weight * adjacency[self.source_nodes][:, self.target_nodes]
        return ACTIVATIONS[self.activation].apply(state[:, self.sources]) @ weight


class ModuleEdge(nn.Module):
    """Any module, from the values of its sources to a prediction of one target.

    Sources are joined along their first axis, as channels are. If their other axes differ, they are
    flattened first.

    Attributes:
        is_layers: Whether the module is our own `Chain`, a function of its weights alone.
        strength: In a pruned graph, what the adjacency had been for this edge.
    """

    strength: Tensor | None

    def __init__(
        self, nodes: Nodes, sources: Sequence[str], target: str, module: nn.Module
    ) -> None:
        super().__init__()
        self.module, self.wide = module, has_wide_layer(module)
        self.is_layers = isinstance(module, Chain)
        self.register_buffer("strength", None)
        self.pairs = [(source, target) for source in sources]
        self.inputs = [nodes.columns[source] for source in sources]
        self.targets = nodes.columns[target]
        self.entry = nodes.index[sources[0]], nodes.index[target]
        others = {nodes.shapes[source][1:] for source in sources}
        self.input_shape = (-1, *others.pop()) if len(others) == 1 and not self.is_layers else (-1,)
        self.output_shape = nodes.shapes[target]

    @property
    def reads_runs(self) -> bool:
        """Whether it is `Layers` of which each reads one run of columns."""
        adjoin = all(one.stop == other.start for one, other in pairwise(self.inputs))
        return isinstance(self.module, Chain) and (adjoin or bool(self.module.encoders))

    def matrix(self, source: str, target: str) -> Tensor | None:
        """Return a source's weights, if the edge is one layer."""
        chain = self.module
        if not isinstance(chain, Chain) or chain.encoders or len(chain.decoder) > 1:
            return None
        by_source = chain.get_parameter("decoder.0.weight").detach().split(chain.inputs)
        return by_source[self.pairs.index((source, target))]

    def gather(self, state: Tensor) -> Tensor:
        return torch.cat([state[:, span] for span in self.inputs], dim=1)

    def predict(self, inputs: Tensor, adjacency: Tensor | None) -> Tensor:
        prediction = self.module(inputs.unflatten(1, self.input_shape))
        expected = (len(inputs), *self.output_shape)
        if prediction.shape not in (expected, (len(inputs), width(self.targets))):
            raise InputError(
                f"The module into {self.pairs[0][1]!r} returned shape "
                f"{tuple(prediction.shape)}, not {expected}."
            )
        prediction = prediction.flatten(1)
        strength = self.strength if adjacency is None else adjacency[self.entry]
        return prediction if strength is None else strength * prediction

    def forward(self, state: Tensor, adjacency: Tensor | None) -> Tensor:
        return self.predict(self.gather(state), adjacency)


Edge = LinearBlock | ModuleEdge


def build_edges(
    nodes: Nodes, specs: Iterable[Sequence[Any]], activation: str, unactivated: Collection[str]
) -> list[Edge]:
    """Turn the tuples that `PCGraph` takes into blocks and module edges."""
    learned: dict[str, list[Pair]] = defaultdict(list)
    fixed: dict[Pair, float] = {}
    edges: list[Edge] = []
    seen: set[Pair] = set()
    for spec in specs:
        if isinstance(spec, str) or len(spec) not in (2, 3) or not spec[0]:
            raise InputError(
                f"Write the edge {spec!r} as (source, target) or (source, target, map)."
            )
        sources, target, kind = as_tuple(spec[0]), spec[1], spec[2] if len(spec) == 3 else None
        nodes.check([*sources, target])
        pairs = [(source, target) for source in sources]
        for pair in pairs:
            if pair in seen:
                raise InputError(f"The edge {pair[0]!r} → {target!r} is there twice. Keep one.")
            seen.add(pair)
        if kind is None:
            for pair in pairs:
                learned["identity" if pair[0] in unactivated else activation].append(pair)
        elif isinstance(kind, Real):
            fixed |= dict.fromkeys(pairs, float(kind))
        elif isinstance(kind, Layers):
            inputs = [width(nodes.columns[source]) for source in sources]
            chain = Chain(kind, inputs, width(nodes.columns[target]))
            edges.append(ModuleEdge(nodes, sources, target, chain))
        elif isinstance(kind, nn.Module):
            edges.append(ModuleEdge(nodes, sources, target, kind))
        else:
            raise InputError(
                f"The map into {target!r} must be a number, Layers or a torch.nn.Module."
            )
    for function, own in learned.items():
        edges += [_learned_block(nodes, pairs, function) for pairs in _blocks(nodes, own)]
    edges += [_fixed_block(nodes, pairs, fixed) for pairs in _blocks(nodes, list(fixed))]
    return edges


def edge_mask(nodes: Nodes, edges: Iterable[Edge]) -> Tensor:
    """Return 1 in each entry of an adjacency that has an edge."""
    mask = torch.zeros(len(nodes.index), len(nodes.index))
    for edge in edges:
        if isinstance(edge, ModuleEdge) and len(edge.pairs) > 1:
            raise InputError(
                f"An adjacency weighs one edge at a time, but the module into "
                f"{edge.pairs[0][1]!r} has several sources. Give each source its own module."
            )
        for source, target in edge.pairs:
            mask[nodes.index[source], nodes.index[target]] = 1
    return mask


def weights_into(edges: Iterable[Edge], targets: Collection[str]) -> set[Tensor]:
    """Return the weights of the blocks that predict only these, and that learn."""
    blocks = (edge for edge in edges if isinstance(edge, LinearBlock))
    into = (block for block in blocks if all(target in targets for _, target in block.pairs))
    return {block.weight for block in into if block.weight.requires_grad}


def _blocks(nodes: Nodes, pairs: list[Pair]) -> list[list[Pair]]:
    """Join the edges of targets that have the same sources, so that absent edges cost nothing."""
    sources = defaultdict(set)
    for source, target in pairs:
        sources[target].add(source)
    # A wide target gains nothing by sharing. Alone, it can be skipped when it is in `do`.
    keys = {
        target: target if width(nodes.columns[target]) >= WIDE_NODE else frozenset(own)
        for target, own in sources.items()
    }
    blocks = defaultdict(list)
    for pair in pairs:
        blocks[keys[pair[1]]].append(pair)
    area = width(nodes.span(s for s, _ in pairs)) * width(nodes.span(sources))
    used = sum(width(nodes.columns[s]) * width(nodes.columns[t]) for s, t in pairs)
    if pairs and (area <= SMALL_BLOCK or (len(blocks) > MAX_BLOCKS and used >= MIN_FILL * area)):
        return [pairs]
    return list(blocks.values())


def _learned_block(nodes: Nodes, pairs: list[Pair], activation: str) -> LinearBlock:
    block = LinearBlock(nodes, pairs, activation, learned=True)
    # The start of `torch.nn.Linear`: uniform within ±1 / √fan-in.
    fan_in = block.mask.sum(dim=0).clamp(min=1)
    block.weight.detach().uniform_(-1, 1).mul_(block.mask / fan_in.sqrt())
    return block


def _fixed_block(nodes: Nodes, pairs: list[Pair], gains: dict[Pair, float]) -> LinearBlock:
    block = LinearBlock(nodes, pairs, "identity", learned=False)
    for source, target in pairs:
        window = block.weight[block.window(source, target)]
        if source == target or window.shape[0] != window.shape[1]:
            raise InputError(
                f"A fixed weight joins two nodes of one size, unlike {source!r} → {target!r}."
            )
        window.fill_diagonal_(gains[source, target])
    return block
