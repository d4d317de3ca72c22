"""What must hold of ibsweep's output, whatever else a test is about."""

# Data rate of one lane, from the specification.
LANE_BPS = {"SDR": 2e9, "DDR": 4e9, "QDR": 8e9, "FDR10": 10e9,
            "FDR": 14.0625e9 * 64 / 66, "EDR": 25e9, "HDR": 50e9,
            "NDR": 100e9, "XDR": 200e9}
ERRORS = ["symbol_errors", "link_recoveries", "link_downs", "rcv_errors",
          "rcv_remote_physical_errors", "rcv_switch_relay_errors",
          "xmit_discards", "xmit_constraint_errors", "rcv_constraint_errors",
          "link_integrity_errors", "buffer_overruns", "vl15_dropped"]
TOTALS = ["xmit_bytes", "rcv_bytes", "xmit_packets", "rcv_packets",
          "xmit_wait", *ERRORS]
RATIOS = ["xmit_utilization", "rcv_utilization", "loss_ratio", "stall_ratio"]


def ports_of(fabric, *nodes):
    """Keys of Sweep.ports: these nodes' cabled ports, or else everyone's."""
    return {(fabric[node].guid, port) for node in nodes or fabric.nodes
            for port in fabric[node].ends}


def ports_read(sweep):
    return {key for key, port in sweep.ports.items() if "rcv_errors" in port}


def ports_where(sweep, **fields):
    return {key for key, port in sweep.ports.items()
            if fields.items() <= port.fields.items()}


def assert_whole_fabric(sweep, fabric):
    """Each cabled port is there once, read, and cabled as it really is."""
    assert set(sweep.ports) == ports_read(sweep) == ports_of(fabric)
    for node, number, end in fabric.ends():
        port = sweep.ports[node.guid, number]
        expected = {
            "node_guid": f"{node.guid:#018x}", "node_type": node.kind,
            "peer_guid": f"{end.peer.guid:#018x}",
            "peer_port": str(end.peer_port), "width": end.width,
            "speed": end.speed, "up": 1, "reachable": 1, "state": 4,
            "phys_state": 5}
        assert {key: port.get(key) for key in expected} == expected, port
        rate = end.width * LANE_BPS[end.speed]
        assert abs(port["rate_bps"] / rate - 1) < 1e-4, port


def assert_sane(history):
    """No total fell, no rate is impossible, and no field changed its type."""
    totals, types = {}, {}
    for sweep in history:
        for record in sweep.records:
            for name, value in record.fields.items():
                assert types.setdefault((record.name, name), type(value)) \
                    is type(value), (name, record)
        for key, port in sweep.ports.items():
            for name in port.fields.keys() & TOTALS:
                assert port[name] >= totals.get((key, name), 0), (name, port)
                totals[key, name] = port[name]
            for name in port.fields.keys() & RATIOS:
                assert 0 <= port[name] <= 1, port
            for name in port.fields.keys() & {"xmit_bps", "rcv_bps"}:
                assert 0 <= port[name] <= port.get("rate_bps", 1e13), port


def assert_harmless(model):
    stats = model.stats
    assert (stats.sets, stats.issm_opens, stats.misaddressed) == (0, 0, 0)
    assert stats.peak_smps <= 4 and stats.peak_registers <= 1
