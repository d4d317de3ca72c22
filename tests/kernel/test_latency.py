"""The latency probe on soft RoCE: rxe0 probes, and rxe1 is the other host."""
import json
import math
import re

import pytest
from pytest import approx

from guest import command
from support import BUILD, need, wait_for

PEER = "far-ib"
RATE = 50


class Cable:
    """The two ports, what netem does between them, and the responder."""

    def __init__(self, guest):
        self.guest, self.responder = guest, None
        guest.run("""
            bed roce
            hostname near
            echo 'hosts: files' >/etc/nsswitch.conf
            printf '192.0.2.1 own-ib\n192.0.2.2 far-ib\n' >/run/hosts
            cat /run/hosts >>/etc/hosts
            printf 'near\nown-ib\n192.0.2.1\nfar-ib\n' >/run/peers""")
        self.start_responder()

    def start_responder(self):
        """As nobody, like any user."""
        words = command("ibsweep-probe", "--respond", "--include", "rxe1")
        self.responder = int(self.guest.run(f"""
            chmod 666 /dev/infiniband/uverbs* /dev/infiniband/rdma_cm
            setpriv --reuid 65534 {words} >/run/responder 2>&1 &
            echo $!
            until grep -q answering /run/responder; do
                kill -0 $!
                sleep 0.1
            done""").stdout)

    def kill_responder(self):
        self.guest.run(f"kill -KILL {self.responder}; rm /run/responder")
        self.responder = None

    def netem(self, words):
        self.guest.run(f"tc qdisc replace dev cable1 root netem {words}")

    def agent(self):
        execd = self.guest.execd(
            "--include", "rxe0", "--latency-peers", "/run/peers",
            "--latency-rate", RATE, "--latency-window", 2, "--hold", 2,
            "--init-grace", 3)
        until(execd, lambda sweep: pair(sweep).get("probes", 0) > RATE)
        return execd

    def ping(self, *args, status=0):
        return self.guest.ibsweep("latency", "--include", "rxe0", *args,
                                  status=status)


@pytest.fixture
def cable(guest):
    need((BUILD / "ibsweep-probe").exists(), "ibsweep-probe (librdmacm-dev)")
    cable = Cable(guest)
    yield cable
    if cable.responder:
        cable.kill_responder()


def until(execd, condition):
    return execd.until(condition, timeout=120, pause=0.5)


def pair(sweep):
    """The only one: this host skips its own three names."""
    lines = sweep.all("ib_latency")
    assert [line.tags["peer"] for line in lines] in ([], [PEER])
    return lines[0].fields if lines else {}


def events(execd):
    return [(line["action"], line["kind"]) for sweep in execd.history
            for line in sweep.all("ib_event") if "peer" in line.tags]


def perftest(guest):
    """Twice ib_send_lat's least and typical time, as those are one way."""
    words = "ib_send_lat -c UD -s 32 -n 100 -x 1 -F -e"
    table = guest.run(f"""
        {words} -d rxe1 >/dev/null &
        until ss -ltn | grep -q 18515; do sleep 0.1; done
        {words} -d rxe0 127.0.0.1""").stdout
    least, typical = re.search(r"^ 32 +100 +(\S+) +\S+ +(\S+)", table,
                               re.M).groups()
    return 2 * float(least), 2 * float(typical)


def test_delay_is_what_perftest_sees_and_is_one_finding(guest, cable):
    execd = cable.agent()
    cable.netem("delay 20ms")
    until(execd, lambda sweep: sweep.findings(kind="latency_high", peer=PEER))

    # Both include the emulated hosts' time, which a busy machine stretches
    # for one and not the other. So their quietest runs are compared.
    ours, theirs = [], []

    def agree():
        theirs.append(perftest(guest)[1])
        ours.append(pair(until(execd, lambda sweep: "rtt_p50_us" in pair(
            sweep)))["rtt_p50_us"])
        return min(ours) == approx(min(theirs), rel=0.1)

    assert any(agree() for _ in range(8)), (ours, theirs)
    print(f"median {min(ours)} us; by ib_send_lat {min(theirs)} us")
    assert min(ours) > 20000 > pair(execd.history[-1])["idle_rtt_us"]
    assert pair(execd.history[-1])["clock"] == "software"
    cable.netem("delay 0ms")
    until(execd, lambda sweep: not sweep.findings(kind="latency_high"))
    assert events(execd) == [("raised", "latency_high"),
                             ("cleared", "latency_high")]


