"""Replaced and renamed nodes over libibumad, ibsim and OpenSM."""
import pytest

from support import Sim, fat_tree
from support.findings import events, finds

pytestmark = pytest.mark.wire

FACTORY = "MT4123 ConnectX6 Mellanox Technologies"


@pytest.fixture
def sim():
    """The usual tree, and a spare switch on the shelf."""
    fabric = fat_tree(8, radix=8)
    fabric.switch("spare", 8)
    with Sim(fabric) as running:
        yield running


def test_a_replaced_leaf_leaves_no_ghost(sim, judge):
    execd = judge("--init-grace", 30)
    old, new = sim.fabric["leaf02"], sim.fabric["spare"]
    dead = ("node_unreachable", "critical", "leaf02", 0)
    replaced = ("node_replaced", "info", "spare", 0)
    cables = dict(old.ends)
    sim.unlink(old)
    finds(execd, dead)
    for port, end in cables.items():
        sim.link(new, port, end.peer, end.peer_port, route=False)
    sim.route()
    [finding] = finds(execd, replaced)
    assert f"the place of leaf02 ({old.guid:#018x})" in finding["message"]
    execd.until(lambda sweep: [port.get("up") for port in
                               sweep.all("ib_port", node="spare")]
                == [1] * len(cables), "the ports of the new leaf")
    assert old.guid not in {guid for guid, _ in execd.history[-1].ports}
    assert events(execd.history, "raised") == sorted([dead, replaced])


def test_a_host_that_sets_its_name_is_renamed_with_no_discovery(sim, watch):
    sim.model.set_description("node0006", FACTORY)
    execd = watch("--rediscover-min", 600)
    execd.until(lambda sweep: sweep.all("ib_port", node=FACTORY))
    sim.model.set_description("node0006", "gpu06 mlx5_0")
    execd.until(lambda sweep: sweep.all("ib_port", node="gpu06 mlx5_0"),
                "the new name", timeout=30)
