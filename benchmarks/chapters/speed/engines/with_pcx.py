"""pcx (Pinchetti et al.), under `jit` with donated buffers. It runs in pcx's own environment."""

from functools import partial
from itertools import product
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pcx.functional as pxf
import pcx.nn as pxnn
import pcx.predictive_coding as pxc
import pcx.utils as pxu
from pcx.core import static

from .protocol import Network, serve

ACTIVATIONS = {"relu": jax.nn.relu, "gelu": partial(jax.nn.gelu, approximate=False)}
FREE, WEIGHTS = pxu.M_hasnot(pxc.VodeParam, frozen=True), pxu.M(pxnn.LayerParam)


class Pcx:
    """Written as pcx's users would, and in the ways that a user who tunes for speed would try.

    Arguments:
        merge: Put all hidden nodes in one Vode, so that their edges are one product.
        unroll: Trace every step, which lets XLA share work between them, in place of a scan.
    """

    def __init__(self, network: Network, merge: bool, unroll: bool) -> None:
        self.network, self.unroll = network, unroll
        image, *hidden, label = network.nodes
        # Each Vode's nodes. The image is an input, so pcx never predicts it.
        self.groups = [[image], *([hidden] if merge else [[name] for name in hidden]), [label]]
        self.sizes = [sum(network.nodes[name] for name in group) for group in self.groups]
        pairs = product(range(len(self.groups)), range(1, len(self.groups)))
        masks = {pair: self._block(network.mask, *pair) for pair in pairs}
        self.masks = {pair: mask for pair, mask in masks.items() if mask.any()}
        first = network.first_weights()

        self.model = model = pxc.EnergyModule()
        model.vodes = [pxc.Vode() for _ in self.groups[1:]]
        model.vodes[-1].h.frozen = True
        model.biases = [pxnn.LayerParam(jnp.zeros(size)) for size in self.sizes[1:]]
        model.weights = [
            pxnn.LayerParam(
                jnp.array(self._block(lambda *e: first.get(e, network.mask(*e)), *pair))
            )
            for pair in self.masks
        ]
        count = len(network.nodes)
        model.adjacency = (
            pxnn.LayerParam(jnp.ones((count, count))) if network.prior else static(None)
        )
        self.optim_w = pxu.Optim(lambda: optax.adam(network.learning_rate), WEIGHTS(model))
        self.train = pxf.jit(donate_argnames=("model", "optim_w"))(self._train)

    def _block(self, part: Any, source: int, target: int) -> np.ndarray:
        return np.block([[part(s, t) for t in self.groups[target]] for s in self.groups[source]])

    def _owners(self, group: int) -> np.ndarray:
        names, nodes = self.groups[group], self.network.nodes
        return np.repeat([list(nodes).index(n) for n in names], [nodes[n] for n in names])

    def _prediction(self, model: Any, image: jax.Array, target: int) -> jax.Array:
        total = model.biases[target - 1].get()
        for (source, end), parameter in zip(self.masks, model.weights, strict=True):
            if end == target:
                weight, adjacency = parameter.get(), model.adjacency.get()
                if not self.masks[source, end].all():
                    weight = weight * self.masks[source, end]
                if adjacency is not None:
                    rows, columns = (
                        np.eye(len(adjacency), dtype="f4")[self._owners(g)] for g in (source, end)
                    )
                    weight = weight * (rows @ adjacency @ columns.T)
                value = model.vodes[source - 1].get("h") if source else image
                total = total + ACTIVATIONS[self.network.activation](value) @ weight
        return total

    def _energy(self, image: jax.Array, *, model: Any) -> jax.Array:
        for target, vode in enumerate(model.vodes, start=1):
            vode(self._prediction(model, image, target))
        return model.energy()

    def _loss(self, image: jax.Array, *, model: Any) -> jax.Array:
        loss = self._energy(image, model=model) / len(image)
        if prior := self.network.prior:
            a = model.adjacency.get()
            loss += prior["l1"] * jnp.abs(a).sum()
            loss += prior["acyclicity"] * jnp.trace(jax.scipy.linalg.expm(a * a))
        return loss

    def _train(self, image: jax.Array, label: jax.Array, *, model: Any, optim_w: Any) -> None:
        for target, vode in enumerate(model.vodes[:-1], start=1):
            by_prediction = self.network.start == "prediction"
            zeros = jnp.zeros((len(image), self.sizes[target]))
            vode.set("h", self._prediction(model, image, target) if by_prediction else zeros)
        model.vodes[-1].set("h", label)
        for vode in model.vodes:
            vode.shape.set(vode.h.shape)
        optim_h = pxu.Optim(lambda: optax.sgd(self.network.rate), FREE(model))

        def step(_: object, *, model: Any, optim_h: Any) -> tuple[tuple[()], None]:
            with pxu.step(model, clear_params=pxc.VodeParam.Cache):
                _, slopes = pxf.value_and_grad(FREE.to([False, True]))(self._energy)(
                    image, model=model
                )
            optim_h.step(model, slopes["model"])
            return (), None

        model.clear_params(pxc.VodeParam.Cache)
        if self.unroll:
            for index in range(self.network.steps):
                step(index, model=model, optim_h=optim_h)
        else:
            pxf.scan(step, xs=jnp.arange(self.network.steps))(model=model, optim_h=optim_h)
        with pxu.step(model, clear_params=pxc.VodeParam.Cache):
            _, slopes = pxf.value_and_grad(WEIGHTS.to([False, True]))(self._loss)(
                image, model=model
            )
        optim_w.step(model, slopes["model"])
        model.clear_params(pxc.VodeParam)

    def convert(self, array: np.ndarray) -> jax.Array:
        return jnp.array(array)

    def update(self, image: jax.Array, label: jax.Array) -> None:
        self.train(image, label, model=self.model, optim_w=self.optim_w)

    def wait(self) -> None:
        jax.block_until_ready([weight.get() for weight in self.model.weights])

    def parameters(self) -> dict[str, np.ndarray]:
        found, names = {}, list(self.network.nodes)
        for (source, target), weight in zip(self.masks, self.model.weights, strict=True):
            for s, t in product(self.groups[source], self.groups[target]):
                rows, columns = (
                    self._owners(source) == names.index(s),
                    self._owners(target) == names.index(t),
                )
                found[f"{s} → {t}"] = np.asarray(weight.get())[np.ix_(rows, columns)]
        if self.network.prior:
            found["adjacency"] = np.asarray(self.model.adjacency.get())
        return found


if __name__ == "__main__":
    serve(Pcx, "pcx", "jax", "optax")
