{{- range $role := list "control" "gateway" "worker" }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "wickgate.metadata" (list $ $role) | nindent 2 }}
  {{- with (get $.Values $role).serviceAnnotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  selector: {{- include "wickgate.selector" (list $ $role) | nindent 4 }}
  ports:
    {{- if ne $role "worker" }}
    - {name: http, port: 8700, targetPort: http}
    {{- end }}
    - {name: metrics, port: 8720, targetPort: metrics}
{{- end }}
