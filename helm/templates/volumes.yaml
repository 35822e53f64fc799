{{- $claims := dict }}
{{- if eq .Values.mode "embedded" }}{{ $_ := set $claims "embedded" .Values.embedded.persistence }}{{ end }}
{{- if .Values.nodeRed.enabled }}{{ $_ := set $claims "node-red" .Values.nodeRed.persistence }}{{ end }}
{{- range $component, $claim := $claims }}
{{- if not $claim.existingClaim }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "spanwatch.metadata" (list $ $component) | nindent 2 }}
  # Baselines, fatigue totals and flows outlive the release.
  annotations: { helm.sh/resource-policy: keep }
spec:
  accessModes: [ReadWriteOnce]
  {{- with $claim.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: { storage: {{ $claim.size }} }
{{- end }}
{{- end }}
