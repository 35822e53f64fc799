{{- with .Values.nodeRed }}
{{- if .enabled }}
{{- $selector := include "spanwatch.componentSelector" (list $ "node-red") }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "spanwatch.metadata" (list $ "node-red") | nindent 2 }}
spec:
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels: {{- $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- $selector | nindent 8 }}
      annotations: {{- toYaml $.Values.podAnnotations | nindent 8 }}
    spec:
      {{- include "spanwatch.pod" $ | nindent 6 }}
      containers:
        - name: node-red
          {{- include "spanwatch.container" (list $ .image) | nindent 10 }}
          env:
            - name: SPANWATCH_URL
              value: http://{{ include "spanwatch.name" $ }}:{{ $.Values.service.port }}
            {{- include "spanwatch.secretEnv" (list $ (dict "SPANWATCH_OPERATOR_TOKEN" "operator-token" "NODE_RED_PASSWORD" "node-red-password")) | trim | nindent 12 }}
          ports:
            - { name: editor, containerPort: 1880 }
          startupProbe:
            httpGet: { path: /, port: editor }
            periodSeconds: 3
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /, port: editor }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /, port: editor }
            timeoutSeconds: 5
          resources: {{- toYaml .resources | nindent 12 }}
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        {{- include "spanwatch.dataVolume" (list $ "node-red" .persistence) | nindent 8 }}
        - name: tmp
          emptyDir: {}
{{- end }}
{{- end }}
