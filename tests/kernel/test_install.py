"""What docs/install.md says of permissions and containers."""
from support import ROOT, program

FABRIC = ["--source", "fabric", "--mad-timeout", 1]
NOBODY = "setpriv --reuid=65534 --regid=65534"
# What a container engine does: new namespaces, and a sysfs of their own.
CONTAINER = ("unshare --net --mount sh -c "
             "'mount --bind /sys /mnt; mount -t sysfs sysfs /sys; "
             "exec \"$@\"' -")


def test_the_udev_rule_opens_umad_to_its_group_alone(guest):
    # The build may be in a folder that only its owner can enter.
    member = f"{NOBODY} --groups=990"
    guest.run(f"""
        path={program("ibsweep")}
        while path=${{path%/*}} && [ "$path" ]; do chmod o+x "$path"; done
        """)
    refusal = guest.ibsweep("doctor", prefix=member, status=2)
    assert "/dev/infiniband/umad" in refusal.stdout

    modes = guest.run(f"""
        echo ibsweep:x:990: >>/etc/group
        bed udev
        cp {ROOT}/contrib/udev/90-ibsweep-umad.rules /etc/udev/rules.d/
        udevadm control --reload
        udevadm trigger --settle --subsystem-match=infiniband_mad
        udevadm control --exit
        stat -c '%G %a' /dev/infiniband/umad* /dev/infiniband/issm*""")
    assert modes.stdout.splitlines() == ["ibsweep 660", "root 600"]
    sweep, _ = guest.once(*FABRIC, prefix=member)
    assert sweep.collector["ports_read"] == 12
    sweep, _ = guest.once(prefix=f"{NOBODY} --clear-groups")
    assert "xmit_bytes" in sweep.one("ib_hca")


def test_a_containers_sysfs_has_ports_but_no_counters(guest):
    sweep, log = guest.once(prefix=CONTAINER)
    assert sweep.one("ib_hca")["up"] == 1
    assert "xmit_bytes" not in sweep.one("ib_hca")
    assert log.count("mount the host's /sys") == 1

    sweep, log = guest.once("--sysfs-root", "/mnt", prefix=CONTAINER)
    assert "xmit_bytes" in sweep.one("ib_hca")
    assert "W!" not in log


def test_the_fabric_is_swept_from_another_network_namespace(guest):
    sweep, _ = guest.once(*FABRIC, prefix=CONTAINER)
    assert sweep.collector["ports_read"] == 12


def test_in_exclusive_mode_another_namespace_has_no_card(guest):
    # The kernel refuses while a namespace is still being removed.
    switch = "until rdma system set netns {}; do sleep 0.2; done"
    guest.run(switch.format("exclusive"))
    try:
        doctor = guest.ibsweep("doctor", prefix=CONTAINER, status=2)
    finally:
        guest.run(switch.format("shared"))
    assert "no InfiniBand device" in doctor.stdout
