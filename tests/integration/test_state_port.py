"""A restart keeps the local port, and with it the rail."""
from support import parse_lines, program


def test_a_restart_with_our_link_down_takes_no_other_port(sim):
    def once():
        return sim.run(program("ibsweep-execd"), "--source", "fabric",
                       "--once", "--state-dir", sim.dir / "state", check=False)

    sim.local.add_device("mlx5_2", on_fabric=False)
    assert any(r.name == "ib_port" for r in parse_lines(once().stdout))
    sim.unlink("node0001", 1)
    second = once()
    assert "mlx5_2" not in second.stdout + second.stderr
    assert "is down: check its cable" in second.stderr
