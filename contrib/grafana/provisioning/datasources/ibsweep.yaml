# The database that ../../../telegraf/influxdb.conf writes to. The alert rules
# refer to it by its uid.
apiVersion: 1
datasources:
  - name: ibsweep
    uid: ibsweep
    type: influxdb
    access: proxy
    url: http://127.0.0.1:8086
    jsonData:
      dbName: ibsweep
      httpMode: POST
      # At least the time between sweeps.
      timeInterval: 10s
