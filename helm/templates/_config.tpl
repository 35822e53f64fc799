{{/* Takes the root and a workload. Passwords stay out of it: they come from spanwatch.env. */}}
{{- define "spanwatch.config" -}}
{{- $values := (first .).Values -}}
{{- $workload := last . -}}
{{- $config := ternary (omit $values.config) (omit $values.config "mqtt") (eq $workload.sole true) -}}
{{- if eq $values.mode "kafka" -}}
  {{- $_ := set $config "roles" (list $workload.role) -}}
  {{- $_ := set $config "kafka" (include "spanwatch.kafkaConfig" $values.kafka | fromYaml) -}}
  {{- $_ := required "influx.url: the kafka mode keeps its history there" $values.influx.url -}}
{{- else -}}
  {{- $_ := set $config "dataDir" "/data" -}}
{{- end -}}
{{- if $values.influx.url -}}
  {{- $influx := pick $values.influx "url" "database" -}}
  {{- with $values.influx.username }}{{ $_ := set $influx "username" . }}{{ end -}}
  {{- $_ := set $config "influx" $influx -}}
{{- end -}}
{{- toYaml $config -}}
{{- end -}}

{{- define "spanwatch.kafkaConfig" -}}
{{ toYaml (omit . "tls" "sasl") }}
{{- if or .tls.caSecret .tls.clientSecret }}
tls:
  {{- if .tls.caSecret }}
  caFile: /etc/kafka-ca/ca.crt
  {{- end }}
  {{- if .tls.clientSecret }}
  certFile: /etc/kafka-client/tls.crt
  keyFile: /etc/kafka-client/tls.key
  {{- end }}
{{- else }}
tls: {{ .tls.enabled }}
{{- end }}
{{- if .sasl.username }}
sasl: {{- toYaml .sasl | nindent 2 }}
  password: ${SPANWATCH_KAFKA_PASSWORD}
{{- end }}
{{- end -}}

{{/* Takes the root and a workload. Each gets only the secrets that its role uses. */}}
{{- define "spanwatch.env" -}}
{{- $values := (first .).Values -}}
{{- $role := (last .).role | default "api" -}}
{{- $keys := dict -}}
{{- if eq $role "api" -}}
  {{- $_ := set $keys "SPANWATCH_TOKEN" "admin-token" -}}
  {{- if $values.nodeRed.enabled }}{{ $_ := set $keys "SPANWATCH_OPERATOR_TOKEN" "operator-token" }}{{ end -}}
{{- end -}}
{{- if $values.monitoring.serviceMonitor.enabled }}{{ $_ := set $keys "SPANWATCH_VIEWER_TOKEN" "viewer-token" }}{{ end -}}
{{- if and (eq $values.mode "kafka") $values.kafka.sasl.username -}}
  {{- $_ := set $keys "SPANWATCH_KAFKA_PASSWORD" "kafka-password" -}}
{{- end -}}
{{- if and $values.influx.url (has $role (list "api" "writer")) -}}
  {{- if $values.influx.username }}{{ $_ := set $keys "SPANWATCH_INFLUX_PASSWORD" "influx-password" }}{{ end -}}
  {{- if $values.influx.useToken }}{{ $_ := set $keys "SPANWATCH_INFLUX_TOKEN" "influx-token" }}{{ end -}}
{{- end -}}
{{- concat (include "spanwatch.secretEnv" (list (first .) $keys) | fromYamlArray) $values.extraEnv | toYaml -}}
{{- end -}}

{{/* The Secrets to mount under /etc, by folder. */}}
{{- define "spanwatch.certificates" -}}
{{- if eq .Values.mode "kafka" }}
{{- with .Values.kafka.tls.caSecret }}
kafka-ca: {{ quote . }}
{{- end }}
{{- with .Values.kafka.tls.clientSecret }}
kafka-client: {{ quote . }}
{{- end }}
{{- end }}
{{- end -}}
