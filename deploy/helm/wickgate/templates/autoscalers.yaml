{{- range $role := list "control" "gateway" "worker" }}
{{- with (get $.Values $role).autoscaling }}
{{- if .enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {{- include "wickgate.metadata" (list $ $role) | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ include "wickgate.name" (list $ $role) }}}
  minReplicas: {{ .minReplicas }}
  maxReplicas: {{ .maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ .cpuPercent }}}
    {{- with .utilizationPercent }}
    - type: Pods
      pods:
        metric: {name: wickgate_worker_utilization}
        target: {type: AverageValue, averageValue: {{ mul . 10 }}m}
    {{- end }}
{{- end }}
{{- end }}
{{- end }}
