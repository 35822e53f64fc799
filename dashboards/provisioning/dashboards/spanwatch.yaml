apiVersion: 1
providers:
  - name: Spanwatch
    folder: Spanwatch
    type: file
    options:
      path: /etc/grafana/spanwatch
