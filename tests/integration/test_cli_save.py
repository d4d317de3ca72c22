"""topology --save over an older plan, and the command under MAD loss."""
import os
import pty
import re
import subprocess

import pytest

from support import Sim, program, wait_for
from support.cli import as_json, dump, ibsweep
from support.fabric import Fabric
from support.findings import give_managers
from support.process import environment
from support.topologies import planar_tree

# So that a lost request costs little time.
HASTY = "--mad-timeout", 0.04


def six_leaves(leaves=6):
    """Hosts on ports 1-6 of each leaf, and three spines on ports 7-9."""
    fabric = Fabric()
    spines = [fabric.switch(f"spine{n}", 8) for n in (1, 2, 3)]
    for n in range(leaves):
        leaf = fabric.switch(f"leaf{n + 1}", 12)
        for port in range(1, 7):
            fabric.link(leaf, fabric.hca(f"n{6 * n + port}"))
        for spine in spines:
            fabric.link(leaf, spine)
    return fabric


def cut(fabric, node, port):
    end = fabric[node].ends.pop(port)
    del end.peer.ends[end.peer_port]


def narrow(fabric, node, port):
    end = fabric[node].ends[port]
    cut(fabric, node, port)
    fabric.link(node, end.peer, port, end.peer_port, width=1)


def typed(*args, sim=None, streams=("stdin", "stdout", "stderr")):
    """With `streams` on a terminal: status, its text, and stderr if piped."""
    master, slave = pty.openpty()
    popen = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL,
             "stderr": subprocess.PIPE, **dict.fromkeys(streams, slave)}
    command = [str(program("ibsweep")), *map(str, args)]
    child = (sim.spawn(command, **popen) if sim else
             subprocess.Popen(command, env=environment(), **popen))
    os.close(slave)
    shown = b""
    with open(master, "rb", buffering=0) as screen:
        try:
            while part := screen.read(4096):
                shown += part
        except OSError:  # its other side has closed
            pass
    errors = child.communicate()[1]
    return child.returncode, shown.decode().replace("\r", ""), errors


def changes(stderr):
    return re.findall(
        r"^ibsweep: ((?:dropped|moved|slower|replaced|\.\.\.).*)",
        stderr, re.M)


def save_over(folder, old, new):
    """What a script is told, and whether a terminal would be refused."""
    plan, source = dump(folder, old, "plan"), dump(folder, new, "new")
    command = "topology", "--from", source, "--save", plan
    refused = typed(*command)[0] == 3
    assert (plan.read_text() == old.text()) == refused
    dump(folder, old, "plan")
    told = changes(ibsweep(*command, stdin=subprocess.DEVNULL).stderr)
    assert plan.read_text() != old.text()
    return told, refused


def test_a_down_and_a_narrow_link_are_listed_and_need_force(tmp_path):
    plan = tmp_path / "plan"
    listed = ["dropped: spine1 port 2 <-> leaf2 port 7",
              "slower: leaf3 port 1 <-> n13 port 1, from 4X HDR to 1X HDR"]
    save = "topology", "--save", plan
    with Sim(six_leaves()) as sim:
        assert typed(*save, sim=sim)[0] == 0
        whole = plan.read_text()
        assert typed(*save, sim=sim)[0] == 0
        sim.unlink("leaf2", 7)
        sim.model.degrade("n13", 1, width=1)

        status, shown, _ = typed(*save, sim=sim)
        assert (status, changes(shown)) == (3, listed)
        assert "give --force" in shown
        assert plan.read_text() == whole
        assert os.listdir(tmp_path) == ["plan"]

        status, shown, _ = typed(*save, "--force", sim=sim)
        assert (status, changes(shown)) == (0, listed)
        assert as_json("diff", plan, sim=sim) == []

        plan.write_text(whole)
        assert changes(ibsweep(*save, sim=sim).stderr) == listed
        assert as_json("diff", plan, sim=sim) == []


@pytest.mark.parametrize("streams", [("stdin", "stdout"), ("stdin",),
                                     ("stderr",)])
def test_any_stream_on_a_terminal_means_a_person(tmp_path, streams):
    plan = dump(tmp_path, six_leaves(), "plan")
    status, shown, _ = typed(
        "topology", "--from", dump(tmp_path, six_leaves(5)), "--save", plan,
        streams=streams)
    assert (status, plan.read_text()) == (3, six_leaves().text())
    assert ("Not saved" in shown) == ("stdout" in streams)


def test_a_plan_that_only_gains_is_saved_quietly(tmp_path):
    old = six_leaves(5)
    narrow(old, "leaf1", 2)
    assert save_over(tmp_path, old, six_leaves()) == ([], False)


def test_a_long_list_is_capped_and_counted(tmp_path):
    told, refused = save_over(tmp_path, six_leaves(), six_leaves(2))
    assert refused and told[20:] == ["... and 16 more dropped"]


