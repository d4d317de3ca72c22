"""The local port over libibumad: choosing it, its keys, and losing it.

The logic is in ../logic/test_local.c.
"""
import os
import re
import shutil

import pytest

from support import Execd, program
from support.expect import (assert_whole_fabric, ports_of, ports_read,
                            ports_where)

pytestmark = pytest.mark.wire

# A method of LocalHost, and the remedy that the message must name.
FAULTS = {"remove_devices": "modprobe", "unload_umad": "modprobe ib_umad",
          "deny": "root"}
CONNECTX_8 = {"hca_type": "MT4131", "ports/1/rate": "800 Gb/sec (4X XDR)"}


def complaints(log):
    return re.findall(r"^(?![ID]! ).+", log, re.MULTILINE)


def once(sim, *options):
    return sim.run(program("ibsweep-execd"), "--source", "fabric", "--once",
                   *options, check=False)


def until_whole(execd, sim):
    everyone = ports_of(sim.fabric)
    sweep = execd.until(lambda s: ports_read(s) == everyone
                        == ports_where(s, state=4), "all ports")
    assert_whole_fabric(sweep, sim.fabric)


@pytest.mark.parametrize("fault", FAULTS)
def test_one_message_gives_the_remedy_and_no_restart_is_needed(sim, watch,
                                                               fault):
    getattr(sim.local, fault)()
    execd = watch()
    for _ in range(5):
        assert not execd.sweep().ports
    said = complaints(execd.stderr)
    assert len(said) == 1 and FAULTS[fault] in said[0], execd.stderr
    sim.local.restore()
    until_whole(execd, sim)


@pytest.mark.parametrize("fault", FAULTS)
def test_once_fails_with_the_remedy(sim, fault):
    getattr(sim.local, fault)()
    result = once(sim)
    assert result.returncode > 0 and "ib_port" not in result.stdout
    said = complaints(result.stderr)
    assert len(said) == 1 and FAULTS[fault] in said[0], result.stderr


def test_the_device_may_vanish_and_return_again_and_again(sim, watch):
    sim.model.set("leaf02", 1, rcv_errors=3)
    execd = watch()
    execd.ready()
    descriptors = len(os.listdir(f"/proc/{execd.process.pid}/fd"))
    for _ in range(3):
        sim.local.remove_devices()
        for _ in range(2):
            sweep = execd.sweep()
            assert not ports_read(sweep)
            assert not sweep.findings(kind="node_unreachable")
        sim.model.add("leaf02", 1, rcv_errors=1)
        sim.local.restore()
        until_whole(execd, sim)
    assert execd.sweep().port("leaf02")["rcv_errors"] == 6
    execd.until(lambda _: len(os.listdir(f"/proc/{execd.process.pid}/fd"))
                == descriptors, "no more descriptors than at the start")


def test_a_driver_reloaded_between_two_sweeps_is_noticed(sim, watch):
    execd = watch()
    execd.ready()
    sim.local.remove_devices()
    sim.local.restore()
    until_whole(execd, sim)
    assert not any(ports_where(sweep, reachable=0) for sweep in execd.history)


def test_our_own_link_going_down_is_not_blamed_on_the_fabric(sim, watch):
    execd = watch()
    execd.ready()
    sim.unlink("node0001", 1)
    own = {(sim.fabric[node].guid, 1) for node in ("node0001", "leaf01")}
    for _ in range(3):
        sweep = execd.sweep()
        assert ports_read(sweep) <= own and ports_where(sweep, up=0) <= own
        assert not sweep.findings(kind="node_unreachable")
    assert "mlx5_1" in execd.stderr
    sim.relink("node0001", 1)
    until_whole(execd, sim)


def test_it_may_start_while_our_own_link_is_down(sim, watch):
    sim.unlink("node0001", 1)
    execd = watch()
    assert not execd.sweep().all("ib_node")
    sim.relink("node0001", 1)
    until_whole(execd, sim)


@pytest.mark.parametrize("unusable", [
    dict(roce=True), dict(smi=False, on_fabric=False)], ids=["roce", "vf"])
def test_an_unusable_port_that_sorts_first_is_skipped(sim, watch, unusable):
    sim.local.add_device("mlx5_0", **unusable)
    assert_whole_fabric(watch().ready(), sim.fabric)


@pytest.mark.parametrize("only, says", [
    (dict(roce=True), "RoCE"), (dict(smi=False), "virtual function")])
def test_a_host_with_no_usable_port_says_why(sim, only, says):
    sim.local.add_device("mlx5_1", **only)
    result = once(sim)
    assert result.returncode > 0 and says in result.stderr
    assert sim.model.stats.mads == 0


def doctor(sim, *options):
    result = sim.run(program("ibsweep"), "doctor", *options, check=False)
    return " ".join((result.stdout + result.stderr).split())


