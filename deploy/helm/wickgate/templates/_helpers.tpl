{{/* A template that is about one role takes (list $ role). */}}

{{- define "wickgate.fullname" -}}
{{- $name := ternary .Release.Name (printf "%s-wickgate" .Release.Name) (contains "wickgate" .Release.Name) -}}
{{- .Values.fullnameOverride | default $name | trunc 40 | trimSuffix "-" -}}
{{- end -}}

{{- define "wickgate.name" -}}
{{- include "wickgate.fullname" (first .) }}-{{ last . -}}
{{- end -}}

{{- define "wickgate.releaseSelector" -}}
app.kubernetes.io/name: wickgate
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "wickgate.selector" -}}
{{ include "wickgate.releaseSelector" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end -}}

{{/* Name, namespace and, last so that more can follow, labels. */}}
{{- define "wickgate.metadata" -}}
{{- $ := first . -}}
name: {{ include "wickgate.name" . }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "wickgate.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ $.Release.Service }}
{{- end -}}

{{/* The roles that have pods, separated by spaces. */}}
{{- define "wickgate.roles" -}}
control gateway worker{{ if not .Values.nats.url }} nats{{ end }}
{{- end -}}

{{- define "wickgate.natsDomain" -}}
{{ include "wickgate.name" (list . "nats") }}.{{ .Release.Namespace }}.svc
{{- end -}}

{{/* Takes (list $ format), and prints each server's host in that format. */}}
{{- define "wickgate.natsHosts" -}}
{{- $ := first . -}}
{{- $format := last . -}}
{{- range until (int $.Values.nats.replicas) -}}
{{ printf $format (printf "%s-%d.%s" (include "wickgate.name" (list $ "nats")) . (include "wickgate.natsDomain" $)) }}
{{- end -}}
{{- end -}}

{{- define "wickgate.natsSecret" -}}
{{ .Values.nats.existingSecret | default (include "wickgate.name" (list . "nats-passwords")) }}
{{- end -}}

{{- define "wickgate.adminTokenSecret" -}}
{{ .Values.adminToken.existingSecret | default (include "wickgate.name" (list . "admin-token")) }}
{{- end -}}

{{- define "wickgate.masterKeySecret" -}}
{{ .Values.masterKey.existingSecret | default (include "wickgate.name" (list . "master-key")) }}
{{- end -}}

{{- define "wickgate.tlsSecret" -}}
{{- $tls := (first .).Values.tls -}}
{{- if eq $tls.mode "existing" -}}
{{ required (printf "tls.mode is existing, so set tls.existingSecrets.%s" (last .)) (get $tls.existingSecrets (last .)) }}
{{- else -}}
{{ include "wickgate.name" . }}-tls
{{- end -}}
{{- end -}}

{{/* A certificate's names, separated by spaces. Replicas know each other by role, whatever the release is called. */}}
{{- define "wickgate.dnsNames" -}}
{{- if eq (last .) "nats" -}}
*.{{ include "wickgate.natsDomain" (first .) }} localhost
{{- else -}}
wickgate-{{ last . }}
{{- end -}}
{{- end -}}

{{/* What the specs of all pods share. */}}
{{- define "wickgate.pod" -}}
{{- $ := first . -}}
automountServiceAccountToken: false
# The links would be WICKGATE_* variables.
enableServiceLinks: false
securityContext: {{ toJson $.Values.podSecurityContext }}
{{- with $.Values.imagePullSecrets }}
imagePullSecrets: {{ toJson . }}
{{- end }}
{{- range $field, $value := pick (get $.Values (last .)) "serviceAccountName" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
{{- if $value }}
{{ $field }}: {{ toJson $value }}
{{- end }}
{{- end }}
topologySpreadConstraints:
  {{- $selector := include "wickgate.selector" . }}
  {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
  - topologyKey: {{ . }}
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {{- $selector | nindent 8 }}
  {{- end }}
{{- end -}}

{{- define "wickgate.podLabels" -}}
{{ merge (include "wickgate.selector" . | fromYaml) ((get (first .).Values (last .)).podLabels | default dict) | toJson }}
{{- end -}}

{{- define "wickgate.containerSecurity" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: {drop: [ALL]}
{{- end -}}

{{- define "wickgate.tlsVolume" -}}
- name: tls
  secret:
    secretName: {{ include "wickgate.tlsSecret" . | quote }}
    defaultMode: 0440
    items: [{key: tls.crt, path: tls.crt}, {key: tls.key, path: tls.key}, {key: ca.crt, path: ca.crt}]
{{- end -}}
