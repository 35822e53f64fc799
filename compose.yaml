# Secrets come from .env; docs/deployment.md has a line that writes it. Every port is published on loopback only.
name: spanwatch

x-common: &common
  restart: unless-stopped
  security_opt: [no-new-privileges:true]
  logging: { driver: local }

x-own-image: &own-image
  <<: *common
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]

services:
  spanwatch:
    <<: *own-image
    build: { context: ., target: spanwatch }
    command: [serve, --config, /etc/spanwatch/spanwatch.yaml, --host, 0.0.0.0, --port, "8080"]
    environment:
      SPANWATCH_TOKEN: ${SPANWATCH_TOKEN:?set it in .env}
      SPANWATCH_OPERATOR_TOKEN: ${SPANWATCH_OPERATOR_TOKEN:?set it in .env}
      SPANWATCH_VIEWER_TOKEN: ${SPANWATCH_VIEWER_TOKEN:?set it in .env}
      SPANWATCH_KAFKA_BROKERS: kafka:9092
      SPANWATCH_INFLUX_URL: http://influxdb:8086
      SPANWATCH_INFLUX_USERNAME: spanwatch
      SPANWATCH_INFLUX_PASSWORD: ${INFLUX_WRITER_PASSWORD:?set it in .env}
    volumes:
      - ./deploy/spanwatch.yaml:/etc/spanwatch/spanwatch.yaml:ro
    ports: [127.0.0.1:8080:8080]
    networks: [default, log]
    depends_on: [kafka, influxdb]
    # A stop writes checkpoints, for up to 25 s.
    stop_grace_period: 30s
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:8080/readyz').then((reply) => process.exit(reply.ok ? 0 : 1))"]
      interval: 10s
      start_period: 3m

  kafka:
    <<: *common
    image: apache/kafka:4.1.1
    # The image drops all its own settings once any is given.
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://kafka:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: 2
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_NUM_PARTITIONS: 2
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      # With no second copy, only a sync before each acknowledgement keeps data through a power cut.
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1
    volumes: [kafka:/var/lib/kafka/data]
    # It asks for no password, so only Spanwatch may reach it.
    networks: [log]
    stop_grace_period: 1m

  influxdb:
    <<: *common
    image: influxdb:1.11.8
    environment:
      INFLUXDB_REPORTING_DISABLED: "true"
      INFLUXDB_HTTP_AUTH_ENABLED: "true"
      INFLUXDB_HTTP_LOG_ENABLED: "false"
      INFLUXDB_DB: spanwatch
      INFLUXDB_ADMIN_USER: admin
      INFLUXDB_ADMIN_PASSWORD: ${INFLUX_ADMIN_PASSWORD:?set it in .env}
      INFLUXDB_USER: spanwatch
      INFLUXDB_USER_PASSWORD: ${INFLUX_WRITER_PASSWORD:?set it in .env}
      INFLUXDB_READ_USER: grafana
      INFLUXDB_READ_USER_PASSWORD: ${INFLUX_READER_PASSWORD:?set it in .env}
    volumes:
      - ./deploy/influxdb.iql:/docker-entrypoint-initdb.d/spanwatch.iql:ro
      - influxdb:/var/lib/influxdb

  prometheus:
    <<: *common
    image: prom/prometheus:v3.5.0
    secrets: [viewer-token]
    volumes:
      - ./deploy/prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ./helm/files/rules.yaml:/etc/prometheus/rules.yaml:ro
      - prometheus:/prometheus

  grafana:
    <<: *common
    image: grafana/grafana:12.1.1
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it in .env}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/spanwatch/fleet.json
      INFLUX_URL: http://influxdb:8086
      INFLUX_DATABASE: spanwatch
      INFLUX_USERNAME: grafana
      INFLUX_PASSWORD: ${INFLUX_READER_PASSWORD:?set it in .env}
      PROMETHEUS_URL: http://prometheus:9090
    volumes:
      - ./dashboards/provisioning:/etc/grafana/provisioning:ro
      - ./dashboards/json:/etc/grafana/spanwatch:ro
      - grafana:/var/lib/grafana
    ports: [127.0.0.1:3000:3000]

  node-red:
    <<: *own-image
    build: { context: ., target: node-red }
    environment:
      SPANWATCH_URL: http://spanwatch:8080
      SPANWATCH_OPERATOR_TOKEN: ${SPANWATCH_OPERATOR_TOKEN:?set it in .env}
      NODE_RED_PASSWORD: ${NODE_RED_PASSWORD:?set it in .env}
    volumes: [node-red:/data]
    ports: [127.0.0.1:1880:1880]
    depends_on: [spanwatch]

networks:
  log: { internal: true }

secrets:
  viewer-token: { environment: SPANWATCH_VIEWER_TOKEN }

volumes:
  kafka:
  influxdb:
  prometheus:
  grafana:
  node-red:
