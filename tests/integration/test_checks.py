"""The checks that everything else relies on can fail."""
import contextlib
import subprocess
import sys

import pytest

from support import ROOT, Sim, parse_line, single_switch
from support.paths import BUILD


def script(name, *args, cwd=None):
    return subprocess.run([sys.executable, ROOT / "scripts" / name, *args],
                          cwd=cwd, capture_output=True, text=True)


def test_the_line_protocol_reader_undoes_escapes():
    record = parse_line(r'm,a=x\ y\,z\=,b="q i=-3i,f=1e-3,s="a \"b\", c\\" 7')
    assert record.tags == {"a": "x y,z=", "b": '"q'}
    assert record.fields == {"i": -3, "f": 0.001, "s": 'a "b", c\\'}
    assert record.time_ns == 7


@pytest.mark.parametrize("line", [
    "m 7", "m x=1i", "m,a= x=1i 7", "m,a=b\\ x=1i 7", "m,a=b c x=1i 7",
    "m,a=b,a=c x=1i 7", "m x=1i,x=2i 7", "m x=1u 7", "m x=nan 7",
    "m x=1e999 7", f"m x={2**63}i 7", 'm x="open 7', 'm x="a\tb" 7',
    "m  x=1i 7", "m x=1i, 7", b"m,a=\xff x=1i 7"])
def test_the_line_protocol_reader_refuses(line):
    with pytest.raises(ValueError):
        parse_line(line)


@pytest.mark.parametrize("source, header, allowed", [
    ("common/model/a.c", '"base/b.h"', True),
    ("common/source/a.c", "<infiniband/umad.h>", True),
    ("telegraf-execd/a.c", '"ibsweep.h"', True),
    ("common/collect/a.c", '"source/s.h"', True),
    ("common/options/a.c", '"model/m.h"', True),
    ("tools/cli/commands/a.c", '"inspect.h"', True),
    ("tools/cli/commands/a.c", '"model/m.h"', False),
    ("tools/cli/a.c", "<infiniband/umad.h>", False),
    ("telegraf-execd/a.c", '"inspect.h"', False),
    ("common/collect/a.c", '"ibsweep.h"', False),
    ("common/options/a.c", '"collect/c.h"', False),
    ("common/source/mad/a.c", '"collect/c.h"', False),
    ("common/base/a.c", '"model/m.h"', False),
    ("common/base/a.c", '"../ibsweep.h"', False),
    ("common/analysis/a.c", '"source/s.h"', False),
    ("common/analysis/a.c", "<infiniband/mad.h>", False),
    ("common/a.c", '"plugin.h"', False),
    ("collectd-plugin/a.c", '"base/b.h"', False)])
def test_the_layering_check(tmp_path, source, header, allowed):
    for name in ["common/base/b.h", "common/model/m.h", "common/source/s.h",
                 "common/collect/c.h", "common/ibsweep.h", "common/inspect.h",
                 source]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"#include {header}" * (name == source))
    result = script("check_layers.py", cwd=tmp_path)
    assert result.returncode == (0 if allowed else 1)
    assert (f"{source}:1:" in result.stderr) != allowed


DOUBLE_FREE = """\
==7==ERROR: AddressSanitizer: attempting double-free on 0x61d000 in thread T0:
    #0 0x7f10 in __interceptor_free asan_malloc_linux.cpp:52
    #1 0x7f20 in {} (/lib/libibnetdisc.so.5+0x4a2b)
"""


@pytest.mark.parametrize("fault, culprit, excused", [
    ("remove_devices", "ibnd_discover_fabric", True),
    ("unload_umad", "ibnd_discover_fabric", True),
    ("remove_devices", "main", False),
    ("deny", "ibnd_discover_fabric", False),
    (None, "ibnd_discover_fabric", False)])
def test_only_a_removed_device_excuses_the_librarys_double_free(
        fault, culprit, excused):
    outcome = (contextlib.nullcontext() if excused
               else pytest.raises(AssertionError, match="double-free"))
    with outcome, Sim(single_switch(2), route=False) as sim:
        if fault:
            getattr(sim.local, fault)()
            sim.local.restore()
        (sim.dir / "sanitizer.7").write_text(DOUBLE_FREE.format(culprit))


def test_the_layering_check_finds_a_circle_between_modules(tmp_path):
    (tmp_path / "common").mkdir()
    (tmp_path / "build/common").mkdir(parents=True)

    def check(**callees):
        for name, callee in callees.items():
            (tmp_path / f"common/{name}.c").write_text(
                f"int {callee}(void); int {name}(void) {{return {callee}();}}")
            subprocess.run(["cc", "-c", f"common/{name}.c", "-o",
                            f"build/common/{name}.o"],
                           cwd=tmp_path, check=True)
        result = script("check_layers.py", "build", cwd=tmp_path)
        assert result.returncode == bool(result.stderr)
        return result.stderr

    assert check(a="b", b="c", c="getpid") == ""
    said = check(c="a")
    assert said.count("a circle") == 1
    assert all(f"common/{x}.c uses common/{y}.c" in said
               for x, y in ("ab", "bc", "ca"))
    (tmp_path / "build/common/b.o").unlink()
    assert check() == "common/b.c is not built in build\n"


def test_our_modules_form_no_circle():
    result = script("check_layers.py", BUILD, cwd=ROOT)
    assert (result.stderr, result.returncode) == ("", 0)


def test_the_tally_counts_crashes_and_leaks_as_failures(tmp_path):
    case = "[ RUN      ] a\n[       OK ] a\n"
    (tmp_path / "tests").mkdir()
    for name, verdict, log in [("good", "PASS", case), ("leak", "FAIL", case),
                               ("crash", "FAIL", case + "[ RUN      ] b\n")]:
        (tmp_path / f"tests/{name}.trs").write_text(f":test-result: {verdict}")
        (tmp_path / f"tests/{name}.log").write_text(log)
    (tmp_path / "pytest.xml").write_text(
        "<r><testcase/><testcase><error/></testcase>"
        "<testcase><skipped/></testcase></r>")
    result = script("tally.py", tmp_path)
    assert result.stdout == "4 passed, 3 failed, 1 skipped\n"
    assert result.returncode == 1
