{{- /* Takes (list $ role...). */ -}}
{{- define "wickgate.peers" -}}
- podSelector:
    matchLabels: {{- include "wickgate.releaseSelector" (first .) | nindent 6 }}
    matchExpressions: [{key: app.kubernetes.io/component, operator: In, values: {{ toJson (rest .) }}}]
{{- end }}

{{- if .Values.networkPolicy.enabled }}
{{- range $role := include "wickgate.roles" . | splitList " " }}
{{- $egress := (get $.Values $role).egress }}
{{- $closed := or $egress (eq $role "nats") }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "wickgate.metadata" (list $ $role) | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "wickgate.selector" (list $ $role) | nindent 6 }}
  policyTypes: [Ingress{{ if $closed }}, Egress{{ end }}]
  ingress:
    {{- if eq $role "nats" }}
    - ports: [{port: 4222}]
      from: {{- include "wickgate.peers" (list $ "control" "gateway" "worker") | nindent 8 }}
    - ports: [{port: 6222}]
      from: {{- include "wickgate.peers" (list $ "nats") | nindent 8 }}
    {{- else }}
    - ports: [{port: 8720}]
      {{- with $.Values.networkPolicy.metricsFrom }}
      from: {{ toJson . }}
      {{- end }}
    {{- end }}
    {{- if has $role (list "control" "gateway") }}
    - ports: [{port: 8700}]
      {{- with $.Values.networkPolicy.httpFrom }}
      from: {{ toJson . }}
      {{- end }}
    {{- end }}
    {{- if eq $role "gateway" }}
    - ports: [{port: 8710}]
      from: {{- include "wickgate.peers" (list $ "control") | nindent 8 }}
    {{- else if eq $role "worker" }}
    - ports: [{port: 8710}]
      from: {{- include "wickgate.peers" (list $ "control" "gateway") | nindent 8 }}
    {{- end }}
  {{- if $closed }}
  egress:
    # OpenShift's DNS pods listen on 5353.
    - ports: [{port: 53, protocol: UDP}, {port: 53}, {port: 5353, protocol: UDP}, {port: 5353}]
    - to: {{- include "wickgate.peers" (list $ "gateway" "worker" "nats") | nindent 8 }}
    {{- range $egress }}
    - {{ toJson . }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}
