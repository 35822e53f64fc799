{{- with .Values.monitoring }}
{{- if .serviceMonitor.enabled }}
# It lists every pod of the service. Node-RED's has no port of this name.
apiVersion: v1
kind: Service
metadata: {{- include "spanwatch.metadata" (list $ "metrics") | nindent 2 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "spanwatch.selector" $ | nindent 4 }}
  ports:
    - { name: http, port: 8080, targetPort: http }
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "spanwatch.metadata" (list $ "") | nindent 2 }}
  {{- with .labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels: {{- include "spanwatch.componentSelector" (list $ "metrics") | nindent 6 }}
  endpoints:
    - port: http
      path: /metrics
      interval: {{ .serviceMonitor.interval }}
      authorization:
        credentials: { name: {{ quote $.Values.existingSecret }}, key: viewer-token }
      relabelings:
        - { action: replace, targetLabel: job, replacement: {{ $.Release.Namespace }}/{{ include "spanwatch.name" $ }} }
        - { action: replace, targetLabel: instance, sourceLabels: [__meta_kubernetes_pod_name] }
{{- end }}
{{- if .rules.enabled }}
{{- if not .serviceMonitor.enabled }}{{ fail "monitoring.rules: they judge what monitoring.serviceMonitor scrapes, so enable that too" }}{{ end }}
{{- $job := printf `job="%s/%s"` $.Release.Namespace (include "spanwatch.name" $) }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "spanwatch.metadata" (list $ "") | nindent 2 }}
  {{- with .labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec: {{- $.Files.Get "files/rules.yaml" | replace `job="spanwatch"` $job | nindent 2 }}
{{- end }}
{{- end }}
