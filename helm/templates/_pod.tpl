{{/* What every pod has. With spanwatch.container it meets the restricted Pod Security Standard. */}}
{{- define "spanwatch.pod" -}}
automountServiceAccountToken: false
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  seccompProfile: { type: RuntimeDefault }
  fsGroupChangePolicy: OnRootMismatch
  {{- range $key, $id := .Values.podIds }}
  {{ $key }}: {{ int64 $id }}
  {{- end }}
{{- range $key, $value := pick .Values "imagePullSecrets" "nodeSelector" "tolerations" "affinity" }}
{{- with $value }}
{{ $key }}: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
{{- end -}}

{{/* Takes the root and the values of an image. */}}
{{- define "spanwatch.container" -}}
{{- $image := last . -}}
image: {{ printf "%s:%s" $image.repository (default (first .).Chart.AppVersion $image.tag) | quote }}
imagePullPolicy: {{ $image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end -}}

{{/* Takes the root and a map from each variable to its key in the Secret. */}}
{{- define "spanwatch.secretEnv" -}}
{{- $secret := (first .).Values.existingSecret -}}
{{- range $name, $key := last . }}
- name: {{ $name }}
  valueFrom:
    secretKeyRef: { name: {{ quote $secret }}, key: {{ $key }} }
{{- end }}
{{- end -}}

{{/* Takes the root, a component and its persistence values. */}}
{{- define "spanwatch.dataVolume" -}}
- name: data
  persistentVolumeClaim:
    claimName: {{ (last .).existingClaim | default (printf "%s-%s" (include "spanwatch.name" (first .)) (index . 1)) | quote }}
{{- end -}}
