{{/* Short enough to leave room for a component's name. */}}
{{- define "spanwatch.name" -}}
{{- ternary .Release.Name (printf "%s-spanwatch" .Release.Name) (contains "spanwatch" .Release.Name) | trunc 50 | trimSuffix "-" -}}
{{- end -}}

{{- define "spanwatch.selector" -}}
app.kubernetes.io/name: spanwatch
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{/* Takes the root and a component. */}}
{{- define "spanwatch.componentSelector" -}}
{{ include "spanwatch.selector" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end -}}

{{/* Takes the root and a component, which is empty for what serves the whole release. */}}
{{- define "spanwatch.metadata" -}}
{{- $root := first . -}}
name: {{ list (include "spanwatch.name" $root) (last .) | compact | join "-" }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "spanwatch.selector" $root | nindent 2 }}
  {{- with last . }}
  app.kubernetes.io/component: {{ . }}
  {{- end }}
  app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ $root.Release.Service }}
{{- end -}}

{{/* The component that serves the API. */}}
{{- define "spanwatch.apiComponent" -}}
{{- ternary "embedded" "api" (eq .Values.mode "embedded") -}}
{{- end -}}

{{/* The service's Deployments, by component. `sole` ones never run two pods at once. */}}
{{- define "spanwatch.workloads" -}}
{{- $workloads := dict -}}
{{- if eq .Values.mode "embedded" -}}
  {{- $_ := set $workloads "embedded" (dict "sole" true "resources" .Values.embedded.resources) -}}
{{- else -}}
  {{- range $role, $values := .Values.roles -}}
    {{- $_ := set $workloads $role (merge (dict "role" $role) $values) -}}
  {{- end -}}
  {{- /* The broker keeps messages for one client id, which API replicas would take from each other. */ -}}
  {{- if .Values.config.mqtt -}}
    {{- $_ := set $workloads "mqtt" (dict "role" "api" "sole" true "resources" .Values.roles.api.resources) -}}
  {{- end -}}
{{- end -}}
{{- toYaml $workloads -}}
{{- end -}}
