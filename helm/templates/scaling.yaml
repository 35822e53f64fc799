{{- if eq .Values.mode "kafka" }}
{{- range $role, $values := .Values.roles }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "spanwatch.metadata" (list $ $role) | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "spanwatch.componentSelector" (list $ $role) | nindent 6 }}
{{- if ($values.autoscaling).enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {{- include "spanwatch.metadata" (list $ $role) | nindent 2 }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: {{ include "spanwatch.name" $ }}-{{ $role }} }
  # A pod past the number of partitions would have nothing to do.
  minReplicas: {{ min $values.autoscaling.minReplicas $.Values.kafka.partitions }}
  maxReplicas: {{ min $values.autoscaling.maxReplicas $.Values.kafka.partitions }}
  metrics:
    - type: Pods
      pods:
        metric: { name: spanwatch_lag_messages }
        target: { type: AverageValue, averageValue: {{ int64 $values.autoscaling.lagMessagesPerPod | quote }} }
  # Each change moves partitions, which itself makes lag for a moment.
  behavior:
    scaleUp: { stabilizationWindowSeconds: 120 }
    scaleDown:
      stabilizationWindowSeconds: 900
      policies: [{ type: Pods, value: 1, periodSeconds: 300 }]
{{- end }}
{{- end }}
{{- end }}
