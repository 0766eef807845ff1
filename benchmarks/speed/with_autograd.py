"""Plain autograd on the same energy, `PCGraph.energy`, with the same optimiser."""

import torch
from torch import Tensor

from .protocol import serve
from .with_engine import Ours


class Autograd(Ours):
    def update(self, image: Tensor, label: Tensor) -> None:
        graph, network = self.graph, self.network
        do = {"image": image}
        values = graph.relax({"label": label}, do, steps=0, start=network.start)  # type: ignore[arg-type]
        free = [name for name in values if name not in ("image", "label")]
        for _ in range(network.steps):
            values |= {name: values[name].detach().requires_grad_() for name in free}
            slopes = torch.autograd.grad(graph.energy(values, do).sum(), [values[n] for n in free])
            for name, slope in zip(free, slopes, strict=True):
                values[name] = values[name].detach() - network.rate * slope
        energy = graph.energy(values, do).mean()
        if graph.prior is not None and graph.adjacency is not None:
            energy = energy + graph.prior.energy(graph.adjacency)
        self.optimizer.zero_grad()
        energy.backward()
        self.optimizer.step()


if __name__ == "__main__":
    serve(Autograd)
