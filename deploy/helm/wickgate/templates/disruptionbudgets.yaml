{{- range $role := include "wickgate.roles" . | splitList " " }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "wickgate.metadata" (list $ $role) | nindent 2 }}
spec:
  maxUnavailable: 1
  {{- if ne $role "nats" }}
  # These hold no state, so an outage of NATS or Postgres need not block a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  {{- end }}
  selector:
    matchLabels: {{- include "wickgate.selector" (list $ $role) | nindent 6 }}
{{- end }}
