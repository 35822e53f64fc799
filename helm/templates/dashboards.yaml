{{- if .Values.dashboards.enabled }}
{{- range $path, $_ := .Files.Glob "files/dashboards/*.json" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "spanwatch.metadata" (list $ (base $path | trimSuffix ".json" | printf "grafana-%s")) | nindent 2 }}
  {{- toYaml $.Values.dashboards.labels | nindent 4 }}
data:
  spanwatch-{{ base $path }}: | {{- $.Files.Get $path | nindent 4 }}
{{- end }}
{{- end }}
