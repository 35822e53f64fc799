{{- with .Values.ingress }}
{{- if .enabled }}
{{- $host := required "ingress.host: give the name that loggers and people will use" .host | quote }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "spanwatch.metadata" (list $ "") | nindent 2 }}
  annotations: {{- toYaml .annotations | nindent 4 }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ $host }}]
      secretName: {{ required "ingress.tlsSecret: name the certificate's Secret, since every request carries a token" .tlsSecret | quote }}
  rules:
    - host: {{ $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "spanwatch.name" $ }}
                port: { name: http }
{{- end }}
{{- end }}
