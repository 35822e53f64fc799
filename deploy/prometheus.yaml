global:
  scrape_interval: 15s
rule_files: [/etc/prometheus/rules.yaml]
scrape_configs:
  - job_name: spanwatch
    authorization: { credentials_file: /run/secrets/viewer-token }
    static_configs:
      - targets: [spanwatch:8080]
