# One pod that keeps everything on a volume, with no Kafka or InfluxDB.
mode: embedded
influx:
  url: ""