def test_loss_is_within_sampling_error_and_is_one_finding(cable):
    execd = cable.agent()
    cable.netem("loss 10%")
    first = pair(until(execd, lambda sweep: sweep.findings(
        kind="peer_unreachable", severity="warning", peer=PEER)))
    last = pair(until(execd, lambda sweep: pair(sweep).get("probes", 0)
                      > first["probes"] + 500))
    probes, lost = (last[key] - first[key] for key in ("probes", "lost"))
    print(f"{lost} of {probes} lost")
    assert lost / probes == approx(0.1, abs=4 * math.sqrt(0.09 / probes))
    cable.netem("loss 0%")
    until(execd, lambda sweep: not sweep.findings(kind="peer_unreachable"))
    assert events(execd) == [("raised", "peer_unreachable"),
                             ("cleared", "peer_unreachable")]


def test_a_killed_responder_is_reported_and_found_again(cable):
    execd = cable.agent()
    cable.kill_responder()
    sweep = until(execd, lambda sweep: any(
        "runs no responder" in finding["message"]
        for finding in sweep.findings(kind="peer_unreachable")))
    assert pair(sweep)["reachable"] == 0
    cable.start_responder()
    sweep = until(execd, lambda sweep: not sweep.findings(
        kind="peer_unreachable"))
    assert pair(sweep)["reachable"] == 1
    assert events(execd) == [("raised", "peer_unreachable"),
                             ("cleared", "peer_unreachable")]


def test_a_starved_responder_is_neither_slow_nor_lossy(guest, cable):
    execd = cable.agent()
    hogs = guest.run(f"""
        renice -n 10 {cable.responder} >/dev/null
        for hog in 1 2 3; do
            while :; do :; done &
            echo $!
        done""").stdout.split()
    try:
        start = pair(execd.sweep()).get("probes", 0)
        until(execd, lambda sweep: pair(sweep).get("probes", 0) > start + 200
              and "rtt_p50_us" not in pair(sweep))
    finally:
        guest.run(f"kill {' '.join(hogs)}")
    assert not events(execd)


def test_the_helper_follows_its_port_driver_file_and_agent(guest, cable):
    def helper():
        return guest.run(f"cat /proc/{execd.pid}/task/*/children").stdout

    def probes_again():
        start = pair(until(execd, pair))["probes"]
        until(execd, lambda sweep: pair(sweep).get("probes", 0) > start + 10)

    execd = cable.agent()
    first = helper()
    assert "ibsweep" not in guest.run("ss -tuanp").stdout
    guest.run("ip link set cable0 down")
    until(execd, lambda sweep: not pair(sweep))
    guest.run("ip link set cable0 up")
    probes_again()

    # This returns only when both helpers have let go of the card.
    guest.run("rdma link delete rxe0")
    until(execd, lambda sweep: not pair(sweep))
    guest.run("rdma link add rxe0 type rxe netdev cable0")
    probes_again()

    guest.run("echo own-ib >/run/peers")
    until(execd, lambda sweep: not pair(sweep))
    assert helper() == first and "E!" not in execd.stderr
    guest.run(f"kill -STOP {first.strip()}; kill -KILL {execd.pid}")
    wait_for(lambda: not guest.run(f"cat /proc/{int(first)}/cmdline",
                                   status=None).stdout, "the helper's end")


def test_the_command_says_why_a_peer_does_not_answer(cable):
    done = cable.ping("--json", "--duration", 1, PEER, "nobody", "192.0.2.1",
                      status=2)
    found = {item["peer"]: item for item in json.loads(done.stdout)}
    assert {peer: item["reachable"] for peer, item in found.items()} == {
        PEER: 1, "nobody": 0, "192.0.2.1": 0}
    assert found[PEER]["idle_rtt_us"] > 0 and found[PEER]["probes"] > 0
    assert (found[PEER]["device"], found[PEER]["port"]) == ("rxe0", 1)
    assert re.search("nobody .* has no address", done.stderr)
    assert re.search("192.0.2.1 .* runs no responder", done.stderr)
