# kafka: a Deployment for each role. embedded: one pod on a volume (see values-single-node.yaml).
mode: kafka

# Build it from the Dockerfile and push it to your own registry. The .invalid name stands for that registry, so that
# an install that forgets to set it pulls nobody else's image.
image:
  repository: registry.invalid/spanwatch
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The chart makes no Secret. This one holds, as needed:
#   admin-token        always
#   viewer-token       with monitoring.serviceMonitor
#   operator-token     with nodeRed
#   node-red-password  with nodeRed
#   kafka-password     with kafka.sasl.username
#   influx-password    with influx.username
#   influx-token       with influx.useToken
existingSecret: spanwatch

kafka:
  brokers: [kafka:9092]
  topicPrefix: spanwatch
  # Fixed when the topics are created, and the most pods that a role can use.
  partitions: 12
  tls:
    enabled: false
    # A Secret with ca.crt, for brokers under a private authority.
    caSecret: ""
    # A Secret with tls.crt and tls.key, for mutual TLS.
    clientSecret: ""
  sasl:
    mechanism: scram-sha-512
    username: ""

influx:
  # Optional in the embedded mode, where only Grafana needs it.
  url: http://influxdb:8086
  database: spanwatch
  # For InfluxDB 1.
  username: ""
  # For InfluxDB 2 and 3.
  useToken: false

# The rest of the service's config, as in docs/configuration.md. "${NAME}" in a value stands for a variable of extraEnv.
config: {}
extraEnv: []

# Autoscaling replaces `replicas`. It needs spanwatch_lag_messages in the custom metrics API, as prometheus-adapter gives.
roles:
  api:
    replicas: 2
    resources:
      requests: { cpu: 250m, memory: 512Mi }
      limits: { memory: 2Gi }
  strain:
    replicas: 2
    resources:
      requests: { cpu: 500m, memory: 512Mi }
      limits: { memory: 2Gi }
    autoscaling: { enabled: false, minReplicas: 2, maxReplicas: 12, lagMessagesPerPod: 500 }
  fog:
    replicas: 1
    resources:
      requests: { cpu: 250m, memory: 512Mi }
      limits: { memory: 2Gi }
    autoscaling: { enabled: false, minReplicas: 1, maxReplicas: 4, lagMessagesPerPod: 5 }
  alerting:
    replicas: 2
    resources:
      requests: { cpu: 100m, memory: 256Mi }
      limits: { memory: 1Gi }
    autoscaling: { enabled: false, minReplicas: 2, maxReplicas: 4, lagMessagesPerPod: 500 }
  writer:
    replicas: 1
    resources:
      requests: { cpu: 100m, memory: 256Mi }
      limits: { memory: 1Gi }
    autoscaling: { enabled: false, minReplicas: 1, maxReplicas: 4, lagMessagesPerPod: 5000 }

embedded:
  resources:
    requests: { cpu: 500m, memory: 1Gi }
    limits: { memory: 4Gi }
  # Block storage: LMDB is not safe on a network file system.
  persistence: { size: 50Gi, storageClass: "", existingClaim: "" }

# OpenShift gives out its own ids: set these three to null there.
podIds: { runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000 }
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}

service:
  type: ClusterIP
  port: 8080

ingress:
  enabled: false
  className: ""
  host: ""
  # Needed, since every request carries a token.
  tlsSecret: ""
  # For ingress-nginx. Another controller needs the same: long-lived websockets, large bodies, and sticky sessions for
  # socket.io clients that start by polling.
  annotations:
    nginx.ingress.kubernetes.io/affinity: cookie
    nginx.ingress.kubernetes.io/proxy-read-timeout: "300"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "300"
    # The service has limits of its own, and names them when it refuses.
    nginx.ingress.kubernetes.io/proxy-body-size: "0"
    nginx.ingress.kubernetes.io/proxy-request-buffering: "off"

networkPolicy:
  enabled: true
  # Peers that may reach the API. Empty is anyone, who still needs a token.
  apiFrom: []
  # Peers that may scrape any pod, with monitoring.serviceMonitor.
  metricsFrom:
    - namespaceSelector: {}
      podSelector:
        matchLabels: { app.kubernetes.io/name: prometheus }
  # Egress rules. Empty is no limit. DNS and the API are added; name Kafka, InfluxDB and every alert target yourself.
  egress: []

monitoring:
  # Labels by which your Prometheus Operator selects these two.
  labels: {}
  serviceMonitor: { enabled: false, interval: 30s }
  rules: { enabled: false }

# ConfigMaps for Grafana's dashboard sidecar.
dashboards:
  enabled: false
  labels: { grafana_dashboard: "1" }

# Whoever can open the editor can run code, so only `kubectl port-forward` reaches it.
nodeRed:
  enabled: false
  # The Dockerfile's node-red target.
  image:
    repository: registry.invalid/spanwatch-node-red
    tag: ""
    pullPolicy: IfNotPresent
  resources:
    requests: { cpu: 50m, memory: 256Mi }
    limits: { memory: 512Mi }
  persistence: { size: 1Gi, storageClass: "", existingClaim: "" }
