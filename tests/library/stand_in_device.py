"""Runs pytest with a second device, `standin`, which computes on the processor.

Like a GPU, it refuses to mix its tensors with the processor's, or to give NumPy its memory. So it
finds a tensor that was made in the wrong place. It says nothing of a GPU's kernels or speed. Torch
cannot forget a device, so this needs a process of its own:

    python tests/library/stand_in_device.py tests/library/test_gpu.py
"""

import sys

import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils import backend_registration
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

NAME = "standin"
aten = torch.ops.aten
COPIES = (aten.copy_.default, aten._to_copy.default)
# A tensor on a GPU may take its indices from the processor.
INDEXING = (aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_)


class Backend(backend_registration._DummyBackendModule):
    """Its random numbers are the processor's."""

    def get_rng_state(self, device):
        return torch.get_rng_state()

    def set_rng_state(self, state, device):
        torch.set_rng_state(state)


class Remote(torch.Tensor):
    """A tensor on the device. Its numbers are in `local`."""

    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, local):
        layout = {"strides": local.stride(), "storage_offset": local.storage_offset()}
        remote = cls._make_wrapper_subclass(
            cls, local.shape, dtype=local.dtype, device=f"{NAME}:0", **layout
        )
        remote.local = local
        return remote

    @classmethod
    def __torch_dispatch__(cls, operator, types, args=(), kwargs=None):
        return compute(operator, args, kwargs or {})

    # With these two, `Module.to` swaps a parameter whole, and does not only set its `data`.
    def __tensor_flatten__(self):
        return ["local"], None

    @staticmethod
    def __tensor_unflatten__(inner, *_):
        return Remote(inner["local"])

    def __repr__(self):
        return f"Remote({self.local})"

    def __format__(self, style):
        return format(self.local, style)

    def tolist(self):
        return self.local.tolist()

    def numpy(self, *, force=False):
        if not force:
            raise TypeError(f"Can't convert a tensor on {NAME} to NumPy.")
        return self.local.numpy(force=True).copy()


def is_named(device):
    return device is not None and torch.device(device).type == NAME


def local(tensor):
    return tensor.local if isinstance(tensor, Remote) else tensor


def compute(operator, args, kwargs):
    tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor)]
    is_remote = any(isinstance(tensor, Remote) for tensor in tensors)
    if is_remote and operator not in COPIES:
        operands = tensors
        if operator.overloadpacket in INDEXING:
            operands = [arg for arg in args if isinstance(arg, torch.Tensor)]
        if any(tensor.ndim and not isinstance(tensor, Remote) for tensor in operands):
            raise RuntimeError(f"Expected all tensors to be on the same device, in {operator}.")
    if is_named(kwargs.get("device")):
        is_remote, kwargs = True, kwargs | {"device": torch.device("cpu")}
    elif kwargs.get("device") is not None:
        is_remote = False
    inputs = {id(local(tensor)): tensor for tensor in tensors}  # What is written in place returns.
    args, kwargs = tree_map_only(Remote, local, (args, kwargs))

    def placed(result):
        return inputs.get(id(result), Remote(result) if is_remote else result)

    return tree_map_only(torch.Tensor, placed, operator(*args, **kwargs))


class Factories(TorchDispatchMode):
    """Sees the operators that name the device, but take none of its tensors."""

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        return compute(operator, args, kwargs or {})


class Literals(TorchFunctionMode):
    """Torch puts Python's numbers on a device without a dispatch, so they go by the processor."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        converts = function in (torch.tensor, torch.as_tensor) and is_named(kwargs.get("device"))
        if converts and not isinstance(args[0], torch.Tensor):
            return function(*args, **kwargs | {"device": "cpu"}).to(kwargs["device"])
        if function is torch.Tensor.__setitem__ and isinstance(args[2], int | float):
            args = *args[:2], torch.tensor(args[2], dtype=args[0].dtype).to(args[0].device)
        return function(*args, **kwargs)


if __name__ == "__main__":
    backend_registration._setup_privateuseone_for_python_backend(NAME, Backend())
    # Modes belong to one thread, and autograd would give the device another.
    with torch.autograd.set_multithreading_enabled(False), Literals(), Factories():
        sys.exit(pytest.main(sys.argv[1:]))
