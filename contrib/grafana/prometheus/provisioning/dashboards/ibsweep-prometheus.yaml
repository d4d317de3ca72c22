apiVersion: 1
providers:
  - name: ibsweep-prometheus
    folder: InfiniBand (Prometheus)
    type: file
    options:
      path: /usr/share/ibsweep/grafana/prometheus/dashboards
