"""The model's class 0x0A, read with mstflint and vendstat.

mstreg checks where each field is, and mstlink what it means. Neither says
what real firmware does.
"""
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import Sim, fat_tree
from support.layout import REGISTERS
from support.mstflint import as_text, mstlink, mstreg

HOST = "node0002"  # on port 2 of leaf01
LOCAL_PORT = 11  # of that port


@pytest.fixture
def hardware(sim):
    return sim.model.hardware


def general_info(sim, node):
    lines = sim.run("vendstat", "-N", sim.lid(node)).stdout.splitlines()
    return {name: value.strip()
            for name, value in (line.split(":") for line in lines)}


def page(sim, number, node=HOST, local_port=1, **more):
    return mstreg(sim, node, "PDDR", local_port=local_port,
                  page_select=number, **more)


def test_vendstat_reads_general_info(sim, hardware):
    hardware.set_uptime("leaf01", 5000)
    info = general_info(sim, "leaf01")
    assert 5000 <= int(info["hw_uptime"], 16) < 5100
    assert (info["hw_dev_id"], info["fw_version"], info["fw_psid"]) == (
        "0xd2f0", "31.2012.1024", "'MT_0000000579'")
    assert general_info(sim, HOST)["fw_version"] == "28.40.1000"
    assert hardware.requests("leaf01") == 2
    stats = sim.model.stats
    assert stats.registers[REGISTERS["GeneralInfo"]] == 2
    assert (stats.sets, stats.misaddressed, stats.peak_registers) == (0, 0, 1)


def test_some_nodes_do_not_answer():
    fabric = fat_tree(8, radix=8)
    sharp = fabric.sharp("leaf01")
    with Sim(fabric) as sim:
        hardware, stats = sim.model.hardware, sim.model.stats
        hardware.set_vs_key("leaf01", 7)
        hardware.set_vendor(HOST, 0x1175)
        hardware.set_registers("leaf02", "busy")
        for node in sharp, "leaf01", HOST, "leaf02":
            assert sim.run("vendstat", "-t", 20, "-N", sim.lid(node),
                           check=False).returncode
        assert stats.wrong_vs_keys == hardware.requests("leaf01") > 0
        assert stats.misaddressed == hardware.requests(HOST) > 0
        assert sim.query("smpquery", "nodeinfo",
                         sim.lid(HOST))["VendorId"] == 0x1175


def test_mstreg_reads_the_device(sim, hardware):
    hardware.set_serial(HOST, "SERIAL-OF-24-CHARACTERS!")
    hardware.set_heat(HOST, 71.625)
    hardware.set_uptime(HOST, 5000)

    mgir = mstreg(sim, HOST, "MGIR")
    assert mgir.of("device_id", "technology", "extended_major",
                   "extended_minor", "extended_sub_minor") == (
        0x101b, 4, 28, 40, 1000)
    assert 5000 <= mgir["uptime"] < 5100
    assert bytes(mgir.words("psid")).rstrip(b"\0") == b"MT_0000000838"
    assert list(map(mstreg(sim, HOST, "MSGI").text, [
        "serial_number", "part_number", "revision", "product_name"])) == [
        "SERIAL-OF-24-CHARACTERS!", "MCX75310AAS-NEAT", "A1",
        "Modelled adapter"]
    assert mstreg(sim, HOST, "MTMP").of(
        "temperature", "temperature_threshold_hi",
        "temperature_threshold_lo") == (573, 105 * 8, 95 * 8)
    features = mstreg(sim, HOST, "PCAM").words("feature_cap_mask")
    assert sum(word << 32 * n for n, word in enumerate(reversed(features))) \
        == sum(1 << bit for bit in (0, 43, 51, 54, 66))
    hardware.set_register(HOST, "MSGI", "refused")
    assert mstreg(sim, HOST, "MSGI") is None


