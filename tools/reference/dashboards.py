"""Writes the dashboards and alert rules:  dashboards.py CONTRIB-FOLDER"""
import json
import sys
from pathlib import Path

import kibana
from alerts import alerts
from cables import cables, saved_objects
from fabric_dashboards import congestion, node, overview
from grafana import INFLUXDB, PROMETHEUS
from job_dashboard import job
from latency_dashboard import latency
from week_dashboard import week

FOLDERS = {INFLUXDB: "grafana/dashboards",
           PROMETHEUS: "grafana/prometheus/dashboards"}


def main(contrib: Path) -> None:
    pages = [overview(), node(), congestion(), week(), cables(), job(),
             latency()]
    files = {f"{folder}/{page.name}.json": page.written_for(source)
             for source, folder in FOLDERS.items() for page in pages}
    files["grafana/provisioning/alerting/ibsweep.json"] = alerts()
    texts = {name: json.dumps(item, indent=1) for name, item in files.items()}
    texts["kibana/ibsweep.ndjson"] = "\n".join(
        map(json.dumps, kibana.saved_objects() + saved_objects()))
    for name, text in texts.items():
        (contrib / name).parent.mkdir(parents=True, exist_ok=True)
        (contrib / name).write_text(text + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
