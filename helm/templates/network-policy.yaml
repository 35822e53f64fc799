{{- with .Values.networkPolicy }}
{{- if .enabled }}
{{- $api := include "spanwatch.componentSelector" (list $ (include "spanwatch.apiComponent" $)) }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "spanwatch.metadata" (list $ "") | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "spanwatch.selector" $ | nindent 6 }}
  policyTypes: [Ingress{{ if .egress }}, Egress{{ end }}]
  {{- if $.Values.monitoring.serviceMonitor.enabled }}
  ingress:
    - ports: [{ port: http }]
      from: {{- toYaml .metricsFrom | nindent 8 }}
  {{- end }}
  {{- with .egress }}
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    - ports: [{ port: http }]
      to:
        - podSelector:
            matchLabels: {{- $api | nindent 14 }}
    {{- toYaml . | nindent 4 }}
  {{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "spanwatch.metadata" (list $ "api") | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- $api | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: http }]
      {{- with .apiFrom }}
      from:
        - podSelector:
            matchLabels: {{- include "spanwatch.componentSelector" (list $ "node-red") | nindent 14 }}
        {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
{{- end }}
