"""--detail full over libibumad. The logic is in ../logic/test_detail.c."""
import pytest

from support.layout import COUNTERS

pytestmark = pytest.mark.wire

DISTINCT = {name: index + 1 for name, index in COUNTERS.items()}
# Field: the model's counter.
DETAILS = {
    "xmit_unicast_packets": "xmit_unicast",
    "rcv_unicast_packets": "rcv_unicast",
    "xmit_multicast_packets": "xmit_multicast",
    "rcv_multicast_packets": "rcv_multicast",
    "rcv_local_physical_errors": "local_physical_errors",
    "rcv_malformed_packets": "malformed_packets",
    "rcv_buffer_overrun_errors": "buffer_overrun_errors",
    "rcv_dlid_mapping_errors": "dlid_mapping_errors",
    "rcv_vl_mapping_errors": "vl_mapping_errors",
    "rcv_looping_errors": "looping_errors",
    "xmit_inactive_discards": "inactive_discards",
    "xmit_mtu_discards": "mtu_discards",
    "xmit_lifetime_discards": "lifetime_discards",
    "xmit_hoq_discards": "hoq_discards",
    "rcv_fecn": "rcv_fecn", "rcv_becn": "rcv_becn",
    "fec_corrected_blocks": "fec_corrected_blocks",
    "fec_uncorrected_blocks": "fec_uncorrectable_blocks",
    "fec_corrected_symbols": "fec_corrected_symbols",
    **{f"vl{n}_xmit_wait": f"vl{n}_xmit_wait" for n in range(16)},
    **{f"sl{n}_{way}_bytes": f"sl{n}_{way}_data"
       for n in range(16) for way in ("xmit", "rcv")},
}
EVERY_SWEEP = "--detail", "full", "--detail-sweeps", 1


def test_full_gives_every_further_counter(sim, watch):
    sim.model.set("leaf02", 1, **DISTINCT)
    execd = watch(*EVERY_SWEEP)
    execd.ready()
    port = execd.until(
        lambda s: "fec_corrected_blocks" in s.port("leaf02")).port("leaf02")
    assert {field: port.get(field) for field in DETAILS} == {
        field: DISTINCT[name] * (4 if field.endswith("_bytes") else 1)
        for field, name in DETAILS.items()}


def test_full_tells_where_congestion_control_is_on(sim, watch):
    sim.model.set_congestion_control("spine01", 15)
    sweep = watch(*EVERY_SWEEP).until(lambda s: sum(
        "congestion_control" in node for node in s.all("ib_node")) == 4)
    assert {n["node"]: n["congestion_control"] for n in sweep.all("ib_node")} \
        == {"leaf01": 0, "leaf02": 0, "spine01": 1, "spine02": 0}
