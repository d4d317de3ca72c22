"""One boot serves all the tests of this folder."""
import pytest

pytest.register_assert_rewrite("guest")

from guest import Guest  # noqa: E402
from support import DEPS, need  # noqa: E402


@pytest.fixture(scope="session")
def booted(tmp_path_factory):
    need((DEPS / "guest").is_dir(),
         "qemu with its kernel (scripts/setup kernel)")
    with Guest(tmp_path_factory.mktemp("guest")) as running:
        yield running


@pytest.fixture
def guest(booted):
    """The guest, with the one card sim0 as host1 of tiny.topo.

    A test that changes a link, or a setting of the kernel, changes it back.
    """
    booted.reset()
    yield booted
    for agent in booted.agents:
        print(f"ibsweep-execd said:\n{agent.stderr}")
