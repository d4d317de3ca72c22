"""What doctor and the agents say under SELinux, which is made up here."""
import json
import os

import pytest

from support import Execd, program, wait_for
from support.collectd import Collectd, plugin
from support.selinux import SELinux

STAMP = "msg=audit(1798761600.123:456):"
START = (f"type=SERVICE_START {STAMP} pid=1 uid=0 msg='unit=%s "
         "comm=\"systemd\" hostname=? addr=? terminal=? res=%s'")


def avc(denied="read write", thing='name="umad0" dev="devtmpfs" ino=512',
        target="infiniband_mgmt_device_t", kind="chr_file",
        domain="collectd_t", permissive=0):
    return (f"type=AVC {STAMP} avc:  denied  {{ {denied} }} for  pid=812 "
            f'comm="reader#0" {thing} scontext=system_u:system_r:{domain}:s0 '
            f"tcontext=system_u:object_r:{target}:s0 tclass={kind} "
            f"permissive={permissive}")


@pytest.fixture
def selinux(sim):
    return SELinux(sim)


def doctor(sim, *options):
    """The status and message of its step `selinux`, if it has one."""
    done = sim.run(program("ibsweep"), "doctor", "--json", *options,
                   check=False)
    steps = {step["check"]: (step["status"], step["message"])
             for step in json.loads(done.stdout)["checks"]}
    return steps.get("selinux")


def test_doctor_leads_from_a_new_host_to_one_that_works(sim, selinux):
    status, message = doctor(sim)
    assert status == "warning" and "open umad, even as root" in message
    assert "install the package ibsweep-selinux" in message
    assert doctor(sim, "--source", "host")[0] == "ok"
    selinux.load_module()
    assert doctor(sim) == ("ok", "the policy lets collectd use these options; "
                           "/var/log/audit/audit.log could not be read")
    selinux.set(ibsweep_fabric=0)
    assert doctor(sim)[1].endswith("run setsebool -P ibsweep_fabric on")


@pytest.mark.parametrize("boolean, options", [
    ("ibsweep_slurm", ["--slurm"]),
    ("ibsweep_latency", ["--source", "all", "--latency-peers", "/none"])])
def test_doctor_names_the_boolean_of_an_option(sim, selinux, boolean, options):
    selinux.load_module()
    selinux.set(**{boolean: 0})
    sim.local.deny()  # so that nothing is started
    assert doctor(sim)[0] == "ok"
    assert doctor(sim, *options)[1].endswith(f"setsebool -P {boolean} on")


@pytest.mark.parametrize("change", [
    lambda selinux: selinux.write("sys/fs/selinux/enforce", "0"),
    lambda selinux: selinux.remove("sys/fs/selinux/enforce"),
    lambda selinux: selinux.remove("usr/lib64/collectd/ibsweep.so"),
    lambda selinux: selinux.remove(
        "sys/fs/selinux/booleans/collectd_tcp_network_connect"),
], ids=["permissive", "disabled", "no plugin", "collectd unconfined"])
def test_doctor_is_silent_where_nothing_is_confined(sim, selinux, change):
    change(selinux)
    assert doctor(sim) is None


