"""What comes from the option table and the catalogue is up to date."""
import json
import re
import subprocess
import sys

import pytest

from support import ROOT, program

PAGES = [path for path in [*ROOT.glob("docs/*.md"), *ROOT.glob("man/*.[1-9]")]
         if re.search(r"^[.<].* BEGIN GENERATED ", path.read_text(), re.M)]


def generate(*args, text=""):
    return subprocess.run([program("ibsweep-reference"), *args], input=text,
                          text=True, stdout=subprocess.PIPE, check=True).stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_page_is_current(page):
    text = page.read_text()
    assert generate(text=text) == text, "run `make reference`"


def test_index_template_is_current():
    text = (ROOT / "contrib/opensearch/index-template.json").read_text()
    assert generate("index-template") == text, "run `make reference`"


def test_every_kind_has_its_runbook_entry():
    kinds = re.findall(r'(?:STATE|EVENT)\(\w+, "(\w+)"',
                       (ROOT / "common/model/kinds.h").read_text())
    page = (ROOT / "docs/findings.md").read_text()
    runbook = page[page.index("## How findings behave"):]
    assert "link_down" in kinds and "sm_changed" in kinds
    for kind in kinds:
        assert re.search(rf"^### {kind}$|^(\| |  )`{kind}`", runbook, re.M)


def test_dashboards_are_current(tmp_path):
    subprocess.run([sys.executable, "-B",
                    ROOT / "tools/reference/dashboards.py", tmp_path],
                   check=True)
    written = list(tmp_path.rglob("*json"))
    assert len(written) == 16
    for path in written:
        kept = ROOT / "contrib" / path.relative_to(tmp_path)
        assert kept.read_text() == path.read_text(), "run `make reference`"


def listed_fields(page):
    """Each record's fields, with the rows that cover several spelt out."""
    records = {}
    for section in page.split("\n## ")[1:]:
        fields = records[section.split()[0]] = []
        for row in re.findall(r"^\| `.*", section, re.M):
            name = row.split("`")[1]
            if shared := re.search(r"to `(\w+)`.* as in \[(\w+)", row):
                other = records[shared[2]]
                fields += other[other.index(name):other.index(shared[1]) + 1]
            elif series := re.search(r"N is 0 to (\d+)", row):
                fields += [name.replace("N", str(n))
                           for n in range(int(series[1]) + 1)]
            else:
                fields.append(name)
    return {name: fields for name, fields in records.items() if fields}


def test_shortened_rows_cover_every_field():
    page = generate("records-markdown")
    mappings = json.loads(generate("index-template"))["template"]["mappings"]
    assert listed_fields(page) == {
        name: list(record["properties"])
        for name, record in mappings["properties"].items()
        if "properties" in record and name != "tag"}
    assert "`vl1_xmit_wait`" not in page
    assert page.count("| `vl15_dropped` |") == 1


def test_a_collectd_key_is_the_option_without_its_hyphens():
    """docs/options.md gives this rule instead of listing the keys."""
    def names(part):
        return re.findall(r"^\\fB(\S+)\\fR", generate(part), re.M)

    keys = [key.lower() for key in names("keys-roff")]
    assert "nodenamemap" in keys
    assert keys == [name.replace("\\-", "") for name in names("options-roff")]


def test_a_stale_page_is_regenerated():
    text = (ROOT / "docs/options.md").read_text()
    stale = text.replace("| `--node-name-map ", "| `--old ")
    assert stale != text and generate(text=stale) == text