def test_mstreg_reads_the_fans_and_supplies(sim, hardware):
    hardware.set_fan("leaf01", 3, 1500)
    hardware.set_supply("leaf01", 2, "failed")
    with ThreadPoolExecutor(2) as pool:
        mfcr, mfsm, fore, msps = pool.map(
            lambda name, indexes: mstreg(sim, "leaf01", name, **indexes),
            ["MFCR", "MFSM", "FORE", "MSPS"], [{}, {"tacho": 3}, {}, {}])
    assert mfcr.of("tacho_active", "tacho_active_msb") == (0b1111110, 0)
    assert mfsm["rpm"] == 1500
    assert fore.of("fan_under_limit", "fan_over_limit") == (1 << 3, 0)
    # mstreg knows only the words. ibswinfo gives them this meaning.
    good, failed = msps.words("psu0"), msps.words("psu1")
    assert good[:3] == [0x50000010, 2, 0x80000000 | 200]
    assert failed[:3] == [0x50000000, 0, 0]
    assert (as_text(failed[4:7]), as_text(failed[12:16])) == (
        "MT2300P00002", "MTEF-PSF-AC-C")


def test_mstreg_reads_the_bit_errors(sim, hardware):
    hardware.set_ber(HOST, 1, 3.5e-5, 2.5e-7, 6.5e-8, lane=2)
    sim.model.reboot(HOST)
    hardware.add_bit_errors(HOST, 1, effective=2**33, symbol=2**32)
    hardware.set_link_up(HOST, 1, False)  # the counts stand still
    given = hardware.phy_counts(HOST, 1)

    counts = mstreg(sim, HOST, "PPCNT", local_port=1, grp=0x16)
    assert given.bits == pytest.approx(given.up_ns * 212.5, abs=10)
    assert list(map(counts.wide, [
        "time_since_last_clear", "phy_received_bits", "phy_effective_errors",
        "phy_symbol_errors", "phy_raw_errors_lane1",
        "phy_raw_errors_lane2"])) == [
        given.up_ns // 10**6, given.bits, int(given.effective),
        int(given.symbol), 0, int(given.raw[2])]
    assert counts.of("raw_ber_coef", "raw_ber_magnitude", "raw_ber_coef_lane2",
                     "raw_ber_magnitude_lane2") == (3, 5, 1, 4)

    mstreg(sim, HOST, "PPCNT", local_port=1, grp=0x16, clr=1)
    assert hardware.phy_counts(HOST, 1).bits == 0


def test_mstreg_reads_the_state_of_a_link(sim, hardware):
    sim.model.degrade(HOST, 1, width=2, speed="EDR")
    hardware.set_fec(HOST, 1, 7)
    assert page(sim, 0).of(
        "proto_active", "phy_mngr_fsm_state", "link_width_active",
        "link_speed_active", "fec_mode_active") == (1, 3, 2, 1 << 5, 7)

    sim.unlink(HOST, 1)
    hardware.set_down_reason("leaf01", 2, 2, 33)
    hardware.set_trouble("leaf01", 2, 1030)
    assert page(sim, 6, "leaf01", LOCAL_PORT).of(
        "local_reason_opcode", "remote_reason_opcode", "down_blame") == (
        2, 33, 1)
    trouble = page(sim, 1, "leaf01", LOCAL_PORT)
    assert trouble["monitor_opcode"] == 1030
    assert trouble.text("status_message") == "Modelled status 1030"


