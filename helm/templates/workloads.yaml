{{- $certificates := include "spanwatch.certificates" . | fromYaml }}
{{- range $component, $workload := include "spanwatch.workloads" . | fromYaml }}
{{- $config := include "spanwatch.config" (list $ $workload) }}
{{- $selector := include "spanwatch.componentSelector" (list $ $component) }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "spanwatch.metadata" (list $ $component) | nindent 2 }}
data:
  spanwatch.yaml: | {{- $config | nindent 4 }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "spanwatch.metadata" (list $ $component) | nindent 2 }}
spec:
  {{- if $workload.sole }}
  replicas: 1
  strategy: { type: Recreate }
  {{- else }}
  {{- if not ($workload.autoscaling).enabled }}
  replicas: {{ $workload.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  {{- end }}
  selector:
    matchLabels: {{- $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- $selector | nindent 8 }}
      annotations: {{- merge (dict "checksum/config" (sha256sum $config)) $.Values.podAnnotations | toYaml | nindent 8 }}
    spec:
      {{- include "spanwatch.pod" $ | nindent 6 }}
      # A stop writes checkpoints, for up to 25 s.
      terminationGracePeriodSeconds: 40
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- $selector | nindent 14 }}
      containers:
        - name: spanwatch
          {{- include "spanwatch.container" (list $ $.Values.image) | nindent 10 }}
          args: [serve, --config, /etc/spanwatch/spanwatch.yaml, --host, 0.0.0.0, --port, "8080"]
          env: {{- include "spanwatch.env" (list $ $workload) | nindent 12 }}
          ports:
            - { name: http, containerPort: 8080 }
          # It listens only once it has reached Kafka, or replayed its log.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 3
            failureThreshold: 100
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          {{- if eq $component "api" }}
          # Requests keep coming until every proxy has heard that the pod is going.
          lifecycle:
            preStop:
              sleep: { seconds: 5 }
          {{- end }}
          resources: {{- toYaml $workload.resources | nindent 12 }}
          volumeMounts:
            - { name: config, mountPath: /etc/spanwatch, readOnly: true }
            - { name: tmp, mountPath: /tmp }
            {{- if eq $component "embedded" }}
            - { name: data, mountPath: /data }
            {{- end }}
            {{- range $folder, $_ := $certificates }}
            - { name: {{ $folder }}, mountPath: /etc/{{ $folder }}, readOnly: true }
            {{- end }}
      volumes:
        - name: config
          configMap: { name: {{ include "spanwatch.name" $ }}-{{ $component }} }
        - name: tmp
          emptyDir: {}
        {{- if eq $component "embedded" }}
        {{- include "spanwatch.dataVolume" (list $ $component $.Values.embedded.persistence) | nindent 8 }}
        {{- end }}
        {{- range $folder, $secret := $certificates }}
        - name: {{ $folder }}
          secret: { secretName: {{ quote $secret }} }
        {{- end }}
{{- end }}
