apiVersion: v1
kind: Service
metadata: {{- include "spanwatch.metadata" (list . "") | nindent 2 }}
spec:
  type: {{ .Values.service.type }}
  # A socket.io client that starts by polling must stay with one pod.
  sessionAffinity: ClientIP
  selector: {{- include "spanwatch.componentSelector" (list . (include "spanwatch.apiComponent" .)) | nindent 4 }}
  ports:
    - { name: http, port: {{ .Values.service.port }}, targetPort: http }