def test_mstreg_reads_all_lanes_of_a_twin_port_module(sim, hardware):
    hardware.twin("leaf01", 3, 2)
    hardware.set_module("leaf01", 2, "transceiver", "TWIN")
    hardware.set_light("leaf01", 2, "rx", -10, lane=1)
    hardware.set_bias("leaf01", 2, 12, lane=3)
    sim.unlink("leaf01", 3)

    assert mstreg(sim, "leaf01", "PLIB", local_port=LOCAL_PORT,
                  lp_msb=0)["ib_port"] == 2
    assert mstreg(sim, "leaf01", "PMLP", local_port=1) is None
    assert mstreg(sim, "leaf01", "PMLP", local_port=LOCAL_PORT).of(
        "width", "rxtx", "tx_lane_0", "tx_lane_3", "module_3") == (
        4, 0, 4, 7, 2)
    module = page(sim, 3, "leaf01", LOCAL_PORT, module_info_ext=1)
    assert [module[f"rx_power_lane{lane}"] for lane in range(8)] == [
        0, 0, 0, 0, 1000, 100, 1000, 1000]
    assert module.text("vendor_sn") == "TWIN"
    assert module.of("cable_type", "monitor_cap_mask", "tx_bias_lane7",
                     "tx_bias_scaling_factor") == (2, 0x1f, 12000 // 4, 1)


def test_mstlink_finds_a_switch_port_and_its_own_lanes(sim, hardware):
    hardware.twin("leaf01", 1, 2)
    hardware.set_module("leaf01", 2, "aoc", "SERIAL-OF-16-CH!")
    hardware.set_module_text("leaf01", 2, vendor="Acme", part="AOC-10")
    hardware.set_module_heat("leaf01", 2, 69)
    hardware.set_module_volts("leaf01", 2, 3.25)
    hardware.set_light("leaf01", 2, "rx", -7.5, lane=1)
    hardware.set_light("leaf01", 2, "tx", 0)
    hardware.set_bias("leaf01", 2, 11.5, lane=3)
    hardware.set_ber("leaf01", 2, 3.5e-5, 2.5e-7, 6.5e-8)
    hardware.clear_phy("leaf01", 2)
    assert mstlink(sim, "leaf01", 2).items() >= {
        "State": "Active", "Speed": "IB-HDR",
        "FEC": "RS-FEC - (544,514) + PLR", "Firmware Version": "31.2012.1024",
        "Identifier": "OSFP", "Cable Technology": "850 nm VCSEL",
        "Vendor Name": "Acme", "Vendor Part Number": "AOC-10",
        "Vendor Serial Number": "SERIAL-OF-16-CH!", "Rev": "A3",
        "Transfer Distance [m]": "10", "Wavelength [nm]": "850",
        "Module State": "Ready state", "Temperature [C]": "69 [-5..80]",
        "Voltage [mV]": "3250 [3100..3500]",
        "Bias Current [mA]": "8,8,8,11.500 [3..13]",
        # Whole microwatts.
        "Rx Power Current [dBm]": "0,-7.496,0,0 [-6.003..4]",
        "Tx Power Current [dBm]": "0,0,0,0 [-4.001..4]",
        "Raw Physical BER": "3E-5", "Effective Physical BER": "2E-7",
        "Symbol BER": "6E-8"}.items()


def test_mstlink_reads_an_old_chip(sim, hardware):
    hardware.make_old(HOST)
    hardware.set_module(HOST, 1, "aoc")
    hardware.set_light(HOST, 1, "rx", -7.4, lane=1)
    hardware.add_bit_errors(HOST, 1, effective=70, symbol=3)
    assert mstlink(sim, HOST, 1).items() >= {
        "Rx Power Current [dBm]": "0,-7,0,0 [-6..4]",
        "Effective Physical Errors": "70", "Raw Physical BER": "4E-9"}.items()


@pytest.mark.parametrize("kind, qsfp, form, cable_type, technology, metres", [
    ("copper", False, "OSFP", "Passive copper", "unequalized", "2"),
    ("copper", True, "QSFP28", "Passive copper", "unequalized", "2"),
    ("active-copper", False, "OSFP", "Active cable", "limiting active", "4"),
    ("transceiver", True, "QSFP28", "Optical Module", "VCSEL", "0")])
def test_mstlink_names_the_cable(sim, hardware, kind, qsfp, form, cable_type,
                                 technology, metres):
    hardware.set_module(HOST, 1, kind)
    if qsfp:
        hardware.make_qsfp(HOST, 1)
    shown = mstlink(sim, HOST, 1)
    assert shown["Vendor Serial Number"] == hardware.module_serial(HOST, 1)
    assert (shown["Identifier"], shown["Transfer Distance [m]"]) == (
        form, metres)
    assert cable_type in shown["Cable Type"]
    assert technology in shown["Cable Technology"]
