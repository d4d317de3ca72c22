"""The card that the fabric is swept through comes, goes and is renamed."""
from guest import command

FABRIC = ["--source", "fabric", "--mad-timeout", 1, "--hold", 0,
          "--mute", "sm_no_standby"]
PORTS = 12
BLIND = [("collector_blind", "critical")]


def whole(sweep):
    return sweep.collector["ports_read"] == PORTS


def active(sweep):
    return [(finding.tags["kind"], finding.tags["severity"])
            for finding in sweep.findings() if finding["active"]]


def assert_blind(sweep, words):
    assert active(sweep) == BLIND and not sweep.collector["ports_read"]
    assert words in sweep.findings(kind="collector_blind")[0]["message"]


def watch(guest, *options):
    execd = guest.execd(*FABRIC, *options)
    execd.until(whole)
    return execd


def test_the_module_can_be_unloaded_between_sweeps(guest):
    execd = watch(guest)
    guest.run("rmmod ib_umad")
    assert_blind(execd.sweep(), "modprobe ib_umad")
    guest.run("modprobe ib_umad")
    sweep = execd.sweep()
    assert whole(sweep) and not active(sweep)


def test_the_module_can_be_unloaded_while_a_command_waits(guest):
    check = command("ibsweep", "check", "--debug", "--interval", 600)
    guest.run(f"""
        : >/run/check
        {check} >/run/check 2>&1 &
        trap "kill $!" EXIT
        until grep -q discovered /run/check; do sleep 0.1; done
        timeout 6 sh -c 'sleep 1; until rmmod ib_umad; do sleep 0.2; done'
        kill -0 $!""")


def test_sweeps_and_discovery_follow_a_rename(guest):
    execd = watch(guest, "--device", "sim0", "--rediscover", 0.01, "--debug")
    guest.run("rdma dev set sim0 name ibp1s0")
    execd.until(lambda _: "nodes through ibp1s0:1" in execd.stderr,
                "a discovery under the new name", timeout=10)
    assert whole(execd.history[-1])
    assert not any(map(active, execd.history))
    assert "W! " not in execd.stderr and "E! " not in execd.stderr


def test_a_lost_card_is_followed_by_its_guid_and_not_its_name(guest):
    execd = watch(guest)
    guest.run("bed remove host1")
    assert_blind(execd.sweep(), "sim0:1 (GUID 0x0200000000000201) is gone")
    guest.run("bed add sim0 host2")
    assert_blind(execd.sweep(), "another card has its name")
    guest.run("bed add sim1 host1")
    sweep = execd.sweep()
    assert whole(sweep) and not active(sweep)
    assert "sweeping through sim1:1" in execd.stderr
    assert [event.tags["action"] for sweep in execd.history
            for event in sweep.all("ib_event")] == ["raised", "cleared"]

    _, log = guest.once(*FABRIC, "--device", "0200:0000:0000:0201")
    assert "through sim1:1" in log
    guest.run("bed remove host2")


def test_a_sweep_does_not_wait_for_its_hung_card(guest):
    execd = watch(guest)
    guest.run("bed hang host1")
    for _ in range(2):
        sweep = execd.sweep(timeout=20)  # an SMP would take 60 s
        assert_blind(sweep, "sim0:1 does not answer")
    guest.run("bed resume host1")
    execd.until(lambda sweep: whole(sweep) and not active(sweep))


def test_link_down_is_not_late_after_a_driver_restart(guest):
    execd = watch(guest)
    guest.run("bed remove host1")
    execd.sweep()
    try:
        guest.run("""bed sim 'Unlink "leaf1"[4]'; bed add sim0 host1""")
        execd.until(lambda sweep: active(sweep) == [("link_down", "critical")],
                    "link_down alone", timeout=10)
    finally:
        guest.run("""bed sim 'ReLink "leaf1"[4]'""")
        execd.until(lambda sweep: all(
            port.get("state") == 4 for port in sweep.ports.values()))