def test_doctor_finds_the_denials_that_are_ours_and_still_hold(sim, selinux):
    def said(*lines):
        selinux.log(*lines)
        return doctor(sim)[1]

    selinux.load_module()
    assert ('2 denials for collectd, the last of "read write" on umad0 '
            "(infiniband_mgmt_device_t): if that is a file, run restorecon"
            ) in said(avc("getattr"), f"node=login1 {avc()}")
    assert '"manage_subnet" on infiniband_endport (unlabeled_t)' in said(
        avc("manage_subnet", "device=mlx5_0 port_num=1", "unlabeled_t",
            "infiniband_endport"))
    assert "on /etc/ibsweep/mu?tes (admin_home_t)" in said(
        "x" * (9 << 20),
        avc("open", 'path="/etc/ibsweep/mu\x1btes"', "admin_home_t", "file"),
        START % ("collectd", "failed"), START % ("collectd-x", "success"))
    for cure in (f"type=MAC_POLICY_LOAD {STAMP} lsm=selinux res=1",
                 f"type=MAC_CONFIG_CHANGE {STAMP} bool=ibsweep_fabric val=1",
                 START % ("collectd", "success")):
        assert said(avc(), cure).endswith("logged no denial")
    assert said(avc(domain="httpd_t"), avc(permissive=1),
                avc("read", 'name="sda"', "fixed_disk_device_t"),
                f"type=USER_CMD {STAMP} cmd='{avc()}'",
                *(avc()[:length] for length in range(len(avc())))
                ).endswith("logged no denial")


def test_a_confined_collectd_is_told_of_the_module(sim, selinux):
    selinux.run_as("collectd_t")
    selinux.remove("sys/fs/selinux/enforce")  # it may not read that
    sim.local.deny()
    with Collectd(sim, plugin('Source "fabric"')) as collectd:
        wait_for(lambda: "umad" in collectd.log, "a complaint")
        log = collectd.log
    assert "collectd_t" in log and "install the package ibsweep-selinux" in log
    assert ("udev" in log) == (os.geteuid() != 0)


@pytest.mark.parametrize("context, enforce, is_blamed", [
    ("system_u:system_r:container_t:s0:c1,c2", "1", True),
    ("system_u:system_r:container_t:s0:c1,c2", "0", False),
    ("system_u:system_r:unconfined_service_t:s0", "1", False),
    ("docker-default (enforce)\n", "1", False),
    ("kernel\0", "1", False)])
def test_selinux_is_blamed_only_where_it_confines(sim, selinux, context,
                                                  enforce, is_blamed):
    selinux.write("proc/self/attr/current", context)
    selinux.write("sys/fs/selinux/enforce", enforce)
    sim.local.deny()
    with Execd(sim) as execd:
        execd.sweep()
        wait_for(lambda: "umad" in execd.stderr, "a complaint")
        said = execd.stderr
    assert ("SELinux" in said) == ("ausearch" in said) == is_blamed
    assert is_blamed or "udev rule" in said


def test_a_helper_that_may_not_start_is_laid_to_selinux(sim, selinux):
    selinux.run_as("collectd_t")
    selinux.write("helper", "")  # not executable, which gives the same errno
    done = sim.run(program("ibsweep"), "links", check=False,
                   env={"IBSWEEP_DISCOVER": sim.dir / "helper"})
    assert f"start {sim.dir}/helper" in done.stderr
    assert "install the package ibsweep-selinux" in done.stderr


def test_a_refused_agent_is_not_laid_to_a_virtual_function(sim, selinux):
    selinux.run_as("collectd_t")
    sim.local.deny_smps()
    said = sim.run(program("ibsweep"), "links", check=False).stderr
    assert "keep ibsweep_fabric on" in said
    assert ("virtual function" in said) == (os.geteuid() != 0)


@pytest.mark.parametrize("option, calls", [
    ("--state-dir", "faccessat,faccessat2"), ("--mute-file", "openat")])
def test_a_file_that_its_mode_allows_is_laid_to_its_label(sim, selinux, option,
                                                          calls):
    selinux.run_as("collectd_t")
    path = sim.dir.resolve() / "mine"
    path.mkdir() if option == "--state-dir" else path.touch()
    done = sim.run("strace", "-o", "trace", "-P", path,
                   f"--inject={calls}:error=EACCES", program("ibsweep"),
                   "doctor", "--json", option, path, check=False,
                   env={"LSAN_OPTIONS": "detect_leaks=0"})  # it needs ptrace
    message = json.loads(done.stdout)["checks"][0]["message"]
    assert str(path) in message and "run restorecon -R" in message