def test_a_moved_cable_and_a_replaced_node_are_named_as_such(tmp_path):
    new = six_leaves()
    cut(new, "leaf2", 3)
    new.link("leaf2", "n9", 10, 1)
    assert save_over(tmp_path, six_leaves(), new) == (
        ["moved: n9 port 1 <-> leaf2 port 3, now to leaf2 port 10"], True)

    new = six_leaves()
    was, new["leaf4"].guid = new["leaf4"].guid, 0xbeef0
    assert save_over(tmp_path, six_leaves(), new) == (
        [f"replaced: leaf4 ({was:#018x}) by leaf4 ({0xbeef0:#018x})"], False)


def test_the_planes_of_a_cable_are_one_line(tmp_path):
    for planes, word in (4, "dropped"), (1, "slower"):
        new = planar_tree(2)
        host = new.of_kind("hca")[-1]
        for port in list(host.ends)[:planes]:
            cut(new, host, port)
        told, refused = save_over(tmp_path, planar_tree(2), new)
        assert refused and [line.split(":")[0] for line in told] == [word]


def test_a_file_that_is_no_plan_is_not_destroyed_at_a_terminal(tmp_path):
    notes = tmp_path / "notes"
    save = "topology", "--from", dump(tmp_path, six_leaves()), "--save", notes
    notes.write_text("Call the vendor.\n")
    status, shown, _ = typed(*save)
    assert (status, notes.read_text()) == (3, "Call the vendor.\n")
    assert "cannot be read as a plan" in shown
    assert "cannot be read as a plan" in ibsweep(*save).stderr
    assert "leaf1" in notes.read_text()

    notes.write_text("")
    status, shown, _ = typed(*save)
    assert status == 0 and "was empty" in shown
    assert "--force is for" in ibsweep("topology", "--force", status=3).stderr


def test_under_loss_a_saved_topology_is_whole_or_an_error(tmp_path):
    whole, plan, saved = tmp_path / "whole", tmp_path / "plan", 0
    with Sim(six_leaves()) as sim:
        ibsweep("topology", "--save", whole, sim=sim)
        for share in [0.3] * 12 + [0.8]:
            plan.write_text("")
            sim.model.set_loss(share)
            done = sim.run(program("ibsweep"), "topology", "--save", plan,
                           *map(str, HASTY), "--sweep-timeout", "0.1",
                           check=False)
            saved += not done.returncode
            assert plan.read_text() == (
                "" if done.returncode else whole.read_text()), done.stderr
    assert saved >= 10


def test_a_lost_first_request_does_not_end_the_discovery(tmp_path):
    plan = tmp_path / "plan"
    with Sim(six_leaves()) as sim:
        sim.model.silence(sim.fabric.host)
        child = sim.spawn([program("ibsweep"), "topology", "--save", plan,
                           "--mad-timeout", 2, "--mad-retries", 0])
        wait_for(lambda: sim.model.requests(sim.fabric.host), "the request")
        sim.model.revive(sim.fabric.host)
        assert child.wait(60) == 0
    assert as_json("topology", "--from", plan)["links"] == 54


def test_a_card_that_stays_silent_is_asked_three_times(tmp_path):
    with Sim(six_leaves()) as sim:
        sim.model.silence(sim.fabric.host)
        done = ibsweep("topology", *HASTY, "--mad-retries", 0, sim=sim,
                       status=3)
        assert "nothing answered" in done.stderr
        assert sim.model.requests(sim.fabric.host) == 3


@pytest.mark.parametrize("share", [0, 0.3])
def test_a_dead_node_is_told_from_loss_and_named(tmp_path, share):
    plan = tmp_path / "plan"
    with Sim(six_leaves()) as sim:
        sim.model.silence("n20")
        sim.model.set_loss(share)
        done = ibsweep("topology", "--save", plan, *HASTY, "--mad-retries", 3,
                       sim=sim)
    assert re.findall("no answer beyond (.*)", done.stderr) == ["leaf4 port 2"]
    assert as_json("topology", "--from", plan)["links"] == 53


def test_check_under_loss_blames_nobody_and_reports_it(tmp_path):
    plan = dump(tmp_path, six_leaves())
    with Sim(six_leaves()) as sim:
        give_managers(sim)
        for share, more in (0.15, ()), (0.3, ("--expected-topology", plan)):
            sim.model.set_loss(share)
            done = sim.run(program("ibsweep"), "check", "--interval", "0.05",
                           "--mad-retries", "3", *map(str, HASTY + more),
                           check=False)
            assert re.match("OK: no findings|UNKNOWN", done.stdout)
            assert not re.search("^(warning|critical)", done.stdout, re.M)
            measured = re.search(r"about (\d+)% of management", done.stdout)
            assert 40 * share < int(measured[1]) < 170 * share
