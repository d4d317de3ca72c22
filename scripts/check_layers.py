"""Checks which folder includes which; docs/architecture.md says why.

Given a build folder, it also refuses modules that use each other in a circle.
"""
import graphlib
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Iterator

# What a folder may include beside its own files; the first match counts.
# Folders that are not listed may include anything.
BELOW = ["common/base/", "common/model/"]
STAGES = ["common/source/", "common/analysis/"]
ALLOWED: dict[str, list[str]] = {
    "common/base/": [],
    "common/model/": ["common/base/"],
    "common/source/": BELOW,
    "common/analysis/": BELOW,
    "common/output/": BELOW,
    # An option's value is checked by the parser of the module that uses it.
    "common/options/": BELOW + STAGES,
    "common/state/": BELOW + ["common/analysis/"],
    "common/collect/": BELOW + STAGES + ["common/state/"],
    "common/": [],
    "collectd-plugin/": ["common/ibsweep.h"],
    "telegraf-execd/": ["common/ibsweep.h"],
    "tools/cli/": ["common/ibsweep.h", "common/inspect.h"],
}
# Headers from outside, other than libc's, and who may use them.
FOREIGN = {
    r"(infiniband|rdma)/.*": "common/source/",
    r"(.*/)?(collectd|plugin|configfile)\.h|utils/.*": "collectd-plugin/",
}
INCLUDE = re.compile(r'\s*#\s*include\s*[<"](.+)[>"]')


def may_include(folder: str, source: Path, header: str) -> bool:
    for start in source.parent, Path("common"), Path():
        if (start / header).is_file():
            path = os.path.normpath(start / header)
            return path.startswith((folder, *ALLOWED[folder]))
    return all(folder == owner for pattern, owner in FOREIGN.items()
               if re.fullmatch(pattern, header))


def find_sources(pattern: str) -> list[Path]:
    return sorted({path for folder in ALLOWED
                   for path in Path(folder).rglob(pattern)})


def violations() -> Iterator[str]:
    sources = find_sources("*.[ch]")
    if not sources:
        yield "no sources: run this at the top of the project"
    for source in sources:
        folder = next(name for name in ALLOWED if str(source).startswith(name))
        for number, line in enumerate(source.read_text().split("\n"), 1):
            match = INCLUDE.match(line)
            if match and not may_include(folder, source, match[1]):
                yield f"{source}:{number}: {folder} may not include {match[1]}"


def find_object(build: Path, source: Path) -> Path | None:
    """Libtool puts objects in .libs, and automake may prefix their names."""
    found = [path for prefix in ("", "*-", ".libs/", ".libs/*-") for path
             in (build / source.parent).glob(f"{prefix}{source.stem}.o")]
    return max(found, key=os.path.getmtime) if found else None


def symbols(objects: dict[Path, Path], which: str) -> list[tuple[Path, str]]:
    """Pairs of a source and a name. One call, as nm is slow to start."""
    sources = {f"{path}:": source for source, path in objects.items()}
    listing = subprocess.check_output(["nm", "-gPA", which, *objects.values()],
                                      text=True) if objects else ""
    return [(sources[path], name) for path, name in
            re.findall(r"^(.*:) (\S+) ", listing, re.MULTILINE)]


def circles(build: Path) -> Iterator[str]:
    objects = {}
    for source in find_sources("*.c"):
        if path := find_object(build, source):
            objects[source] = path
        else:
            yield f"{source} is not built in {build}"
    # Two programs may use one name, so a name belongs to its top folder.
    owners = {(source.parts[0], name): source
              for source, name in symbols(objects, "--defined-only")}
    uses: dict[Path, set[Path]] = {source: set() for source in objects}
    for source, name in symbols(objects, "--undefined-only"):
        if (source.parts[0], name) in owners:
            uses[source].add(owners[source.parts[0], name])
    while True:
        try:
            graphlib.TopologicalSorter(uses).prepare()
            return
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
            uses[circle[0]].remove(circle[1])
            yield "a circle: " + " uses ".join(map(str, circle))


if __name__ == "__main__":
    faults = list(violations())
    for argument in sys.argv[1:]:
        faults += circles(Path(argument))
    sys.exit("\n".join(faults) or 0)
