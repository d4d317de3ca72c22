"""Dumps of real clusters, each with a running OpenSM."""
import pytest

from support import Execd, Sim, shared
from support.expect import assert_harmless, assert_whole_fabric
from support.findings import events, settle

pytestmark = pytest.mark.wire


# One test for both, since routing a large fabric is most of the work.
@pytest.mark.parametrize("name, ports", [
    ("edr-loopback-cables", 20), ("mixed-ufm-lab", 32),
    ("qdr-fdr10-sx6036", 384), ("ndr-dgx-topograph", 2228),
    ("hdr-edr-selene-storage", 6572),
    pytest.param("hdr-selene-compute", 25704, marks=pytest.mark.slow)])
def test_every_port_appears_once_and_raises_no_alarm(name, ports):
    with Sim(shared(f"fabrics/{name}.topo"), route=False) as sim:
        sim.start_sm()
        with Execd(sim, "--sweep-timeout", 100) as execd:
            sweep = execd.ready()
        assert len(sweep.ports) == sweep.collector["ports_read"] == ports
        assert_whole_fabric(sweep, sim.fabric)
        totals = sweep.one("ib_fabric")
        assert [totals["switches"], totals["hcas"], totals["links"]] == [
            len(sim.fabric.of_kind("switch")), len(sim.fabric.of_kind("hca")),
            ports // 2]

        with Execd(sim, "--detail", "summary", "--sweep-timeout", 60) as execd:
            settle(execd, 20)
        assert execd.history[-1].collector["ports_read"] == ports
        # One host there has HCA-5 and HCA-6 on each other's leaves.
        swapped = ["rail_miswired"] if name == "ndr-dgx-topograph" else []
        assert sorted(kind for kind, *_ in events(
            execd.history, "raised")) == [*swapped, "sm_no_standby"]
        assert_harmless(sim.model)
