"""Checks which folder includes which; docs/architecture.md says why."""
import os
import re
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
    "common/collect/": BELOW + STAGES,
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


def violations() -> Iterator[str]:
    sources = {path for folder in ALLOWED
               for path in Path(folder).rglob("*.[ch]")}
    if not sources:
        yield "no sources: run this at the top of the project"
    for source in sorted(sources):
        folder = next(name for name in ALLOWED if str(source).startswith(name))
        for number, line in enumerate(source.read_text().split("\n"), 1):
            match = INCLUDE.match(line)
            if match and not may_include(folder, source, match[1]):
                yield f"{source}:{number}: {folder} may not include {match[1]}"


if __name__ == "__main__":
    sys.exit("\n".join(violations()) or 0)
