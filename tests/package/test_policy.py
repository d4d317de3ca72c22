"""The SELinux module links with Debian's reference policy, and grants enough.

The policy is only read, never loaded. What the product needs is listed
here, from its system calls and the kernel's hooks.
"""
import bz2
import re
import shutil
import subprocess
import sys

import pytest

from support import DEPS, need
from support.selinux import MAKE, SHARE
from support.servers import CONTRIB

BOOLEANS = {"ibsweep_fabric": True, "ibsweep_latency": True,
            "ibsweep_slurm": False}
DEVICE = "chr_file", "getattr open read write ioctl"
UMAD = "infiniband_mgmt_device_t", *DEVICE
VERBS = "infiniband_device_t", *DEVICE
PKEY = "unlabeled_t", "infiniband_pkey", "access"
NEEDS = {
    None: [
        ("sysfs_t", "file", "open read"),
        ("sysctl_kernel_t", "file", "open read"),
        ("etc_t", "file", "open read getattr"),
        ("bin_t", "dir", "search"),
        ("bin_t", "file", "open read map execute execute_no_trans"),
        ("collectd_t", "process", "fork setpgid sigkill"),
        ("ibsweep_tmpfs_t", "file", "getattr read write"),
        ("collectd_var_lib_t", "dir", "search write add_name"),
        ("ibsweep_var_lib_t", "dir",
         "create open read search write add_name remove_name"),
        ("ibsweep_var_lib_t", "file",
         "create open read write lock getattr rename unlink")],
    "ibsweep_fabric": [
        UMAD, PKEY, ("unlabeled_t", "infiniband_endport", "manage_subnet"),
        ("opensm_cache_t", "file", "open read getattr")],
    "ibsweep_latency": [
        VERBS, PKEY, ("infiniband_device_t", "chr_file", "map"),
        ("collectd_t", "netlink_rdma_socket", "create bind read write"),
        ("collectd_t", "netlink_route_socket", "create bind nlmsg_read"),
        ("net_conf_t", "file", "open read"),
        ("ibacm_t", "unix_stream_socket", "connectto")],
    "ibsweep_slurm": [
        ("collectd_t", "tcp_socket", "create connect read write"),
        ("unreserved_port_t", "tcp_socket", "name_connect"),
        ("var_run_t", "sock_file", "write"),
        ("unconfined_service_t", "unix_stream_socket", "connectto")],
}
# The types of Red Hat's policy that the module names, and Debian's lacks.
RED_HAT = """
    policy_module(red_hat, 1.0)
    type infiniband_mgmt_device_t;
    type opensm_cache_t;
    type ibacm_t;
    type ibacm_var_run_t;
    type unconfined_service_t;
"""


def link(folder, *modules):
    sys.path.append(str(DEPS / "usr/lib/python3/dist-packages"))
    import setools
    for program, *args in (
            ["semodule_link", "-o", "linked", "base.pp", "apache.pp",
             "collectd.pp", *modules],
            ["semodule_expand", "linked", "policy"]):
        subprocess.run([DEPS / "usr/bin" / program, *args], cwd=folder,
                       check=True)
    policy = setools.SELinuxPolicy(str(folder / "policy"))
    return policy, list(setools.TERuleQuery(
        policy, source="collectd_t",
        ruletype=["allow", "type_transition"]).results())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    need(SHARE.exists(), "the reference policy (scripts/setup package)")
    folder = tmp_path_factory.mktemp("policy")
    shutil.copytree(CONTRIB / "selinux", folder, dirs_exist_ok=True)
    (folder / "red_hat.te").write_text(RED_HAT)
    subprocess.run([*MAKE, "ibsweep.pp", "red_hat.pp"], cwd=folder, check=True)
    for name in "base", "apache", "collectd":
        (folder / f"{name}.pp").write_bytes(
            bz2.decompress((SHARE / f"default/{name}.pp.bz2").read_bytes()))
    return folder


@pytest.fixture(scope="module")
def red_hat(folder):
    return link(folder, "red_hat.pp", "ibsweep.pp")


def lacks(linked, on, target, kind, permissions):
    """Which `permissions` collectd lacks, with only our boolean `on` set."""
    policy, rules = linked
    values = {str(b): b.state for b in policy.bools()} | {
        name: name == on for name in BOOLEANS}
    lacking = set(permissions.split())
    for rule in rules:
        if (rule.ruletype.name == "allow" and rule.tclass == kind
                and target in map(str, rule.target.expand())
                and rule.enabled(**values)):
            lacking -= rule.perms
    return lacking


@pytest.mark.parametrize("boolean", NEEDS)
def test_each_boolean_alone_grants_what_its_feature_does(red_hat, boolean):
    assert [(what, lacking) for what in NEEDS[boolean]
            if (lacking := lacks(red_hat, boolean, *what))] == []


@pytest.mark.parametrize("on", NEEDS)
def test_each_device_opens_only_with_its_boolean(red_hat, on):
    assert ("write" in lacks(red_hat, on, *UMAD)) == (on != "ibsweep_fabric")
    assert ("write" in lacks(red_hat, on, *VERBS)) == (on != "ibsweep_latency")
    assert bool(lacks(red_hat, on, "unreserved_port_t", "tcp_socket",
                      "name_connect")) == (on != "ibsweep_slurm")


def test_where_umad_has_no_type_of_its_own_it_opens_too(folder):
    assert "write" in lacks(link(folder), "ibsweep_fabric", *VERBS)
    assert not lacks(link(folder, "ibsweep.pp"), "ibsweep_fabric", *VERBS)


def test_the_booleans_are_those_that_doctor_reads(red_hat):
    states = {str(b): b.state for b in red_hat[0].bools()}
    assert "collectd_tcp_network_connect" in states
    assert {name: states[name] for name in states
            if "ibsweep" in name} == BOOLEANS


def test_what_collectd_makes_gets_our_types(red_hat):
    made = {(str(rule.target), str(rule.tclass), str(rule.default))
            for rule in red_hat[1] if rule.ruletype.name == "type_transition"}
    assert made >= {("tmpfs_t", "file", "ibsweep_tmpfs_t"),
                    ("collectd_var_lib_t", "dir", "ibsweep_var_lib_t")}


def test_the_contexts_cover_the_helpers_and_the_supplied_state_folder():
    rows = re.findall(r"(?m)^(\S+).*object_r:(\w+)",
                      (CONTRIB / "selinux/ibsweep.fc").read_text())

    def types(path):
        return [name for pattern, name in rows if re.fullmatch(pattern, path)]

    for helper in "discover", "probe":
        assert types(f"/usr/libexec/ibsweep/ibsweep-{helper}") == ["bin_t"]
    for name in "fabric", "node":
        state = re.search(r'StateDir "(.*)"',
                          (CONTRIB / f"collectd/{name}.conf").read_text())[1]
        assert types(state) == types(f"{state}/host.state") == [
            "ibsweep_var_lib_t"]
