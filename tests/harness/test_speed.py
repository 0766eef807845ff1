"""What the speed benchmark checks and counts. Nothing here depends on a time."""

from dataclasses import replace

import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.chapters.speed import SAME_UPDATE, networks
from benchmarks.chapters.speed.engines.contestant import update_difference
from benchmarks.chapters.speed.engines.protocol import named
from benchmarks.chapters.speed.engines.with_autograd import Autograd, AutogradPainter
from benchmarks.chapters.speed.engines.with_engine import OurPainter, Ours
from benchmarks.chapters.speed.recipes import CASTLE, NETWORKS, PAINTING, QUICK
from benchmarks.harness import running
from pc_engine.pcgraph import solver


def small(name):
    if name == PAINTING:
        return replace(NETWORKS[name], width=32, batch=16)
    sizes = {node: min(size, 100) for node, size in NETWORKS[name].nodes.items()}
    return replace(NETWORKS[name], nodes=sizes, batch=16)


def trained(kind, network):
    engine = kind(network)
    for batch in network.batches()[:3]:
        engine.update(*map(engine.convert, batch))
    return named(engine.results())


@pytest.mark.parametrize("name", NETWORKS)
def test_the_check_passes_the_same_updates_and_no_others(name):
    network = small(name)
    engine, plain = (OurPainter, AutogradPainter) if name == PAINTING else (Ours, Autograd)
    ours = trained(engine, network)
    assert update_difference(network, ours, trained(plain, network)) < SAME_UPDATE
    shorter = trained(plain, replace(network, steps=2))
    assert update_difference(network, ours, shorter) > SAME_UPDATE


@pytest.mark.parametrize("name", NETWORKS)
def test_the_share_counts_no_more_products_than_the_engine_runs(name, monkeypatch):
    monkeypatch.setattr(solver, "FEW_WEIGHTS", 0)  # Only torch's products can be counted.
    network = replace(NETWORKS[name], batch=2)
    engine = OurPainter(network) if name == PAINTING else Ours(replace(network, prior=None))
    in_place = {torch.ops.aten.addmm_: lambda _, a, b, **kw: 2 * a[0] * a[1] * b[1]}
    with FlopCounterMode(display=False, custom_mapping=in_place) as counter:
        engine.update(*map(engine.convert, network.batches()[0]))
    assert network.flops() <= counter.get_total_flops() < 1.1 * network.flops()


@pytest.mark.parametrize(
    ("sizes", "named"),
    [({"contests": "six_clusters"}, "six_clusters"), ({"contests": CASTLE, "runs": 2}, "`runs`")],
)
def test_a_size_that_would_time_nothing_is_refused(scratch, sizes, named):
    with pytest.raises(ValueError, match=named):
        scratch.settings("speed", **sizes)


def test_an_absent_pcx_costs_only_its_own_rows(scratch, in_this_process, monkeypatch):
    settings = replace(
        QUICK,
        contests=["small", CASTLE],
        networks={"small": replace(small("six clusters"), steps=3)},
        pcx={"small": ["scan"]},
    )
    monkeypatch.setattr(networks, "PCX_PYTHON", scratch.root / "absent")
    run = running.Run("speed", scratch, settings=settings)
    results = running.complete([run], running.queue_for(scratch))["speed"]
    trials = results.select(part="speed").set_index("method")
    assert "make speed" in trials.message["pcx, scan"]
    assert trials.drop("pcx, scan").status.tolist() == ["ok"] * 6
    assert results.select(part="castle").weight_difference.max() < SAME_UPDATE
