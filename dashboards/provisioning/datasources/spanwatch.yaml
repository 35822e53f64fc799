# Grafana fills in each $NAME from its environment.
apiVersion: 1
datasources:
  - name: Spanwatch history
    uid: spanwatch-influx
    type: influxdb
    access: proxy
    url: $INFLUX_URL
    user: $INFLUX_USERNAME
    jsonData:
      version: InfluxQL
      dbName: $INFLUX_DATABASE
      httpMode: POST
    secureJsonData:
      password: $INFLUX_PASSWORD
  - name: Spanwatch metrics
    uid: spanwatch-prometheus
    type: prometheus
    access: proxy
    url: $PROMETHEUS_URL
