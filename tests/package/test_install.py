"""Each way to install gives programs that work outside the checkout.

Nothing here touches the system: packages are unpacked into a scratch folder,
or installed over a copy of the system that only one shell sees.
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
from support.selinux import MAKE
from support.servers import CONTRIB
from support.sysfs import Sysfs
from support.system import System, telegraf_package

HEADERS = DEPS / "usr/include/collectd"
JOBS = f"-j{os.cpu_count()}"
GRANTS = r"\b(enable|start|invoke-rc.d|udevadm|usermod|adduser|setcap)\b"
NOBODY = (dict(user=65534, group=65534, extra_groups=[])
          if os.geteuid() == 0 else {})


def run(*command, cwd=None, status=0, **env):
    need("/" in command[0] or shutil.which(command[0]),
         f"{command[0]} (scripts/setup package)")
    # Builds must not starve the tests that run beside these.
    done = subprocess.run(["nice", "-n", "19", *map(str, command)], cwd=cwd,
                          env={**os.environ, **env}, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, timeout=1800)
    assert done.returncode == status, done.stdout[-4000:]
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
def collectd_source(scratch):
    """collectd-dev's headers, put back as they lie in a configured tree."""
    tree = scratch / "collectd-source"
    shutil.copytree(HEADERS / "core", tree / "src")
    shutil.copytree(HEADERS / "liboconfig", tree / "src/liboconfig")
    for header in tree.rglob("*.h"):
        header.write_bytes(re.sub(rb'"collectd/(core/)?(daemon/)?', b'"',
                                  header.read_bytes()))
    return tree


@pytest.fixture(scope="module")
def debs(scratch, tarball, collectd_source):
    """The usual packages, and in a folder each those of the build profiles."""
    source = unpack(tarball, scratch / "deb-build")

    def build(folder, *options, **env):
        # collectd-dev is only unpacked; distcheck runs the unit tests.
        run("dpkg-buildpackage", "--no-sign", "--no-check-builddeps", *options,
            cwd=source, **env,
            DEB_BUILD_OPTIONS=f"nocheck parallel={os.cpu_count()}")
        (scratch / folder).mkdir()
        for made in source.parent.glob("ibsweep*_*"):
            shutil.move(made, scratch / folder)
        # The next build starts anew, but keeps the core's objects.
        run("dh_clean", cwd=source)
        shutil.rmtree(source / "build-deb/collectd-plugin", ignore_errors=True)

    build("debs", COLLECTD_HEADERS=str(HEADERS))
    build("debs/source", "--no-pre-clean", "-Ppkg.ibsweep.collectd-source",
          COLLECTD_HEADERS=str(collectd_source))
    build("debs/none", "--no-pre-clean", "-Ppkg.ibsweep.nocollectd")
    shutil.rmtree(source)
    return scratch / "debs"


@pytest.fixture(scope="module")
def rpms(scratch, tarball, collectd_source):
    top = scratch / "rpm-build"
    run("rpmbuild", "-tb", "--nodeps", "--define", f"_topdir {top}",
        "--define", f"_dbpath {top}/db",
        "--define", f"collectd_headers {collectd_source}",
        "--define", f"selinux_make {' '.join(MAKE)}", tarball)
    shutil.rmtree(top / "BUILD")
    return {path.name.rsplit("-", 2)[0]: path
            for path in top.glob("RPMS/*/*.rpm")}


def query(package, *options):
    return run("rpm", "--dbpath", package.parents[2] / "db", "-qp", *options,
               package)


def install_from(source, prefix, *settings):
    """Afterwards there is no build tree for the programs to lean on."""
    said = run("./configure", f"--prefix={prefix}",
               "--disable-dependency-tracking", *settings, cwd=source)
    run("make", JOBS, "install", cwd=source)
    shutil.rmtree(source)
    return said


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
    install_from(unpack(tarball, scratch / "tarball-build"), prefix,
                 f"--with-collectd={HEADERS}")
    assert_works(prefix, scratch)
    assert_plugin_works(prefix / "lib/collectd")


@pytest.mark.parametrize("config, complaint", [
    (None, "is not configured: run ./configure"),
    ('#define PACKAGE_VERSION "5.8.1"', "has collectd 5.8.1: name"),
    ('#define PACKAGE_VERSION "6.0.0.rc3"', "has collectd 6.0.0.rc3: name")])
def test_configure_says_what_is_wrong_with_a_tree(tmp_path, config, complaint):
    (tmp_path / "tree/src/daemon").mkdir(parents=True)
    (tmp_path / "tree/src/daemon/plugin.h").touch()
    if config:
        (tmp_path / "tree/src/config.h").write_text(f"{config}\n")
    assert complaint in run(str(ROOT / "configure"), "--with-collectd=tree",
                            cwd=tmp_path, status=1)


def test_installed_from_a_clone_with_no_verbs_and_no_collectd(scratch):
    need((ROOT / ".git").exists(), "a git checkout")
    source, prefix = scratch / "clone", scratch / "from-clone"
    run("git", "clone", "--quiet", f"file://{ROOT}", source)
    run("autoreconf", "-fi", cwd=source)
    for header in "infiniband/verbs.h", "rdma/rdma_cma.h":
        (source / "hidden" / header).parent.mkdir(parents=True)
        (source / "hidden" / header).write_text("#error not installed\n")
    said = install_from(source, prefix, "--without-collectd",
                        "CPPFLAGS=-Ihidden",
                        "CFLAGS=-O0")  # the other three optimize
    assert "latency probe: no (install libibverbs-dev" in said
    assert not [*prefix.rglob("ibsweep-probe"), *prefix.rglob("*.so")]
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


