# An example with every optional part. Copy it, and put in your own names and addresses.
kafka:
  brokers: [kafka-0.kafka.example:9093, kafka-1.kafka.example:9093, kafka-2.kafka.example:9093]
  tls: { enabled: true, caSecret: kafka-ca, clientSecret: kafka-client }
  sasl: { username: spanwatch }
influx:
  url: https://influx.example:8086
  useToken: true

config:
  defaults:
    fatigue: { category: 71 }
  mqtt:
    url: mqtts://mqtt.example:8883
    username: spanwatch
    password: ${MQTT_PASSWORD}
    topics:
      - { topic: site/+/strain, structure: "{1}" }
extraEnv:
  - name: MQTT_PASSWORD
    valueFrom:
      secretKeyRef: { name: spanwatch, key: mqtt-password }

roles:
  strain:
    autoscaling: { enabled: true }
  fog:
    autoscaling: { enabled: true }

ingress:
  enabled: true
  className: nginx
  host: spanwatch.example
  tlsSecret: spanwatch-tls
networkPolicy:
  apiFrom:
    - namespaceSelector:
        matchLabels: { kubernetes.io/metadata.name: ingress-nginx }
  egress:
    - ports: [{ port: 9093 }, { port: 8086 }, { port: 8883 }, { port: 443 }, { port: 587 }]

monitoring:
  serviceMonitor: { enabled: true }
  rules: { enabled: true }
dashboards:
  enabled: true
nodeRed:
  enabled: true
