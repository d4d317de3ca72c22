"""Each way to install gives programs that work outside the checkout.

Nothing here touches the system: packages are unpacked into a scratch folder.
It builds four times, so .ci/run runs it and scripts/test does not.
"""
import os
import re
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

import pytest

from support import BUILD, DEPS, ROOT, Sim, fat_tree, need, parse_lines
from support.collectd import Collectd
from support.servers import CONTRIB
from support.sysfs import Sysfs

HEADERS = DEPS / "usr/include/collectd"
JOBS = f"-j{os.cpu_count()}"
NOBODY = (dict(user=65534, group=65534, extra_groups=[])
          if os.geteuid() == 0 else {})


def run(*command, cwd=None, **env):
    need("/" in command[0] or shutil.which(command[0]),
         f"{command[0]} (scripts/setup package)")
    # Builds must not starve the tests that run beside these.
    done = subprocess.run(["nice", "-n", "19", *map(str, command)], cwd=cwd,
                          env={**os.environ, **env}, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, timeout=1800)
    assert done.returncode == 0, done.stdout[-4000:]
    return done.stdout


@pytest.fixture(scope="module")
def scratch():
    """A folder that other users can enter, unlike pytest's own."""
    with tempfile.TemporaryDirectory(prefix="ibsweep-install-") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


@pytest.fixture(scope="module")
def tarball(scratch):
    run("make", "dist", cwd=BUILD)
    newest = max(BUILD.glob("ibsweep-*.tar.gz"), key=os.path.getmtime)
    return Path(shutil.move(newest, scratch))


def unpack(tarball, folder):
    folder.mkdir()
    run("tar", "-xf", tarball, "-C", folder)
    return next(folder.iterdir())


@pytest.fixture(scope="module")
def debs(scratch, tarball):
    source = unpack(tarball, scratch / "deb-build")
    # collectd-dev is unpacked, not installed; distcheck runs the unit tests.
    run("dpkg-buildpackage", "--no-sign", "--no-check-builddeps", cwd=source,
        COLLECTD_HEADERS=str(HEADERS),
        DEB_BUILD_OPTIONS=f"nocheck parallel={os.cpu_count()}")
    shutil.rmtree(source)
    return source.parent


def install_from(source, prefix, *settings):
    """Afterwards there is no build tree for the programs to lean on."""
    run("./configure", f"--prefix={prefix}", f"--with-collectd={HEADERS}",
        "--disable-dependency-tracking", *settings, cwd=source)
    run("make", JOBS, "install", cwd=source)
    shutil.rmtree(source)


def assert_works(prefix, scratch):
    """Sweeps a fabric and a host from `prefix`, as a user other than root."""
    home = Path(tempfile.mkdtemp(dir=scratch))
    home.chmod(0o777)
    Sysfs(home / "sys").add("mlx5_0").count(port_xmit_data=1000)
    with Sim(fat_tree(8, radix=8), model=False) as sim:
        def output(*command):
            return sim.run(*command, cwd=home, **NOBODY).stdout

        assert output(shutil.which("id"), "-u").strip() != "0"
        records = parse_lines(output(
            prefix / "bin/ibsweep-execd", "--source", "all", "--once",
            "--sysfs-root", home / "sys"))
        assert "leaf01" in output(prefix / "bin/ibsweep", "links")
    assert sum(r.name == "ib_port" and r["up"] == 1 and "xmit_bytes" in r
               for r in records) == 32
    assert [r["xmit_bytes"] for r in records if r.name == "ib_hca"] == [4000]


def assert_complete(usr):
    """A package also has the manuals, the completion and all of contrib/."""
    share = usr / "share"
    assert "--respond" in run(str(usr / "bin/ibsweep-probe"), "--help")
    for page in "ibsweep", "ibsweep-execd", "ibsweep-probe":
        assert list(share.glob(f"man/man1/{page}.1*")), page
    assert (share / "bash-completion/completions/ibsweep").is_file()
    for page in ROOT.glob("docs/*.md"):
        assert list(share.glob(f"doc/ibsweep*/docs/{page.name}")), page
    for path in CONTRIB.rglob("*"):
        assert (share / "ibsweep" / path.relative_to(CONTRIB)).exists()


