"""Fixtures that every integration test may use."""
import contextlib
import os

import pytest

pytest.register_assert_rewrite("support")

from support import Execd, Sim, fat_tree, program  # noqa: E402
from support.expect import assert_harmless, assert_sane  # noqa: E402
from support.findings import PROMPT, give_managers, settle  # noqa: E402


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers(config):
    """Tests mostly wait, so a core serves several. -s needs one process."""
    if config.getoption("capture") == "no":
        return 0
    return min(3 * len(os.sched_getaffinity(0)), 16)


def pytest_collection_modifyitems(items):
    """The long ones start first, so that none is left to run alone."""
    items.sort(key=lambda item: not item.get_closest_marker("slow"))


@pytest.fixture
def sim():
    """A routed fat tree under the model, new for each test.

    node0001 (the local host) to node0004 are on ports 1-4 of leaf01, node0005
    to node0008 on leaf02. Ports 5-6 of a leaf go to spine01, 7-8 to spine02.
    """
    with Sim(fat_tree(8, radix=8)) as running:
        yield running


@pytest.fixture
def watch(sim):
    """watch(*options) starts ibsweep-execd on `sim`, quick to rediscover.

    Afterwards all that it wrote must be sane, and all that it sent harmless.
    """
    started = []
    with contextlib.ExitStack() as stack:
        def start(*options, **more):
            started.append(stack.enter_context(
                Execd(sim, "--rediscover-min", 0.05, *options, **more)))
            return started[-1]
        yield start
        for execd in started:
            print(f"ibsweep-execd said:\n{execd.stderr}")
    for execd in started:
        assert_sane(execd.history)
    assert_harmless(sim.model)


@pytest.fixture
def judge(sim, watch):
    """As `watch`, on a fabric with subnet managers; no finding lingers."""
    give_managers(sim)

    def start(*options):
        execd = watch(*PROMPT, *options)
        settle(execd)
        return execd
    return start


@pytest.fixture
def terminal(sim):
    """terminal(*args) starts ibsweep, or `shell`, on a pseudo-terminal."""
    from support.terminal import Terminal  # only these tests need pyte
    opened = []

    def start(*args, shell=None, **more):
        opened.append(
            Terminal(sim, shell or [program("ibsweep"), *args], **more))
        return opened[-1]

    give_managers(sim)
    yield start
    for one in opened:
        one.close()