def test_the_debs_build_with_no_collectd_dev(scratch, debs):
    def field(folder, name):
        return run("dpkg", "--field", *folder.glob(f"{name}_*.deb"), "Depends")

    def unmet(*options):
        return run("dpkg-checkbuilddeps", f"--admindir={scratch}", *options,
                   cwd=ROOT, status=1)

    (scratch / "status").touch()  # nothing is installed
    assert "collectd-dev" in unmet()
    for profile in "nocollectd", "collectd-source":
        assert "collectd-dev" not in unmet(f"-Ppkg.ibsweep.{profile}")
    assert not list(debs.glob("none/*collectd*"))
    assert field(debs / "none", "ibsweep") == field(debs, "ibsweep")
    assert "collectd-core (>= 5.9)" in field(debs, "ibsweep-collectd")
    assert "collectd" not in field(debs / "source", "ibsweep-collectd")
    root = scratch / "from-source-deb"
    for deb in debs.glob("source/*.deb"):
        run("dpkg", "-x", deb, root)
    assert_plugin_works(root / "usr/lib/collectd")


def test_the_debs_start_nothing_and_grant_nothing(debs):
    listing = ""
    for deb in debs.glob("*.deb"):
        for script in re.findall(r"\b(?:pre|post)(?:inst|rm)\b",
                                 run("dpkg", "--info", deb)):
            assert not re.search(GRANTS, run("dpkg", "--info", deb, script))
        listing += run("dpkg", "--contents", deb)
    assert "./usr/share/ibsweep/udev/90-ibsweep-umad.rules" in listing
    assert not re.search(r"\./etc|/lib/(udev|systemd)|^\S*[sS]", listing, re.M)


def test_lintian_finds_no_error(debs):
    print(run("lintian", "--fail-on", "error", *debs.glob("*.changes")))


def test_installed_from_the_rpm(scratch, rpms):
    root = scratch / "from-rpm"
    root.mkdir()
    for package in rpms.values():
        assert not re.search(GRANTS, query(package, "--scripts", "--triggers"))
        run("rpm2archive", package)
        run("tar", "-xf", f"{package}.tgz", "-C", root)
    assert_works(root / "usr", scratch)
    assert_complete(root / "usr")
    assert_plugin_works(*root.glob("usr/lib*/collectd"))
    assert_has_state_folder(root)

    config = (root / "etc/collectd.d/ibsweep.conf").read_text()
    assert not re.search(r"(?m)^[^#\n]", config)
    assert [(root / path).is_file() for path
            in re.findall(r'#Include "/(.*)"', config)] == [True, True]


def test_the_rpms_ask_for_no_more_than_they_need(rpms):
    needs = {name: query(package, "--requires").splitlines()
             for name, package in rpms.items()}
    assert "collectd >= 5.9" in needs["ibsweep-collectd"]
    assert "selinux-policy-targeted" in needs["ibsweep-selinux"]
    assert "librdmacm.so.1" in str(needs["ibsweep"])
    assert not re.search("collectd|python|perl", str(needs["ibsweep"]))
    assert not re.search("selinux|verbs", str(needs["ibsweep-collectd"]))
    assert query(rpms["ibsweep-collectd"], "--configfiles") == (
        "/etc/collectd.d/ibsweep.conf\n")


@pytest.mark.parametrize("telegraf_first", [False, True])
@pytest.mark.parametrize("form", ["deb", "rpm"])
def test_telegraf_gets_its_state_folder_in_either_order(
        tmp_path, request, form, telegraf_first):
    system = System(tmp_path)
    ours = (request.getfixturevalue("rpms")["ibsweep"] if form == "rpm" else
            next(request.getfixturevalue("debs").glob("ibsweep_*.deb")))
    order = [ours, telegraf_package(tmp_path, form)]
    state = re.search(r'"--state-dir", "(.*?)"',
                      (CONTRIB / "telegraf/node.conf").read_text())[1]
    Sysfs(tmp_path / "sys").add("mlx5_0")
    assert system.run(f"""
        {system.install(order[telegraf_first])}
        test ! -e {state}
        {system.install(order[not telegraf_first])}
        stat -c '%U:%G %a' {state}/.. {state}
        cp -R sys /run
        runuser -u telegraf -- ibsweep-execd --once --sysfs-root /run/sys \\
            --state-dir {state} >&2
        stat -c %U {state}/host.state
    """) == ["root:telegraf 770", "telegraf:telegraf 755", "telegraf"]


def test_the_rpm_loads_its_module_and_takes_it_away(tmp_path, rpms):
    system = System(tmp_path)
    relabel = "restorecon -R -i /var/lib/collectd/ibsweep"
    module = "/usr/share/selinux/packages/targeted/ibsweep.pp"
    assert system.run(f"""
        for name in semodule selinuxenabled load_policy restorecon; do
            rm -f /usr/sbin/$name
            echo "echo $name \\"\\$@\\" >>/run/calls" >/usr/sbin/$name
            chmod +x /usr/sbin/$name
        done
        {system.install(rpms["ibsweep-selinux"])}
        test -s {module}
        {system.rpm} --erase ibsweep-selinux >&2
        cat /run/calls
    """) == [f"semodule -n -s targeted -X 200 -i {module}",
             "selinuxenabled", "load_policy", relabel,
             "semodule -n -s targeted -X 200 -r ibsweep",
             "selinuxenabled", "load_policy", relabel]
