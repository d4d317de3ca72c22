"""doctor --survey, against the stock tools and for what it must not say."""
import json
import re

from support import Fabric, Sim
from support.cli import as_json, ibsweep
from support.expect import assert_harmless

SURVEY = "doctor", "--survey"


def only(field):
    [value] = field
    return int(value.split()[0], 0)


def test_survey_has_the_masks_of_the_stock_tools(sim):
    for node in sim.fabric.of_kind("hca"):
        sim.model.make_connectx7(node)
    for node in sim.fabric.of_kind("switch"):
        sim.model.set_option_mask(node, 0x01800000008cf7fc)
        sim.model.set_response_time(node, smp=19)
    kinds = {kind["node_type"]: kind["attributes"]
             for kind in as_json(*SURVEY, sim=sim)["kinds"]}
    for kind, node, port in ("switch", "leaf02", 0), ("hca", "node0005", 1):
        lid, ours = sim.lid(node), kinds[kind]
        info = sim.query("smpquery", "portinfo", lid, port)
        for key, name in [("capability_mask", "CapMask"),
                          ("capability_mask2", "CapabilityMask2"),
                          ("response_time", "RespTimeVal")]:
            assert only(ours["PortInfo"][key]) == info[name]
        masks = re.search(r"CapMask: (\w+) CapMask2: (\w+)",
                          sim.run("perfquery", "-x", lid, 1).stdout)
        assert [only(ours["ClassPortInfo"][key])
                for key in ("capability_mask", "capability_mask2")] == [
                    int(mask, 16) for mask in masks.groups()]
        assert only(ours["PortSamplesControl"]["option_mask"]) == (
            sim.perfquery(node, 1, "-c")["OptionMask"])
    assert_harmless(sim.model)


def test_survey_lists_the_registers_but_no_serial(sim):
    sim.model.hardware.set_register("node0001", "MTMP", "refused")
    kinds = {kind["node_type"]: kind
             for kind in as_json(*SURVEY, sim=sim)["kinds"]}
    registers = kinds["hca"]["registers"]
    assert kinds["hca"]["sampled_for_registers"] == 4
    assert registers["GeneralInfo"]["firmware"] == {"28.40.1000": 4}
    assert registers["MTMP"]["refused_as"] == {"status 0x0014": 1}
    assert registers["PPCNT"]["response_ms"]["min"] >= 1
    text = ibsweep(*SURVEY, sim=sim).stdout
    assert re.search(r"^  MSPS +answered \(4\)\n    nibbles +fitted 5", text,
                     re.M)
    assert sim.model.hardware.module_serial("node0001", 1) not in text
    assert_harmless(sim.model)


def test_survey_names_nothing_even_when_it_fails():
    fabric = Fabric()
    hub = fabric.add("switch", "secret-hub", 4, guid=0xfeedface00000010)
    for i in 2, 3:
        host = fabric.add("hca", f"secret{i}", 1, guid=hub.guid + 16 * i)
        host.lid = 0x7a60 + i
        fabric.link(hub, host)
    with Sim(fabric) as sim:
        sim.model.set_m_key(0xfeedface77)
        (sim.dir / "secret.key").write_text("0xfeedface77")
        key = "--mkey-file", "secret.key"
        assert sim.lid("secret3") == 31331
        for status, *options in [(0, *key, "--fabric", "secret"),
                                 (0, "--mkey-file", "/secret", *key),
                                 (2, "--mad-timeout", 0.01),
                                 (2, "--mkey-file", "/secret"),
                                 (2, "--device", "secret0"),
                                 (3, "--window", "secret"),
                                 (3, *key, "--debug"),
                                 (3, "--source", "host")]:
            for form in [], ["--json"]:
                done = ibsweep("doctor", *options, "--survey", *form, sim=sim,
                               status=status)
                said = done.stdout + done.stderr
                assert said and not re.search(
                    r"secret|feedface|7a6[23]|\b3133[01]\b|mlx5_|ibsim|/",
                    said, re.I)
                if form and status < 3:
                    kinds = json.loads(done.stdout)["kinds"]
                    assert len(kinds) == (0 if status else 2)
