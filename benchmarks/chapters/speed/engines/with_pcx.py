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

from .networks import Network, Painter
from .protocol import serve

ACTIVATIONS = {"relu": jax.nn.relu, "gelu": partial(jax.nn.gelu, approximate=False)}
FREE, WEIGHTS = pxu.M_hasnot(pxc.VodeParam, frozen=True), pxu.M(pxnn.LayerParam)


class InPcx:
    """A subclass has a `model` with `weights`, and its `_train` takes a batch."""

    model: Any
    _train: Any

    def _compile(self, learning_rate: float) -> None:
        self.optim_w = pxu.Optim(lambda: optax.adam(learning_rate), WEIGHTS(self.model))
        self.train = pxf.jit(donate_argnames=("model", "optim_w"))(self._train)

    def convert(self, array: np.ndarray) -> jax.Array:
        return jnp.array(array)

    def update(self, *batch: jax.Array) -> None:
        self.values = self.train(*batch, model=self.model, optim_w=self.optim_w)

    def wait(self) -> None:
        jax.block_until_ready([self.values, *(weight.get() for weight in self.model.weights)])


class Pcx(InPcx):
    """Written as pcx's users would, and in the ways that a user who tunes for speed would try.

    Arguments:
        merge: Put all hidden nodes in one Vode, so that their edges are one product. Layers
            activate each source's product alone, so for them it joins only the targets.
        unroll: Trace every step, which lets XLA share work between them, in place of a scan.
    """

    def __init__(self, network: Network, merge: bool, unroll: bool) -> None:
        self.network, self.unroll = network, unroll
        image, *hidden, label = network.nodes
        # Each Vode's nodes. The image is an input, so pcx never predicts it.
        self.groups = [[image], *([hidden] if merge else [[name] for name in hidden]), [label]]
        self.sizes = [sum(network.nodes[name] for name in group) for group in self.groups]
        self.sources = [[name] for name in network.nodes] if network.layers else self.groups
        pairs = product(range(len(self.sources)), range(1, len(self.groups)))
        masks = {pair: self._block(network.mask, *pair) for pair in pairs}
        self.masks = {pair: mask for pair, mask in masks.items() if mask.any()}
        first = network.first_weights()

        self.model = model = pxc.EnergyModule()
        model.vodes = [pxc.Vode() for _ in self.groups[1:]]
        model.vodes[-1].h.frozen = True
        biased = [end for _, end in self.masks] if network.layers else range(1, len(self.groups))
        model.biases = [pxnn.LayerParam(jnp.zeros(self.sizes[group])) for group in biased]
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
        self._compile(network.learning_rate)

    def _block(self, part: Any, source: int, target: int) -> np.ndarray:
        return np.block([[part(s, t) for t in self.groups[target]] for s in self.sources[source]])

    def _owners(self, names: list[str]) -> np.ndarray:
        nodes = self.network.nodes
        return np.repeat([list(nodes).index(n) for n in names], [nodes[n] for n in names])

    def _value(self, model: Any, image: jax.Array, names: list[str]) -> jax.Array:
        group = next(index for index, members in enumerate(self.groups) if names[0] in members)
        value = model.vodes[group - 1].get("h") if group else image
        columns = np.isin(self._owners(self.groups[group]), self._owners(names)).nonzero()[0]
        return value[:, columns[0] : columns[-1] + 1]

    def _prediction(self, model: Any, image: jax.Array, target: int) -> jax.Array:
        network, adjacency = self.network, model.adjacency.get()
        activation, one_hot = (
            ACTIVATIONS[network.activation],
            np.eye(len(network.nodes), dtype="f4"),
        )
        total: Any = 0 if network.layers else model.biases[target - 1].get()
        for index, ((source, end), mask) in enumerate(self.masks.items()):
            if end != target:
                continue
            weight, strengths = model.weights[index].get(), 1
            weight = weight if mask.all() else weight * mask
            if adjacency is not None:
                rows = one_hot[self._owners(self.sources[source])[: 1 if network.layers else None]]
                strengths = rows @ adjacency @ one_hot[self._owners(self.groups[end])].T
            value = self._value(model, image, self.sources[source])
            if network.layers:
                total = total + strengths * activation(value @ weight + model.biases[index].get())
            else:
                total = total + activation(value) @ (strengths * weight)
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

    def _train(self, image: jax.Array, label: jax.Array, *, model: Any, optim_w: Any) -> Any:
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

        _repeat(step, self.network.steps, self.unroll, model=model, optim_h=optim_h)
        values = None if self.network.learns else [vode.get("h") for vode in model.vodes[:-1]]
        if self.network.learns:
            with pxu.step(model, clear_params=pxc.VodeParam.Cache):
                gradient = pxf.value_and_grad(WEIGHTS.to([False, True]))(self._loss)
                _, slopes = gradient(image, model=model)
            optim_w.step(model, slopes["model"])
        model.clear_params(pxc.VodeParam)
        return values

    def results(self) -> dict[Any, np.ndarray]:
        found: dict[Any, np.ndarray] = {}
        index = list(self.network.nodes).index
        if not self.network.learns:
            for group, values in zip(self.groups[1:-1], self.values, strict=True):
                found |= {n: np.asarray(values)[:, self._owners(group) == index(n)] for n in group}
            return found
        for (source, target), weight in zip(self.masks, self.model.weights, strict=True):
            sources, targets = self.sources[source], self.groups[target]
            for s, t in product(sources, targets):
                window = np.ix_(
                    self._owners(sources) == index(s), self._owners(targets) == index(t)
                )
                found[s, t] = np.asarray(weight.get())[window]
        if self.network.prior:
            found["adjacency"] = np.asarray(self.model.adjacency.get())
        return found


