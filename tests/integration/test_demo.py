"""The README's demo runs, and shows what it says."""
import subprocess
import sys

import pytest

from support import ROOT, fat_tree
from support.process import environment


@pytest.mark.slow
def test_the_tour_shows_each_fault(tmp_path):
    (tmp_path / "small").write_text(fat_tree(8, radix=8).text())
    tour = subprocess.run(
        [sys.executable, "-B", ROOT / "scripts/demo.py", tmp_path / "small"],
        env=environment(PYTHONPATH=ROOT / "tests"), stdout=subprocess.PIPE,
        text=True, timeout=600, check=True).stdout
    for shown in ("xmit_utilization_peak=0.", "link_errors:", "link_down:",
                  "link_degraded:", "node_unreachable:", "PUTVAL", "Job: 4711",
                  "clean or replace,", "ber_high", "Pairs checked",
                  'ib_fabric_links_down{fabric="default"} 1'):
        assert shown in tour
