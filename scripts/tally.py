"""Adds up what `make check` and pytest left in a build folder."""
import re
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def unit_results(build: Path) -> Counter[str]:
    """One for each cmocka case, or for the program if it names none."""
    total: Counter[str] = Counter()
    for summary in build.glob("tests/**/*.trs"):
        log = summary.with_suffix(".log").read_text(errors="replace")
        started, passed, skipped = (
            len(set(re.findall(rf"^\[ *{word} *\] (\S+)$", log, re.MULTILINE)))
            for word in ("RUN", "OK", "SKIPPED"))
        cases = Counter(passed=passed, skipped=skipped,
                        failed=started - passed - skipped)
        verdict = re.findall(r":test-result: (\w+)", summary.read_text())
        outcome = {"PASS": "passed", "SKIP": "skipped"}.get(
            "".join(verdict), "failed")
        # A leak or a crash fails the program after all its cases passed.
        cases[outcome] = max(cases[outcome], 1)
        total += cases
    return total or Counter(failed=1)  # they did not build


def integration_results(build: Path) -> Counter[str]:
    report = build / "pytest.xml"
    if not report.exists():
        return Counter(failed=1)
    total: Counter[str] = Counter()
    for case in ElementTree.parse(report).iter("testcase"):
        marks = {child.tag for child in case}
        total["failed" if marks & {"failure", "error"} else
              "skipped" if "skipped" in marks else "passed"] += 1
    return total


def main() -> int:
    build = Path(sys.argv[1])
    total = unit_results(build) + integration_results(build)
    print(f"{total['passed']} passed, {total['failed']} failed, "
          f"{total['skipped']} skipped")
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