def assert_has_state_folder(root):
    """The one that the package's own configurations name."""
    for name in "fabric", "node":
        config = (root / f"usr/share/ibsweep/collectd/{name}.conf").read_text()
        assert (root / re.search(r'StateDir "/(.*)"', config)[1]).is_dir()


def assert_plugin_works(folder):
    """It must find the helper from where it lies."""
    with Sim(fat_tree(8, radix=8)) as sim, Collectd(sim, """
            LoadPlugin ibsweep
            <Plugin ibsweep>
                Source "fabric"
            </Plugin>""", plugin=folder / "ibsweep.so") as collectd:
        sweep = collectd.ready()
        maps = Path(f"/proc/{collectd.process.pid}/maps").read_text()
    assert f"{folder}/ibsweep.so" in maps
    assert sum(name.endswith("/derive-xmit_bytes") for name in sweep) == 32


def test_the_tarball_holds_every_file_and_no_stray(tarball):
    need((ROOT / ".git").exists(), "a git checkout")
    with tarfile.open(tarball) as archive:
        held = {member.name.split("/", 1)[1] for member in archive
                if not member.isdir()}
    known = set(run("git", "ls-files", cwd=ROOT).splitlines())
    generated = r"configure|Makefile\.in|aclocal\.m4|build-aux/.*|m4/l.*\.m4"
    assert {name for name in held if not re.fullmatch(generated, name)
            } == known


def test_installed_from_the_tarball(scratch, tarball):
    prefix = scratch / "from-tarball"
    install_from(unpack(tarball, scratch / "tarball-build"), prefix)
    assert_works(prefix, scratch)
    assert_plugin_works(prefix / "lib/collectd")


def test_installed_from_a_clone(scratch):
    need((ROOT / ".git").exists(), "a git checkout")
    source, prefix = scratch / "clone", scratch / "from-clone"
    run("git", "clone", "--quiet", f"file://{ROOT}", source)
    run("autoreconf", "-fi", cwd=source)
    install_from(source, prefix, "CFLAGS=-O0")  # the other three optimize
    assert_works(prefix, scratch)


def test_installed_from_the_deb(scratch, debs):
    root = scratch / "from-deb"
    run("dpkg", "-x", *debs.glob("ibsweep_*.deb"), root)
    assert not (root / "usr/lib/collectd").exists()
    assert_works(root / "usr", scratch)
    assert_complete(root / "usr")
    run("dpkg", "-x", *debs.glob("ibsweep-collectd_*.deb"), root)
    assert_plugin_works(root / "usr/lib/collectd")
    assert_has_state_folder(root)


def test_the_debs_start_nothing_and_grant_nothing(debs):
    listing = ""
    for deb in debs.glob("*.deb"):
        assert not re.search(r"\b(pre|post)(inst|rm)\b",
                             run("dpkg", "--info", deb))
        listing += run("dpkg", "--contents", deb)
    assert "./usr/share/ibsweep/udev/90-ibsweep-umad.rules" in listing
    assert not re.search(r"\./etc|/lib/(udev|systemd)|^\S*[sS]", listing, re.M)


def test_lintian_finds_no_error(debs):
    print(run("lintian", "--fail-on", "error", *debs.glob("*.changes")))


def test_installed_from_the_rpm(scratch, tarball):
    top, root = scratch / "rpm-build", scratch / "from-rpm"
    own = ["--define", f"_topdir {top}", "--define", f"_dbpath {top}/db"]
    run("rpmbuild", "-tb", "--nodeps", *own,
        "--define", f"collectd_headers {HEADERS}", tarball)
    root.mkdir()
    for package in top.glob("RPMS/*/*.rpm"):
        assert run("rpm", *own, "-qp", "--scripts", package) == ""
        run("rpm2archive", package)
        run("tar", "-xf", f"{package}.tgz", "-C", root)
    shutil.rmtree(top)
    assert_works(root / "usr", scratch)
    assert_complete(root / "usr")
    assert_plugin_works(*root.glob("usr/lib*/collectd"))
    assert_has_state_folder(root)
