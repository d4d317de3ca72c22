"""XDR fabrics, where an SMP that is routed by LID need not arrive.

The logic is in ../logic/test_planes.c.
"""
import pytest

from support import Sim, fat_tree
from support.expect import assert_whole_fabric, ports_where

pytestmark = pytest.mark.wire


@pytest.fixture
def sim():
    with Sim(fat_tree(8, radix=8, speed="XDR")) as running:
        running.model.drop_lid_routed_smps()
        yield running


def test_a_link_is_seen_to_go_and_return(sim, watch):
    node, port = "leaf01", 5
    execd = watch()
    execd.ready()
    end = sim.fabric[node].ends[port]
    sim.unlink(node, port)
    sim.route()
    sweep = execd.sweep()
    assert ports_where(sweep, up=0) == {(sim.fabric[node].guid, port),
                                        (end.peer.guid, end.peer_port)}
    sim.relink(node, port)
    assert_whole_fabric([execd.sweep() for _ in range(3)][-1], sim.fabric)
