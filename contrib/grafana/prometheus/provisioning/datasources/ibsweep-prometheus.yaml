# The server that scrapes ibsweep.
apiVersion: 1
datasources:
  - name: ibsweep-prometheus
    uid: ibsweep-prometheus
    type: prometheus
    access: proxy
    url: http://127.0.0.1:9090
    jsonData:
      httpMethod: POST
      # At least the time between scrapes.
      timeInterval: 15s