class PcxPainter(InPcx):
    """One backward pass serves both the values and the weights. It has nothing to `merge`."""

    def __init__(self, painter: Painter, merge: bool, unroll: bool) -> None:
        self.painter, self.unroll, first = painter, unroll, painter.first_weights()
        self.layers = list(first)
        self.model = model = pxc.EnergyModule()
        model.hidden, model.outcome = pxc.Vode(), pxc.Vode()
        model.outcome.h.frozen = True
        model.weights = [pxnn.LayerParam(jnp.array(weight)) for weight in first.values()]
        model.biases = [pxnn.LayerParam(jnp.zeros(len(weight.T))) for weight in first.values()]
        self._compile(painter.learning_rate)

    def _chain(self, model: Any, name: str, x: jax.Array) -> jax.Array:
        """Return the last layer's output before its activation."""
        own = [index for index, (chain, _) in enumerate(self.layers) if chain == name]
        for index in own:
            x = x if index == own[0] else jnp.tanh(x)
            x = x @ model.weights[index].get() + model.biases[index].get()
        return x

    def _energy(self, digit: jax.Array, angle: jax.Array, *, model: Any) -> jax.Array:
        hidden = model.hidden(jnp.zeros(model.hidden.h.shape))
        causes = {"digit": digit, "angle": angle, "hidden": hidden}
        code: Any = sum(jnp.tanh(self._chain(model, name, x)) for name, x in causes.items())
        model.outcome(self._chain(model, "decoder", code))
        return model.energy() / len(digit)

    def _train(
        self, digit: jax.Array, angle: jax.Array, outcome: jax.Array, *, model: Any, optim_w: Any
    ) -> None:
        model.hidden.set("h", jnp.zeros((len(digit), self.painter.nodes["hidden"])))
        model.outcome.set("h", outcome)
        for vode in (model.hidden, model.outcome):
            vode.shape.set(vode.h.shape)
        optim_h = pxu.Optim(lambda: optax.sgd(self.painter.rate * len(digit)), FREE(model))
        gradient = pxf.value_and_grad((FREE | WEIGHTS).to([False, True]))(self._energy)

        def step(_: object, *, model: Any, optim_h: Any, optim_w: Any) -> tuple[tuple[()], None]:
            with pxu.step(model, clear_params=pxc.VodeParam.Cache):
                _, slopes = gradient(digit, angle, model=model)
            optim_h.step(model, slopes["model"])
            optim_w.step(model, slopes["model"])
            return (), None

        _repeat(
            step, self.painter.steps, self.unroll, model=model, optim_h=optim_h, optim_w=optim_w
        )
        model.clear_params(pxc.VodeParam)

    def results(self) -> dict[Any, np.ndarray]:
        weights = (np.asarray(weight.get()) for weight in self.model.weights)
        return dict(zip(self.layers, weights, strict=True))


def _repeat(step: Any, steps: int, unroll: bool, **state: Any) -> None:
    state["model"].clear_params(pxc.VodeParam.Cache)
    if unroll:
        for index in range(steps):
            step(index, **state)
    else:
        pxf.scan(step, xs=jnp.arange(steps))(**state)


if __name__ == "__main__":
    serve(Pcx, PcxPainter, "pcx", "jax", "optax")