def test_a_connectx_8_with_no_smi_device_is_named_and_not_passed_over(sim):
    remedy = "rdma dev add smi0 type SMI parent mlx5_0"
    sim.local.add_device("mlx5_0", smi=False, on_fabric=False)
    sim.local.describe("mlx5_0", CONNECTX_8)
    result = once(sim)
    assert result.returncode == 1 and sim.model.stats.mads == 0
    for said in result.stderr, doctor(sim), doctor(sim, "--device", "mlx5_0"):
        assert remedy in said and "virtual" not in said
    assert once(sim, "--device", "mlx5_1").returncode == 0

    # Its virtual functions, as a guest and as the host see them.
    for files in {"hca_type": "MT4126"}, CONNECTX_8 | {"device/physfn": ""}:
        sim.local.describe("mlx5_0", files)
        said = doctor(sim, "--device", "mlx5_0")
        assert "virtual function" in said and "rdma dev" not in said
        assert once(sim).returncode == 0


def test_an_nvswitch_bridge_is_used_only_if_it_is_named(sim):
    sim.local.add_device("mlx5_0", on_fabric=False)
    sim.local.describe("mlx5_0", {"board_id": "MT_0000001121"})
    assert "mlx5_1:1" in doctor(sim)
    sim.local.describe("mlx5_1", {"device/vpd": "\0V0:SMDL=SW_MNG:"})
    result = once(sim)
    assert result.returncode == 1 and "NVSwitch bridge" in result.stderr
    assert once(sim, "--device", "mlx5_1").returncode == 0


def test_a_guid_picks_the_rail_and_a_second_device_warns(sim):
    sim.local.add_device("mlx5_0", on_fabric=False)
    guid = f"{sim.fabric['node0001'].guid + 1:#018x}"
    options = "--device", "mlx5_0", "--device", guid
    warning = f'"{guid}" replaces "mlx5_0"'
    result = once(sim, *options)
    assert result.returncode == 0 and warning in result.stderr
    said = doctor(sim, *options)
    assert "mlx5_1:1" in said and warning in said
    assert f"mlx5_1:1 ({guid})" in once(sim, "--device", "0x1234").stderr


def test_the_device_option_picks_the_rail(sim, watch):
    sim.local.add_device("mlx5_0", on_fabric=False)
    assert_whole_fabric(watch("--device", "mlx5_1:1").ready(), sim.fabric)
    result = once(sim, "--device", "mlx5_9")
    assert result.returncode > 0
    assert "mlx5_9" in result.stderr and "mlx5_1" in result.stderr


@pytest.mark.parametrize("options", [[], ["--device", "mlx5_1"],
                                     ["--device", "smi0"]])
def test_split_smi_and_gsi_devices_are_paired(sim, watch, options):
    sim.local.add_device("mlx5_1", smi=False)
    sim.local.add_device("smi0", gsi=False)
    assert_whole_fabric(watch(*options).ready(), sim.fabric)


def test_the_device_option_picks_the_plane(sim, watch):
    """Only the second port of the SMI device can be opened here."""
    sim.local.add_device("mlx5_1", smi=False)
    sim.local.add_device("smi0", gsi=False)
    ports = sim.local.sysfs / "class/infiniband/smi0/ports"
    shutil.copytree(ports / "1", ports / "2")
    (sim.local.sysfs / "class/infiniband_mad/umad1/port").write_text("2\n")
    execd = watch("--device", "smi0:2")
    assert_whole_fabric(execd.ready(), sim.fabric)
    sim.local.remove_devices()
    execd.sweep()
    sim.local.restore()
    until_whole(execd, sim)


@pytest.mark.parametrize("table", [[0x8001, 0, 0xffff], [0x8001, 0x7fff]])
def test_the_default_partition_is_found_at_any_index(sim, watch, table):
    sim.local.set_pkeys(table)
    assert_whole_fabric(watch().ready(), sim.fabric)


def test_a_rewritten_partition_table_is_followed(sim):
    with Execd(sim, "--rediscover-min", 0.05) as execd:
        execd.ready()
        sim.local.set_pkeys([0x8001, 0xffff])
        until_whole(execd, sim)


def test_the_m_key_is_used_and_never_shown(sim, watch, tmp_path):
    key = 0x5ec2e7c0ffee1234
    sim.model.set_m_key(key)
    (tmp_path / "mkey").write_text(f"{key:#x}\n")
    spy = tmp_path / "helper"
    spy.write_text(f"""#!/bin/sh
{{ echo "$@"; env; }} >>'{tmp_path}/seen'
exec '{program("ibsweep-discover")}' "$@"
""")
    spy.chmod(0o755)
    execd = watch("--mkey-file", tmp_path / "mkey", "--detail", "full",
                  env={"IBSWEEP_DISCOVER": spy})
    assert_whole_fabric(execd.ready(), sim.fabric)
    sim.unlink("leaf02", 2)
    assert execd.sweep().port("leaf02", 2)["up"] == 0
    shown = ((tmp_path / "seen").read_text() + execd.stderr
             + str([sweep.records for sweep in execd.history])).lower()
    assert f"{key:x}" not in shown and str(key) not in shown


def test_a_missing_m_key_is_named_as_a_cause(sim):
    sim.model.set_m_key(0x1234)
    result = once(sim, "--mad-timeout", 0.02)
    assert result.returncode > 0 and "M_Key" in result.stderr
