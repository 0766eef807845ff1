r"""The energy of a node of classes: F = Σ x log(x / p), with p = softmax(μ).

For a one-hot x that is the cross-entropy. Its error, −∂F/∂μ, is x − p. A free x must stay a
distribution, so it moves by mirror descent: a step is added to log x (Beck and Teboulle 2003).
"""

import torch
from torch import Tensor


def logarithm(x: Tensor) -> Tensor:
    return x.clamp(min=torch.finfo(x.dtype).tiny).log()


def divergence(x: Tensor, log_p: Tensor) -> Tensor:
    """Return each row's F."""
    return (x * (logarithm(x) - log_p)).sum(dim=1)


def moved(x: Tensor, step: Tensor) -> Tensor:
    return (logarithm(x) + step).softmax(dim=1)


def on_logits(x: Tensor, force: Tensor) -> Tensor:
    """Turn a gradient by x into the gradient by the logits of x."""
    return x * (force - (x * force).sum(dim=1, keepdim=True))
