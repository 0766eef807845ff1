"""Keeps each module one function throughout a batch, although relaxation runs it at every step.

Otherwise dropout would give each step another energy to descend, and batch normalisation would
count the batch once a step.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from .edges import Edge, ModuleEdge


class Replay:
    """Gives each run of a module the buffers and the random numbers that its first run had.

    The buffers keep what the last run made of them. That is the run from which the weights learn.
    """

    def __init__(self, module: nn.Module) -> None:
        self._buffers = [
            (owner, name, buffer.clone())
            for owner in module.modules()
            for name, buffer in owner.named_buffers(recurse=False)
            if not nn.parameter.is_lazy(buffer)
        ]
        self._random: list[Tensor] | None = None

    def restore_buffers(self) -> None:
        """Not in place, since autograd may still need the ones of an earlier run."""
        for owner, name, buffer in self._buffers:
            setattr(owner, name, buffer.clone())

    @contextmanager
    def run(self, device: torch.device) -> Iterator[None]:
        if self._random is None:
            before = _random_state(device)
            yield
            drew = not all(map(torch.equal, before, _random_state(device)))
            self._random = before if drew else []
            return
        self.restore_buffers()
        if not self._random:
            yield
            return
        now = _random_state(device)
        _set_random_state(device, self._random)
        try:
            yield
        finally:
            _set_random_state(device, now)


@contextmanager
def replayed(edges: Iterable[Edge], learns: bool) -> Iterator[dict[ModuleEdge, Replay]]:
    """Yield each module's `Replay`. Unless the batch `learns`, the modules are in `eval` mode."""
    modules = (edge for edge in edges if isinstance(edge, ModuleEdge) and not edge.is_layers)
    replays = {edge: Replay(edge.module) for edge in modules}
    paused = [] if learns else [m for edge in replays for m in edge.modules() if m.training]
    for module in paused:
        module.training = False
    try:
        yield replays
    except BaseException:  # A batch that is refused must leave no NaN in the statistics.
        for replay in replays.values():
            replay.restore_buffers()
        raise
    finally:
        for module in paused:
            module.training = True


def _random_state(device: torch.device) -> list[Tensor]:
    if device.type == "cpu":
        return [torch.get_rng_state()]
    return [torch.get_rng_state(), torch.get_device_module(device).get_rng_state(device)]


def _set_random_state(device: torch.device, state: list[Tensor]) -> None:
    torch.set_rng_state(state[0])
    if device.type != "cpu":
        torch.get_device_module(device).set_rng_state(state[1], device)
