"""Priors on a learnable adjacency matrix."""

from dataclasses import dataclass, fields

import torch
from torch import Tensor

from ..errors import check_amount

# For larger products NumPy's library starts threads, which would spin and slow torch's own.
MAX_COMPILED_NODES = 64


@dataclass(frozen=True, kw_only=True)
class Prior:
    """A preference for few edges and no cycle, under which a `PCGraph` learns its adjacency.

    For a square matrix A over N nodes, its energy is λ₁ Σ|A| + λ₂ ΣA²/2 + λ₃ (tr exp(A ∘ A) − N)
    (Salvatori et al. 2024, §4). The last term is 0 just when A is acyclic (Zheng et al. 2018).

    Arguments:
        l1: λ₁, the weight of the Laplace prior, which favours few edges.
        l2: λ₂, the weight of the Gaussian prior, which favours weak edges.
        acyclicity: λ₃, the weight of the prior against cycles.

    Example:
        >>> prior = pce.Prior(l1=0.5, acyclicity=1.0)
        >>> graph = pce.PCGraph(["x", "y"], [("x", "y")], prior=prior)
        >>> graph.adjacency.tolist()
        [[0.0, 1.0], [0.0, 0.0]]
    """

    l1: float = 0.0
    l2: float = 0.0
    acyclicity: float = 0.0

    def __post_init__(self) -> None:
        for field in fields(self):
            check_amount(field.name, getattr(self, field.name))

    def energy(self, adjacency: Tensor) -> Tensor:
        """Compute the prior's energy.

        Arguments:
            adjacency: The square matrix A.

        Returns:
            A tensor that holds one number.

        Example:
            >>> round(prior.energy(graph.adjacency).item(), 3)
            0.5
        """
        energy = self.l1 * adjacency.abs().sum() + self.l2 * adjacency.square().sum() / 2
        if self.acyclicity:
            cycles = torch.matrix_exp(adjacency.square()).trace() - len(adjacency)
            energy = energy + self.acyclicity * cycles
        return energy

    def gradient(self, adjacency: Tensor) -> Tensor:
        """Compute the gradient of the prior's energy, without autograd.

        Arguments:
            adjacency: The square matrix A.

        Returns:
            A tensor with the shape of A.

        Example:
            >>> prior.gradient(graph.adjacency).tolist()
            [[0.0, 0.5], [0.0, 0.0]]
        """
        if adjacency.is_cpu and len(adjacency) <= MAX_COMPILED_NODES:
            from .compiled.prior import prior_gradient

            weights = map(float, (self.l1, self.l2, self.acyclicity))
            matrix = adjacency.detach().double().contiguous().numpy()
            return torch.from_numpy(prior_gradient(matrix, *weights)).to(adjacency.dtype)
        gradient = self.l1 * adjacency.sign() + self.l2 * adjacency
        if self.acyclicity:
            gradient += 2 * self.acyclicity * torch.matrix_exp(adjacency.square()).T * adjacency
        return gradient
